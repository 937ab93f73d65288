// The rules by which a task goes to a lane, and comes back from it.
import type { Ending } from "./events.ts";
import type { State } from "./state.ts";
import { canBePostponed } from "./state/postponed.ts";
import { underWay } from "./state/work.ts";
import { type Rule, stop } from "./step.ts";

/** It ends the work on a goal for now, and never the run. */
export const TO_A_LANE: Ending = { outcome: "interrupted", reason: "A lane is to go on with the task." };

/** After this many, the branch stands still for the repair, so that it cannot conflict once more. */
const MOST_CONFLICTS = 2;

export function hasRoomForAgent({ work, settings: { lanes = 1 } }: State): boolean {
  return underWay(work).filter(({ returned }) => !returned).length < lanes;
}

export const fromALane: Rule = ({ work, plan }) => {
  const attempt = work.ahead.find(({ goal, returned }) => goal.id === plan.goal.id && returned);
  return attempt && { do: "join", n: attempt.n };
};

/** For a worker that is about to start. In the run's own workspace, it would keep every other task from landing. */
export const toALane: Rule = (state) => {
  const { work, plan, settings } = state;
  if (work.postponed.has(plan.goal.id)) return stop(TO_A_LANE);
  if (work.ahead.length + work.postponed.size === 0) return undefined;
  const conflicted = work.taken.filter(({ goal, lane }) => goal.id === plan.goal.id && lane?.conflicts?.length);
  if ((settings.lanes ?? 1) > 1 && conflicted.length < MOST_CONFLICTS && canBePostponed(state)) return stop(TO_A_LANE);
  return hasRoomForAgent(state) ? undefined : { do: "wait", reason: "every lane has an agent at work" };
};
