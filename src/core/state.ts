import type { Amount } from "./agent.ts";
import type { Ceiling, Commit, Ending, Event, Goal, Judged, Measurement, Origin, Returned } from "./events.ts";
import type { Check, Settings } from "./settings.ts";
import type { Spend } from "./spend.ts";

export interface Attempt {
  n: number;
  iteration: number;
  rung: number;
  slot: number;
  agent: string;
  goal: Goal;
  from: Commit;
  /** The branch when it started, and what else going back to it restores. */
  head: Head;
  setting: Pick<State, "checks" | "frozen"> & { goals: number; tasks: number };
  at: string;
  ms: number;
  spend: Spend;
  returned?: Returned;
  judged?: Judged;
  landed: boolean;
}

export type JudgedAttempt = Attempt & { returned: Returned; judged: Judged };

export interface Head extends Commit {
  shape: string;
  measurement?: Measurement;
  /** Until it is measured: evidence whose tests must still be there. */
  earlier?: Measurement;
  /** Its failures have had a second look, one check at a time. */
  confirmed?: boolean;
}

/** What counts toward a rut or a rollback. It starts afresh with each goal. */
export interface Streaks {
  repeats: number;
  cycles: number;
  regressions: number;
  blocked: number;
}

/** A fold over the journal. */
export interface State {
  run: string;
  settings: Settings;
  origin: Origin;
  base: Commit;
  startedAt: string;
  /** The date of the last event, and the run's elapsed time then. */
  updatedAt: string;
  elapsedMs: number;

  prepared: boolean;
  goal: Goal;
  goals: Map<string, Goal>;
  /** Goals whose task was set aside. A resume tries them again. */
  unmet: Set<string>;
  /** The settings' checks, and those that goals have added. */
  checks: Check[];
  foreseen: Check[];
  /** The commit whose protected files count, and its evidence. `first` is from before any agent added to it. */
  frozen: Commit & { measurement?: Measurement; first?: Measurement };
  /** The run's first evidence. */
  baseline?: Measurement;
  /** What measuring the branch has shown about its checks. */
  defining: Set<string>;
  static: Set<string>;
  rewritten: Set<string>;
  /** The tip of the branch. */
  head: Head;
  /** The attempt that has not landed and that the next one starts from. */
  tip?: JudgedAttempt;
  /** The attempt that the last iteration of this goal settled on. */
  last?: JudgedAttempt;

  /** Attempt `n` is at index `n - 1`. */
  attempts: Attempt[];
  /** Those of the iteration under way. */
  open: Attempt[];
  iterations: number;
  spend: Spend;
  spendByAgent: Map<string, Spend>;
  reserved: Map<number, { n: number; amount: Amount }>;
  /** An agent found that what is left of this ceiling pays for no request. */
  exhausted?: Ceiling;
  /** No attempt has started since a resume, which may have changed the agent. */
  justResumed?: boolean;
  /** Why an agent cannot run. */
  broken?: string;

  rung: number;
  streaks: Streaks;
  /** From failures and shape to the latest attempt that had them. */
  seen: Map<string, number>;
  touched: Set<string>;
  rewound?: "repairs" | "rut";
  /** Check name to the tests that flipped. */
  flaky: Map<string, Set<string>>;
  alone: Set<string>;

  /** Rung to the usage limit that it is waiting out. */
  limited: Map<number, { until: number; reason: string }>;
  waiting?: { reason: string; until?: number; at: string };
  paused: boolean;
  notes: string;
  said: string[];
  notices: string[];
  passing: string[];
  rulings: Map<string, { approved: boolean; why?: string }>;
  tasks: Map<string, Extract<Event, { type: "task" }>>;
  /** Unset while the run is live, or after a crash. */
  ended?: Ending;
}

export function isJudged(attempt: Attempt): attempt is JudgedAttempt {
  return attempt.returned !== undefined && attempt.judged !== undefined;
}

/** Its agent did not get a fair chance, so what it failed to do or report says nothing about it. */
export function wasCutShort({ returned }: Attempt): boolean {
  return !["finished", "failed", "timeout", "rut"].includes(returned?.stop.kind ?? "");
}

export function isFinished(state: State): boolean {
  return state.ended?.outcome === "done" || state.ended?.outcome === "already-green";
}

export function branchOf(run: string): string {
  return `pawl/${run}`;
}
