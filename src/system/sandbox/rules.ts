// What a confined program may do to each path. Both back ends and `allows` read the same list, so they agree.
import { existsSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isWithin } from "../files.ts";

export type Access = "write" | "read" | "hide";

export interface Rule {
  path: string;
  access: Access;
  /** What the program finds at `path` in place of the real thing, which is out of its reach. */
  standIn?: string;
}

/** Where Linux gives up with ELOOP. */
const MOST_LINKS = 40;

export function rulesFor(access: Access, paths: readonly (string | undefined)[] = []): Rule[] {
  return paths.flatMap((path) => (path && isAbsolute(path) ? [{ path, access }] : []));
}

function targetOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined; // Not a link.
  }
}

/** Where a path leads, whether or not anything is there. Undefined for a loop, or a link that is not `trusted`. */
export function follow(path: string, trusted: (link: string) => boolean = () => true): string | undefined {
  const ahead = path.split("/").reverse();
  let here = "/";
  let links = 0;
  for (let name; (name = ahead.pop()) !== undefined;) {
    const next = join(here, name);
    const target = targetOf(next);
    if (target === undefined) here = next;
    else if (++links > MOST_LINKS || !trusted(next)) return undefined;
    else {
      ahead.push(...target.split("/").reverse());
      if (isAbsolute(target)) here = "/";
    }
  }
  return here;
}

export function resolved(rules: readonly Rule[], trusted?: (link: string) => boolean): Rule[] {
  return rules.flatMap((rule) => {
    const path = follow(rule.path, trusted);
    return path === undefined ? [] : [{ ...rule, path }];
  });
}

export function foldersAbove(path: string): string[] {
  return path === "/" ? [] : [...foldersAbove(dirname(path)), dirname(path)];
}

/**
 * The resolved rules that apply now, outermost first. Of two for one path the later wins.
 * One whose path has since become a link is dropped: a confined program may have made the link.
 */
export function inForce(rules: readonly Rule[]): Rule[] {
  return [...new Map(rules.map((rule) => [rule.path, rule])).values()]
    .filter(({ path }) => existsSync(path) && follow(path) === path)
    .sort((a, b) => a.path.length - b.path.length);
}

/** macOS finds a file however its name is capitalised or composed. */
const folded = (path: string): string => (process.platform === "darwin" ? path.normalize().toLowerCase() : path);

/** The access to the real file at a resolved path. */
export function accessTo(path: string, rules: readonly Rule[]): Access {
  const rule = rules.findLast((candidate) => isWithin(folded(candidate.path), folded(path)));
  return rule?.standIn ? "hide" : (rule?.access ?? "read");
}

/** Writable folders that must not be renamed, because that would carry a path out from under its rule. */
export function pinned(rules: readonly Rule[]): string[] {
  const folders = new Set(rules.flatMap(({ path }) => foldersAbove(path)));
  for (const { path } of rules) folders.delete(path);
  return [...folders].filter((folder) => accessTo(folder, rules) === "write");
}
