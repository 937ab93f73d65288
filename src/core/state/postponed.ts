// A task that is left for later keeps what its next attempt starts from, while other tasks land.
import type { State } from "../state.ts";
import type { Rut } from "./rut.ts";
import type { Work } from "./work.ts";

/** `tip` stands on the branch as it was then, so only a lane can go on from it. */
export interface Postponed extends Pick<Work, "tip" | "last" | "rewound"> {
  rut: Rut;
}

/** Whether other tasks can land before the current one's next attempt, with no change to how it is judged. */
export function canBePostponed({ plan: { goal }, branch: { head, outage }, work }: State): boolean {
  if (goal.kind !== "task" || outage) return false;
  // Files that are in no commit stay in the run's own workspace.
  if ([work.tip, work.last].some((it) => it?.returned.leftOut.length)) return false;
  if (!work.taken.some((it) => it.landed && it.goal.task?.id === goal.task.id)) return true;
  // With no check, another task's new test would count as its proof. And a failing test of its own would pass for an old one.
  const own = head.measurement?.checks.find(({ name }) => name === goal.id);
  return own !== undefined && own.failed === head.measurement?.open && !head.waits;
}

/** What to keep of the current task as it is postponed, if anything can be kept. */
export function toKeep(state: State): Postponed | undefined {
  const { plan, work, rut } = state;
  const earlier = work.postponed.get(plan.goal.id);
  if (!earlier && !canBePostponed(state)) return undefined;
  return { tip: work.tip ?? earlier?.tip, last: work.last, rewound: work.rewound, rut: { ...rut } };
}
