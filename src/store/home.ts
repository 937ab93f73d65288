// Where workspaces are kept, and how a run finds its own again.
import { accessSync, constants, existsSync, lstatSync, mkdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../core/errors.ts";
import { digest } from "../core/text.ts";
import { readText, writeWhole } from "../system/files.ts";

const RECORD = "workspaces.json";

export interface Located {
  root: string;
  gitDir: string;
}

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
function firstWritable(...wanted: string[]): string {
  const found = wanted.find(canBeMade);
  if (found) return found;
  const spare = join(tmpdir(), `pawl-state-${process.getuid?.()}`);
  if (canBeMade(spare)) mkdirSync(spare, { recursive: true, mode: 0o700 });
  const stats = lstatSync(spare, { throwIfNoEntry: false });
  if (stats?.isDirectory() && stats.uid === process.getuid?.()) return spare;
  throw new Refusal(
    `pawl can write neither ${wanted[0]} nor ${spare}. Set XDG_STATE_HOME to a folder for its workspaces.`,
  );
}

const usualState = (): string => join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "pawl");

export const stateHome = (): string => firstWritable(usualState());

/** Some code refuses every file below a hidden folder. Under ~/.local, Express's `sendFile` answers 404. */
export function workspacesHome(): string {
  const state = usualState();
  return state.includes("/.") ? firstWritable(join(homedir(), "pawl-workspaces"), state) : firstWritable(state);
}

/**
 * Tools match their ignore patterns against whole paths. Coverage's `--omit "*test*"` would leave out all of a run
 * named "add-tests", so a run's folder has a number in place of its name.
 */
export function workspacesOf({ root, gitDir }: Located, run: string): string {
  const project = basename(root).replaceAll(/[^\w.-]/g, "-");
  // Release 0.1.0 recorded no place, and its workspace may hold work that is in no commit.
  const ofFormat1 = join(usualState(), `${project}-${digest(gitDir).slice(0, 8)}`, run);
  if (existsSync(ofFormat1)) return ofFormat1;
  return join(workspacesHome(), `${project}-${Number.parseInt(digest(gitDir, run).slice(0, 10), 16)}`);
}

/** They hold copies of the user's code and ignored files, so no other user may enter their home. */
export function recordWorkspaces({ path, workspaces }: { path: string; workspaces: string }): void {
  mkdirSync(dirname(workspaces), { recursive: true, mode: 0o700 });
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
