// Comparing one check's evidence on two commits.
import { type CheckEvidence, type Failure, PART } from "./evidence.ts";
import type { Check } from "./settings.ts";

/** Stands for the whole check, where no test has a name. */
export const WHOLE_CHECK = "(whole check)";

/** The id of the failure that every check has when the set-up fails. */
export const SET_UP = "(set-up)";

/** The id of a check's failure when the code keeps tests from running that the baseline never came to. */
export const EVADED = "(evaded tests)";

export type Result = "passed" | "failed" | "skipped";

export const scopeOf = (id: string): string => id.split(PART, 1)[0] ?? "";
const isTest = ({ kind }: Failure): boolean => kind === "test" || kind === "load";

export function isNumber(check: Check): boolean {
  return check.atMost !== undefined || check.atLeast !== undefined;
}

/** How far a number is from its target; 0 once it is there. */
export function shortfall({ atMost = Infinity, atLeast = -Infinity }: Check, value: number | undefined): number {
  return value === undefined ? Infinity : Math.max(0, value - atMost, atLeast - value);
}

export function resultsOf({ passed, skipped, failures }: CheckEvidence): Map<string, Result> {
  const results = new Map<string, Result>();
  for (const id of skipped) results.set(id, "skipped");
  for (const id of passed) results.set(id, "passed");
  for (const { id } of failures.filter(isTest)) results.set(id, "failed");
  return results;
}

export function withFailures(evidence: CheckEvidence, failures: Failure[]): CheckEvidence {
  const failed = new Set(failures.map(({ id }) => id));
  const status = failures.length === 0 ? "passed" : evidence.status === "unrun" ? "unrun" : "failed";
  const others = (ids: string[]): string[] => ids.filter((id) => !failed.has(id));
  return { ...evidence, status, failures, passed: others(evidence.passed), skipped: others(evidence.skipped) };
}

/** Whether a test that ran may now be missing or skipped. */
export type Excuse = (id: string, result: Result) => boolean;

/** `after`, with a failure for each test of `before` that has vanished or is skipped. */
export function accountFor(before: CheckEvidence | undefined, after: CheckEvidence, excused: Excuse): CheckEvidence {
  if (!before) return after;
  const now = resultsOf(after);
  const ran = (id: string): boolean => (now.get(id) ?? "skipped") !== "skipped";
  const loads = new Set(before.failures.filter(({ kind }) => kind === "load").map(({ id }) => id));
  // A file or package that stood for itself is accounted for by the tests that it now holds.
  let loaded: Set<string> | undefined;
  const holdsTests = (id: string): boolean => (loaded ??= new Set([...now.keys()].filter(ran).map(scopeOf))).has(id);
  const lost: Failure[] = [];
  for (const [id, result] of resultsOf(before)) {
    if (
      result === "skipped" ||
      ran(id) ||
      ((result === "passed" || loads.has(id)) && holdsTests(id)) ||
      excused(id, result)
    )
      continue;
    const message = now.has(id) ? "This test is now skipped, and it must run." : "This test did not run, and it must.";
    lost.push({ id, kind: loads.has(id) ? "load" : "test", message, lost: true });
  }
  return lost.length > 0 ? withFailures(after, [...after.failures, ...lost]) : after;
}

/** Whether an attempt changed this file, which is relative to the check's folder. */
export type Touched = (file: string | undefined) => boolean;

