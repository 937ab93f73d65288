// A run that could not begin has no journal, and still tells programs how it ended.
import { AlreadyPaid, messageOf, Refusal } from "../core/errors.ts";
import type { RunResult } from "../core/result.ts";
import { redact } from "../system/secrets.ts";

/** `refused` goes with exit status 2, and `broken` with 1. */
export type FailedStart = Omit<RunResult, "run" | "outcome" | "commit"> & {
  run: string | null;
  outcome: "refused" | "broken";
  commit: null;
  started: false;
  /** Tells the daemon that its firing is skipped, and that nothing is wrong. */
  alreadyPaid?: true;
};

/** Its cost is unknown, as a run that is resumed may have spent before. */
export function failedStart(run: string | undefined, error: unknown): FailedStart {
  const review = { editedTests: [], suppressions: [], agentWrittenTests: [], changedSettings: [], renames: [] };
  const lists = { checks: [], attempts: [], flaky: [], lostTests: [], proposals: [], tasks: [], provedBy: [] };
  return {
    run: run ?? null,
    outcome: error instanceof Refusal ? "refused" : "broken",
    reason: redact(messageOf(error)),
    started: false,
    ...(error instanceof AlreadyPaid && { alreadyPaid: true }),
    branch: null,
    commit: null,
    iterations: 0,
    costUsd: null,
    costEstimated: false,
    tokens: null,
    elapsedMs: 0,
    claims: { made: 0, refuted: 0 },
    tasksLeft: 0,
    notices: [],
    ...review,
    ...lists,
  };
}
