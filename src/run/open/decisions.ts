// A person's decisions on a run that has stopped: on a commit that the `approve` setting holds, and on proposals.
import { Refusal } from "../../core/errors.ts";
import { isFinished, type State } from "../../core/state.ts";
import type { Proposal } from "../../core/state/people.ts";
import { some } from "../../core/text.ts";
import { branchRef, isCheckedOut, Refs, refsOf } from "../../git/refs.ts";
import type { Repository } from "../../git/repository.ts";
import { EvidenceStore } from "../../store/evidence.ts";
import { findRun, listRuns, type RunFolder } from "../../store/folder.ts";
import { Journal, readState } from "../../store/journal.ts";
import { lockRun } from "../../store/lock.ts";
import { publishState } from "../../store/state-ref.ts";
import { writeWhole } from "../../system/files.ts";
import { ancestors } from "../../system/marks.ts";
import { statusOf } from "../../workspace/status-file.ts";
import { restoreRejected, withProposals } from "../proposals.ts";

export interface Decision {
  approved: boolean;
  /** Proposals. With none it is the held commit, if there is one, and else every open proposal. */
  ids: readonly string[];
  why?: string;
}

export const openProposals = ({ people }: State): Proposal[] =>
  people.proposals.filter(({ status }) => status === "open");

function heldCommit({ ended, people }: State): string | undefined {
  return ended?.holds && !people.rulings.has(ended.holds) ? ended.holds : undefined;
}

/** The named run, or else the one that waits for a person, or else the latest. */
export function waitingRun(repo: Repository, name: string | undefined): RunFolder {
  const waits = (state: State): boolean => heldCommit(state) !== undefined || openProposals(state).length > 0;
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

function chosen(state: State, { ids, approved }: Decision): Proposal[] {
  const open = openProposals(state);
  const listed =
    open.length > 0
      ? `The open ones: ${some(
          open.map(({ id }) => id),
          20,
        )}.`
      : "None is open.";
  if (ids.length === 0 && open.length === 0)
    throw new Refusal(`Run ${state.run} holds no commit for approval, and has no open proposal.`);
  if (ids.length === 0 && open.length > 1 && !approved)
    throw new Refusal(`Say which proposal to reject: pawl reject ID "why". ${listed}`);
  if (ids.length === 0) return open;
  return [...new Set(ids)].map((id) => {
    const proposal = state.people.proposals.find((it) => it.id === id.toLowerCase());
    if (proposal?.status === "open") return proposal;
    throw new Refusal(
      `${proposal ? `Proposal ${id} is ${proposal.status} already.` : `Run ${state.run} has no proposal "${id}".`} ${listed}`,
    );
  });
}

/** The branch moves only if nobody has it checked out or has committed on it. Otherwise the next resume does this. */
async function restoreNow(repo: Repository, journal: Journal, evidence: EvidenceStore): Promise<void> {
  const { state } = journal;
  const refs = await repo.refs(branchRef(state.run), refsOf(state.run));
  const isFree = refs.get(branchRef(state.run)) === state.branch.head.commit && !(await isCheckedOut(repo, state.run));
  if (!isFree || state.work.open.length > 0) return;
  await restoreRejected({ repo, state, journal, evidence });
  await new Refs(repo, state, refs).sync();
}

async function decideProposals(
  repo: Repository,
  folder: RunFolder,
  journal: Journal,
  decision: Decision,
): Promise<string> {
  const { state } = journal;
  const { approved, why } = decision;
  const proposals = chosen(state, decision);
  const evidence = new EvidenceStore(folder);
  for (const { id } of proposals) journal.append({ type: "reviewed", proposal: id, approved, why });
  if (!approved) await restoreNow(repo, journal, evidence);
  const { otherwise } = state.ended ?? {};
  if (otherwise) journal.append({ type: "ended", ...withProposals(state, evidence, otherwise) });
  writeWhole(folder.status, statusOf(state));
  await publishState(repo, folder, state);

  const did = `${approved ? "Approved" : "Rejected"} ${proposals.map(({ id }) => id).join(", ")}.`;
  const left = openProposals(state).map(({ id }) => id);
  const resume = `\`pawl resume ${state.run}\``;
  if (left.length > 0) return `${did} Still open: ${some(left, 20)}.`;
  if (!isFinished(state))
    return `${did} ${approved ? `Go on with ${resume}.` : `${resume} has the product mended to suit the files as they were.`}`;
  return `${did} Run ${state.run} is done.${state.settings.push ? ` ${resume} tells the remote, and calls no agent.` : ""}`;
}

/** Records the decision, and returns what to tell the person. */
export async function decide(repo: Repository, folder: RunFolder, decision: Decision): Promise<string> {
  if (ancestors().length > 0)
    throw new Refusal("Only a person can approve or reject, and this command was started from inside a run.");
  const release = await lockRun(folder);
  const journal = new Journal(folder.journal);
  try {
    const { approved, why, ids } = decision;
    const commit = ids.length === 0 ? heldCommit(journal.state) : undefined;
    if (!commit) return await decideProposals(repo, folder, journal, decision);
    journal.append({ type: "ruled", commit, approved, why });
    return `${approved ? "Approved" : "Rejected"} ${commit.slice(0, 8)}. Go on with \`pawl resume ${folder.name}\`.`;
  } finally {
    journal.close();
    release();
  }
}
