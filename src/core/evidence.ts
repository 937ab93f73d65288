import { keyOf, type TestId } from "./test-id.ts";

export interface Failure {
  /**
   * Unique within its check, and the same from run to run: no line numbers, timings or temporary paths.
   * It starts with the file (relative to the check's folder) or package wherever the tool names one.
   */
  id: string;
  /**
   * - `test`: a test failed.
   * - `load`: a test file or package did not load. Its id is the first part of the ids of the tests that it holds.
   * - `finding`: a compiler or linter objects.
   * - `check`: the check failed and nothing above explains it: an exit status, a timeout, a missing report, a number.
   */
  kind: "test" | "load" | "finding" | "check";
  /** The parts of a `test` or `load` failure's id. */
  test?: TestId;
  /** A finding's rule, where its tool has rules. */
  rule?: string;
  /** One line. For a finding, the rule and its text, without the place. */
  message: string;
  /** Relative to the check's folder. */
  file?: string;
  line?: number;
  /** The few lines that matter, at most about 1.5 kB. */
  detail?: string;
  /** A test that fails by not having run. */
  lost?: boolean;
  /** A finding that hides others until it is mended, such as a syntax error or a module that is not found. */
  blocking?: boolean;
  /** Which of the check's programs reported a finding, counted from 0 in the order that the command runs them. */
  stage?: number;
}

/** What one check said about one tree. It has passed exactly when `failures` is empty. */
export interface CheckEvidence {
  name: string;
  /** `unrun`: it could not start, or a check that it comes after failed. */
  status: "passed" | "failed" | "unrun";
  exitCode: number | null;
  timedOut?: boolean;
  passed: readonly TestId[];
  skipped: readonly TestId[];
  failures: Failure[];
  /** The last number printed, for a check that is a number, and how far it wobbles by itself. */
  value?: number;
  noise?: number;
  /** Why its passing shows nothing, such as "found no test". */
  hollow?: string;
  /** Why an `unrun` check cannot be judged though its command ran, as the end of a sentence about it. */
  refusal?: string;
  /** Path of the full log. */
  log?: string;
  ms: number;
}

export type Evidence = CheckEvidence[];

/** A failure, with the check that reported it. */
export type CheckFailure = Failure & { check: string };

export function allFailures(evidence: Evidence): CheckFailure[] {
  return evidence.flatMap(({ name, failures }) => failures.map((failure) => ({ ...failure, check: name })));
}

export const failureKey = ({ check, id }: CheckFailure): string => `${check}\0${id}`;

export type TestResult = "passed" | "failed" | "skipped";

type Results = ReadonlyMap<string, readonly [TestId, TestResult]>;
type Named = Pick<CheckEvidence, "passed" | "skipped" | "failures">;

/** Judging one attempt asks some thirty times, and a suite may have 100,000 tests. Copies of evidence share their lists. */
const indexed = new WeakMap<readonly TestId[], Named & { results: Results }>();

/** Every test that the check names, by key. */
export function resultsOf({ passed, skipped, failures }: Named): Results {
  const known = indexed.get(passed);
  if (known?.skipped === skipped && known.failures === failures) return known.results;
  const results = new Map<string, [TestId, TestResult]>();
  for (const test of skipped) results.set(keyOf(test), [test, "skipped"]);
  for (const test of passed) results.set(keyOf(test), [test, "passed"]);
  for (const { test } of failures) if (test) results.set(keyOf(test), [test, "failed"]);
  indexed.set(passed, { passed, skipped, failures, results });
  return results;
}

export function testsOf(evidence: CheckEvidence): TestId[] {
  return Array.from(resultsOf(evidence).values(), ([test]) => test);
}

/** The tests that `evidence` names and `other` does not. */
export function testsOnlyIn(evidence: CheckEvidence, other: CheckEvidence): TestId[] {
  const others = resultsOf(other);
  const tests: TestId[] = [];
  for (const [key, [test]] of resultsOf(evidence)) if (!others.has(key)) tests.push(test);
  return tests;
}

export function withFailures(evidence: CheckEvidence, failures: Failure[]): CheckEvidence {
  const failed = new Set(failures.map(({ id }) => id));
  const status = failures.length === 0 ? "passed" : evidence.status === "unrun" ? "unrun" : "failed";
  const others = (tests: readonly TestId[]): TestId[] => tests.filter((test) => !failed.has(keyOf(test)));
  return { ...evidence, status, failures, passed: others(evidence.passed), skipped: others(evidence.skipped) };
}

/** The evidence with each of these failures added to its check. */
export function withMoreFailures(evidence: Evidence, more: readonly CheckFailure[]): Evidence {
  return evidence.map((each) => {
    const known = new Set(each.failures.map(({ id }) => id));
    const added = more.flatMap(({ check, ...failure }) =>
      check === each.name && !known.has(failure.id) ? failure : [],
    );
    return added.length > 0 ? withFailures(each, [...each.failures, ...added]) : each;
  });
}

/** A check that never started. */
export function unrun(name: string, message: string, detail?: string, id = `(${name})`): CheckEvidence {
  const failures: Failure[] = [{ id, kind: "check", message, detail }];
  return { name, status: "unrun", exitCode: null, passed: [], skipped: [], failures, ms: 0 };
}

/** It may have kept tests from running, or other findings from being seen. */
export function isObstacle({ kind, blocking }: Failure): boolean {
  return kind === "load" || kind === "check" || blocking === true;
}

export function byName<T extends { name: string }>(checks: readonly T[]): Map<string, T> {
  return new Map(checks.map((check) => [check.name, check]));
}
