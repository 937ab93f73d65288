// A person's decisions on a run that has stopped: on a commit that the `approve` setting holds, and on proposals.
import { Refusal } from "../core/errors.ts";
import { unlessHollow } from "../core/hollow.ts";
import { isFinished, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { some } from "../core/text.ts";
import { type Item, waitingItems } from "../core/waiting.ts";
import { branchRef, isCheckedOut, Refs, refsOf } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { awaitingPerson, restoreRejected } from "../run/proposals.ts";
import { statusOf } from "../run/status-file.ts";
import { tickFinished } from "../run/task-file.ts";
import { EvidenceStore } from "../store/evidence.ts";
import { findRun, listRuns, type RunFolder } from "../store/folder.ts";
import { Journal, readState } from "../store/journal.ts";
import { lockRun } from "../store/lock.ts";
import { pruneIfFinished } from "../store/prune.ts";
import { publishState } from "../store/state-ref.ts";
import { writeWhole } from "../system/files.ts";
import { ancestors } from "../system/marks.ts";

export interface Decision {
  approved: boolean;
  /** Proposals, tasks or "goal". With none it is the held commit, if there is one, and else all that waits. */
  ids: readonly string[];
  why?: string;
}

function heldCommit({ ended, people }: State): string | undefined {
  return ended?.holds && !people.rulings.has(ended.holds) ? ended.holds : undefined;
}

/** The named run, or else the one that waits for a person, or else the latest. */
export function waitingRun(repo: Repository, name: string | undefined): RunFolder {
  const waits = (state: State): boolean => heldCommit(state) !== undefined || waitingItems(state).length > 0;
  const waiting = name === undefined ? listRuns(repo).filter((it) => waits(readState(it.journal))) : [];
  if (waiting.length > 1)
    throw new Refusal(
      `Several runs wait: ${some(
        waiting.map((it) => it.name),
        8,
      )}. Pick one with --name.`,
    );
  return waiting[0] ?? findRun(repo, name);
}

function chosen(state: State, { ids, approved }: Decision): Item[] {
  const open = waitingItems(state);
  const listed =
    open.length > 0
      ? `These wait: ${some(
          open.map(({ id }) => id),
          20,
        )}.`
      : "Nothing waits.";
  if (ids.length === 0 && open.length === 0)
    throw new Refusal(`Run ${state.run} holds no commit for approval, and nothing else waits for you.`);
  if (ids.length === 0 && open.length > 1 && !approved)
    throw new Refusal(`Say what to reject: pawl reject ID "why". ${listed}`);
  if (ids.length === 0) return open;
  return [...new Set(ids)].map((id) => {
    const item = open.find((it) => it.id === id);
    // A person may have done what the agents could not.
    if (item || (approved && state.plan.tasks.get(id)?.status === "set-aside")) return item ?? { of: "task", id };
    const proposal = state.people.proposals.find((it) => it.id === id);
    throw new Refusal(
      `${proposal ? `Proposal ${id} is ${proposal.status} already.` : `Run ${state.run} has no "${id}" to decide on.`} ${listed}`,
    );
  });
}

/** The branch moves only if nobody has it checked out or has committed on it. Otherwise the next resume does this. */
async function moveBranch(repo: Repository, state: State, move: () => Promise<void>): Promise<boolean> {
  const refs = await repo.refs(branchRef(state.run), refsOf(state.run));
  const isFree = refs.get(branchRef(state.run)) === tipOf(state).commit && !(await isCheckedOut(repo, state.run));
  if (!isFree || state.work.open.length > 0) return false;
  await move();
  await new Refs(repo, state, refs).sync();
  return true;
}

async function decideItems(repo: Repository, folder: RunFolder, journal: Journal, decision: Decision): Promise<string> {
  const { state } = journal;
  const { approved, why } = decision;
  const { tasksFile = "" } = state.settings;
  const items = chosen(state, decision);
  const run = { repo, state, journal, evidence: new EvidenceStore(folder) };
  const has = (kind: Item["of"]): boolean => items.some(({ of }) => of === kind);
  for (const item of items) journal.append({ type: "reviewed", ...item, approved, why });
  if (!approved && has("proposal")) await moveBranch(repo, state, () => restoreRejected(run));
  const isTicked = !has("task") || (approved && (await moveBranch(repo, state, () => tickFinished(run, tasksFile))));

  const { otherwise } = state.ended ?? {};
  const owesWork = state.plan.listed.some(({ id }) => !state.plan.tasks.has(id)) || !isTicked;
  if (otherwise && !(owesWork && otherwise.outcome === "done"))
    journal.append({ type: "ended", ...unlessHollow(state, awaitingPerson(state, run.evidence, otherwise)) });
  writeWhole(folder.status, statusOf(state));
  await publishState(repo, folder, state);
  await pruneIfFinished(folder, state);

  const did = `${approved ? "Approved" : "Rejected"} ${items.map(({ id }) => (id === "goal" ? "the work on the goal" : id)).join(", ")}.`;
  const left = waitingItems(state).map(({ id }) => id);
  const resume = `\`pawl resume ${state.run}\``;
  if (left.length > 0) return `${did} Still waiting: ${some(left, 20)}.`;
  if (!isFinished(state))
    return `${did} ${approved ? `Go on with ${resume}.` : `${resume} has an agent take it up again, with your reason.`}`;
  return `${did} Run ${state.run} is done.${state.settings.push ? ` ${resume} tells the remote, and calls no agent.` : ""}`;
}

/** Records the decision, and returns what to tell the person. */
export async function recordDecision(repo: Repository, folder: RunFolder, decision: Decision): Promise<string> {
  const release = await lockRun(folder);
  const journal = new Journal(folder.journal);
  try {
    const { approved, why, ids } = decision;
    const commit = ids.length === 0 ? heldCommit(journal.state) : undefined;
    if (!commit) return await decideItems(repo, folder, journal, decision);
    journal.append({ type: "ruled", commit, approved, why });
    return `${approved ? "Approved" : "Rejected"} ${commit.slice(0, 8)}. Go on with \`pawl resume ${folder.name}\`.`;
  } finally {
    journal.close();
    release();
  }
}

/** The same, for a command that an agent could type too. */
export function decide(repo: Repository, folder: RunFolder, decision: Decision): Promise<string> {
  if (ancestors().length > 0)
    throw new Refusal("Only a person can approve or reject, and this command was started from inside a run.");
  return recordDecision(repo, folder, decision);
}
