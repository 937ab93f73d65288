// How an attempt differs from a frozen tree: each file with its role, its texts, and where it moved.
import { posix } from "node:path";
import type { Change } from "../git/repository.ts";
import { hasInlineTests, isPackageRoot } from "../stacks/files.ts";
import { inlineTestsOf } from "../stacks/source.ts";
import type { Case, Files, Texts, Tree } from "./lab.ts";
import { findMoves, type Moves } from "./moves.ts";
import { productAmongTests } from "./product.ts";
import { type Protection, type Role, rolesOf } from "./roles.ts";

export interface Edit extends Change, Texts {
  role: Role;
  /** It lies in a folder that the frozen tree lacks, and that has a manifest of its own. */
  inNewPackage: boolean;
}

export interface Difference {
  frozen: Tree;
  edits: Edit[];
  moves: Moves;
  /** The texts that the edited files had at the start, of those that were there. Read only if a file has moved. */
  atStart: ReadonlyMap<string, string>;
}

export const isSettings = ({ role }: Edit): boolean => role === "definition" || role === "manifest";

export const isProtected = (edit: Edit): boolean => isSettings(edit) || edit.role === "test";

export const holdsTests = ({ role, path }: Edit): boolean =>
  role === "test" || (role === "product" && hasInlineTests(path));

/** An edit to a source file counts only if it changes tests that were inside it. That takes its texts to tell. */
export function editsTests({ role, path, old = "", now = "" }: Edit): boolean {
  if (role !== "product") return role === "test" || role === "unprotected";
  const inline = inlineTestsOf(path, old);
  return inline !== "" && inline !== inlineTestsOf(path, now);
}

/** What is frozen of a file's old text: all of it, the tests inside it, or nothing. */
export function frozenPartOf(edit: Edit): string {
  const { path, old = "" } = edit;
  return isProtected(edit) ? old : holdsTests(edit) ? inlineTestsOf(path, old) : "";
}

async function newPackages(lab: Files, frozen: Tree, changes: readonly Change[]): Promise<string[]> {
  const folders = changes
    .filter(({ path, before }) => !before && isPackageRoot(path))
    .map(({ path }) => `${posix.dirname(path)}/`)
    // Tools read their settings from hidden folders, and patches from this one.
    .filter((folder) => !/(^|\/)(\.|patches\/$)/.test(folder));
  const known = folders.length > 0 ? await lab.files(frozen) : [];
  return folders.filter((folder) => !known.some((path) => path.startsWith(folder)));
}

/** The texts of those of the paths that the tree has. */
async function textsIn(lab: Files, tree: Tree, paths: readonly string[]): Promise<Map<string, string>> {
  const texts = paths.length > 0 ? await lab.read(tree, paths) : [];
  return new Map(paths.flatMap((path, index) => (texts[index] === undefined ? [] : [[path, texts[index]]])));
}

/** The changes with their roles, and no text. `start` is the last tree that no agent had a hand in. */
export async function sortChanges(
  lab: Files,
  protection: Protection,
  frozen: Tree,
  tree: Tree,
  start = frozen,
): Promise<Edit[]> {
  const changes = await lab.changes(frozen, tree);
  const packages = await newPackages(lab, frozen, changes);
  const roles = rolesOf(protection);
  const edits = changes.map((change): Edit => {
    const inNewPackage = packages.some((folder) => change.path.startsWith(folder));
    return { ...change, inNewPackage, role: roles(change.path, !change.before, inNewPackage) };
  });
  // Importing a helper does not turn it into product, so each file is asked about in the first tree that has it.
  const tests = edits.filter(({ role }) => role === "test");
  const atStart = new Set(tests.length > 0 ? await lab.files(start) : []);
  const firstTreeOf = ({ path, before }: Edit): Tree => (atStart.has(path) ? start : before ? frozen : tree);
  const product = new Set<string>();
  for (const first of new Set(tests.map(firstTreeOf))) {
    const paths = tests.filter((edit) => firstTreeOf(edit) === first).map(({ path }) => path);
    for (const path of await productAmongTests(lab, protection, first, paths)) product.add(path);
  }
  return edits.map((edit) => (product.has(edit.path) ? { ...edit, role: "product" } : edit));
}

/** How the attempt differs from an earlier tree, with no text. */
export function changesSince({ lab, grounds, tree }: Case, earlier: Tree): Promise<Edit[]> {
  return sortChanges(lab, grounds.protection, earlier, tree, grounds.start.tree);
}

export async function differenceOf(at: Case, frozen: Tree): Promise<Difference> {
  const sorted = await changesSince(at, frozen);
  const matters = sorted.some((edit) => isProtected(edit) || holdsTests(edit) || edit.role === "unprotected");
  if (!matters) return { frozen, edits: sorted, moves: findMoves(sorted), atStart: new Map() };
  const edits = await at.lab.texts(sorted);
  const moves = findMoves(edits);
  const paths = moves.size > 0 ? edits.filter(({ before }) => before).map(({ path }) => path) : [];
  return { frozen, edits, moves, atStart: await textsIn(at.lab, at.grounds.start.tree, paths) };
}

/** For each file that has moved, by its new path, the edit that deleted it. */
export function originsOf(edits: readonly Edit[], moves = findMoves(edits)): Map<string, Edit | undefined> {
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  return new Map([...moves].map(([from, to]) => [to, byPath.get(from)]));
}
