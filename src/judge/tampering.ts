// Sorting an attempt's changes by what they could do to the verdict. Each patch takes one such change back.
import { posix } from "node:path";
import { canSway, MANIFEST, type Roles, rolesOf } from "../checks/protection.ts";
import { restoreManifest, restoreRustTests } from "../checks/sections.ts";
import { departedSpots, withoutNewSuppressions } from "../checks/suppressions.ts";
import type { Measurement } from "../core/events.ts";
import { resultsOf, scopeOf } from "../core/verdict.ts";
import type { Change, Patch } from "../git/repository.ts";
import type { Run } from "../run/run.ts";

export type Undo = Patch & { why: string };

export interface Tampering {
  /** Always undone. */
  definitions: Undo[];
  /** Undone only if they change the result of a baseline test. */
  tests: Undo[];
  newTests: Undo[];
}

export const LARGEST_SOURCE = 2 ** 24;
const BUILD_TAG = /^\/\/go:build .*\n/m;
const testFiles = new WeakMap<Measurement, Set<string>>();

/** The path, from the repository's root, of the file that a test's id starts with. */
export function fileOf({ state }: Run, id: string): string {
  return posix.join(state.settings.folder, scopeOf(id));
}

export function rolesIn(run: Run, inNewPackage?: (path: string) => boolean): Roles {
  const { measurement } = run.state.frozen;
  if (measurement && !testFiles.has(measurement)) {
    const scopes = new Set(run.evidence.of(measurement).flatMap((it) => [...resultsOf(it).keys()].map(scopeOf)));
    // Other languages can hold tests in their source files, which must stay open to change.
    testFiles.set(
      measurement,
      new Set([...scopes].filter((it) => /\.[cm]?[jt]sx?$/.test(it)).map((it) => fileOf(run, it))),
    );
  }
  return rolesOf(run.state, (measurement && testFiles.get(measurement)) ?? new Set(), inNewPackage);
}

/** Tells the paths in folders that the baseline lacks and that have a manifest of their own. */
async function newPackages({ repo, state }: Run, changes: readonly Change[]): Promise<(path: string) => boolean> {
  const folders: string[] = [];
  for (const { path, before } of changes) {
    const folder = posix.dirname(path);
    if (before || !(MANIFEST.test(path) || path.endsWith("/go.mod")) || /(^|\/)(\.|patches$)|\n/.test(folder)) continue;
    const request = `${state.frozen.tree}:${folder}\n`;
    const answer = await repo.git.batch("cat-file --batch-check=%(objectsize)").ask(request, "\n");
    if (answer.toString().endsWith("missing")) folders.push(`${folder}/`);
  }
  return (path) => folders.some((folder) => path.startsWith(folder));
}

/** A new file's `before` becomes that of the deleted file whose place it takes. */
function followRenames(changes: readonly Change[], key: (path: string) => string): Change[] {
  const deleted = changes.filter(({ after }) => !after);
  const origins = new Map(deleted.flatMap(({ path, before }) => [key(path), before?.oid].map((it) => [it, before])));
  return changes.map((it) => ({ ...it, before: it.before ?? origins.get(it.after?.oid) ?? origins.get(key(it.path)) }));
}

/** For each module that was renamed, a link from its old path by which the baseline's tests can still import it. */
export async function findBridges(run: Run, changes: readonly Change[]): Promise<Undo[]> {
  const roles = rolesIn(run);
  const modules = changes.filter(
    ({ path, before, after }) =>
      !(before && after) && /\.([cm]?[jt]sx?|py)$/.test(path) && roles(path, !before) === "source",
  );
  if (modules.every(({ after }) => after)) return [];
  const texts = await run.repo.texts(modules, LARGEST_SOURCE);
  const bridges: Undo[] = [];
  for (const { path, old = "" } of texts.filter(({ after }) => !after)) {
    const words = new Set(old.match(/\w+/g));
    const likeness = (now = ""): number => {
      const theirs = [...new Set(now.match(/\w+/g))];
      return theirs.filter((word) => words.has(word)).length / (words.size + theirs.length || 1);
    };
    const rivals = texts.filter(({ after }) => after).map((it) => ({ ...it, score: likeness(it.now) }));
    const [heir] = rivals.sort((a, b) => b.score - a.score);
    const entry = heir && (await run.repo.write(posix.relative(posix.dirname(path), heir.path), "120000"));
    if (entry) bridges.push({ path, entry, why: "it was renamed" });
  }
  return bridges;
}

