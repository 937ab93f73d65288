// What the run is after: its goals, tasks and checks.
import type { Ending, Event, EventOf, Goal } from "../events.ts";
import type { Check, Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { resetBy } from "./attempts.ts";

export interface Plan {
  /** `prepare` has run, or the branch has moved on without it. */
  prepared: boolean;
  goal: Goal;
  goals: Map<string, Goal>;
  /** Goals whose task was set aside. A resume tries them again. */
  unmet: Set<string>;
  /** The settings' checks, and those that goals have added. */
  checks: Check[];
  tasks: Map<string, EventOf<"task">>;
}

export function newPlan({ checks }: Settings): Plan {
  const goal: Goal = { id: "baseline", kind: "measure" };
  return { prepared: false, goal, goals: new Map(), unmet: new Set(), checks, tasks: new Map() };
}

/** The agents had got nowhere, so a resume gives them a fresh start. */
export function ranAground(ended: Ending | undefined): boolean {
  const { outcome, holds } = ended?.otherwise ?? ended ?? {};
  return outcome === "stuck" || (outcome === "needs-person" && !holds);
}

export function reducePlan(plan: Plan, event: Event, { attempts, ended }: State): void {
  switch (event.type) {
    case "goal":
      plan.goal = event.goal;
      plan.goals.set(event.goal.id, event.goal);
      plan.unmet.delete(event.goal.id);
      plan.checks = [...plan.checks, ...(event.goal.adds ?? [])];
      break;
    case "task":
      plan.tasks.set(event.id, event);
      if (event.outcome) plan.unmet.add(plan.goal.id);
      plan.checks = plan.checks.filter((check) => check.name !== event.drops);
      break;
    case "moved":
      plan.prepared = true;
      break;
    case "resumed":
      if (ranAground(ended)) plan.tasks = new Map([...plan.tasks].filter(([, { status }]) => status !== "set-aside"));
      break;
    default: {
      const attempt = resetBy(event, attempts)?.before;
      if (!attempt) break;
      plan.goal = attempt.goal;
      plan.checks = attempt.surroundings.checks;
      plan.goals = new Map([...plan.goals].slice(0, attempt.surroundings.goals));
      plan.tasks = new Map([...plan.tasks].slice(0, attempt.surroundings.tasks));
    }
  }
}
