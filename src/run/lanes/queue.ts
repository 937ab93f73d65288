// The finished work of the lanes, as it waits for the judge.
import { type Attempt, wasCutShort } from "../../core/state.ts";
import type { Task } from "../../core/task.ts";
import { unmeasured } from "../judged.ts";
import type { Run } from "../run.ts";

export const taskOf = ({ goal }: Attempt): string => goal.task?.id ?? "";

function whyNeedless(attempt: Attempt, left: readonly Task[]): string | undefined {
  if (!left.some(({ id }) => id === taskOf(attempt))) return "Its task was settled without it.";
  const isEmpty = wasCutShort(attempt) && attempt.returned?.tree === attempt.from.tree;
  return isEmpty ? "It was stopped before it changed anything." : undefined;
}

/** `left` are the unfinished tasks. */
export function dropIfNeedless(run: Run, attempt: Attempt, left: readonly Task[]): void {
  const { n, returned } = attempt;
  const why = whyNeedless(attempt, left);
  if (!why || !returned) return;
  const reason = [why, returned.stop.reason].filter(Boolean).join(" ");
  run.journal.append({ type: "judged", n, ...unmeasured(run, returned, "cancelled", reason), checksMs: 0 });
}

/**
 * Work waits while a conflict is being settled in a file that it changed. If ten tasks each add a line to one list,
 * repairs that went side by side would conflict with each other, round after round.
 */
export async function firstUnhindered(
  { state, repo }: Run,
  finished: readonly Attempt[],
): Promise<Attempt | undefined> {
  const { postponed } = state.work;
  const disputed = new Set([...postponed.values()].flatMap(({ tip }) => tip?.judged.conflicts ?? []));
  const repair = finished.find(({ goal }) => postponed.has(goal.id));
  if (repair || disputed.size === 0) return repair ?? finished[0];
  for (const attempt of finished) {
    const changes = await repo.changes(attempt.from.tree, (attempt.returned ?? attempt.from).tree);
    if (!changes.some(({ path }) => disputed.has(path))) return attempt;
  }
  return undefined;
}
