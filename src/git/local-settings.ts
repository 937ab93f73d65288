// An agent's settings, instructions and skills that the user keeps out of git. They apply in a run as in the checkout.
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isCache } from "../stacks/files.ts";
import { isDotenv } from "../system/secret-files.ts";
import { untrackedIn } from "./dirty.ts";
import type { Repository } from "./repository.ts";

const AGENT_FILE =
  /(^|\/)((CLAUDE|AGENTS|GEMINI)(\.\w+)?\.md|\.mcp\.json|opencode\.jsonc?|\.geminiignore|\.(claude|codex|gemini|opencode|agents)\/.*)$/;
/** Claude Code keeps whole checkouts there. */
const CHECKOUTS = /(^|\/)\.claude\/worktrees\//;

export const isAgentFile = (path: string): boolean => AGENT_FILE.test(path);

/** The untracked and ignored ones in the user's checkout. */
export async function localAgentFiles({ git, root }: Repository): Promise<string[]> {
  const filesOf = (path: string): string[] => {
    if (CHECKOUTS.test(path) || isCache(path) || isDotenv(path)) return [];
    if (!path.endsWith("/")) return lstatSync(join(root, path)).isSocket() ? [] : [path];
    const entries = readdirSync(join(root, path), { withFileTypes: true }).filter(({ name }) => name !== ".git");
    return entries.flatMap((it) => filesOf(`${path}${it.name}${it.isDirectory() ? "/" : ""}`));
  };
  return (await untrackedIn(git)).filter(isAgentFile).flatMap(filesOf);
}
