// `pawl resume --drop`: taking one attempt back, and keeping the later ones.
import { Refusal } from "../core/errors.ts";
import type { Commit, Frozen, Happening } from "../core/events.ts";
import { isJudged, isOnBranch, type JudgedAttempt, type State } from "../core/state.ts";
import { oneLine, some } from "../core/text.ts";
import { type Merged, mergeTrees } from "../git/merge.ts";
import type { Repository } from "../git/repository.ts";

function droppable({ attempts, branch, work, run }: State, n: number): JudgedAttempt {
  const attempt = attempts[n - 1];
  if (branch.merging || work.open.length > 0)
    throw new Refusal(`Run ${run} is in the middle of something. Resume it once without --drop.`);
  if (attempt && isJudged(attempt) && isOnBranch(attempt)) return attempt;
  const landed = attempts.filter(isOnBranch).map((it) => String(it.n));
  throw new Refusal(`Attempt ${n} is not on the branch of run ${run}. These are: ${some(landed, 20) || "none"}.`);
}

/** The task file as it was before the attempt's task was ticked. The loop ticks the later tasks again. */
async function unticked(
  repo: Repository,
  { settings }: State,
  { goal, head }: JudgedAttempt,
  tree: string,
): Promise<string> {
  const { tasksFile } = settings;
  const changes = goal.task ? await repo.changes(tree, head.tree) : [];
  const ticks = changes.filter(({ path }) => path === tasksFile || path.startsWith(`${tasksFile}/`));
  return repo.patch(
    tree,
    ticks.map(({ path, after }) => ({ path, entry: after })),
  );
}

/** A commit that undoes attempt `n` on top of `head`, as the journal is to record it. */
export async function dropping(repo: Repository, state: State, n: number, head: Commit): Promise<Happening> {
  const attempt = droppable(state, n);
  const undo = (tree: string): Promise<Merged> => mergeTrees(repo, attempt.judged.tree, tree, attempt.head.tree);
  const { tree, conflicts } = await undo(head.tree);
  if (conflicts.length > 0) {
    const instead = `pawl resume ${state.run} --from ${attempt.surroundings.lastLanded ?? 0}`;
    throw new Refusal(
      `Later work builds on attempt ${n} in ${some(conflicts)}. \`${instead}\` takes back that work too, and a follow-up can ask an agent to undo it.`,
    );
  }
  const subject = await repo.git.text(["log", "-1", "--no-show-signature", "--format=%s", attempt.judged.commit]);
  const message = `Revert "${oneLine(subject, 63)}"\n\nThis reverts commit ${attempt.judged.commit}.\n\nPawl-Run: ${state.run}\n`;
  const to = await repo.commit(await unticked(repo, state, attempt, tree), head.commit, message);

  const frozen: Frozen[] = [];
  for (const it of head.commit === state.branch.head.commit ? state.branch.frozen : [head]) {
    const undone = await undo(it.tree);
    const isOwnReference = undone.tree === tree || undone.conflicts.length > 0;
    frozen.push(isOwnReference ? { ...to } : await repo.commit(undone.tree, it.commit, message));
  }
  return { type: "moved", why: "drop", dropped: n, to, frozen };
}
