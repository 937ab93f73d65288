// The journal's format. Add optional fields freely. Any other change needs a new version, and a step in store/migrate.ts.
import type { Amount, Usage } from "./agent.ts";
import type { Ceiling, Judged, Returned } from "./attempt-record.ts";
import type { CheckFailure } from "./evidence.ts";
import type { Learned, Measurement } from "./measurement.ts";
import type { Check, Settings, Until } from "./settings.ts";
import type { Brought, WhyBrought } from "./state/brought.ts";

export const JOURNAL_VERSION = 2;

/** The journal lists this many of anything, and this many files. The stored evidence and git have the rest. */
export const LISTED = 50;
export const MOST_FILES = 200;

export interface Commit {
  commit: string;
  tree: string;
}

/** A commit whose protected files count, and what the checks say with them. */
export interface Frozen extends Commit {
  /** Left out until it is needed. */
  measurement?: Measurement;
}

export interface TaskNote {
  id: string;
  title: string;
  text: string;
}

/** `adds` are checks that count from this goal on. */
export type Goal = { id: string; adds?: Check[] } &
  /** Only evidence about the branch. `foresees` are the checks of tasks to come, whose files are protected from now on. */
  (
    | { kind: "measure"; task?: undefined; foresees?: Check[] }
    /** Workers, until every check passes. With `until` at "goal", a worker must also have finished. */
    | { kind: "work"; task?: undefined; until: Until; tolerates?: string[] }
    /** The same, but the failures in the stored evidence `tolerates` are not this goal's business. */
    | { kind: "task"; task: TaskNote; until: Until; tolerates: string[] }
    /** An examiner. Before the workers it must add a check that fails, and after them it may. */
    | { kind: "examine"; task?: TaskNote; goes: "first" | "last" }
  );

/** What an examiner wrote, as it is frozen when the next goal begins. */
export interface Freeze {
  /** Replaces the state's list. */
  frozen: Frozen[];
  files: string[];
}

export type Outcome = "done" | "already-green" | "broken" | "ceiling" | "stuck" | "needs-person" | "interrupted";

export interface Ending {
  outcome: Outcome;
  reason: string;
  ceiling?: Ceiling;
  signal?: "SIGINT" | "SIGTERM";
  /** The commit that waits for `pawl approve`. */
  holds?: string;
  /** How the run would have ended but for what waits for a person. */
  otherwise?: Ending;
}

export interface Origin {
  /** The user's HEAD, and its branch unless detached. */
  commit: string;
  branch?: string;
  job?: string;
  /** The user's untracked files that the first commit holds. */
  untracked?: string[];
  /** In CI: the pull request under test, and the commit that it branched from, if the checkout has that. */
  pullRequest?: { title?: string; base?: string };
}

/** Work that is merged into the branch, such as a base that has moved. */
export interface Incoming {
  name: string;
  commit: string;
  conflicts: string[];
}

export interface Launched {
  iteration: number;
  rung: number;
  slot: number;
  agent: string;
  from: Commit;
  /** In a lane: the task that it works on, ahead of the run's current goal. */
  ahead?: Goal;
}

