// Where workspaces are kept, and how a run finds its own again.
import { accessSync, constants, existsSync, lstatSync, mkdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Refusal } from "../core/errors.ts";
import { readText, writeWhole } from "../system/files.ts";

const RECORD = "workspaces.json";

function canBeMade(path: string): boolean {
  if (!existsSync(path)) return canBeMade(dirname(path));
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A container may have a home that is read-only, or none. */
export function stateHome(): string {
  const usual = join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "pawl");
  if (canBeMade(usual)) return usual;
  const spare = join(tmpdir(), `pawl-state-${process.getuid?.()}`);
  if (canBeMade(spare)) mkdirSync(spare, { recursive: true, mode: 0o700 });
  const stats = lstatSync(spare, { throwIfNoEntry: false });
  if (stats?.isDirectory() && stats.uid === process.getuid?.()) return spare;
  throw new Refusal(`pawl can write neither ${usual} nor ${spare}. Set XDG_STATE_HOME to a folder for its workspaces.`);
}

export function recordWorkspaces({ path, workspaces }: { path: string; workspaces: string }): void {
  const text = JSON.stringify({ path, workspaces });
  if (readText(join(path, RECORD)) !== text) writeWhole(join(path, RECORD), text);
}

/** They follow a repository that was moved. A copy of the repository gets its own. */
export function recordedWorkspaces(runPath: string): string | undefined {
  const text = readText(join(runPath, RECORD));
  if (!text) return undefined;
  const { path, workspaces } = JSON.parse(text) as { path: string; workspaces: string };
  const isCopy = path !== runPath && existsSync(join(path, RECORD));
  return !isCopy && existsSync(workspaces) ? workspaces : undefined;
}
