// Which machine holds a run, as the message of its state commit says.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { formatDuration } from "../core/duration.ts";
import { digest } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import type { RunFolder } from "../store/folder.ts";
import { stateRef } from "../store/state-ref.ts";
import { readText, writeWhole } from "../system/files.ts";

export interface Holding {
  holder: string;
  /** Epoch milliseconds, by the holder's clock. */
  at: number;
  term: number;
  elapsedMs: number;
}

/** Names this checkout, and no copy of it in another place. Its lock shows that an earlier process is dead. */
export function holderOf(folder: RunFolder): string {
  const path = join(folder.path, "holder");
  if (!readText(path)) writeWhole(path, randomUUID());
  return digest(path, readText(path) ?? "");
}

export const describeHolding = ({ holder, at, term, elapsedMs }: Holding): string =>
  `Pawl-Lease: ${holder} at=${at} term=${term} elapsed=${Math.round(elapsedMs)}\n`;

export function holdingIn(message: string): Holding | undefined {
  const [, holder, ...numbers] = /^Pawl-Lease: (\w+) at=(\d+) term=(\d+) elapsed=(\d+)$/m.exec(message) ?? [];
  const [at = 0, term = 0, elapsedMs = 0] = numbers.map(Number);
  return holder ? { holder, at, term, elapsedMs } : undefined;
}

/** What to tell a person if another machine had the run when it was last fetched. It asks the remote nothing. */
export async function heldElsewhere(repo: Repository, folder: RunFolder): Promise<string | undefined> {
  const holding = holdingIn((await repo.git.try(["cat-file", "commit", stateRef(folder.name)])).stdout.toString());
  if (!holding || holding.holder === holderOf(folder)) return undefined;
  const age = Math.max(0, Date.now() - holding.at);
  const news = `It was live on another machine ${formatDuration(age)} ago, which is the last that was fetched.`;
  return age < holding.term ? news : `${news} If a fetch brings nothing newer, that machine has died.`;
}
