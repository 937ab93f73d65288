// What a file is to the verdict, as far as its name tells.
import * as files from "../stacks/files.ts";
import { matcher } from "../system/glob.ts";

/**
 * - `own`: the run's own file. An edit is always put back.
 * - `definition`: it says what a check is. A `manifest` does so in part.
 * - `test`: a test, or what a test needs or expects.
 * - `unprotected`: product, because the user said so.
 */
export type Role = "own" | "definition" | "manifest" | "test" | "unprotected" | "product";

export interface Protection {
  /** Where the checks run. The globs are relative to it. */
  folder: string;
  protect: readonly string[];
  unprotect: readonly string[];
  configFile?: string;
  promptFile?: string;
  tasksFile?: string;
  /** Files that the checks execute or pull in. */
  defining: ReadonlySet<string>;
  /** Files that a runner has named as holding tests, wherever they are. */
  testFiles: ReadonlySet<string>;
  /** Files that an examiner wrote, which `unprotect` does not reach. */
  examined: readonly string[];
}

/** An agent's settings can hold hooks, which would later run outside the sandbox. */
const RUN_SETTINGS =
  /(^|\/)(\.mcp\.json|\.claude\/(settings[\w.]*|hooks\/.+)|\.(codex|gemini|opencode|qwen)\/.+|opencode\.jsonc?)$/;

export function looksLikeTest({ testFiles }: Protection, path: string): boolean {
  return files.isInTestFolder(path) || files.isTestFile(path) || testFiles.has(path);
}

/** With `inNewPackage`, settings are product: they govern no file that was there before. */
export type Roles = (path: string, isNew: boolean, inNewPackage?: boolean) => Role;

export function rolesOf(protection: Protection): Roles {
  const { folder, configFile, promptFile, tasksFile, defining, examined } = protection;
  const [protect, unprotect] = [matcher(protection.protect, folder), matcher(protection.unprotect, folder)];
  return (path, isNew, inNewPackage = false) => {
    if (path === configFile || (tasksFile && `${path}/`.startsWith(`${tasksFile}/`)) || /(^|\/)pawl\.ya?ml$/.test(path))
      return "own";
    if (unprotect(path) && !examined.includes(path)) return "unprotected";
    if (protect(path) || path === promptFile || RUN_SETTINGS.test(path)) return "own";
    if (isNew && files.isStandIn(path)) return "definition";
    // The code that a new module's boundary goes round is cut off from the checks.
    if (files.isBoundary(path) && (isNew ? !inNewPackage : !files.isManifest(path))) return "definition";
    if (files.isManifest(path)) return "manifest";
    if ((files.isToolSettings(path) && !inNewPackage) || (defining.has(path) && !isNew)) return "definition";
    return looksLikeTest(protection, path) ? "test" : "product";
  };
}
