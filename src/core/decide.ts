// The next step, from the state alone. The first rule that applies wins.
import { atCeiling, spentCeiling, unmeasurable } from "./ceilings.ts";
import type { Ending } from "./events.ts";
import { fromALane, hasRoomForAgent, toALane } from "./lanes.ts";
import { submoduleEdited } from "./left-behind.ts";
import { waitOutOutage } from "./outage.ts";
import { rollBack, rut, stall } from "./ruts.ts";
import type { Settings } from "./settings.ts";
import {
  type Attempt,
  gaveUp,
  isJudged,
  isLastExaminer,
  type JudgedAttempt,
  type State,
  wasCutShort,
} from "./state.ts";
import { type Now, record, type Rule, type Step, stop } from "./step.ts";
import { plural, some } from "./text.ts";

const MOST_EXAMINERS = 3;
const HOUR = 3_600_000;

function hold(commit: string, why: string): Step {
  return stop({
    outcome: "needs-person",
    holds: commit,
    reason: `Commit ${commit.slice(0, 8)} waits for approval: ${why}`,
  });
}

/** Lower is better. Of two attempts that get as far, the one that needs no person wins. */
function rank({ judged: { verdict, measurement, brokeCount, overruled }, n }: JudgedAttempt): number[] {
  const order = ["accepted", "regressed", "repeat", "unchanged", "refused", "cancelled"].indexOf(verdict);
  return [order, brokeCount, measurement?.open ?? 0, measurement?.distance ?? 0, Number(overruled !== undefined), n];
}

const land: Rule = ({ work: { open }, people }) => {
  if (!open.every(isJudged)) return undefined;
  const [best] = open.toSorted((a, b) => rank(a).reduce((gap, mine, i) => gap || mine - (rank(b)[i] ?? 0), 0));
  if (!best) return undefined;
  const { verdict, needs, commit } = best.judged;
  const ruling = people.rulings.get(commit);
  if (needs && !ruling) return hold(commit, needs);
  return record({ type: "settled", n: best.n, lands: verdict === "accepted" && ruling?.approved !== false });
};

const rejected: Rule = ({ work, people }) =>
  work.open.length === 0 && people.proposals.some(({ status, restored }) => status === "rejected" && !restored)
    ? { do: "restore" }
    : undefined;

/** A task's check may call a program that the task is to write. */
const TO_BE_WRITTEN = /^\.\/(?!\S*(check|test|verify))/;

const checksCannotStart: Rule = ({ attempts, work, settings, branch: { head }, plan: { goal, checks } }) => {
  if (work.taken.at(-1)?.goal.id === goal.id) return undefined;
  const added =
    goal.kind === "measure" ? [] : (goal.adds?.filter((it) => !it.agentWritten && !TO_BE_WRITTEN.test(it.run)) ?? []);
  const check = [...(attempts.length === 0 ? settings.checks : []), ...added].find(({ name }) =>
    head.measurement?.checks.some((it) => it.name === name && it.status === "unrun" && it.exitCode !== null),
  );
  if (!check) return undefined;
  const refusal = head.measurement?.checks.find(({ name }) => name === check.name)?.refusal;
  if (refusal) return stop({ outcome: "broken", reason: `Check "${check.name}" ${refusal}` });
  const isSpare = attempts.length === 0 && checks.length > 1 && settings.optional?.includes(check.name);
  if (isSpare) return record({ type: "withdrawn", check: check.name });
  const reason = `Check "${check.name}" cannot start: \`${check.run}\` names a program or script that is missing or not executable.`;
  return stop({ outcome: "broken", reason: `${reason} Mend the check, or install the program under "setup".` });
};

/** A worker has finished when it says so, changes nothing, or has had the last iteration. */
export function hasFinished({ returned, iteration }: Attempt, changed: boolean, { limits }: Settings): boolean {
  if (!returned || returned.stop.kind !== "finished") return false;
  return returned.claimedDone || !changed || iteration >= limits.iterations;
}

