// Handing the loop one goal. After a crash a run starts from the top, and this passes over the goals that are met.
import type { Ending, Goal } from "../core/events.ts";
import { isJudged, isOnBranch, type JudgedAttempt } from "../core/state.ts";
import { checksFor, freezeOf } from "./judge-examiner.ts";
import { loop } from "./loop.ts";
import type { Run } from "./run.ts";

export const MET: Ending = { outcome: "done", reason: "An earlier process met this goal." };

export const NO_CHECKS: Ending = {
  outcome: "needs-person",
  reason:
    "The project has no check that pawl can find, and a run cannot be done without one. Say how it is to be tested with `pawl say`, and resume.",
};

/** The examiner's attempt that met this goal, if one did. */
export function examinationOf({ state }: Run, id: string): JudgedAttempt | undefined {
  return state.attempts.filter(isJudged).findLast((it) => it.goal.id === id && isOnBranch(it));
}

/** What an examiner has just added is frozen as the next goal begins. */
export async function toward(run: Run, goal: Goal): Promise<Ending> {
  const { state } = run;
  const { plan } = state;
  if (plan.goal.id === goal.id && !plan.unmet.has(goal.id)) return loop(run);
  const earlier = plan.goals.get(goal.id);
  if (earlier && !plan.unmet.has(goal.id)) return MET;
  const examination = plan.goal.kind === "examine" ? examinationOf(run, plan.goal.id) : undefined;
  const written = examination
    ? (examination.judged.adds ?? checksFor(state, plan.goal, examination.returned.checks))
    : [];
  // What has come to fail while a task was postponed is the business of the tasks that landed meanwhile.
  const kept = state.work.postponed.has(goal.id) ? undefined : earlier;
  const next = kept ?? { ...goal, adds: [...(goal.adds ?? []), ...written] };
  run.journal.append({ type: "goal", goal: next, freeze: examination && (await freezeOf(run, examination)) });
  return loop(run);
}

/** An examiner writes a check that fails, and workers then make it pass. */
export async function redThenGreen(run: Run, green: Goal): Promise<Ending> {
  const red = await toward(run, { id: `${green.id}: tests`, kind: "examine", task: green.task, goes: "first" });
  return red.outcome === "done" ? toward(run, green) : red;
}
