import type { Repository } from "../git/repository.ts";
import { jobRuns } from "../store/job-runs.ts";
import { lock, runLock } from "../store/lock.ts";
import { forget, prune } from "../store/prune.ts";

const KEEP_MS = 7 * 86_400_000;

/** Of a job's runs that did nothing only the newest stays. Old runs lose their workspaces and logs. */
export async function tidy(repo: Repository, keep = KEEP_MS): Promise<void> {
  const seen = new Set<string>();
  for (const { job, folder, idle, commit, updatedAt } of jobRuns(repo).filter(({ live }) => !live)) {
    const release = idle && seen.has(job) ? await lock(runLock(folder)) : undefined;
    if (release) await forget(repo, folder, commit).finally(release);
    else if (updatedAt < Date.now() - keep) await prune(folder, true);
    seen.add(job);
  }
}