export type Happening =
  /** `base` is the origin plus any uncommitted changes. */
  | {
      type: "started";
      version: number;
      run: string;
      settings: Settings;
      /** A digest of each key that the settings file gave, by which a resume tells what was changed. */
      configured?: Record<string, string>;
      origin: Origin;
      base: Commit;
      notes: string;
    }
  /** `settings` are those that apply from now on, where they may differ. */
  | { type: "resumed"; settings: Partial<Settings>; configured?: Record<string, string> }
  | { type: "goal"; goal: Goal; freeze?: Freeze }
  /** Evidence about the branch. With `same`, it only says for a new goal what was known. */
  | { type: "measured"; commit: string; measurement: Measurement; learned: Learned; again: boolean; same?: boolean }
  /** A number came out this far from its value on the branch, with the same files. */
  | { type: "sampled"; check: string; by: number }
  /** Checks that have appeared in a project that had none. */
  | { type: "detected"; tree: string; checks: Check[]; frozen?: Frozen[] }
  /** A detected check that cannot start is left out. */
  | { type: "withdrawn"; check: string }
  /** The open tasks in working order, and a digest of the task file in the checkout. */
  | { type: "listed"; tasks: { id: string; title: string }[]; seen?: string }
  | ({ type: "launched"; n: number } & Launched)
  /** A lane's attempt is brought up to date with the branch, and is the iteration under way from here on. */
  | ({ type: "joined"; n: number; conflicts: string[] } & Commit & Pick<Returned, "notes" | "leftOut">)
  /** The current task is left for later, so that other tasks can land. With `toLane`, a lane is to go on with it. */
  | { type: "postponed"; toLane?: boolean }
  | { type: "reserved"; n: number; id: number; amount: Amount }
  | { type: "released"; id: number }
  | { type: "usage"; n: number; usage: Usage }
  | ({ type: "returned"; n: number } & Returned)
  | ({ type: "judged"; n: number } & Judged)
  /** Closes an iteration. The next one starts from attempt `n`, which is on the branch if it `lands`. */
  | { type: "settled"; n: number; lands: boolean }
  /** The workspace returns to the branch, and `rung` makes the next attempt. */
  | { type: "rewound"; why: "repairs" | "rut" | "stall"; rung: number }
  /** The branch moves without an attempt. */
  | { type: "moved"; to: Commit; why: "prepare" | "person" | "fix" | "tick" | "tasks" }
  /** The files of the rejected proposals are back, on the branch and among the frozen ones. */
  | { type: "moved"; to: Commit; why: "rejection"; frozen: Frozen[] }
  /** `to` has other work merged in, and `goal` is to mend it. The branch's ref follows once it is "merged". */
  | { type: "moved"; to: Commit; why: "merging"; incoming: Incoming; start: Commit; frozen: Frozen[]; goal: Goal }
  /** For a follow-up nothing moves but the starting code, which is the branch from here on. */
  | { type: "moved"; to: Commit; why: "follow-up" }
  /** Unless it `isGreen`, failures were tolerated, so the proof says nothing about the goal that the run goes back to. */
  | { type: "moved"; to: Commit; why: "merged"; isGreen: boolean }
  /** `pawl resume --drop`: `to` undoes that attempt. */
  | { type: "moved"; to: Commit; why: "drop"; dropped: number; frozen: Frozen[] }
  /** A follow-up, which is worked once the goals before it are met. */
  | { type: "asked"; goal: string }
  /** `pawl merge` has moved the user's branch from the tree `over` to the commit `as`. */
  | { type: "merged"; into: string; tip: Commit; as: string; over?: string }
  /** `pawl resume --from`: the run is again as it was after attempt `n`, or with 0 before the first. */
  | { type: "reset"; n: number }
  /** Tests gave different results on one tree. With `alone`, the check first ran beside others and will not again. */
  | { type: "flipped"; check: string; tests: string[]; alone: boolean }
  /** Tests that passed on the branch now fail on it. `keys` are of all, and `failures` the first few. */
  | { type: "outage"; keys: string[]; failures: CheckFailure[] }
  /** The branch gets the waiting work without its failing tests. Then the work, with those tests, follows that commit. */
  | { type: "shelved" | "unshelved"; to: Commit }
  | ({ type: "brought"; why: WhyBrought } & Brought)
  /** A slow step, so that nobody is left wondering. `command` is a set-up other than the one shown at the start. */
  | { type: "began"; step: "set-up" | "proof" | "comparison"; command?: string }
  /** `until` is in epoch milliseconds. */
  | { type: "waiting"; reason: string; until?: number }
  | {
      type: "task";
      id: string;
      title: string;
      status: "done" | "unproved" | "set-aside";
      /** What failed before the task and passes now, where a worker's word and tests are all that it rests on. */
      provedBy?: string[];
      /** The checks of its worker's `CHECK:` lines, which guard from now on. */
      adds?: Check[];
      reason?: string;
      outcome?: Outcome;
      drops?: string;
    }
  | { type: "said"; text: string }
  | { type: "paused"; paused: boolean }
  | { type: "ruled"; commit: string; approved: boolean; why?: string }
  /** What shows that the goal is met, or else why only a person can say so. `goal` is the last one that was worked. */
  | { type: "concluded"; goal: string; provedBy: string[]; doubt?: string }
  | { type: "reviewed"; of: "proposal" | "task" | "goal"; id: string; approved: boolean; why?: string }
  /** One that is `passing` is withdrawn by a resume. `unpushed` says that the work is not on the remote. */
  | { type: "notice"; text: string; passing?: boolean; unpushed?: boolean }
  | ({ type: "ended" } & Ending);

/** `at` is the date and time; `ms` is the run's elapsed time, resumes included. */
export type Event = Happening & { at: string; ms: number };

export type EventOf<Type> = Extract<Event, { type: Type }>;
