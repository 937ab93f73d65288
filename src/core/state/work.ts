// The iteration under way, and what the next one starts from.
import type { Event, EventOf } from "../events.ts";
import type { State } from "../state.ts";
import {
  type Attempt,
  isLastExaminer,
  type JudgedAttempt,
  resetBy,
  saysNothing,
  settledBy,
  startsAfresh,
} from "./attempts.ts";
import { type Postponed, toKeep } from "./postponed.ts";

export interface Work {
  iterations: number;
  /** The attempts of the iteration under way. */
  open: Attempt[];
  /** Attempts in lanes that have yet to join the branch. */
  ahead: Attempt[];
  /** All the others, in the order that their iterations began. */
  taken: Attempt[];
  /** The attempt that has not landed and that the next one starts from. */
  tip?: JudgedAttempt;
  /** The attempt that the last iteration of this goal settled on. */
  last?: JudgedAttempt;
  /** Why the workspace has gone back to the branch since then. */
  rewound?: EventOf<"rewound">["why"];
  /** By the id of their goal, until their next attempt is the iteration under way. */
  postponed: Map<string, Postponed>;
  notes: string;
}

function settle(work: Work, attempt: JudgedAttempt, branchTree: string): void {
  const { judged, returned } = attempt;
  if (!isLastExaminer(attempt.goal)) {
    if (work.open.every((it) => it.returned?.stop.kind === "limited")) work.iterations -= 1;
    work.notes = returned.notes ?? work.notes;
  }
  work.open = [];
  // An accepted attempt has either landed or been rejected by a person.
  const waits = judged.verdict === "regressed" || judged.verdict === "repeat";
  work.tip = waits && judged.tree !== branchTree ? attempt : undefined;
  if (!saysNothing(attempt)) Object.assign(work, { last: attempt, rewound: undefined });
}

function place(work: Work, attempt: Attempt, event: Event): void {
  if (event.type === "launched" && event.ahead) work.ahead.push(attempt);
  else if (event.type === "launched" || event.type === "joined") {
    work.open.push(attempt);
    work.taken.push(attempt);
  }
  if (!work.ahead.includes(attempt) || (event.type !== "joined" && event.type !== "judged")) return;
  work.ahead = work.ahead.filter((it) => it !== attempt);
  if (event.type === "judged" && attempt.returned?.stop.kind === "limited") work.iterations -= 1;
}

function postpone(work: Work, event: Event, state: State): void {
  const { id } = state.plan.goal;
  const kept = event.type === "postponed" ? toKeep(state) : work.postponed.get(id);
  if (event.type === "reset") work.postponed.clear();
  if (event.type === "task") work.postponed.delete(`task ${event.id}`);
  if (!kept) return;
  if (event.type === "postponed") work.postponed.set(id, kept);
  if (event.type === "goal") Object.assign(work, { last: kept.last, rewound: kept.rewound });
  if (event.type === "rewound") kept.tip = undefined;
  if (event.type === "joined") work.tip = kept.tip;
  if (work.open.length > 0) work.postponed.delete(id);
}

/** The attempts that have not been settled, in a lane or not. */
export const underWay = ({ open, ahead }: Work): Attempt[] => [...open, ...ahead];

/** Whether a workspace holds work that is in no commit yet. */
export const isUncommitted = (work: Work): boolean => underWay(work).some(({ returned }) => !returned);

export function reduceWork(work: Work, event: Event, state: State): void {
  const { attempts, branch } = state;
  if (startsAfresh(event, attempts)) {
    Object.assign(work, { tip: undefined, last: undefined, rewound: undefined });
    if (event.type !== "goal") work.open = [];
  }
  if (event.type === "rewound") Object.assign(work, { tip: undefined, rewound: event.why });
  if (event.type === "launched") work.iterations = event.iteration;
  if (event.type === "reset") work.ahead = [];
  const attempt = "n" in event ? attempts[event.n - 1] : undefined;
  if (attempt) place(work, attempt, event);
  postpone(work, event, state);
  const settled = settledBy(event, attempts);
  if (settled) settle(work, settled, branch.head.tree);
  const resetTo = resetBy(event, attempts)?.after;
  if (resetTo) {
    work.last = resetTo;
    work.notes = resetTo.returned.notes ?? work.notes;
    work.tip = resetTo.landed ? undefined : resetTo;
  }
}
