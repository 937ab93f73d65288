import type { Failure } from "../core/evidence.ts";

/** One thing that a tool reported, before it has an id. */
export interface Result extends Partial<Pick<Failure, "message" | "detail" | "line" | "blocking" | "stage">> {
  status: "passed" | "failed" | "skipped";
  /** `test` when left out. */
  kind?: "test" | "load" | "finding";
  /** Absolute, or relative to the check's folder. The id starts with it. */
  file?: string;
  /** The rest of the id, widest first. A load failure keeps only the first part of its id. */
  names: string[];
  /** From a runner that shuffles: sorts the tests as they are written, so that two of one name keep their ids. */
  order?: string;
  /** It stands for a package in which no test ran. */
  isPackage?: true;
  /** Where it failed, when the id starts with a package and not a file. */
  source?: string;
}

/** A linter's or compiler's objection, as it was printed. */
export interface Finding extends Result {
  tool: string;
  isWarning: boolean;
  /** The folder of the package whose script a launcher said had failed, after this was printed. */
  folder?: string;
}

/** An `ok` or `not ok` line of TAP. */
export interface TapPoint extends Pick<Result, "status" | "message" | "detail"> {
  name: string;
  /** The points of its subtest, if it has one. */
  below?: TapPoint[];
  /** The last comment before it. */
  comment?: string;
}

/** What one start of one tool reported. */
export interface Report {
  tool: string;
  results: Result[];
  /** False when the tool did not reach its own end, so that results may be missing. */
  finished: boolean;
  /** The test file that it was busy with. */
  at?: string;
  /** For a plain script, whose path is in `tool`: the other file that made it exit with status 0. */
  endedBy?: string;
}

/** A line that a probe writes: a result, or news of the report as a whole. */
export type Entry = Result | Partial<Omit<Report, "results">>;

/** Names the folder that probes write to. The first tool to report removes it, so tools that tests start stay silent. */
export const PROBE_FOLDER = "PAWL_PROBE_FOLDER";

/** Milliseconds for which a runner may stay after its last test, once one has failed. */
export const LINGER_MS = "PAWL_LINGER_MS";

export interface LineReader<T> {
  line(text: string): void;
  end(): T;
}
