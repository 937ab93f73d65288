// A run's branch and other work together, as a tree.
import type { Commit } from "../core/events.ts";
import type { State } from "../core/state.ts";
import { descends } from "./ancestry.ts";
import { mergeBase, mergeCommits, type Merged, mergeTrees } from "./merge.ts";
import type { Repository } from "./repository.ts";

/** A commit of the branch that `other` holds with no history to show it: one that was squashed, or the user's snapshot. */
async function copiedInto(repo: Repository, state: State, tip: Commit, other: Commit): Promise<Commit | undefined> {
  const { base, origin, branch } = state;
  const fork = await mergeBase(repo, tip.commit, other.commit);
  const isSinceFork = async ({ commit }: Commit): Promise<boolean> =>
    fork !== undefined && fork !== commit && (await descends(repo, fork, commit)) && descends(repo, commit, tip.commit);
  const { merged } = branch;
  if (merged && (await isSinceFork(merged.tip)) && (await descends(repo, merged.as, other.commit))) return merged.tip;
  if (base.commit === origin.commit || !(await isSinceFork(base))) return undefined;
  const { tree, conflicts } = await mergeCommits(repo, other.commit, base.commit);
  return tree === other.tree && conflicts.length === 0 ? base : undefined;
}

/** The files of the two together. */
export async function combine(repo: Repository, state: State, tip: Commit, other: Commit): Promise<Merged> {
  if (await descends(repo, other.commit, tip.commit)) return { tree: tip.tree, conflicts: [] };
  const copied = await copiedInto(repo, state, tip, other);
  return copied ? mergeTrees(repo, copied.tree, tip.tree, other.tree) : mergeCommits(repo, tip.commit, other.commit);
}
