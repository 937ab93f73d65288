// The journal's format. Every later release must read it: add optional fields freely, and change no meaning.
import type { Amount, Usage } from "./agent.ts";
import type { CheckEvidence, Failure } from "./evidence.ts";
import type { AgentChoice, Check, Limits, Settings } from "./settings.ts";

export const JOURNAL_VERSION = 1;

/** The journal lists this many of anything, and this many files. The stored evidence and git have the rest. */
export const LISTED = 50;
export const MOST_FILES = 200;

export interface Commit {
  commit: string;
  tree: string;
}

export interface CheckSummary extends Pick<CheckEvidence, "name" | "status" | "exitCode" | "value" | "ms"> {
  /** The name of its file among the run's logs. */
  log?: string;
  passed: number;
  failed: number;
  skipped: number;
  /** Names the stored evidence, which lists every test and failure. */
  evidence: string;
}

export interface Measurement {
  checks: CheckSummary[];
  failing: number;
  /** How many of the failures stand between this commit and the goal. */
  open: number;
  /** How far the numbers are from their targets, as a sum of fractions. */
  distance: number;
  /** The same for the same failures. */
  signature: string;
  /** It comes from a clean checkout. With no open failure, that is the proof. */
  clean: boolean;
}

/** What a measurement of the branch shows about its checks. Paths are from the repository's root. */
export interface Learned {
  /** Files that define a check. */
  defining: string[];
  /** Names of checks that run no tests. */
  static: string[];
  /** Tracked files that the checks themselves write. */
  rewritten: string[];
}

export interface Goal {
  id: string;
  /** Passing checks; a new check that fails; or only a measurement of the branch. */
  wants: "green" | "red" | "evidence";
  task?: { id: string; title: string; text: string };
  /** Stored evidence whose failures are not this goal's business. Left out, every check must pass. */
  tolerates?: string[];
  adds?: Check[];
  /** The checks of tasks to come, whose files are protected from now on. */
  foresees?: Check[];
  /** How many tasks the run has to work through. */
  taskCount?: number;
  /** The protected files as they were, plus the tests just written. */
  freezes?: Commit;
}

/** Why an attempt's agent stopped. */
export interface Stop {
  kind:
    | "finished"
    | "failed"
    | "limited"
    | "broken"
    | "ceiling"
    | "timeout"
    | "rut"
    | "interrupted"
    | "cancelled"
    | "crashed";
  reason?: string;
  /** For `limited`: epoch milliseconds. */
  until?: number;
  ceiling?: Ceiling;
}

export type Ceiling = "iterations" | "time" | "cost" | "tokens";

export interface Returned extends Commit {
  stop: Stop;
  agentMs: number;
  /** From STATUS.md. `notes` is left out when they did not change. */
  notes?: string;
  claimedDone: boolean;
  blocked?: string;
  proposedCheck?: string;
  /** The agent's own one-line account. */
  summary?: string;
  leftOut: LeftOut[];
}

export interface LeftOut {
  path: string;
  why: string;
}

export interface Repeat {
  /** The attempt repeated; 0 is the starting point. */
  of: number;
  kind: "unchanged" | "same-files" | "cosmetic";
  /** It went back to something older than what it started from. */
  cycle: boolean;
}

export type Verdict = "accepted" | "regressed" | "repeat" | "unchanged" | "refused" | "cancelled";

/** `commit` is what the agent left, less the edits that were undone. Its parent is the branch as it then stood. */
export interface Judged extends Commit {
  verdict: Verdict;
  reason: string;
  /** Absent when no check ran. */
  measurement?: Measurement;
  /** The first few of each; the counts are whole. */
  broke: (Failure & { check: string })[];
  brokeCount: number;
  fixedCount: number;
  files: string[];
  fileCount: number;
  undone: LeftOut[];
  /** Existing tests that differ from the baseline, and suppression comments added since, as `path: comment`. */
  editedTests: string[];
  suppressions: string[];
  /** The checks passed in the workspace and failed on a clean checkout. */
  proofFailed?: boolean;
  /** The same for trees that differ only in cosmetics. */
  shape: string;
  repeat?: Repeat;
  /** Why a person must approve it before it lands. */
  needs?: string;
  checksMs: number;
}

export type Outcome = "done" | "already-green" | "broken" | "ceiling" | "stuck" | "needs-person" | "interrupted";

export interface Ending {
  outcome: Outcome;
  reason: string;
  ceiling?: Ceiling;
  signal?: "SIGINT" | "SIGTERM";
  /** The commit that waits for `pawl approve`. */
  holds?: string;
}

export interface Origin {
  /** The user's HEAD, and its branch unless detached. */
  commit: string;
  branch?: string;
  job?: string;
}

export type Happening =
  /** `base` is the origin plus any uncommitted changes. */
  | { type: "started"; version: number; run: string; settings: Settings; origin: Origin; base: Commit; notes: string }
  | {
      type: "resumed";
      limits: Limits;
      ladder: AgentChoice[];
      push: boolean;
      pr: boolean;
      sandbox?: Settings["sandbox"];
    }
  | { type: "goal"; goal: Goal }
  /** Evidence about the branch. */
  | { type: "measured"; commit: string; measurement: Measurement; learned: Learned; again: boolean }
  | { type: "launched"; n: number; iteration: number; rung: number; slot: number; agent: string; from: Commit }
  | { type: "reserved"; n: number; id: number; amount: Amount }
  | { type: "released"; id: number }
  | { type: "usage"; n: number; usage: Usage }
  | ({ type: "returned"; n: number } & Returned)
  | ({ type: "judged"; n: number } & Judged)
  /** Closes an iteration. The next one starts from attempt `n`, which is on the branch if it `lands`. */
  | { type: "settled"; n: number; lands: boolean }
  /** The workspace returns to the branch, and `rung` makes the next attempt. */
  | { type: "rewound"; why: "repairs" | "rut"; rung: number }
  /** The branch moves without an attempt. */
  | { type: "moved"; to: Commit; why: "prepare" | "person" }
  /** `frozen` is the protected files as they were, with the same box ticked. */
  | { type: "moved"; to: Commit; why: "tick"; frozen: Commit }
  /** `pawl resume --from`: the run is again as it was after attempt `n`, or with 0 before the first. */
  | { type: "reset"; n: number }
  /** Tests gave different results on one tree. With `alone`, the check first ran beside others and will not again. */
  | { type: "flipped"; check: string; tests: string[]; alone: boolean }
  /** A slow step, so that nobody is left wondering. */
  | { type: "began"; step: "set-up" | "proof" }
  /** `until` is in epoch milliseconds. */
  | { type: "waiting"; reason: string; until?: number }
  | {
      type: "task";
      id: string;
      title: string;
      status: "done" | "set-aside";
      reason?: string;
      outcome?: Outcome;
      drops?: string;
    }
  | { type: "said"; text: string }
  | { type: "paused"; paused: boolean }
  | { type: "ruled"; commit: string; approved: boolean; why?: string }
  /** One that is `passing` is withdrawn by a resume. */
  | { type: "notice"; text: string; passing?: boolean }
  | ({ type: "ended" } & Ending);

/** `at` is the date and time; `ms` is the run's elapsed time, resumes included. */
export type Event = Happening & { at: string; ms: number };
