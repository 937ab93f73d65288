// What the jobs' runs did and cost, read from their journals.
import { statSync } from "node:fs";
import { ceilingsOf, totals } from "../core/ceilings.ts";
import type { Ending } from "../core/events.ts";
import { apply, fold } from "../core/fold.ts";
import type { State } from "../core/state.ts";
import { digest } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { listRuns, type RunFolder } from "./folder.ts";
import { readEvents } from "./journal.ts";
import { isLive } from "./lock.ts";

/** Times are in epoch milliseconds. */
export interface JobRun {
  job: string;
  folder: RunFolder;
  live: boolean;
  paused: boolean;
  ended?: Ending;
  /** When a process last took it up, when it last ended, and its last event. */
  takenAt: number;
  endedAt: number;
  updatedAt: number;
  /** See `startOf`. */
  start: string;
  /** It found the checks green or could not begin, so it spent nothing and holds no work. */
  idle: boolean;
  /** The tree that it set out from, after `prepare`, and where it got to. */
  startTree: string;
  tree: string;
  commit: string;
  spent: { at: number; costUsd: number }[];
  ceiling: number;
  /** Its agent left some cost unreported. */
  unknown: boolean;
}

/** The same for runs that set out from the same tree, after `prepare`, with the same goal and checks. */
export function startOf({ goal, checks, tasksFile, redFirst, folder }: State["settings"], tree: string): string {
  return digest(tree, JSON.stringify([goal, checks, tasksFile, redFirst, folder]));
}

function read(folder: RunFolder): Omit<JobRun, "live"> | undefined {
  const events = readEvents(folder.journal);
  const state = fold(events.slice(0, 1));
  const { job } = state.origin;
  if (job === undefined) return undefined;
  const spent: JobRun["spent"] = [];
  let { tree } = state.base;
  for (const event of events.slice(1)) {
    const before = state.budget.spend.costUsd;
    apply(state, event);
    if (state.budget.spend.costUsd > before)
      spent.push({ at: Date.parse(event.at), costUsd: state.budget.spend.costUsd - before });
    if (event.type === "moved" && event.why === "prepare") tree = event.to.tree;
  }
  const { ended, attempts, settings } = state;
  const { head } = state.branch;
  const { spend } = state.budget;
  const last = (type: string): number => Date.parse(events.findLast((it) => it.type === type)?.at ?? state.startedAt);
  const noAgentWorked = attempts.every(
    ({ returned }) => returned?.tree === tree && ["limited", "broken"].includes(returned.stop.kind),
  );
  const gotNowhere = ended?.outcome === "already-green" || ended?.outcome === "broken" || ended?.ceiling === "time";
  return {
    job,
    folder,
    paused: state.people.paused,
    ended,
    takenAt: last("resumed"),
    endedAt: last("ended"),
    updatedAt: Date.parse(state.updatedAt),
    start: startOf(settings, tree),
    idle: gotNowhere && noAgentWorked && head.tree === tree && spend.costUsd + spend.tokens === 0,
    startTree: tree,
    tree: head.tree,
    commit: head.commit,
    spent,
    ceiling: ceilingsOf(settings.limits).cost,
    unknown: totals(state).costUsd === null || state.budget.reserved.size > 0,
  };
}

let known = new Map<string, ReturnType<typeof read>>();

/** The one that was last active comes first. A journal is read again only when it has changed. */
export function jobRuns(repo: Repository): JobRun[] {
  const before = known;
  known = new Map();
  return listRuns(repo).flatMap((folder) => {
    try {
      // The lock comes first: the journal of a run that is not live is complete.
      const live = isLive(folder);
      const { size, mtimeMs } = statSync(folder.journal);
      const key = `${folder.journal} ${size} ${mtimeMs}`;
      const run = before.has(key) ? before.get(key) : read(folder);
      known.set(key, run);
      return run ? [{ ...run, live }] : [];
    } catch {
      return []; // It was just removed, or is damaged. One such run must not stop every job.
    }
  });
}
