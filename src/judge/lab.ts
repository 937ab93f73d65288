// All that the judge may do, and all that it is told. Paths are from the repository's root.
import { posix } from "node:path";
import { type CheckEvidence, type CheckFailure, type Evidence, failureKey, unrun } from "../core/evidence.ts";
import { SET_UP } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import type { Change, Patch } from "../git/repository.ts";
import type { Protection } from "./roles.ts";

export type Tree = string;

/** Sets a path to an entry or to a text, or deletes it. */
export type Piece = Patch | { path: string; text: string; mode?: string };

/** A side that is missing or too large has no text. */
export interface Texts {
  old?: string;
  now?: string;
}

export type Measured =
  | { kind: "measured"; evidence: Evidence }
  | { kind: "setup-failed"; message: string; detail?: string };

/** In the `workspace` a new failure is tried again, to tell a flake. An `experiment` runs there once. `fresh` is a clean checkout. */
export type Where = "workspace" | "experiment" | "fresh";

export interface Files {
  files(tree: Tree): Promise<string[]>;
  /** The files that hold any of the words. */
  search(tree: Tree, words: readonly string[]): Promise<string[]>;
  read(tree: Tree, paths: readonly string[]): Promise<(string | undefined)[]>;
  changes(from: Tree, to: Tree): Promise<Change[]>;
  texts<T extends Change>(changes: readonly T[]): Promise<(T & Texts)[]>;
  overlay(tree: Tree, pieces: readonly Piece[]): Promise<Tree>;
}

export interface Lab extends Files {
  /** No check runs twice on one tree in one kind of place. */
  measure(tree: Tree, checks: readonly Check[], where: Where): Promise<Measured>;
  /** For a chain such as `lint && test`, a line that runs the tests whatever the rest says. */
  unchained(check: Check): string | undefined;
}

/** A tree, with its evidence if that is known. */
export interface Known {
  tree: Tree;
  evidence?: Evidence;
}

/** What a check does with the files: runs `tests`, only lints, builds or counts (`static`), or only `searches`. */
export type CheckKind = "tests" | "static" | "searches";

export interface Grounds {
  checks: readonly Check[];
  /** The checks of tasks to come. They need not pass yet, and may not be made to by editing them. */
  toCome: readonly Check[];
  kindOf(check: Check): CheckKind;
  protection: Protection;
  branch: Required<Known>;
  /** The branch's product with the frozen files. Each counts. */
  frozen: readonly Known[];
  /** The last tree that no agent had a hand in. */
  start: Known;
  /** The keys of failures that the branch has come to have by itself, for which no attempt is blamed. */
  inOutage?: ReadonlySet<string>;
  /** Those made since `start`. */
  proposals: readonly { files: string[]; failures: CheckFailure[]; tree: Tree; rejected: boolean }[];
}

/** An attempt before the judge. */
export interface Case {
  lab: Lab;
  grounds: Grounds;
  tree: Tree;
  /** The checks that are being asked, and what they say of the attempt as written. */
  checks: readonly Check[];
  written: ReadonlyMap<string, CheckEvidence>;
}

/** Failures that the product's own text hides, and the pieces that would bring them back. */
export interface Silenced {
  failures: CheckFailure[];
  pieces: Piece[];
}

/** Where the set-up fails, every check fails with it. */
export async function evidenceOf(lab: Lab, tree: Tree, checks: readonly Check[], where: Where): Promise<Evidence> {
  if (checks.length === 0) return [];
  const result = await lab.measure(tree, checks, where);
  return result.kind === "measured"
    ? result.evidence
    : checks.map(({ name }) => unrun(name, result.message, result.detail, SET_UP));
}

export async function evidenceOfOne(lab: Lab, tree: Tree, check: Check, where: Where): Promise<CheckEvidence> {
  const [evidence = unrun(check.name, "It did not run.")] = await evidenceOf(lab, tree, [check], where);
  return evidence;
}

export function blamed({ inOutage }: Grounds, failures: readonly CheckFailure[]): CheckFailure[] {
  return failures.filter((it) => !inOutage?.has(failureKey(it)));
}

/** A file as a check names it, by its path from the root. */
export function pathOf({ protection }: Grounds, file = ""): string {
  return posix.join(protection.folder, file);
}

/** Pieces that make each path as it is after, or before, its change. */
export const asAfter = ({ path, after }: Change): Piece => ({ path, entry: after });
export const asBefore = ({ path, before }: Change): Piece => ({ path, entry: before });
