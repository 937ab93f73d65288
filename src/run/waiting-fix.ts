// A job's fix that waits to be merged is not paid for again: the job's next run starts from it.
import type { Ending } from "../core/events.ts";
import { descends } from "../git/ancestry.ts";
import { mergeTrees } from "../git/merge.ts";
import { branchRef } from "../git/refs.ts";
import { type JobRun, jobRuns } from "../store/job-runs.ts";
import { notice, type Run } from "./run.ts";
import { toward } from "./toward.ts";

/** Deleting a run's branch turns its fix down. A run that is not `done` may overrule tests, so it is never taken. */
async function waitingFix({ repo, state }: Run): Promise<JobRun | undefined> {
  const last = jobRuns(repo).find(({ job, ended }) => job === state.origin.job && ended?.outcome === "done");
  const isKept = last && (await repo.find(branchRef(last.folder.name)))?.commit === last.commit;
  return isKept && !(await descends(repo, last.commit, state.branch.head.commit)) ? last : undefined;
}

/** If the checks fail, the fix is applied before any agent is called. Returns an ending if the run cannot go on. */
export async function startFromWaitingFix(run: Run): Promise<Ending | undefined> {
  const { repo, state, journal } = run;
  const fix = state.origin.job !== undefined && state.attempts.length === 0 && (await waitingFix(run));
  if (!fix) return undefined;
  const measured = await toward(run, { id: "before the waiting fix", kind: "measure" });
  if (measured.outcome !== "done") return measured;
  const { head } = state.branch;
  if (head.measurement?.open === 0) return undefined;

  const { name } = fix.folder;
  const { tree, conflicts } = await mergeTrees(repo, fix.startTree, head.tree, fix.tree);
  if (conflicts.length > 0) notice(run, `The unmerged fix of run ${name} conflicts with the code as it is now.`);
  if (conflicts.length > 0 || tree === head.tree) return undefined;
  const to = await repo.commit(tree, head.commit, `Apply the fix of run ${name}\n\nPawl-Run: ${state.run}\n`);
  journal.append({ type: "moved", why: "fix", to });
  notice(run, `It starts from the fix of run ${name}, which is not merged yet.`);
  return undefined;
}
