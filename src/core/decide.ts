// The next step, from the state alone. The first rule that applies wins.
import { atCeiling, spentCeiling, unmeasurable } from "./ceilings.ts";
import type { Ending, Happening } from "./events.ts";
import { describeRepeat } from "./repeats.ts";
import { isJudged, type JudgedAttempt, type State, wasCutShort } from "./state.ts";
import { plural, some } from "./text.ts";

export interface Now {
  /** Epoch milliseconds. */
  date: number;
  elapsedMs: number;
  /** A person asked the run to end: at once, or after the attempt. */
  interrupt?: { signal: "SIGINT" | "SIGTERM"; atOnce: boolean };
}

export type Step =
  /** `again` takes a second look at the failures, one check at a time. */
  | { do: "measure"; clean: boolean; again: boolean }
  | { do: "prepare"; command: string }
  /** Brings back the frozen files of rejected proposals. */
  | { do: "restore" }
  /** Starts an iteration, or finishes the one that a crash left open. */
  | { do: "attempt"; rung: number }
  | { do: "record"; happening: Happening }
  | { do: "wait"; reason: string; until?: number }
  | { do: "stop"; ending: Ending };

type Rule = (state: State, now: Now) => Step | undefined;

const FAILED_REPAIRS = 2;
const HOUR = 3_600_000;

const stop = (ending: Ending): Step => ({ do: "stop", ending });
const record = (happening: Happening): Step => ({ do: "record", happening });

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

const checksCannotStart: Rule = ({ attempts, settings, branch: { head }, plan: { goal } }) => {
  if (attempts.at(-1)?.goal.id === goal.id) return undefined;
  const added = goal.kind === "measure" ? [] : (goal.adds?.filter(({ run }) => !TO_BE_WRITTEN.test(run)) ?? []);
  const check = [...(attempts.length === 0 ? settings.checks : []), ...added].find(({ name }) =>
    head.measurement?.checks.some((it) => it.name === name && it.status === "unrun" && it.exitCode !== null),
  );
  if (!check) return undefined;
  const reason = `Check "${check.name}" cannot start: \`${check.run}\` names a program or script that is missing or not executable.`;
  return stop({ outcome: "broken", reason: `${reason} Mend the check, or install the program under "setup".` });
};

const goalMet: Rule = ({
  plan: { goal },
  branch,
  work: { last, open },
  people: { rulings },
  settings,
  attempts,
  base,
}) => {
  const { measurement, commit } = branch.head;
  if (!measurement || open.length > 0) return undefined;
  if (goal.kind === "measure") return stop({ outcome: "done", reason: "The branch is measured." });
  if (goal.kind === "examine") return last?.landed ? stop({ outcome: "done", reason: last.judged.reason }) : undefined;
  if (measurement.open > 0 || !measurement.clean || rulings.get(commit)?.approved === false) return undefined;
  if (goal.kind === "task") return stop({ outcome: "done", reason: "The task's checks pass." });
  if (attempts.length === 0 && commit === base.commit) {
    const reason = "The checks already pass, so no agent ran and nothing was done.";
    return stop({ outcome: "already-green", reason: `${reason} For a goal that they do not cover, use --red-first.` });
  }
  if (settings.approve.finish && !rulings.has(commit)) return hold(commit, "it would finish the run.");
  return stop({ outcome: "done", reason: `Every check passes on a clean checkout of ${commit.slice(0, 8)}.` });
};

const interrupted = ({ interrupt }: Now): Step | undefined =>
  interrupt &&
  stop({ outcome: "interrupted", signal: interrupt.signal, reason: "Stopped on request. The work is kept." });

const halted: Rule = ({ settings: { limits } }, now) => {
  if (now.interrupt?.atOnce) return interrupted(now);
  return now.elapsedMs >= limits.time ? stop(atCeiling("time", limits)) : undefined;
};

const unfinished: Rule = ({
  work: {
    open: [first],
  },
}) => first && { do: "attempt", rung: first.rung };

const unmeasured: Rule = ({ branch, plan: { goal, prepared }, settings }) => {
  const { measurement } = branch.head;
  if (settings.prepare && !prepared) return { do: "prepare", command: settings.prepare };
  if (!measurement) return { do: "measure", clean: false, again: false };
  const candidate = (goal.kind === "work" || goal.kind === "task") && measurement.open === 0 && !measurement.clean;
  return candidate ? { do: "measure", clean: true, again: false } : undefined;
};

