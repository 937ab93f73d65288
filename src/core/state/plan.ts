// What the run is after: its goals, tasks and checks.
import type { Ending, Event, EventOf, Goal } from "../events.ts";
import type { Check, Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { type Attempt, droppedBy, resetBy, settledBy } from "./attempts.ts";
import { endsMerging } from "./merging.ts";
import type { People } from "./people.ts";

export interface Plan {
  /** `prepare` has run, or the branch has moved on without it. */
  prepared: boolean;
  goal: Goal;
  goals: Map<string, Goal>;
  /** Goals whose task was set aside. A resume tries them again. */
  unmet: Set<string>;
  /** The settings' checks, and those that goals have added. */
  checks: Check[];
  /** The tree in which checks were last looked for. */
  detectedAt?: string;
  /** The tasks that the run has to work through, and those of them that it has. */
  listed: EventOf<"listed">["tasks"];
  tasks: Map<string, EventOf<"task">>;
  /** A digest of the task file in the checkout, as it was last read. */
  seen?: string;
  /** What shows that the goal is met, or why that is in doubt, and what a person has said to that. */
  conclusion?: EventOf<"concluded"> & { approved?: boolean };
  /** What a person has asked for since the first goal, and the conclusion from before the current one of those. */
  followUps: string[];
  earlier?: Plan["conclusion"];
}

export function newPlan({ checks }: Settings): Plan {
  const goal: Goal = { id: "baseline", kind: "measure" };
  const lists = { listed: [], followUps: [] };
  return { prepared: false, goal, goals: new Map(), unmet: new Set(), checks, tasks: new Map(), ...lists };
}

/** The agents had got nowhere, so a resume gives them a fresh start. */
export function ranAground(ended: Ending | undefined): boolean {
  const { outcome, holds } = ended?.otherwise ?? ended ?? {};
  return outcome === "stuck" || (outcome === "needs-person" && !holds);
}

/** A goal that is taken up again does not add its checks twice. */
function withChecks(checks: Check[], more: readonly Check[] = []): Check[] {
  return [...checks, ...more.filter(({ name }) => !checks.some((it) => it.name === name))];
}

function review(plan: Plan, { of, id, approved }: EventOf<"reviewed">, { proposals }: People): void {
  const task = of === "task" ? plan.tasks.get(id) : undefined;
  if (task && approved) plan.tasks.set(id, { ...task, status: "done", reason: undefined });
  if (task && !approved) {
    plan.tasks.delete(id);
    plan.unmet.add(`task ${id}`);
  }
  if (of === "goal" && plan.conclusion) plan.conclusion.approved = approved;
  if (of === "proposal" && !approved)
    plan.checks = withChecks(plan.checks, proposals.find((it) => it.id === id)?.checks);
}

/** What the attempt was for is open again. */
function drop(plan: Plan, { goal, judged }: Attempt): void {
  plan.checks = plan.checks.filter(({ name }) => !judged?.adds?.some((it) => it.name === name));
  if (goal.task) {
    plan.tasks.delete(goal.task.id);
    plan.unmet.add(`task ${goal.task.id}`);
    // The task file is as it was then, so the checkout's is read again for tasks that were added since.
    plan.seen &&= "";
  } else if (plan.conclusion) plan.conclusion = { ...plan.conclusion, approved: false };
}

function move(plan: Plan, event: EventOf<"moved">, { attempts, branch: { merging } }: State): void {
  plan.prepared = true;
  if (merging && (endsMerging(event) || event.why === "merging")) Object.assign(plan, merging.plan);
  if (event.why === "follow-up") plan.earlier = plan.conclusion;
  const dropped = droppedBy(event, attempts);
  if (dropped) drop(plan, dropped);
}

function goBack(plan: Plan, { goal, surroundings, lane }: Attempt): void {
  Object.assign(plan, { goal, checks: surroundings.checks, conclusion: undefined, detectedAt: undefined });
  plan.goals = new Map([...plan.goals].slice(0, surroundings.goals));
  plan.tasks = new Map([...plan.tasks].slice(0, surroundings.tasks));
  // A task that was postponed then may have been finished since.
  for (const it of plan.goals.values()) {
    if (it.kind === "task" && it.id !== goal.id && !plan.tasks.has(it.task.id)) plan.unmet.add(it.id);
  }
  // The run never took up the task of a lane that did not join, so its check is yet to be added.
  if (lane && !lane.left) plan.unmet.add(goal.id);
}

/** Follows the branch's reducer, which keeps the goal and the checks that this puts aside. */
export function takeUpMerge(plan: Plan, event: Event): void {
  if (event.type !== "moved" || event.why !== "merging") return;
  Object.assign(plan, { goal: event.goal, checks: withChecks(plan.checks, event.goal.adds) });
}

/** A follow-up that is proved settles no doubt about the goal before it. */
function conclude(plan: Plan, event: EventOf<"concluded">): void {
  const { provedBy = [], doubt, approved } = plan.earlier ?? {};
  const inherited = doubt && !approved ? `Before the follow-up: ${doubt}` : undefined;
  const proofs = [...new Set([...event.provedBy, ...provedBy])];
  plan.conclusion = { ...event, provedBy: proofs, doubt: event.doubt ?? inherited };
}

export function reducePlan(plan: Plan, event: Event, state: State): void {
  const { attempts, ended, people } = state;
  switch (event.type) {
    case "asked":
      plan.followUps.push(event.goal);
      break;
    case "goal":
      plan.goal = event.goal;
      plan.goals.set(event.goal.id, event.goal);
      plan.unmet.delete(event.goal.id);
      plan.checks = withChecks(plan.checks, event.goal.adds);
      plan.conclusion = undefined;
      break;
    case "detected":
      plan.checks = withChecks(plan.checks, event.checks);
      plan.detectedAt = event.tree;
      break;
    case "postponed":
      plan.unmet.add(plan.goal.id);
      plan.checks = plan.checks.filter(({ name }) => name !== plan.goal.id);
      break;
    case "withdrawn":
      plan.checks = plan.checks.filter(({ name }) => name !== event.check);
      break;
    case "listed":
      Object.assign(plan, { listed: event.tasks, seen: event.seen });
      break;
    case "concluded":
      return conclude(plan, event);
    case "settled": {
      const attempt = settledBy(event, attempts);
      const drops = attempt?.landed ? attempt.judged.drops : undefined;
      if (drops) plan.checks = plan.checks.filter(({ name }) => !drops.includes(name));
      break;
    }
    case "reviewed":
      return review(plan, event, people);
    case "task":
      plan.tasks.set(event.id, event);
      if (event.outcome) plan.unmet.add(plan.goal.id);
      plan.checks = withChecks(
        plan.checks.filter((check) => check.name !== event.drops),
        event.adds,
      );
      break;
    case "moved":
      return move(plan, event, state);
    case "resumed":
      if (ranAground(ended)) plan.tasks = new Map([...plan.tasks].filter(([, { status }]) => status !== "set-aside"));
      break;
    default: {
      const attempt = resetBy(event, attempts)?.before;
      if (attempt) goBack(plan, attempt);
    }
  }
}
