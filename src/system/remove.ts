import { chmodSync, existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { Broken } from "../core/errors.ts";
import { capture } from "./spawn.ts";

/** Removes a folder that may be large, in a third of the time that Node takes. Some tools leave folders read-only. */
export async function removeFolder(path: string): Promise<void> {
  if (!existsSync(path)) return;
  const script = 'rm -rf -- "$0" 2>/dev/null || { chmod -R u+rwX "$0"; rm -rf -- "$0"; }';
  const { code, stderr } = await capture(["/bin/sh", "-c", script, path], { cwd: "/" });
  if (code !== 0) throw new Broken(`${path} cannot be removed: ${stderr.trim()}`);
}

/** Lets the owner read a path below `root` and write the folders on the way. Returns whether that changed anything. */
export function openUp(root: string, path: string): boolean {
  let [here, changed] = [root, false];
  for (const name of path.split("/").filter(Boolean)) {
    here = join(here, name);
    const stats = existsSync(here) ? lstatSync(here) : undefined;
    if (!stats || stats.isSymbolicLink() || stats.uid !== process.getuid?.()) break;
    const needed = stats.isDirectory() ? 0o700 : 0o400;
    if ((stats.mode & needed) === needed) continue;
    chmodSync(here, stats.mode | needed);
    changed = true;
  }
  return changed;
}
