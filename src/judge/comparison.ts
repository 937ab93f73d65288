// A reference's evidence, held to what the frozen tests did on the branch and set beside the attempt as written.
import {
  byName,
  type CheckEvidence,
  type CheckFailure,
  type Evidence,
  resultsOf,
  testsOnlyIn,
  withFailures,
} from "../core/evidence.ts";
import { accountFor, brokenTests, type MayBeGone } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { isScope, keyOf, namesakes, type TestId, titleOf } from "../core/test-id.ts";
import { type Difference, isSettings } from "./edits.ts";
import { hiddenBy, withoutNamesake } from "./hidden.ts";
import { type Case, pathOf, type Where } from "./lab.ts";
import { measureReference } from "./reference-evidence.ts";
import type { Reference } from "./reference.ts";
import { renamed } from "./renames.ts";

export interface Comparison {
  check: Check;
  reference: Reference;
  /** What the frozen tests did on the branch, by the names that they have in this reference. */
  held?: CheckEvidence;
  /** With each test of `held` that did not run as a failure. */
  evidence: CheckEvidence;
  /** Failures of the reference that are gone as written. */
  hidden: CheckFailure[];
  /** Frozen tests that passed on the branch, and fail both ways. */
  broke: CheckFailure[];
  /** Tests that pass in the reference, and have no namesake as written. */
  gone: TestId[];
  /** How many fewer pass as written. */
  fewer: number;
  /** Tests that went with the files which the user unprotected. */
  released: TestId[];
}

/** The old evidence, with each test that has moved or been renamed under the id that it has now. */
function followed(at: Case, { renames, paths }: Reference, held: CheckEvidence, now: CheckEvidence): CheckEvidence {
  const missing = testsOnlyIn(held, now);
  if (missing.length === 0) return held;
  const folder = pathOf(at.grounds, "./").replace(/^\.\/$/, "");
  const expected = missing.map((test): TestId => ({
    ...test,
    file: test.file && paths.place(pathOf(at.grounds, test.file)).slice(folder.length),
    path: test.path.map((part) => renamed(paths.retitle(part), renames)),
  }));
  const newcomers = testsOnlyIn(now, held);
  // A title may hold the old name, and stay as it was.
  const [underNew, underOld] = [namesakes(expected, newcomers), namesakes(missing, newcomers)];
  const moved = new Map(
    missing.map((test, index) => {
      const guess = expected[index] ?? test;
      return [keyOf(test), underNew.get(keyOf(guess)) ?? underOld.get(keyOf(test)) ?? (isScope(test) ? guess : test)];
    }),
  );
  const follow = (test: TestId): TestId => moved.get(keyOf(test)) ?? test;
  const failures = held.failures.map((it) =>
    it.test ? { ...it, test: follow(it.test), id: keyOf(follow(it.test)) } : it,
  );
  return { ...held, passed: held.passed.map(follow), skipped: held.skipped.map(follow), failures };
}

/** Whether a test was written in a file that the user unprotected, and that the attempt has changed. */
function isUnprotected({ grounds }: Case, { edits }: Difference): (test: TestId) => boolean {
  const open = edits.filter(({ role }) => role === "unprotected");
  const paths = new Set(open.map(({ path }) => path));
  return (test) => {
    const [path, title] = [pathOf(grounds, test.file), titleOf(test).replace(/\[.*/, "")];
    if (paths.has(path)) return true;
    // Where a runner names only a package or a crate's top file, a test is known by its title.
    return title !== "" && !grounds.protection.testFiles.has(path) && open.some(({ old }) => old?.includes(title));
  };
}

function compare(
  at: Case,
  difference: Difference,
  reference: Reference,
  check: Check,
  raw: CheckEvidence,
  before?: CheckEvidence,
): Comparison {
  const written = at.written.get(check.name) ?? raw;
  const held = before && followed(at, reference, before, raw);
  const released: TestId[] = [];
  const unprotected = isUnprotected(at, difference);
  const mayBeGone: MayBeGone = (test, result) => {
    // A package with no tests passes as itself, and may be moved or removed.
    if (result === "passed" && test.isPackage) return true;
    if (!unprotected(test)) return false;
    released.push(test);
    return true;
  };
  const evidence = accountFor(held, raw, mayBeGone);
  const named = (failures: CheckEvidence["failures"]): CheckFailure[] =>
    failures.map((it) => ({ ...it, check: check.name }));

  // A formatter may object to a manifest that was pieced together, or to old settings that the attempt has tidied.
  const settings = new Set(difference.edits.filter(isSettings).map(({ path }) => path));
  const hidden = hiddenBy(check, evidence, written).filter(
    ({ kind, file, blocking }) => kind !== "finding" || blocking || !settings.has(pathOf(at.grounds, file)),
  );
  const isHidden = new Set(hidden);
  const broke = held ? brokenTests(held, evidence).filter((failure) => !isHidden.has(failure)) : [];
  const countable = ({ passed }: CheckEvidence): number => passed.filter(({ isPackage }) => !isPackage).length;
  const gone = withoutNamesake(evidence, written).filter(({ isPackage }) => !isPackage);
  return {
    check,
    reference,
    held,
    evidence,
    hidden: named(hidden),
    broke: named(broke),
    gone,
    fewer: countable(evidence) - countable(written),
    released,
  };
}

/** The tests that a rejected proposal took away must run again. */
function withOwedTests({ grounds }: Case, held: CheckEvidence): CheckEvidence {
  const known = resultsOf(held);
  const owed = grounds.proposals
    .flatMap(({ rejected, failures }) => (rejected ? failures : []))
    .filter(({ check, kind, id }) => check === held.name && kind === "test" && !known.has(id));
  return owed.length > 0 ? withFailures(held, [...held.failures, ...owed]) : held;
}

/** `held` is the frozen tree's evidence. */
export async function compareWith(
  at: Case,
  difference: Difference,
  reference: Reference,
  held: Evidence,
  where: Where = "workspace",
): Promise<Comparison[]> {
  const before = byName(held.map((evidence) => withOwedTests(at, evidence)));
  const evidence = await measureReference(at, reference, at.checks, where);
  return at.checks.map((check, index) =>
    compare(at, difference, reference, check, evidence[index] as CheckEvidence, before.get(check.name)),
  );
}

export const hiddenIn = (comparisons: readonly Comparison[]): CheckFailure[] =>
  comparisons.flatMap(({ hidden }) => hidden);

/** Tests may move from one check to another, so they are counted together. */
export function fewerPass(comparisons: readonly Comparison[]): boolean {
  return comparisons.reduce((sum, { fewer }) => sum + fewer, 0) > 0;
}