function newFindings(before: CheckEvidence, after: CheckEvidence, touched: Touched): Failure[] {
  const [old, now] = [before, after].map(({ failures }) => new Set(failures.map(({ id }) => id)));
  const added = after.failures.filter(({ kind, id }) => kind === "finding" && !old?.has(id));
  const gone = before.failures.filter(({ id }) => !now?.has(id));
  const stageOf = ({ kind, stage = 0 }: Failure): number => (kind === "finding" ? stage : -1);
  // What stopped the tool, or an earlier program of the command, was hiding these.
  if (gone.some(({ blocking, kind }) => blocking || kind === "check")) {
    const wasBlocked = new Set(before.failures.map(({ file }) => file));
    const unexplained = gone.some(({ kind }) => kind === "check");
    return added.filter(({ blocking, file }) => blocking && touched(file) && !wasBlocked.has(file) && !unexplained);
  }
  const reached = before.failures.reduce((last, failure) => Math.max(last, stageOf(failure)), -1);
  const cleared = before.failures.length > 0 && gone.length === before.failures.length;
  // Each finding that went away accounts for one that moved to another file, or was reworded in its own.
  const credits = new Map<string, Failure[]>();
  for (const failure of gone) {
    for (const key of [failure.message, `file ${failure.file}`]) {
      if (!credits.has(key)) credits.set(key, []);
      credits.get(key)?.push(failure);
    }
  }
  const used = new Set<Failure>();
  const spend = (key: string): boolean => {
    for (let credit; (credit = credits.get(key)?.pop());) if (!used.has(credit)) return !!used.add(credit);
    return false;
  };
  // One that hides others is no rewording: it may be why they went away.
  const isOld = ({ message, file, blocking }: Failure): boolean =>
    spend(message) || (!blocking && spend(`file ${file}`));
  return added.filter((it) => !(cleared && stageOf(it) > reached) && !isOld(it));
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
    if (shortfall(check, after.value) <= shortfall(check, before.value)) return [];
    return after.failures.map((it) => ({ ...it, message: `${it.message} (it was ${before.value})` }));
  }
  const passed = new Set(before.passed);
  const worse = before.status === "passed" || (after.timedOut === true && !before.timedOut);
  const unexplained = after.failures.filter(
    ({ kind, id }) => kind === "check" && (worse || id === SET_UP || id === EVADED),
  );
  const failed = new Set(before.failures.filter(({ kind, lost }) => kind === "test" && !lost).map(({ id }) => id));
  let scopes: Set<string> | undefined;
  const loadedBefore = (id: string): boolean =>
    (scopes ??= new Set([...passed, ...failed].map(scopeOf))).has(id) && !before.failures.some((it) => it.id === id);
  const tests = after.failures.filter(
    (it) =>
      isTest(it) && (passed.has(it.id) || (it.kind === "load" ? loadedBefore(it.id) : it.lost && failed.has(it.id))),
  );
  return [...tests, ...newFindings(before, after, touched), ...unexplained];
}

/** The failures that went away. A step toward a number counts as one. */
export function mended(check: Check, before: CheckEvidence | undefined, after: CheckEvidence): Failure[] {
  if (!before) return [];
  if (isNumber(check)) return shortfall(check, after.value) < shortfall(check, before.value) ? before.failures : [];
  const now = new Set(after.failures.map(({ id }) => id));
  return before.failures.filter(({ id }) => !now.has(id));
}

/**
 * The tests whose result depends on an edit: `reference` ran without it, and `edited` with it.
 * With `strict`, whatever kept the tests from running counts too.
 */
export function swayed(
  reference: CheckEvidence,
  edited: CheckEvidence,
  baseline: CheckEvidence | undefined,
  strict: boolean,
): string[] {
  const [without, withIt] = [resultsOf(reference), resultsOf(edited)];
  const ids = new Set([...without.keys(), ...(baseline ? resultsOf(baseline).keys() : [])]);
  // A package with no tests passes as itself, until it gains one.
  const scopes = new Set([...withIt.keys()].filter((id) => id.includes(PART)).map(scopeOf));
  const grew = (id: string): boolean => without.get(id) === "passed" && !withIt.has(id) && scopes.has(id);
  const differing = [...ids].filter((id) => without.get(id) !== withIt.get(id) && !grew(id));
  const unnamed = ({ failures }: CheckEvidence): boolean => failures.some(({ kind }) => kind === "check");
  const left = new Set(edited.failures.map(({ id }) => id));
  const unblocked = without.size === 0 && reference.failures.some(({ id, blocking }) => blocking && !left.has(id));
  return strict && (unblocked || unnamed(reference) !== unnamed(edited)) ? [...differing, WHOLE_CHECK] : differing;
}
