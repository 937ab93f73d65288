// Each job's next and last run, for `pawl status`.
import { loadConfig } from "../config/load.ts";
import type { Config, JobConfig } from "../config/schema.ts";
import { messageOf } from "../core/errors.ts";
import type { Repository } from "../git/repository.ts";
import { jobRuns } from "../store/job-runs.ts";
import { isLocked } from "../store/lock.ts";
import { scheduleOf } from "./cron.ts";
import { triggerOf } from "./jobs.ts";
import { daemonLock, recall } from "./memory.ts";

/** Times are ISO 8601. */
export interface JobStatus {
  name: string;
  trigger: string;
  next?: string;
  last?: { run?: string; at: string; outcome: string };
  note?: string;
}

type Listed = { name: string; trigger: string; next?: number; fault?: string };

function withoutDaemon([name, job = {}]: [string, JobConfig | undefined]): Listed {
  const listed = { name, trigger: triggerOf(job) };
  try {
    const next = job.cron === undefined ? undefined : scheduleOf(job.cron, job.timezone)(Date.now());
    return { ...listed, next, fault: (job.cron ?? job.watch) && "no daemon is running" };
  } catch (error) {
    return { ...listed, fault: messageOf(error) };
  }
}

export async function jobStatuses(repo: Repository, cwd: string): Promise<JobStatus[]> {
  const { jobs, fault } = recall(repo);
  // A broken settings file must not hide the runs' status.
  const inFile = (): Promise<Config> =>
    loadConfig(repo.root, cwd).then(
      ({ config }) => config,
      () => ({}),
    );
  const listed: Listed[] = isLocked(daemonLock(repo))
    ? jobs.filter(({ trigger }) => trigger).map((job) => ({ ...job, fault }))
    : Object.entries((await inFile()).jobs ?? {}).map(withoutDaemon);
  const runs = listed.length > 0 ? jobRuns(repo) : [];
  return listed.map(({ name, trigger, next, fault }) => {
    const memory = jobs.find((it) => it.name === name);
    const run = runs.find(({ job }) => job === name);
    const ran = run && {
      run: run.folder.name,
      at: new Date(run.updatedAt).toISOString(),
      outcome: run.ended?.outcome ?? (run.live ? "live" : "cut off"),
    };
    const withNoRun = memory?.last && memory.last.at > (ran?.at ?? "") ? memory.last : undefined;
    return {
      name,
      trigger,
      next: next === undefined ? undefined : new Date(next).toISOString(),
      last: withNoRun ? { at: withNoRun.at, outcome: withNoRun.outcome } : ran,
      note: [fault, memory?.waits, withNoRun?.why].filter(Boolean).join("; ") || undefined,
    };
  });
}
