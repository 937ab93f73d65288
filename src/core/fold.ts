// State is only ever made here. Each event costs the same however long the run is.
import { Refusal } from "./errors.ts";
import { type Event, JOURNAL_VERSION } from "./events.ts";
import { NO_SHAPE, sightings } from "./repeats.ts";
import { addUsage, noSpend } from "./spend.ts";
import {
  type Attempt,
  type Head,
  isJudged,
  type JudgedAttempt,
  type State,
  type Streaks,
  wasCutShort,
} from "./state.ts";

type Of<Type> = Extract<Event, { type: Type }>;

const noStreaks = (): Streaks => ({ repeats: 0, cycles: 0, regressions: 0, blocked: 0 });

export function fold([first, ...rest]: readonly Event[]): State {
  if (first?.type !== "started") throw new Refusal("The journal does not begin with the start of a run.");
  if (first.version > JOURNAL_VERSION) {
    throw new Refusal(`Run ${first.run} has journal format ${first.version}, which needs a newer pawl.`);
  }
  const { run, settings, origin, base, notes, at, ms } = first;
  const state: State = {
    run,
    settings,
    origin,
    base,
    notes,
    startedAt: at,
    updatedAt: at,
    elapsedMs: ms,
    goal: {
      id: "baseline",
      wants: "evidence",
    },
    prepared: false,
    goals: new Map(),
    unmet: new Set(),
    checks: settings.checks,
    foreseen: [],
    frozen: { ...base },
    defining: new Set(),
    static: new Set(),
    rewritten: new Set(),
    head: {
      ...base,
      shape: NO_SHAPE,
    },
    attempts: [],
    open: [],
    iterations: 0,
    spend: noSpend(),
    spendByAgent: new Map(),
    reserved: new Map(),
    rung: 0,
    streaks: noStreaks(),
    seen: new Map(),
    touched: new Set(),
    flaky: new Map(),
    alone: new Set(),
    limited: new Map(),
    paused: false,
    said: [],
    notices: [],
    passing: [],
    rulings: new Map(),
    tasks: new Map(),
  };
  for (const event of rest) apply(state, event);
  return state;
}

export function apply(state: State, event: Event): void {
  state.updatedAt = event.at;
  state.elapsedMs = event.ms;
  const attempt = "n" in event ? state.attempts[event.n - 1] : undefined;
  switch (event.type) {
    case "started":
    case "began":
      break;
    case "resumed":
      return resume(state, event);
    case "goal":
      return takeGoal(state, event);
    case "measured":
      return measure(state, event);
    case "launched":
      return launch(state, event);
    case "reserved":
      state.reserved.set(event.id, event);
      break;
    case "released":
      state.reserved.delete(event.id);
      break;
    case "usage":
      for (const spend of spendsOf(state, attempt)) addUsage(spend, event.usage);
      break;
    case "returned":
      if (attempt) attempt.returned = event;
      break;
    case "judged":
      if (attempt) attempt.judged = event;
      break;
    case "settled":
      if (attempt && isJudged(attempt)) settle(state, attempt, event.lands);
      break;
    case "rewound":
      if (event.rung !== state.rung) state.streaks = noStreaks();
      Object.assign(state, { tip: undefined, rewound: event.why, rung: event.rung });
      state.streaks.regressions = 0;
      break;
    case "moved":
      return move(state, event);
    case "reset":
      return reset(state, attempt);
    case "flipped":
      state.flaky.set(event.check, new Set([...(state.flaky.get(event.check) ?? []), ...event.tests]));
      if (event.alone) state.alone.add(event.check);
      break;
    case "waiting":
      state.waiting = event;
      break;
    case "task":
      state.tasks.set(event.id, event);
      if (event.outcome) state.unmet.add(state.goal.id);
      state.checks = state.checks.filter((check) => check.name !== event.drops);
      break;
    case "said":
      state.said.push(event.text);
      break;
    case "paused":
      Object.assign(state, { paused: event.paused, waiting: undefined });
      break;
    case "ruled":
      state.rulings.set(event.commit, event);
      if (!event.approved) state.said.push(`I rejected commit ${event.commit.slice(0, 8)}: ${event.why}`);
      break;
    case "notice":
      state.notices.push(event.text);
      if (event.passing) state.passing.push(event.text);
      break;
    case "ended":
      Object.assign(state, { ended: event, waiting: undefined });
  }
}

function spendsOf(state: State, attempt: Attempt | undefined): State["spend"][] {
  return [state.spend, attempt?.spend, attempt && state.spendByAgent.get(attempt.agent)].filter((spend) => !!spend);
}

function startAfresh(state: State): void {
  Object.assign(state, { tip: undefined, last: undefined, rewound: undefined, rung: 0, streaks: noStreaks() });
  state.seen.clear();
  state.touched.clear();
}

function resume(state: State, { limits, ladder, push, pr, sandbox = state.settings.sandbox }: Of<"resumed">): void {
  // A request that was in flight at a crash may have been billed in full.
  for (const { n, amount } of state.reserved.values()) {
    const usage = { ...noSpend(), costUsd: amount.costUsd, inputTokens: amount.tokens };
    for (const spend of spendsOf(state, state.attempts[n - 1])) addUsage(spend, usage);
  }
  state.reserved.clear();
  const { outcome, holds } = state.ended ?? {};
  if (outcome === "stuck" || (outcome === "needs-person" && !holds)) {
    state.streaks = noStreaks();
    state.tasks = new Map([...state.tasks].filter(([, { status }]) => status === "done"));
  }
  state.justResumed = true;
  state.notices = state.notices.filter((text) => !state.passing.includes(text));
  state.settings = { ...state.settings, limits, ladder, push, pr, sandbox };
  state.rung = Math.min(state.rung, ladder.length - 1);
  state.limited.clear();
  Object.assign(state, {
    ended: undefined,
    broken: undefined,
    exhausted: undefined,
    waiting: undefined,
    paused: false,
  });
}