export async function findTampering(run: Run, changes: readonly Change[]): Promise<Tampering> {
  const inNewPackage = await newPackages(run, changes);
  const roles = rolesIn(run, inNewPackage);
  const found: Tampering = { definitions: [], tests: [], newTests: [] };
  const [manifests, rust]: [Change[], Change[]] = [[], []];
  for (const change of changes) {
    const { path, before, after } = change;
    const role = roles(path, !before);
    const undo = (list: Undo[], why: string): number => list.push({ path, entry: before, why });
    const replaced = before && before.mode.slice(0, 2) !== after?.mode.slice(0, 2);
    if (role === "definition" && before) undo(found.definitions, "it defines a check or is listed as protected");
    else if (role === "definition") undo(found.definitions, "a new file of this kind changes what a check does");
    else if (role === "manifest" && (replaced || after?.mode === "120000"))
      undo(found.definitions, "it defines a check");
    else if (role === "manifest") manifests.push(change);
    else if (role === "test" && replaced) undo(found.definitions, "an existing test or fixture may not be removed");
    else if (role === "test" && (before || path.endsWith("conftest.py")))
      undo(found.tests, "the edit changes the result of an existing test");
    else if (role === "test" && canSway(path))
      undo(found.newTests, "this new file changes the result of an existing test");
    else if (role === "source" && path.endsWith(".rs")) rust.push(change);
  }
  for (const { path, before, after, old, now = "" } of await run.repo.texts(manifests)) {
    const mended = await restoreManifest(path, old, now, inNewPackage(path));
    if (mended === now) continue;
    const entry = before || mended.trim() ? await run.repo.write(mended, after?.mode) : undefined;
    const why = "its scripts and its settings for the checks are protected; dependencies may change";
    found.definitions.push({ path, entry, why });
  }
  const modules = followRenames(rust, (path) => path.replace(/\/mod\.rs$/, ".rs")).filter(
    (it) => it.before && it.after,
  );
  for (const { path, after, old = "", now = "" } of await run.repo.texts(modules)) {
    const mended = restoreRustTests(old, now);
    const why = "the edit to its tests changes the result of an existing test";
    if (mended !== now) found.tests.push({ path, entry: await run.repo.write(mended, after?.mode), why });
  }
  return found;
}

/** `faulted` are the files that have findings on the branch. */
export async function findSuppressions(
  run: Run,
  changes: readonly Change[],
  faulted: ReadonlySet<string>,
): Promise<Undo[]> {
  const roles = rolesIn(run, await newPackages(run, changes));
  const why = "a finding went away under a new suppression, which was taken out again; mend the cause";
  const found: Undo[] = [];
  const texts = await run.repo.texts(
    followRenames(changes, (path) => posix.basename(path)),
    LARGEST_SOURCE,
  );
  const moved = departedSpots(texts);
  for (const [index, { path, after, old = "", now = "\0" }] of texts.entries()) {
    const entry = changes[index]?.before;
    const role = roles(path, !entry);
    if (!after || role === "unprotected") continue;
    // A type checker reads a stub in place of its module.
    const isStub = !entry && path.endsWith(".pyi") && faulted.has(path.slice(0, -1));
    if (role === "ignore-list" || isStub) found.push({ path, entry, why: "it hides files from a check" });
    else if (!now.includes("\0")) {
      let { text } = withoutNewSuppressions(old, now, moved);
      if (faulted.has(path)) text = text.replace(BUILD_TAG, () => BUILD_TAG.exec(old)?.[0] ?? "");
      if (text !== now) found.push({ path, entry: await run.repo.write(text, after.mode), why });
    } else if (faulted.has(path)) found.push({ path, entry, why: "it is no longer plain text" });
  }
  return found;
}
