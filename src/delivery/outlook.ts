// What merging a run would do, as the repository is now. `pawl merge`, `diff`, `rm` and every view go by this.
import type { Commit } from "../core/events.ts";
import { byName, type CheckFailure, failureKey } from "../core/evidence.ts";
import { nameInCheck } from "../core/failures.ts";
import { branchOf, isOnBranch, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { keyOf } from "../core/test-id.ts";
import { oneLine, some } from "../core/text.ts";
import { describeUnready } from "../core/unready.ts";
import { descends, isOwn } from "../git/ancestry.ts";
import { combine } from "../git/combine.ts";
import { countCommits, mergeBase } from "../git/merge.ts";
import { branchRef } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { isUnmended } from "../run/proposals.ts";
import { EvidenceStore } from "../store/evidence.ts";
import type { RunFolder } from "../store/folder.ts";
import { remoteName } from "./remote.ts";

export interface Outlook {
  /** The user's branch that it goes into. */
  into?: string;
  remote: string;
  /** The branch as git has it. Undefined where its commits are on another machine. */
  tip?: Commit;
  /** How many commits `into` has that the branch lacks. */
  moved: number;
  conflicts: string[];
  /** How many commits of the branch pawl has not seen. */
  unproved: number;
  /** `into` has all of its work. */
  isMerged: boolean;
  /** The trees between which the change lies. Once it is merged, that is what the run did. */
  change?: { from: string; to: string };
  /** Why `pawl merge` would refuse. */
  obstacle?: string;
}

/** The branch that the run started from. If that is not here, the one that is checked out. */
async function targetOf(repo: Repository, { origin, branch }: State): Promise<string | undefined> {
  const current = (await repo.git.try(["symbolic-ref", "--short", "-q", "HEAD"])).stdout.toString().trim();
  for (const name of [branch.merged?.into, origin.branch]) {
    if (name && (name === current || (await repo.find(`refs/heads/${name}`)))) return name;
  }
  return current && !current.startsWith("pawl/") ? current : undefined;
}

/** What a merge would add to the user's failures: those that passed at the start, and an examiner's tests. */
function newFailures({ branch, attempts }: State, store: EvidenceStore): CheckFailure[] {
  const { measurement } = branch.merging?.tip ?? branch.head;
  const atStart = byName(store.of(branch.baseline, true));
  const written = new Set(attempts.filter(isOnBranch).flatMap(({ judged }) => judged?.found?.map(failureKey) ?? []));
  return store.of(measurement, true).flatMap(({ name, failures }) => {
    const before = atStart.get(name);
    const passed = new Set(before?.passed.map(keyOf));
    return failures
      .map((it) => ({ ...it, check: name }))
      .filter((it) => before && (before.status === "passed" || passed.has(it.id) || written.has(failureKey(it))));
  });
}

function obstacleTo(state: State, folder: RunFolder): string | undefined {
  const { ended, people, branch, attempts } = state;
  const store = new EvidenceStore(folder);
  const open = people.proposals.filter(({ status }) => status === "open").map(({ id }) => id);
  if (!ended) return "The run has not ended.";
  if (open.length > 0) return `You have yet to decide on proposal ${some(open, 8)}.`;
  const rejected = branch.merging ? [] : people.proposals.filter(({ status }) => status === "rejected");
  const unmended = rejected.filter((it) => isUnmended(state, store, it)).map(({ id }) => id);
  if (unmended.length > 0) return `The tests that you kept by rejecting ${some(unmended)} do not pass yet.`;
  if (ended.holds && !people.rulings.has(ended.holds)) return "A commit waits for your approval.";
  if (people.rulings.get(branch.head.commit)?.approved === false) return "You rejected the branch's last commit.";
  if (state.work.open.length > 0) return "An attempt is not settled yet.";
  if (branch.merging && attempts.length > branch.merging.attempts)
    return `The merge with ${branch.merging.name} is not mended yet.`;
  const failures = newFailures(state, store).map((it) => oneLine(nameInCheck(it), 80));
  const { waits } = branch.head;
  if (waits) {
    const rest = tipOf(state).tree === state.base.tree ? "" : ` \`git merge ${branchOf(state.run)}\` brings the rest.`;
    return `Some of its work waits off the branch: ${describeUnready(waits.why)}.${rest}`;
  }
  return failures.length > 0 ? `It would bring failures that you do not have: ${some(failures)}.` : undefined;
}

export async function outlookOf(repo: Repository, folder: RunFolder, state: State, named?: string): Promise<Outlook> {
  const { base, origin, branch, run } = state;
  const known = tipOf(state);
  const into = named ?? (await targetOf(repo, state));
  const remote = await remoteName(repo);
  const plain = {
    into,
    remote,
    moved: 0,
    conflicts: [],
    unproved: 0,
    isMerged: false,
    obstacle: obstacleTo(state, folder),
  };
  const revisions = [known.commit, branchRef(run), origin.commit, ...(into ? [`refs/heads/${into}`] : [])];
  const [isHere, ref, first = base, target = first] = await repo.findAll(revisions);
  if (!isHere) return plain;
  const tip = ref && !(await isOwn(repo, state, ref.commit)) ? ref : { commit: known.commit, tree: known.tree };
  const here = { ...plain, tip, unproved: await countCommits(repo, known.commit, tip.commit) };
  if (tip.commit === base.commit) return here;

  const forkId = await mergeBase(repo, tip.commit, target.commit);
  const { merged } = branch;
  const hasTip =
    merged?.tip.commit === tip.commit ? await descends(repo, merged.as, target.commit) : forkId === tip.commit;
  if (!hasTip && forkId === target.commit && tip.tree !== target.tree)
    return { ...here, change: { from: target.tree, to: tip.tree } }; // A merge would only move `into` forward.

  // With an old git or a shallow clone, all that can be shown is what the branch changes.
  const together = hasTip ? undefined : await combine(repo, state, tip, target).catch(() => undefined);
  const isClean = together?.conflicts.length === 0;
  if (hasTip || (isClean && together.tree === target.tree && tip.tree !== base.tree))
    return { ...here, isMerged: true, change: { from: merged?.over ?? first.tree, to: tip.tree } };

  const fork = isClean ? undefined : await repo.find(forkId ?? first.commit);
  const change = isClean ? { from: target.tree, to: together.tree } : { from: (fork ?? first).tree, to: tip.tree };
  const moved = await countCommits(repo, tip.commit, target.commit);
  return {
    ...here,
    moved,
    conflicts: together?.conflicts ?? [],
    change: change.from === change.to ? undefined : change,
  };
}