/** The workers have done their part, so that passing checks would meet the goal. */
function workersAreThrough({ plan: { goal }, work: { last }, settings }: State): boolean {
  if (goal.kind === "measure" || goal.kind === "examine") return false;
  if (goal.until === "checks") return true;
  if (!last || last.judged.verdict === "regressed" || gaveUp(last)) return false;
  // Work that a person has turned down is not finished.
  return (last.landed || last.judged.verdict !== "accepted") && hasFinished(last, last.landed, settings);
}

const examined: Rule = ({ plan: { goal }, work: { last, open }, attempts }) => {
  if (goal.kind !== "examine" || open.length > 0) return undefined;
  if (last?.landed) return stop({ outcome: "done", reason: last.judged.reason });
  const tries = attempts.slice(-MOST_EXAMINERS * 4).filter((it) => it.goal.id === goal.id && !wasCutShort(it));
  const isOver = goal.goes === "last" && tries.length >= MOST_EXAMINERS;
  return isOver ? stop({ outcome: "done", reason: "No examination ended normally." }) : undefined;
};

const goalMet: Rule = (state) => {
  const { settings, attempts, base } = state;
  const { goal } = state.plan;
  const { rulings } = state.people;
  const { measurement, commit } = state.branch.head;
  if (!measurement || state.work.open.length > 0) return undefined;
  if (goal.kind === "measure") return stop({ outcome: "done", reason: "The branch is measured." });
  if (!workersAreThrough(state) || measurement.open > 0 || !measurement.clean) return undefined;
  if (rulings.get(commit)?.approved === false) return undefined;
  if (goal.kind !== "work" || goal.until === "goal") return stop({ outcome: "done", reason: "Its checks pass." });
  if (attempts.length === 0 && commit === base.commit) {
    const reason = "The checks already pass, so no agent ran and nothing was done.";
    return stop({ outcome: "already-green", reason: `${reason} For a goal that they do not cover, use --until goal.` });
  }
  if (settings.approve.finish && !rulings.has(commit)) return hold(commit, "it would finish the run.");
  return stop({ outcome: "done", reason: `Every check passes on a clean checkout of ${commit.slice(0, 8)}.` });
};

const undetected: Rule = ({ settings, plan, branch, work }, now) =>
  settings.checksToCome &&
  !now.interrupt?.atOnce &&
  now.elapsedMs < settings.limits.time &&
  work.open.length === 0 &&
  plan.detectedAt !== branch.head.tree
    ? { do: "detect" }
    : undefined;

const interrupted = ({ interrupt }: Now): Ending | undefined =>
  interrupt && { outcome: "interrupted", signal: interrupt.signal, reason: "Stopped on request. The work is kept." };

/** Why everything must end at once, if it must. */
export function haltedBy({ settings: { limits } }: State, now: Now): Ending | undefined {
  if (now.interrupt?.atOnce) return interrupted(now);
  return now.elapsedMs >= limits.time ? atCeiling("time", limits) : undefined;
}

const stopFor = (ending: Ending | undefined): Step | undefined => ending && stop(ending);
const halted: Rule = (state, now) => stopFor(haltedBy(state, now));

const unfinished: Rule = ({
  work: {
    open: [first],
  },
}) => first && { do: "attempt", rung: first.rung };

const unmeasured: Rule = (state) => {
  const { prepare } = state.settings;
  const { measurement } = state.branch.head;
  if (prepare && !state.plan.prepared) return { do: "prepare", command: prepare };
  if (!measurement) return { do: "measure", clean: false, again: false };
  const candidate = workersAreThrough(state) && measurement.open === 0 && !measurement.clean;
  return candidate ? { do: "measure", clean: true, again: false } : undefined;
};

const ceilingCannotHold: Rule = (state) => {
  const last = state.budget.justResumed ? undefined : state.work.last;
  const reason = last && unmeasurable(state, last.agent, !wasCutShort(last));
  return reason ? stop({ outcome: "broken", reason }) : undefined;
};

const agentCannotRun: Rule = ({ budget: { cannotRun } }) =>
  cannotRun === undefined ? undefined : stop({ outcome: "broken", reason: cannotRun });

