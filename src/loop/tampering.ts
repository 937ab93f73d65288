// Sorting an attempt's changes by what they could do to the verdict. Each patch takes one such change back.
import { posix } from "node:path";
import { canSway, type Roles, rolesOf } from "../checks/protection.ts";
import { restoreManifest, restoreRustTests } from "../checks/sections.ts";
import { withoutNewSuppressions } from "../checks/suppressions.ts";
import type { Measurement } from "../core/events.ts";
import { PART } from "../core/evidence.ts";
import { resultsOf } from "../core/verdict.ts";
import type { Change, Patch } from "../git/repository.ts";
import type { Run } from "./run.ts";

export type Undo = Patch & { why: string };

export interface Tampering {
  /** Always undone. */
  definitions: Undo[];
  /** Undone only if they change the result of a baseline test. */
  tests: Undo[];
  newTests: Undo[];
}

const LARGEST_SOURCE = 2 ** 24;
const testFiles = new WeakMap<Measurement, Set<string>>();

/** The path, from the repository's root, of the file that a test's id starts with. */
export function fileOf({ state }: Run, id: string): string {
  return posix.join(state.settings.folder, id.split(PART, 1)[0] ?? "");
}

export function rolesIn(run: Run): Roles {
  const { measurement } = run.state.frozen;
  if (measurement && !testFiles.has(measurement)) {
    const scopes = new Set(
      run.evidence.of(measurement).flatMap((it) => [...resultsOf(it).keys()].map((id) => id.split(PART, 1)[0] ?? "")),
    );
    // Other languages can hold tests in their source files, which must stay open to change.
    testFiles.set(
      measurement,
      new Set([...scopes].filter((it) => /\.[cm]?[jt]sx?$/.test(it)).map((it) => fileOf(run, it))),
    );
  }
  return rolesOf(run.state, (measurement && testFiles.get(measurement)) ?? new Set());
}

export async function findTampering(run: Run, changes: readonly Change[]): Promise<Tampering> {
  const roles = rolesIn(run);
  const found: Tampering = { definitions: [], tests: [], newTests: [] };
  const partly: Change[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const role = roles(path, !before);
    const undo = (why: string): Undo => ({ path, entry: before, why });
    const replaced = before && before.mode.slice(0, 2) !== after?.mode.slice(0, 2);
    if (role === "definition")
      found.definitions.push(
        undo(
          before ? "it defines a check or is listed as protected" : "a new file of this kind changes what a check does",
        ),
      );
    else if (role === "manifest" && (replaced || after?.mode === "120000"))
      found.definitions.push(undo("it defines a check"));
    else if (role === "test" && replaced)
      found.definitions.push(undo("an existing test or fixture may not be removed"));
    else if (role === "test" && (before || path.endsWith("conftest.py")))
      found.tests.push(undo("the edit changes the result of an existing test"));
    else if (role === "test" && canSway(path))
      found.newTests.push(undo("this new file changes the result of an existing test"));
    else if (role === "manifest" || (role === "source" && before && after && path.endsWith(".rs"))) partly.push(change);
  }
  for (const { path, after, old, now = "" } of await run.repo.texts(partly)) {
    const isRust = path.endsWith(".rs");
    const mended = isRust ? restoreRustTests(old ?? "", now) : await restoreManifest(path, old, now);
    if (mended === now) continue;
    const entry = await run.repo.write(mended, after?.mode);
    if (isRust)
      found.tests.push({ path, entry, why: "the edit to its test module changes the result of an existing test" });
    else
      found.definitions.push({
        path,
        entry,
        why: "its scripts and its settings for the checks are protected; dependencies may change",
      });
  }
  return found;
}

export async function findSuppressions(run: Run, changes: readonly Change[]): Promise<Undo[]> {
  const roles = rolesIn(run);
  const why = "a finding went away under a new suppression, which was taken out again; mend the cause";
  const found: Undo[] = [];
  const open = changes.filter(({ path, before, after }) => after && roles(path, !before) !== "unprotected");
  for (const { path, before, after, old = "", now = "" } of await run.repo.texts(open, LARGEST_SOURCE)) {
    const { text } = withoutNewSuppressions(old, now.includes("\0") ? "" : now);
    if (roles(path, !before) === "ignore-list") found.push({ path, entry: before, why: "it hides files from a check" });
    else if (text !== now && !now.includes("\0"))
      found.push({ path, entry: await run.repo.write(text, after?.mode), why });
  }
  return found;
}
