// Goals that come after the first: what a person has asked for since, and mending a merge.
import type { State } from "./state.ts";
import { clip, oneLine, some } from "./text.ts";

/** The ids of a follow-up's goals begin with this. They are counted from 1. */
export const followUpPrefix = (n: number): string => `follow-up ${n}: `;

/** The number of the follow-up that is being worked, or was last. 0 is the run's first goal. */
export function currentFollowUp({ plan }: State): number {
  return plan.followUps.findLastIndex((_, index) => plan.goals.has(`${followUpPrefix(index + 1)}work 1`)) + 1;
}

/** The goal as an agent is told it. `first` is the one that the run began with. */
export function aimOf(state: State, first: string): string {
  const { merging } = state.branch;
  const asked = state.plan.goal.task ? [] : state.plan.followUps.slice(0, currentFollowUp(state));
  const earlier = (goals: string[]): string => goals.map((it) => `- ${oneLine(it, 600)}`).join("\n");
  const firstOrList = state.settings.tasksFile ? `The tasks of ${state.settings.tasksFile}` : first;
  if (!merging) {
    const rest = earlier([firstOrList, ...asked.slice(0, -1)]);
    return asked.length > 0 ? `${asked.at(-1)}\n\nThis follows work that is done, and must stay done:\n${rest}` : first;
  }
  const { name, commit, conflicts, tip } = merging;
  return [
    `${name} has been merged into this work. Mend the result, so that it keeps what both sides meant. Add nothing else.`,
    conflicts.length > 0 &&
      `These files conflict: ${clip(some(conflicts, 50), 4000)}. Resolve each and leave no conflict marker. One with no markers is binary, or was deleted on one side.`,
    `What ${name} changed: \`git diff ${tip.commit.slice(0, 12)}...${commit.slice(0, 12)}\`. This side's work was for:\n${earlier([firstOrList, ...asked])}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
