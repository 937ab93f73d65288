// Tests that this run's workers wrote are not frozen, so workers may change them. The product may not switch them off.
import { type CheckFailure, resultsOf, testsOf } from "../core/evidence.ts";
import { namesakes, type TestId, titleOf } from "../core/test-id.ts";
import { type Edit, editsTests, holdsTests } from "./edits.ts";
import type { AgainstFrozen } from "./frozen.ts";
import { type Case, pathOf } from "./lab.ts";

type LostTest = CheckFailure & { test: TestId };

/** Those of the missing tests that no frozen tree has, and that do not pass in another place. */
function lostByWorkers(
  { written, grounds }: Case,
  missing: readonly CheckFailure[],
  all: readonly AgainstFrozen[],
): LostTest[] {
  const underNewNames = all.flatMap(({ comparisons }) => comparisons.flatMap(({ ofFrozen }) => ofFrozen ?? []));
  const underOldNames = grounds.frozen.flatMap(({ evidence = [] }) => evidence);
  const frozen = new Set([...underOldNames, ...underNewNames].flatMap((it) => [...resultsOf(it).keys()]));
  const own = missing.filter((it): it is LostTest => it.test !== undefined && !it.test.isPackage && !frozen.has(it.id));
  const passing = [...written.values()].flatMap(({ passed }) => passed);
  const moved = namesakes(
    own.map(({ test }) => test),
    passing,
  );
  return own.filter(({ id }) => !moved.has(id));
}

/** A fixture or a helper may feed any test. A file of other tests feeds only one that it names, as a base class does. */
function mayRemove({ written, grounds }: Case): (edit: Edit, test: TestId) => boolean {
  const tests = [...grounds.branch.evidence, ...written.values()].flatMap(testsOf);
  const filesOfTests = new Set(tests.flatMap(({ file }) => (file ? pathOf(grounds, file) : [])));
  return ({ role, path, old = "" }, test) => {
    const holdsOthers = role === "test" && filesOfTests.has(path) && path !== pathOf(grounds, test.file);
    return !holdsOthers || old.includes(titleOf(test).replace(/\[.*/, ""));
  };
}

/** The workers' tests that are `missing`, though none of the `recent` edits to tests could have removed them. */
export async function lostByTheProduct(
  at: Case,
  missing: readonly CheckFailure[],
  recent: readonly Edit[],
  all: readonly AgainstFrozen[],
): Promise<CheckFailure[]> {
  const lost = lostByWorkers(at, missing, all);
  if (lost.length === 0) return [];
  const candidates = await at.lab.texts(recent.filter((edit) => holdsTests(edit) || edit.role === "unprotected"));
  const edits = candidates.filter(editsTests);
  const removes = mayRemove(at);
  return lost.filter(({ test }) => !edits.some((edit) => removes(edit, test)));
}
