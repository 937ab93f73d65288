// A run of the daemon's goes ahead only if no earlier run of its job has paid for the same start.
import { AlreadyPaid } from "../core/errors.ts";
import { prepareBranch } from "../run/branch.ts";
import type { Companion } from "../run/run.ts";
import { jobRuns, startOf } from "../store/job-runs.ts";
import { forget } from "../store/prune.ts";
import { conduct, type Conducted, type Opened } from "./conduct.ts";

/** It goes before every other companion, so a run that it refuses is neither announced nor pushed. */
const gate: Companion = async (run) => {
  const { state, repo, folder } = run;
  const { settings, origin } = state;
  // The loop meets the same failure or halt again, and reports it.
  if (settings.prepare) await prepareBranch(run, settings.prepare).catch(() => undefined);
  const start = startOf(settings, state.branch.head.tree);
  const earlier = jobRuns(repo).find(
    (it) => it.job === origin.job && it.start === start && !it.idle && it.folder.name !== folder.name,
  );
  if (!earlier || (settings.prepare && !state.plan.prepared)) return { end: () => undefined };
  settings.hooks = {};
  const { name } = earlier.folder;
  const outcome = earlier.ended?.outcome ?? "cut off";
  const advice = outcome === "done" ? "" : ` Go on with \`pawl resume ${name}\`.`;
  throw new AlreadyPaid(`Nothing has changed since run ${name} (${outcome}).${advice}`);
};

export async function conductOnce(opened: Opened, companions: Companion[]): Promise<Conducted> {
  try {
    return await conduct(opened, [gate, ...companions]);
  } catch (error) {
    if (error instanceof AlreadyPaid) await forget(opened.repo, opened.folder, opened.journal.state.branch.head.commit);
    throw error;
  }
}
