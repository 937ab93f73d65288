// How an attempt differs from a frozen tree: each file with its role, its texts, and where it moved.
import { posix } from "node:path";
import type { Change } from "../git/repository.ts";
import { hasInlineTests, isPackageRoot } from "../stacks/files.ts";
import { inlineTestsOf } from "../stacks/source.ts";
import type { Files, Texts, Tree } from "./lab.ts";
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
}

export const isProtected = ({ role }: Edit): boolean => role === "definition" || role === "manifest" || role === "test";

export const holdsTests = ({ role, path }: Edit): boolean =>
  role === "test" || (role === "product" && hasInlineTests(path));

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

/** The changes with their roles, and no text. */
export async function sortChanges(lab: Files, protection: Protection, frozen: Tree, tree: Tree): Promise<Edit[]> {
  const changes = await lab.changes(frozen, tree);
  const packages = await newPackages(lab, frozen, changes);
  const roles = rolesOf(protection);
  const edits = changes.map((change): Edit => {
    const inNewPackage = packages.some((folder) => change.path.startsWith(folder));
    return { ...change, inNewPackage, role: roles(change.path, !change.before, inNewPackage) };
  });
  const tests = (isNew: boolean): string[] =>
    edits.filter(({ role, before }) => role === "test" && !before === isNew).map(({ path }) => path);
  // Importing an old helper does not turn it into product, so for an old file the frozen tree is asked.
  const product = new Set([
    ...(await productAmongTests(lab, protection, frozen, tests(false))),
    ...(await productAmongTests(lab, protection, tree, tests(true))),
  ]);
  return edits.map((edit) => (product.has(edit.path) ? { ...edit, role: "product" } : edit));
}

export async function differenceOf(lab: Files, protection: Protection, frozen: Tree, tree: Tree): Promise<Difference> {
  const sorted = await sortChanges(lab, protection, frozen, tree);
  const matters = sorted.some((edit) => isProtected(edit) || holdsTests(edit) || edit.role === "unprotected");
  const edits = matters ? await lab.texts(sorted) : sorted;
  return { frozen, edits, moves: findMoves(edits) };
}
