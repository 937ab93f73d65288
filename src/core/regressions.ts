// Comparing one check's evidence on two commits.
import { type CheckEvidence, type Failure, resultsOf, type TestResult, withFailures } from "./evidence.ts";
import { addTo } from "./lists.ts";
import type { Check } from "./settings.ts";
import { keyOf, scopeOf, type TestId } from "./test-id.ts";

/** Stands for the whole check, where no test has a name. */
export const WHOLE_CHECK = "(whole check)";

/** The id of the failure that every check has when the set-up fails. */
export const SET_UP = "(set-up)";

export function isNumber(check: Check): boolean {
  return check.atMost !== undefined || check.atLeast !== undefined || check.lower === true || check.higher === true;
}

/** How far a number is from its target; 0 once it is there. With no target, less is still better. */
export function shortfall(
  { atMost = Infinity, atLeast = -Infinity, lower, higher }: Check,
  value: number | undefined,
): number {
  if (value === undefined) return Infinity;
  if (lower) return value;
  if (higher) return -value;
  return Math.max(0, value - atMost, atLeast - value);
}

/** Whether one value is further from the target than another, by more than the number wobbles. */
export function isWorse(check: Check, one: CheckEvidence, other: CheckEvidence): boolean {
  return shortfall(check, one.value) > shortfall(check, other.value) + Math.max(one.noise ?? 0, other.noise ?? 0);
}

/** Whether a test that ran may now be missing or skipped. */
export type MayBeGone = (test: TestId, result: TestResult) => boolean;

/** `after`, with a failure for each test of `before` that has vanished or is skipped. */
export function accountFor(
  before: CheckEvidence | undefined,
  after: CheckEvidence,
  mayBeGone: MayBeGone = () => false,
): CheckEvidence {
  if (!before) return after;
  const now = resultsOf(after);
  const ran = (id: string): boolean => (now.get(id)?.[1] ?? "skipped") !== "skipped";
  const loads = new Set(before.failures.filter(({ kind }) => kind === "load").map(({ id }) => id));
  const missing = [...resultsOf(before)].filter(([id, [, result]]) => result !== "skipped" && !ran(id));
  if (missing.length === 0) return after;
  const loaded = new Set([...now].filter(([id]) => ran(id)).map(([, [test]]) => scopeOf(test)));
  const lost: Failure[] = [];
  for (const [id, [test, result]] of missing) {
    // A file or package that stood for itself is accounted for by the tests that it now holds.
    const nowHoldsTests = (result === "passed" || loads.has(id)) && loaded.has(id);
    if (nowHoldsTests || mayBeGone(test, result)) continue;
    const message = now.has(id) ? "This test is now skipped, and it must run." : "This test did not run, and it must.";
    lost.push({ id, test, kind: loads.has(id) ? "load" : "test", message, lost: true });
  }
  return lost.length > 0 ? withFailures(after, [...after.failures, ...lost]) : after;
}

/** Whether an attempt changed this file, which is relative to the check's folder. */
export type Touched = (file: string | undefined) => boolean;

/**
 * Tells whether a finding is one of those that are `gone`: moved to another file, or reworded in its own.
 * Each that is gone accounts for one only.
 */
function standsInForOneOf(gone: readonly Failure[]): (finding: Failure) => boolean {
  const credits = new Map<string, Failure[]>();
  for (const failure of gone) {
    addTo(credits, failure.message, failure);
    addTo(credits, `file ${failure.file}`, failure);
  }
  const used = new Set<Failure>();
  const spend = (key: string): boolean => {
    const left = credits.get(key) ?? [];
    let credit = left.pop();
    while (credit && used.has(credit)) credit = left.pop();
    if (credit) used.add(credit);
    return credit !== undefined;
  };
  // A syntax error stops the linter, so the file's old findings vanish without being fixed.
  return ({ message, file, blocking }) => spend(message) || (!blocking && spend(`file ${file}`));
}

const idsIn = ({ failures }: CheckEvidence): Set<string> => new Set(failures.map(({ id }) => id));

function newFindings(before: CheckEvidence, after: CheckEvidence, touched: Touched): Failure[] {
  const [old, now] = [idsIn(before), idsIn(after)];
  const added = after.failures.filter(({ kind, id }) => kind === "finding" && !old.has(id));
  const gone = before.failures.filter(({ id }) => !now.has(id));
  // The tool used to crash, so nothing is known of what it would have found.
  if (gone.some(({ kind }) => kind === "check")) return [];
  // A syntax error that is now mended was hiding the rest. Only a new one, in a file that was edited, counts.
  if (gone.some(({ blocking }) => blocking)) {
    const hadFailures = new Set(before.failures.map(({ file }) => file));
    return added.filter(({ blocking, file }) => blocking && touched(file) && !hadFailures.has(file));
  }
  // In `compile && lint`, the linter's findings first show once the compiler has none.
  const stageOf = ({ kind, stage = 0 }: Failure): number => (kind === "finding" ? stage : -1);
  const reached = before.failures.reduce((last, failure) => Math.max(last, stageOf(failure)), -1);
  const cleared = before.failures.length > 0 && gone.length === before.failures.length;
  const isUncovered = (finding: Failure): boolean => cleared && stageOf(finding) > reached;
  const isOld = standsInForOneOf(gone);
  return added.filter((finding) => !isUncovered(finding) && !isOld(finding));
}

/** The tests that passed and now do not, the failing ones that vanished, and the files that stopped loading. */
export function brokenTests(before: CheckEvidence, after: CheckEvidence): Failure[] {
  const known = resultsOf(before);
  const failedTests = before.failures.flatMap(({ kind, lost, test }) => (kind === "test" && !lost && test) || []);
  const failed = new Set(failedTests.map(keyOf));
  const hasUnloaded = after.failures.some(({ kind }) => kind === "load");
  const loaded = new Set(hasUnloaded ? [...before.passed, ...failedTests].map(scopeOf) : []);
  for (const { id } of before.failures) loaded.delete(id);
  return after.failures.filter(
    ({ id, kind, test, lost }) =>
      test && (known.get(id)?.[1] === "passed" || (kind === "load" ? loaded.has(id) : lost && failed.has(id))),
  );
}

/** What `after` broke. Failures that progress uncovered, a new test among them, are not in it. */
export function broken(
  check: Check,
  before: CheckEvidence | undefined,
  after: CheckEvidence,
  touched: Touched = () => true,
): Failure[] {
  if (!before || after.failures.length === 0) return [];
  if (isNumber(check)) {
    if (!isWorse(check, after, before)) return [];
    return after.failures.map((it) => ({ ...it, message: `${it.message} (it was ${before.value})` }));
  }
  const worse = before.status === "passed" || (after.timedOut === true && !before.timedOut);
  const unexplained = after.failures.filter(({ kind, id }) => kind === "check" && (worse || id === SET_UP));
  return [...brokenTests(before, after), ...newFindings(before, after, touched), ...unexplained];
}

/** The failures that went away. A step toward a number counts as one. */
export function mended(check: Check, before: CheckEvidence | undefined, after: CheckEvidence): Failure[] {
  if (!before) return [];
  if (isNumber(check)) return isWorse(check, before, after) || after.status === "passed" ? before.failures : [];
  const now = idsIn(after);
  return before.failures.filter(({ id }) => !now.has(id));
}
