import { existsSync } from "node:fs";
import { Broken } from "../core/errors.ts";
import { capture } from "./spawn.ts";

/** Removes a folder that may be large, in a third of the time that Node takes. Some tools leave folders read-only. */
export async function removeFolder(path: string): Promise<void> {
  if (!existsSync(path)) return;
  const script = 'rm -rf -- "$0" 2>/dev/null || { chmod -R u+rwX "$0"; rm -rf -- "$0"; }';
  const { code, stderr } = await capture(["/bin/sh", "-c", script, path], { cwd: "/" });
  if (code !== 0) throw new Broken(`${path} cannot be removed: ${stderr.trim()}`);
}