const blocked: Rule = ({ work: { last }, rut: { streaks }, branch, run }) => {
  if (!last || streaks.blocked === 0) return undefined;
  const { goal } = last;
  const reason = `The agent gave up: ${last.returned.blocked}`;
  const undone = goal.kind === "examine" ? [] : last.judged.undone.map(({ path }) => path);
  // A second agent has failures to go by. A task such as "try it on staging" has none.
  const tries = goal.kind === "task" && goal.until === "goal" && branch.head.measurement?.open === 0 ? 1 : 2;
  if (undone.length === 0) return streaks.blocked < tries ? undefined : stop({ outcome: "needs-person", reason });
  const diff = `git diff ${last.judged.commit.slice(0, 8)} refs/pawl/${run}/as-left/${last.n}`;
  const advice = `It wants to change ${some(undone)}. See \`${diff}\`; to allow that, list it under "unprotect" and resume, or commit the change on the branch.`;
  return stop({ outcome: "needs-person", reason: `${reason}\n${advice}` });
};

const ceilings: Rule = (state) => {
  const { limits } = state.settings;
  // An examination belongs to the iteration before it.
  const isOut = state.work.iterations >= limits.iterations && !isLastExaminer(state.plan.goal);
  const ceiling = spentCeiling(state) ?? state.budget.exhausted ?? (isOut && "iterations");
  return ceiling ? stop(atCeiling(ceiling, limits)) : undefined;
};

const held: Rule = ({ people: { paused, waiting }, attempts, settings }, { date }) => {
  if (paused) return { do: "wait", reason: "paused until `pawl resume`" };
  if (waiting?.until && waiting.until > date) return { do: "wait", reason: waiting.reason, until: waiting.until };
  const rate = settings.limits.attemptsPerHour;
  const until = rate ? Date.parse(attempts.at(-rate)?.at ?? "") + HOUR : 0;
  return rate && until > date ? { do: "wait", reason: `at most ${plural(rate, "attempt")} an hour`, until } : undefined;
};

/** Tries that rung, or the next one that is not waiting out a usage limit. */
function attempt({ settings, budget: { limited } }: State, { date, elapsedMs }: Now, rung: number): Step {
  const usable = settings.ladder
    .map((_, index) => ({ index, until: 0, reason: "", ...limited.get(index) }))
    .slice(rung);
  const free = usable.find(({ until }) => until <= date);
  if (free) return { do: "attempt", rung: free.index };
  const { until, reason } = usable.reduce((a, b) => (b.until < a.until ? b : a));
  if (until - date < settings.limits.time - elapsedMs) return { do: "wait", reason, until };
  const ending = atCeiling("time", settings.limits);
  return stop({
    ...ending,
    reason: `time: the ceiling comes before ${new Date(until).toISOString()}, when this ends: ${reason}`,
  });
}

/** The rung on which a lane may start an agent for that goal, if one more may be paid for. */
export function rungForLane(state: State, now: Now, goalId: string): number | undefined {
  const postponed = state.work.postponed.get(goalId);
  // The check of a task that is yet to begin may fail only for the outage.
  if (now.interrupt || !hasRoomForAgent(state) || (state.branch.outage && !postponed)) return undefined;
  if ([halted, ceilingCannotHold, agentCannotRun, ceilings, held].some((rule) => rule(state, now))) return undefined;
  const step = attempt(state, now, postponed?.rut.rung ?? 0);
  return step.do === "attempt" ? step.rung : undefined;
}

const RULES: Rule[] = [
  land,
  rejected,
  checksCannotStart,
  ceilingCannotHold,
  undetected,
  examined,
  goalMet,
  halted,
  unfinished,
  unmeasured,
  fromALane,
  (_, now) => stopFor(interrupted(now)),
  (state, now) => (workersAreThrough(state) ? waitOutOutage(state, now) : undefined),
  agentCannotRun,
  (state) => stopFor(submoduleEdited(state)),
  blocked,
  ceilings,
  rut,
  stall,
  rollBack,
  held,
];

export function decide(state: State, now: Now): Step {
  for (const rule of RULES) {
    const step = rule(state, now);
    if (step) return step;
  }
  const step = attempt(state, now, state.rut.rung);
  return (step.do === "attempt" && toALane(state, now)) || step;
}
