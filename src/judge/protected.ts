// Which files are protected in this repository, in a few lines for a briefing.
import { posix } from "node:path";
import { groupBy } from "../core/lists.ts";
import { some } from "../core/text.ts";
import { hasInlineTests, isInTestFolder } from "../stacks/files.ts";
import { type Protection, type Role, rolesOf } from "./roles.ts";

const LISTED = 8;

/** A folder of tests stands for all that is in it, and tests that lie beside the code go by their ending. */
function testsIn(paths: readonly string[]): string[] {
  const groupOf = (path: string): string => {
    const parts = path.split("/");
    const folders = parts.slice(0, -1).map((_, index) => `${parts.slice(0, index + 1).join("/")}/`);
    const ending = /[._-](test|spec)\.\w+$/.exec(path)?.[0];
    return folders.find(isInTestFolder) ?? (ending ? `*${ending}` : path);
  };
  return [...new Set(paths.map(groupOf))];
}

/** `files` are those of the frozen tree. */
export function describeProtection(protection: Protection, files: readonly string[]): string {
  const { folder, unprotect } = protection;
  const roles = rolesOf(protection);
  const byRole = groupBy(files, (path) => roles(path, false));
  const depth = (path: string): number => path.split("/").length;
  const having = (role: Role): string[] =>
    (byRole.get(role) ?? []).map((path) => posix.relative(folder, path)).sort((a, b) => depth(a) - depth(b));
  const inline = byRole.get("product")?.some(hasInlineTests) ? ["the tests inside source files"] : [];
  const lines: [string, string[]][] = [
    ["Protected tests", [...inline, ...testsIn(having("test"))]],
    [
      "Protected settings",
      [...having("definition"), ...having("manifest").map((path) => `${path} (but not its dependencies)`)],
    ],
    ["Always put back", [...new Set([...protection.protect, ...having("own")])]],
    ["Unprotected by the user, so yours to change", [...unprotect]],
  ];
  const listed = lines.flatMap(([title, items]) => (items.length > 0 ? `${title}: ${some(items, LISTED)}.` : []));
  return listed.join("\n") || "No file is protected yet.";
}
