/** Separates the parts of an id, widest first: `test/sum.test.js > sum > adds`. */
export const PART = " > ";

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
  /** Ids of the tests that passed, and of those skipped. */
  passed: string[];
  skipped: string[];
  failures: Failure[];
  /** The last number printed, for a check with `atMost` or `atLeast`. */
  value?: number;
  /** Path of the full log. */
  log?: string;
  ms: number;
}

export type Evidence = CheckEvidence[];

export function byName<T extends { name: string }>(checks: readonly T[]): Map<string, T> {
  return new Map(checks.map((check) => [check.name, check]));
}
