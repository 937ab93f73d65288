// State is only ever made here. Each event costs the same however long the run is.
import { withRoomFor } from "./ceilings.ts";
import { Refusal } from "./errors.ts";
import { type Event, JOURNAL_VERSION } from "./events.ts";
import type { State } from "./state.ts";
import { reduceAttempts } from "./state/attempts.ts";
import { newBranch, reduceBranch } from "./state/branch.ts";
import { newBudget, reduceBudget } from "./state/budget.ts";
import { newPeople, reducePeople } from "./state/people.ts";
import { newPlan, reducePlan, takeUpMerge } from "./state/plan.ts";
import { newRut, reduceRut } from "./state/rut.ts";
import { reduceWork } from "./state/work.ts";

export function fold([first, ...rest]: readonly Event[]): State {
  if (first?.type !== "started") throw new Refusal("The journal does not begin with the start of a run.");
  if (first.version > JOURNAL_VERSION) {
    throw new Refusal(`Run ${first.run} has journal format ${first.version}, which needs a newer pawl.`);
  }
  const { run, settings, configured, origin, base, notes, at, ms } = first;
  const state: State = {
    run,
    settings,
    configured,
    origin,
    base,
    startedAt: at,
    updatedAt: at,
    elapsedMs: ms,
    attempts: [],
    plan: newPlan(settings),
    branch: newBranch(base),
    work: { iterations: 0, open: [], ahead: [], taken: [], postponed: new Map(), notes },
    budget: newBudget(),
    rut: newRut(),
    people: newPeople(),
  };
  for (const event of rest) apply(state, event);
  return state;
}

/** Each reducer sees the parts above it as they are after the event, and those below it as they were before. */
export function apply(state: State, event: Event): void {
  reduceAttempts(state.attempts, event, state);
  reduceBudget(state.budget, event, state);
  reduceRut(state.rut, event, state);
  reducePlan(state.plan, event, state);
  reduceBranch(state.branch, event, state);
  takeUpMerge(state.plan, event);
  reduceWork(state.work, event, state);
  reducePeople(state.people, event, state);

  state.updatedAt = event.at;
  state.elapsedMs = event.ms;
  if (event.type === "ended") state.ended = event;
  if (event.type === "listed")
    state.settings = { ...state.settings, limits: withRoomFor(event.tasks.length, state.settings) };
  if (event.type === "resumed") {
    state.ended = undefined;
    state.settings = { ...state.settings, ...event.settings };
    state.configured = event.configured ?? state.configured;
  }
}
