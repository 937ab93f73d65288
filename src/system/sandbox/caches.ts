// Package caches. Only the download stores are shared with the user, never a tool's bin folder or configuration.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { digest } from "../../core/text.ts";
import { onPath } from "../files.ts";
import { type Rule, rulesFor } from "./rules.ts";

export interface Cache {
  /** The folders are made, if missing, when one of these programs is installed. */
  programs: string[];
  shared?: (string | undefined)[];
  /** Folders of ready-to-run programs that the tool must write. The sandbox keeps its own. */
  own?: string[];
  /** The variable that moves those folders, for a sandbox that cannot show one folder in place of another. */
  movedBy?: string;
}

export function cacheHome(): string {
  return process.env.XDG_CACHE_HOME || join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
}

/** Where the sandbox keeps its own files. Confined programs see only what is opened to them. */
export const sandboxStore = (): string => join(cacheHome(), "pawl", "sandbox");

/** For Seatbelt: each variable that moves a cache, with the folder in `store` to move it to. */
export function movedCaches(caches: readonly Cache[], store: string): [variable: string, folder: string][] {
  return caches.flatMap(({ movedBy }) => (movedBy ? [[movedBy, join(store, movedBy.toLowerCase())]] : []));
}

/** `store` is where the sandbox's own caches are kept. */
export function cacheRules(caches: readonly Cache[], store: string): Rule[] {
  return caches.flatMap(({ programs, shared, own }) => {
    const installed = programs.some((program) => onPath(program));
    const standIns = rulesFor("write", own).map((rule) => ({ ...rule, standIn: join(store, digest(rule.path)) }));
    return [...rulesFor("write", shared), ...standIns].filter(({ path }) => installed || existsSync(path));
  });
}
