// What it takes to finish one task.
import type { Goal } from "../core/events.ts";
import type { Check } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import type { Task } from "../core/task.ts";

export interface Aim {
  /** It tolerates nothing yet. */
  goal: Extract<Goal, { kind: "task" }>;
  /** The task's own check, or the run's that has the same line. */
  check?: Check;
}

export const goalIdOf = (task: string): string => `task ${task}`;

export function aimOfTask({ plan }: State, { id, title, text, check: line }: Task): Aim {
  const goal = { id: goalIdOf(id), kind: "task" as const, task: { id, title, text }, tolerates: [] };
  if (!line) return { goal: { ...goal, until: "goal" } };
  // A check that the run has already is not added twice.
  const shared = plan.checks.find((it) => it.run === line && !it.hidden);
  const check = shared ?? { name: goal.id, run: line };
  return { goal: { ...goal, until: "checks", adds: shared ? [] : [check] }, check };
}

/** The id of a task that this one depends on, and that was set aside. */
export function blockerOf({ plan }: State, { after }: Task): string | undefined {
  return after.find((other) => plan.tasks.get(other)?.status === "set-aside");
}
