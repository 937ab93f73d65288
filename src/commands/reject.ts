import { Refusal } from "../core/errors.ts";
import { waitingItems } from "../core/waiting.ts";
import { decide, waitingRun } from "../open/decisions.ts";
import { readState } from "../store/journal.ts";
import { openRecords } from "../store/recorded.ts";

/** `words` are the ids of what is rejected, if any are given, and then the reason. */
export async function reject(cwd: string, words: readonly string[], name?: string): Promise<number> {
  const repo = await openRecords(cwd);
  const folder = waitingRun(repo, name);
  const ids = waitingItems(readState(folder.journal)).map(({ id }) => id);
  const first = words.findIndex((word) => !ids.includes(word) && !/^p\d+$/.test(word));
  const why = first < 0 ? "" : words.slice(first).join(" ").trim();
  if (!why) throw new Refusal('Give a reason, which the next agent is told: pawl reject [ID] "why".');
  console.log(await decide(repo, folder, { approved: false, ids: words.slice(0, first), why }));
  return 0;
}
