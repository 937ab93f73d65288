// Paths in a workspace, where an agent may have put a link in place of any file or folder.
import { existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin, readText } from "../system/files.ts";
import type { Workspace } from "./workspace.ts";

const LARGEST = 2 ** 24;

/** The path, unless a link that the agent planted leads it out of the workspace. */
export function inside({ root }: Workspace, path: string): string | undefined {
  const folder = existsSync(dirname(path)) ? realpathSync(dirname(path)) : undefined;
  return folder && isWithin(realpathSync(root), folder) ? join(folder, basename(path)) : undefined;
}

/** The text of a plain file that the agent wrote, if not before the date `since`. */
export function agentsFile(workspace: Workspace, path: string, since = -Infinity): string | undefined {
  const real = inside(workspace, path);
  const stats = real && existsSync(real) ? lstatSync(real) : undefined;
  return real && stats && stats.isFile() && stats.size < LARGEST && stats.mtimeMs >= since ? readText(real) : undefined;
}

export function makeFolder(workspace: Workspace, folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(workspace, dirname(folder));
  const real = inside(workspace, folder);
  if (real && !lstatSync(real, { throwIfNoEntry: false })) mkdirSync(real);
}