const ceilingCannotHold: Rule = (state) => {
  const last = state.budget.justResumed ? undefined : state.work.last;
  const reason = last && unmeasurable(state, last.agent, !wasCutShort(last));
  return reason ? stop({ outcome: "broken", reason }) : undefined;
};

const agentCannotRun: Rule = ({ budget: { cannotRun } }) =>
  cannotRun === undefined ? undefined : stop({ outcome: "broken", reason: cannotRun });

const gaveUp: Rule = ({ work: { last }, rut: { streaks }, run }) => {
  if (!last || streaks.blocked === 0) return undefined;
  const reason = `The agent gave up: ${last.returned.blocked}`;
  const undone = last.judged.undone.map(({ path }) => path);
  if (undone.length === 0 || last.goal.kind === "examine")
    return streaks.blocked < 2 ? undefined : stop({ outcome: "needs-person", reason });
  const diff = `git diff ${last.judged.commit.slice(0, 8)} refs/pawl/${run}/as-left/${last.n}`;
  const advice = `It wants to change ${some(undone)}. See \`${diff}\`; to allow that, list it under "unprotect" and resume, or commit the change on the branch.`;
  return stop({ outcome: "needs-person", reason: `${reason}\n${advice}` });
};

const ceilings: Rule = (state) => {
  const { limits } = state.settings;
  const ceiling =
    spentCeiling(state) ?? state.budget.exhausted ?? (state.work.iterations >= limits.iterations && "iterations");
  return ceiling ? stop(atCeiling(ceiling, limits)) : undefined;
};

/** A repeat is named in the next briefing. A second goes back to the branch and climbs; a third at the top ends the run. */
const rut: Rule = (state) => {
  const { settings, attempts } = state;
  const {
    rung,
    streaks: { repeats, cycles },
  } = state.rut;
  const { last, tip } = state.work;
  const { head } = state.branch;
  if (!last?.judged.repeat || repeats === 0) return undefined;
  const atTop = rung === settings.ladder.length - 1;
  const stuck = atTop && (repeats >= 3 || cycles >= 2);
  // The failures may be a flake's doing, or come from checks that disturb each other.
  if (!head.confirmed && (stuck || state.plan.checks.length > 1 || last.returned.claimedDone))
    return { do: "measure", clean: false, again: true };
  if (stuck && attempts.slice(-repeats).every(({ returned }) => returned?.stop.kind === "failed")) {
    return stop({
      outcome: "broken",
      reason: `The agent failed ${repeats} times in a row with nothing to show. ${last.returned.stop.reason}`,
    });
  }
  if (stuck) {
    const failing = head.measurement?.checks.filter(({ failed }) => failed > 0).map(({ name }) => name) ?? [];
    const reason =
      `${plural(repeats, "attempt")} in a row repeated earlier work, and telling the agent did not help. ` +
      `The last, attempt ${last.n}, ${describeRepeat(last.judged.repeat)}.`;
    return stop({
      outcome: "stuck",
      reason: failing.length > 0 ? `${reason} Still failing: ${some(failing)}.` : reason,
    });
  }
  if (repeats < 2 || (atTop && !tip)) return undefined;
  return record({ type: "rewound", why: "rut", rung: atTop ? rung : rung + 1 });
};

const rollBack: Rule = ({ rut: { streaks, rung } }) =>
  streaks.failedRepairs >= FAILED_REPAIRS ? record({ type: "rewound", why: "repairs", rung }) : undefined;

const held: Rule = ({ people: { paused, waiting }, attempts, settings }, { date }) => {
  if (paused) return { do: "wait", reason: "paused until `pawl resume`" };
  if (waiting?.until && waiting.until > date) return { do: "wait", reason: waiting.reason, until: waiting.until };
  const rate = settings.limits.attemptsPerHour;
  const until = rate ? Date.parse(attempts.at(-rate)?.at ?? "") + HOUR : 0;
  return rate && until > date ? { do: "wait", reason: `at most ${plural(rate, "attempt")} an hour`, until } : undefined;
};

/** Tries the current rung, or the next one that is not waiting out a usage limit. */
function attempt({ settings, rut: { rung }, budget: { limited } }: State, { date, elapsedMs }: Now): Step {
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

const RULES: Rule[] = [
  land,
  rejected,
  checksCannotStart,
  ceilingCannotHold,
  goalMet,
  halted,
  unfinished,
  unmeasured,
  (_, now) => interrupted(now),
  agentCannotRun,
  gaveUp,
  ceilings,
  rut,
  rollBack,
  held,
];

export function decide(state: State, now: Now): Step {
  for (const rule of RULES) {
    const step = rule(state, now);
    if (step) return step;
  }
  return attempt(state, now);
}