function takeGoal(state: State, { goal }: Of<"goal">): void {
  startAfresh(state);
  state.goal = goal;
  state.goals.set(goal.id, goal);
  state.unmet.delete(goal.id);
  state.checks = [...state.checks, ...(goal.adds ?? [])];
  state.head = unmeasured(state.head);
  state.foreseen = goal.foresees ?? state.foreseen;
  if (goal.freezes) state.frozen = { ...goal.freezes, first: state.frozen.first };
}

function unmeasured({ commit, tree, shape, measurement, earlier }: Head): Head {
  return { commit, tree, shape, earlier: measurement ?? earlier };
}

function move(state: State, event: Of<"moved">): void {
  const { to, why } = event;
  startAfresh(state);
  state.open = [];
  state.prepared = true;
  // A person may remove tests, and so may `prepare`.
  state.head = why === "tick" ? { ...unmeasured(state.head), ...to } : { ...to, shape: NO_SHAPE };
  state.frozen = why === "tick" ? { ...state.frozen, ...event.frozen } : { ...to };
}

function reset(state: State, attempt: Attempt | undefined): void {
  const { goal, head, setting } = attempt ?? state.attempts[0] ?? {};
  if (!goal || !head || !setting) return;
  startAfresh(state);
  Object.assign(state, { goal, checks: setting.checks, frozen: setting.frozen, open: [], head: unmeasured(head) });
  state.goals = new Map([...state.goals].slice(0, setting.goals));
  state.tasks = new Map([...state.tasks].slice(0, setting.tasks));
  if (!attempt || !isJudged(attempt)) return;
  state.last = attempt;
  state.notes = attempt.returned.notes ?? state.notes;
  if (attempt.landed) state.head = unmeasured(attempt.judged);
  else state.tip = attempt;
}

function measure(state: State, { measurement, learned, again }: Of<"measured">): void {
  const { head } = state;
  if (again && measurement.signature !== head.measurement?.signature) state.streaks = noStreaks();
  Object.assign(head, { measurement, confirmed: again, earlier: undefined });
  state.baseline ??= measurement;
  state.frozen.measurement ??= measurement;
  state.frozen.first ??= measurement;
  for (const kind of ["defining", "static", "rewritten"] as const) for (const it of learned[kind]) state[kind].add(it);
  for (const key of sightings(measurement, head)) if (!state.seen.has(key)) state.seen.set(key, 0);
}

function launch(state: State, { n, iteration, rung, slot, agent, from, at, ms }: Of<"launched">): void {
  const { goal, head, checks, frozen, goals, tasks } = state;
  const where = { goal, from, head, setting: { checks, frozen, goals: goals.size, tasks: tasks.size } };
  const attempt: Attempt = { n, iteration, rung, slot, agent, at, ms, ...where, spend: noSpend(), landed: false };
  state.attempts.push(attempt);
  state.open.push(attempt);
  if (!state.spendByAgent.has(agent)) state.spendByAgent.set(agent, noSpend());
  Object.assign(state, { iterations: iteration, waiting: undefined, justResumed: false });
}

function settle(state: State, attempt: JudgedAttempt, lands: boolean): void {
  const all = state.open.filter(isJudged);
  state.open = [];
  for (const { returned, judged, rung, n } of all) {
    const { kind, reason = kind, until = 0, ceiling } = returned.stop;
    if (kind === "limited") state.limited.set(rung, { until, reason });
    if (kind === "broken") state.broken = reason;
    // Only an attempt that had the whole remainder to itself shows that a ceiling is used up.
    if (kind === "ceiling" && ceiling !== "time" && n === attempt.n) state.exhausted = ceiling;
    if (judged.measurement) for (const key of sightings(judged.measurement, judged)) state.seen.set(key, n);
    for (const path of judged.files) state.touched.add(path);
  }
  if (all.every(({ returned }) => returned.stop.kind === "limited")) state.iterations -= 1;

  const { judged, returned } = attempt;
  const { commit, tree, shape, measurement, repeat, verdict } = judged;
  state.notes = returned.notes ?? state.notes;
  attempt.landed = lands;
  if (lands) state.head = { commit, tree, shape, measurement };
  // An accepted attempt has either landed or been rejected by a person.
  state.tip = tree !== state.head.tree && (verdict === "regressed" || verdict === "repeat") ? attempt : undefined;
  // An attempt that was cut off before it changed anything says nothing about the agent.
  if (wasCutShort(attempt) && returned.tree === attempt.from.tree && !returned.blocked && !lands) return;
  const { repeats, cycles, regressions, blocked } = state.streaks;
  Object.assign(state, { last: attempt, rewound: undefined });
  state.streaks = {
    repeats: repeat ? repeats + 1 : 0,
    cycles: repeat?.cycle ? cycles + 1 : 0,
    regressions: verdict === "regressed" ? regressions + 1 : 0,
    blocked: returned.blocked ? blocked + 1 : 0,
  };
}
