// `pawl merge`: bring in the user's branch as it is now, prove the result, and only then move that branch.
import { Refusal } from "../core/errors.ts";
import type { Commit } from "../core/events.ts";
import { squashMessage } from "../core/message.ts";
import { branchOf, type State } from "../core/state.ts";
import { waitingItems } from "../core/waiting.ts";
import { descends } from "../git/ancestry.ts";
import { isBeingRebased, worktreeWith } from "../git/checkouts.ts";
import { combine } from "../git/combine.ts";
import { branchRef, isCheckedOut, refsOf } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { bringIn, proveMerge } from "../run/bring-in.ts";
import { Control } from "../run/control.ts";
import { personsWork } from "../run/persons-work.ts";
import { preflight } from "../run/preflight.ts";
import type { Run } from "../run/run.ts";
import { wire } from "../run/wire.ts";
import type { RunFolder } from "../store/folder.ts";
import { Journal } from "../store/journal.ts";
import { lockRun } from "../store/lock.ts";
import { pruneIfFinished } from "../store/prune.ts";
import { publishState } from "../store/state-ref.ts";
import { checkoutOf, filesToReplace, moveFiles, refuseCheckedOut } from "./checkout.ts";
import { outlookOf } from "./outlook.ts";

export interface Merge {
  squash?: boolean;
  /** Left out, it is the branch that the run started from. */
  into?: string;
}

export interface MergeResult {
  run: string;
  outcome: "merged" | "already-merged" | "conflict" | "red";
  into: string;
  /** Where that branch is now. */
  commit: string | null;
  conflicts: string[];
}

interface Target {
  name: string;
  /** A project from nothing has no commit yet. */
  tip?: Commit;
  /** The worktree whose files follow, and the tree that those are from. */
  checkout?: { repo: Repository; tree: string };
}

/** A run in place leaves the checkout on its own branch, from which a merge takes it back to the user's. */
async function openTarget(repo: Repository, { run, origin }: State, name: string): Promise<Target> {
  refuseRebased(repo, name);
  const tip = await repo.find(`refs/heads/${name}`);
  const isOnRun = (await worktreeWith(repo, branchOf(run))) === repo.root;
  const checkout = (await checkoutOf(repo, name)) ?? (isOnRun ? repo : undefined);
  if (!tip && (!checkout || isOnRun)) throw new Refusal(`There is no branch "${name}" to merge into.`);
  if (checkout?.root !== repo.root || !isOnRun) await refuseCheckedOut(repo, run);
  const from = checkout && ((await checkout.find("HEAD")) ?? (await repo.find(origin.commit)));
  return { name, tip, checkout: checkout && from && { repo: checkout, tree: from.tree } };
}

function refuseRebased(repo: Repository, name: string): void {
  if (isBeingRebased(repo, name))
    throw new Refusal(`A \`git rebase\` of ${name} is under way. Finish it first. Nothing was merged.`);
}

async function squashed({ repo, state }: Run, onto: Commit | undefined): Promise<Commit> {
  const { head, merged } = state.branch;
  const since = [onto?.commit, merged?.tip.commit].flatMap((it) => (it ? `^${it}` : []));
  const log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", head.commit, ...since];
  return repo.commit(head.tree, onto?.commit, squashMessage(state, await repo.git.list(log)));
}

/** Going forward to a merge of the user's branch would make that branch the side line of its own history. */
async function withFirstParent({ repo, state }: Run, { name, tip }: Target): Promise<Commit> {
  const { commit, tree } = state.branch.head;
  if (!tip) return { commit, tree };
  const line = (await repo.git.text(["rev-list", "--first-parent", "--parents", commit, `^${tip.commit}`])).split("\n");
  if (line.at(-1)?.split(" ")[1] === tip.commit) return { commit, tree };
  const [, own = commit, broughtIn] = line[0]?.split(" ") ?? [];
  const message = `Merge ${branchOf(state.run)} into ${name}\n\nPawl-Run: ${state.run}\n`;
  return repo.commit(tree, [tip.commit, broughtIn === tip.commit ? own : commit], message);
}

