// A budget holds because each run gets a cost ceiling out of it, and a live run counts for its whole ceiling.
import type { JobRun } from "../store/job-runs.ts";
import type { DaemonConfig } from "./jobs.ts";

export type Spender = Pick<JobRun, "spent" | "ceiling" | "live" | "unknown" | "updatedAt">;

export function spentBy({ spent }: Pick<Spender, "spent">, since = 0): number {
  return spent.reduce((sum, { at, costUsd }) => sum + (at >= since ? costUsd : 0), 0);
}

/** The dollars that a run may still be given. Days and months are those of the machine's time zone. */
export function budgetLeft(budget: DaemonConfig["budget"], runs: readonly Spender[], now: Date): number {
  const charge = (run: Spender, since: number): number => {
    const mayUseAll = run.live || (run.unknown && run.updatedAt >= since);
    return spentBy(run, since) + (mayUseAll ? Math.max(0, run.ceiling - spentBy(run)) : 0);
  };
  const left = (limit: number | undefined, day: number): number => {
    const since = new Date(now.getFullYear(), now.getMonth(), day).getTime();
    return runs.reduce((rest, run) => rest - charge(run, since), limit ?? Infinity);
  };
  return Math.min(left(budget?.daily, now.getDate()), left(budget?.monthly, 1));
}
