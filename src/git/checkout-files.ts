import { Broken } from "../core/errors.ts";
import { captureNow } from "../system/spawn.ts";
import { withoutGitLocation } from "./git.ts";

/**
 * The files of the user's checkout that git does not ignore, from its root. Among 50,000 that takes a fifth of a second,
 * so a run asks `Repository.checkoutFiles`, which remembers them. In a workspace, git would obey an agent's settings.
 */
export function listCheckout(root: string): string[] {
  const { code, stdout, stderr } = captureNow(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: root,
    env: withoutGitLocation(process.env),
  });
  if (code !== 0) throw new Broken(`git ls-files failed: ${stderr.trim()}`);
  return stdout.toString().split("\0").slice(0, -1);
}
