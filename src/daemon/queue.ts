// Which of the waiting jobs may start now, and with what ceiling.
import { ceilingsOf } from "../core/ceilings.ts";
import type { JobRun } from "../store/job-runs.ts";
import { budgetLeft, spentBy, type Spender } from "./budget.ts";
import type { Job, DaemonConfig } from "./jobs.ts";
import type { Order } from "./launch.ts";
import type { JobMemory } from "./memory.ts";

const CENT = 0.01;

/** Whether a crash, the daemon's shutdown or the budget cut the run off, and no person has paused it or taken it over. */
export function isOwed(
  job: Job,
  { endedAt, leftAt = Infinity }: NonNullable<JobMemory["owes"]>,
  run?: JobRun,
): boolean {
  if (!run) return true;
  if (run.paused || run.takenAt > leftAt) return false;
  if (run.ended?.outcome === "interrupted") return run.endedAt >= leftAt || run.endedAt === endedAt;
  if (!run.ended) return true;
  const hadLessThanItsJobAllows = run.ceiling + CENT <= ceilingsOf(job.settings.limits).cost;
  return run.ended.ceiling === "cost" && hadLessThanItsJobAllows;
}

/** The order for that run of the job, or why it has to wait. */
export function admit(
  config: DaemonConfig,
  job: Job,
  name: string,
  runs: JobRun[],
  active: Order[],
): Order | { waits: string } {
  const own = runs.find(({ folder }) => folder.name === name);
  const isActive = ({ folder }: JobRun): boolean => active.some(({ run }) => run === folder.name);
  const byHand = runs.filter((run) => run.live && !isActive(run));
  const overlap = byHand.find((run) => run.job === job.name);
  if (overlap) return { waits: `waits for run ${overlap.folder.name} to end` };
  if (active.length + byHand.length >= (config.concurrency ?? 1))
    return { waits: "waits for another job's run to end" };

  const spenders: Spender[] = [
    // What the run itself may have spent unreported lies within the ceiling that it is about to get.
    ...runs.filter((run) => !isActive(run)).map((run) => (run === own ? { ...run, unknown: false } : run)),
    // A run that has just been started has no journal yet.
    ...active.map((order) => ({
      spent: runs.find(({ folder }) => folder.name === order.run)?.spent ?? [],
      ceiling: order.ceiling ?? ceilingsOf(order.job.settings.limits).cost,
      live: true,
      unknown: false,
      updatedAt: 0,
    })),
  ];
  const left = budgetLeft(config.budget, spenders, new Date());
  const ceiling = Math.min(ceilingsOf(job.settings.limits).cost, (own ? spentBy(own) : 0) + left);
  const wasCut = own?.ended?.ceiling === "cost";
  if (left < CENT || (wasCut && ceiling < own.ceiling + CENT)) return { waits: "waits for the budget" };
  return { job, run: name, ceiling: left < Infinity || wasCut ? ceiling : undefined };
}
