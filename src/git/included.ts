// .worktreeinclude, as Claude Code reads it: gitignore patterns at the root, which count only for files that git ignores.
import { join } from "node:path";
import { Refusal } from "../core/errors.ts";
import { isCache, isInstalled } from "../stacks/files.ts";
import { readTyped } from "../system/files.ts";
import { nulSeparated } from "./git.ts";
import type { Repository } from "./repository.ts";

const INCLUDE_FILE = ".worktreeinclude";
const LARGEST = 2 ** 16;

/** Git would find no pattern, and say nothing, in a file whose lines end in CR alone or that is saved as UTF-16. */
function patternsIn(root: string): string[] {
  const text = readTyped(join(root, INCLUDE_FILE), LARGEST) ?? "";
  if (text.includes("\0")) throw new Refusal(`${INCLUDE_FILE} is not UTF-8 text. Save it as UTF-8.`);
  // As in .gitignore, a space at the end counts only after a backslash.
  const lines = text.split("\n").map((line) => line.replace(/(?<!\\)[ \t]+$/, ""));
  return lines.filter((line) => line !== "" && !line.startsWith("#"));
}

/** What it names in the user's checkout. A folder that it names as a whole is one entry, with a slash. */
export async function includedFiles({ git, root }: Repository): Promise<string[]> {
  const excludes = patternsIn(root).map((pattern) => `--exclude=${pattern}`);
  if (excludes.length === 0) return [];
  const matching = async (...flags: string[]): Promise<string[]> => {
    const paths = await git.list(["ls-files", "-z", "--others", "--ignored", ...excludes, ...flags]);
    const { stdout } = await git.try(["check-ignore", "-z", "--stdin"], { input: nulSeparated(paths) });
    return stdout.toString().split("\0").slice(0, -1);
  };
  const [entries, files] = await Promise.all([matching("--directory"), matching()]);
  // `!data/big` takes a file back from `data/*`, so a folder counts only if the files agree.
  const matched = new Set(files);
  const folders: string[] = [];
  const isCovered = (path: string): boolean => folders.some((folder) => path.startsWith(folder));
  for (const folder of entries.filter((it) => it.endsWith("/"))) {
    if (isCovered(folder)) continue;
    const inside = await git.list(["ls-files", "-z", "--others", "--", `:(literal)${folder}`]);
    if (inside.length > 0 && inside.every((it) => matched.has(it))) folders.push(folder);
  }
  // `.env` also matches inside an installed package, whose folder must then still be installed or copied whole.
  const single = files.filter((path) => !isCovered(path));
  return [...folders, ...single].filter((path) => !isInsideTools(path)).sort();
}

function isInsideTools(path: string): boolean {
  const folder = path.replace(/\/?[^/]+\/?$/, "");
  return isCache(folder) || isInstalled(folder);
}