async function moveTarget(run: Run, target: Target, squash = false): Promise<string> {
  const { name, tip, checkout } = target;
  const { repo, state, journal } = run;
  const { commit, tree } = state.branch.head;
  const ref = `refs/heads/${name}`;
  const now = await checkout?.repo.find("HEAD");
  const hasSwitched = checkout && now && now.tree !== checkout.tree && now.commit !== commit;
  if (hasSwitched || (await repo.find(ref))?.commit !== tip?.commit)
    throw new Refusal(`${name} or its checkout moved while the checks ran, so nothing was merged. Merge again.`);
  refuseRebased(repo, name);
  const to = squash ? await squashed(run, tip) : await withFirstParent(run, target);
  if (checkout) await moveFiles(checkout.repo, checkout.tree, to, state.base.tree);
  await repo.git.text(["update-ref", "-m", `pawl merge ${state.run}`, ref, to.commit, tip?.commit ?? ""]);
  await checkout?.repo.git.text(["symbolic-ref", "HEAD", ref]);
  journal.append({ type: "merged", into: name, tip: { commit, tree }, as: to.commit, over: tip?.tree });
  return to.commit;
}

async function proveAndMove(run: Run, target: Target, squash?: boolean): Promise<MergeResult> {
  const { repo, state } = run;
  const { name, tip, checkout } = target;
  const { head, merging } = state.branch;
  const other = tip ?? (await repo.find(state.origin.commit)) ?? state.base;
  const isProved = !merging && head.measurement?.clean && (await descends(repo, other.commit, head.commit));
  const result = { run: state.run, into: name, commit: tip?.commit ?? null, conflicts: [] };
  if (!isProved) {
    // What would be refused after the proof is refused before it.
    const { tree, conflicts } = await combine(repo, state, merging?.tip ?? head, other);
    if (checkout && conflicts.length === 0) await filesToReplace(checkout.repo, checkout.tree, tree, state.base.tree);
    await bringIn(run, { ...other, name });
    if (!(await proveMerge(run))) {
      const { conflicts: left = [] } = state.branch.merging ?? {};
      return { ...result, outcome: left.length > 0 ? "conflict" : "red", conflicts: left };
    }
  }
  return { ...result, outcome: "merged", commit: await moveTarget(run, target, squash) };
}

async function vet(repo: Repository, folder: RunFolder, state: State, into?: string): Promise<Target | MergeResult> {
  const { run } = state;
  const outlook = await outlookOf(repo, folder, state, into);
  const { into: name, obstacle, isMerged, change, tip } = outlook;
  if (!tip) throw new Refusal(`The commits of run ${run} are on another machine. Fetch refs/pawl/${run}/* first.`);
  if (!name || name === branchOf(run))
    throw new Refusal(`Run ${run} began on no branch that is here. Name one: pawl merge ${run} --into BRANCH`);
  if (isMerged) {
    const commit = (await repo.find(`refs/heads/${name}`))?.commit ?? null;
    return { run, outcome: "already-merged", into: name, commit, conflicts: [] };
  }
  const next = waitingItems(state).length > 0 ? `pawl review ${run}` : `pawl status ${run}`;
  if (obstacle) throw new Refusal(`Run ${run} cannot be merged. ${obstacle} See \`${next}\`.`);
  if (!change) throw new Refusal(`Run ${run} has changed nothing, so there is nothing to merge.`);
  return openTarget(repo, state, name);
}

/** After a merge that came to nothing, the checkout is on the run's branch as before. */
async function reattach(repo: Repository, run: string): Promise<void> {
  const { branch, commit } = await repo.head();
  if (!branch && commit === (await repo.find(branchRef(run)))?.commit)
    await repo.git.text(["symbolic-ref", "HEAD", branchRef(run)]);
}

/** `watch` is given the run before the first step, and returns the way to stop. */
export async function mergeRun(
  repo: Repository,
  folder: RunFolder,
  { squash, into }: Merge,
  watch: (run: Run) => () => void,
): Promise<MergeResult> {
  const release = await lockRun(folder);
  const journal = new Journal(folder.journal);
  const { state } = journal;
  try {
    const target = await vet(repo, folder, state, into);
    if ("outcome" in target) return target;
    const refs = await repo.refs(branchRef(folder.name), refsOf(folder.name));
    const moves = await personsWork(repo, state, refs, undefined);
    const agents = await preflight(repo, { ...state.settings, ladder: [], examiner: undefined });
    const [run] = wire({ repo, folder, journal, agents, refs }, new Control(folder, journal, { timed: false }));
    const stop = watch(run);
    const isOnRun = await isCheckedOut(repo, state.run);
    try {
      for (const move of moves) journal.append(move);
      // The run's branch is about to move, and the files of a checkout of it would not.
      if (isOnRun) await repo.git.text(["update-ref", "--no-deref", "HEAD", "HEAD"]);
      return await proveAndMove(run, target, squash);
    } finally {
      stop();
      run.control.close(true);
      await run.refs.sync();
      if (isOnRun) await reattach(repo, state.run);
      await publishState(repo, folder, state);
      await pruneIfFinished(folder, state);
    }
  } finally {
    journal.close();
    release();
  }
}
