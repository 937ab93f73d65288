import { describe, expect, test } from "vitest";
import type { Now } from "../../src/core/step.ts";
import {
  attempt,
  attempts,
  check,
  cutOff,
  ended,
  goal,
  HOUR,
  IDLE,
  ladder,
  launched,
  limited,
  measured,
  MINUTE,
  moved,
  nextStep,
  NOON,
  type Outline,
  paused,
  PROVED,
  redStart,
  REGRESSED,
  resumed,
  returned,
  rewound,
  ruled,
  settled,
  started,
  type Story,
  unsettled,
  waiting,
} from "../support/journal.ts";

type Row = [name: string, story: Story, step: object, now?: Partial<Now>];

function table(title: string, ...rows: Row[]) {
  describe(title, () => {
    for (const [name, story, step, now] of rows) test(name, () => expect(nextStep(story, now)).toMatchObject(step));
  });
}

const tries = (rung = 0) => ({ do: "attempt", rung });
const stops = (outcome: string, more = {}) => ({ do: "stop", ending: { outcome, ...more } });
const records = (happening: object) => ({ do: "record", happening });
const because = (words: string) => ({ reason: expect.stringContaining(words) });
const atCeiling = (ceiling: string) => stops("ceiling", { ceiling });
const MEASURES = { do: "measure", clean: false, again: false };
const LOOKS_AGAIN = { do: "measure", clean: false, again: true };

const RED = redStart();
const TWO_RUNGS = redStart({ ladder: ladder(2) });
const APPROVE_FINISH = redStart({ approve: { finish: true, tests: false, paths: [] } });
const SECOND_LOOK = measured({ again: true });
const BLOCKED: Outline = { blocked: "no key" };
const BROKEN = cutOff({ kind: "broken", reason: "The key was refused." });
const LATE = { elapsedMs: 8 * HOUR };
const SOON = { interrupt: { signal: "SIGINT", atOnce: false } } as const;
const AT_ONCE = { interrupt: { signal: "SIGTERM", atOnce: true } } as const;

const race = (...outlines: Outline[]) => [RED, outlines.map((it, at) => unsettled(at + 1, { ...it, iteration: 1 }))];
const HELD = [RED, unsettled(1, { needs: "it changes db/a" })];

table(
  "a judged attempt",
  ["lands if accepted", [RED, unsettled(1)], records(settled(1, true))],
  ["does not land if it regressed", [RED, unsettled(1, REGRESSED)], records(settled(1, false))],
  ["does not land if it is a repeat", [RED, unsettled(1, IDLE)], records(settled(1, false))],
  ["waits for the approval that it needs", HELD, stops("needs-person", { holds: "commit-1", ...because("db/a") })],
  ["lands once approved", [HELD, ruled(1, true)], records(settled(1, true))],
  ["does not land once rejected", [HELD, ruled(1, false)], records(settled(1, false))],
  ["is not approved by a ruling on another", [HELD, ruled(2, true)], stops("needs-person")],
  ["waits for those beside it", [RED, unsettled(1), launched(2, { iteration: 1 })], tries()],
);

table(
  "among parallel attempts",
  ["accepted beats regressed", race({ verdict: "regressed" }, { failing: 9 }), records(settled(2, true))],
  ["regressed beats a repeat", race(IDLE, REGRESSED), records(settled(2, false))],
  ["a repeat beats one that lost the race", race({ verdict: "cancelled" }, IDLE), records(settled(2, false))],
  ["less broken wins", race({ ...REGRESSED, brokeCount: 2, failing: 1 }, REGRESSED), records(settled(2, false))],
  ["then fewer failures", race({ failing: 2 }, { failing: 1, distance: 9 }), records(settled(2, true))],
  ["then the nearer number", race({ distance: 0.5 }, { distance: 0.2 }), records(settled(2, true))],
  ["then the first", race({}, {}), records(settled(1, true))],
);

const taskWith = (run: string) => [RED, attempt(1), goal.task("a", check("own", run)), measured({ missing: "own" })];
const MISSING = [started(), goal.green(), measured({ missing: "test" })];

table(
  "a check that cannot start",
  ["ends the run before any attempt", MISSING, stops("broken", because("run-test"))],
  ["is not one that waits for another", [started(), goal.green(), measured({ waiting: "test" })], tries()],
  ["is the agent's to mend after an attempt", [RED, attempt(1, { missing: "test" })], tries()],
  ["ends the run when a task brings it", taskWith("absent"), stops("broken", because("absent"))],
  ["may be a program that the task is to write", taskWith("./tool --help"), tries()],
  ["may not be the task's own verifier", taskWith("./verify.sh"), stops("broken")],
);

const CAPPED = redStart({ limits: { cost: 5 } });

table(
  "a ceiling that the user set",
  ["on cost needs an agent that reports it", [CAPPED, attempt(1)], stops("broken", because("cost ceiling"))],
  ["on tokens does too", [redStart({ limits: { tokens: 500 } }), attempt(1)], stops("broken", because("tokens"))],
  ["holds with one that does", [CAPPED, attempt(1, { cost: 1 })], tries()],
  ["forgives silence that was cut short", [CAPPED, attempt(1, { stop: { kind: "interrupted" } })], tries()],
  ["gets another try after a resume", [CAPPED, attempt(1), ended("broken"), resumed({ cost: 5 })], tries()],
);

const FINISHED = [APPROVE_FINISH, attempt(1, PROVED)];
const RED_FIRST = [started({ redFirst: true }), goal.red(), measured(PROVED)];

table(
  "the goal",
  ["is met by a proof", [RED, attempt(1, PROVED)], stops("done", because("commit-1"))],
  ["is not met by a claim", [RED, attempt(1, { claimedDone: true })], tries()],
  ["needs a clean checkout", [RED, attempt(1, { failing: 0 })], { do: "measure", clean: true, again: false }],
  ["is not met by a clean checkout that fails", [RED, attempt(1, { clean: true })], tries()],
  ["spends nothing on a green start", [started(), goal.green(), measured(PROVED)], stops("already-green")],
  ["is done when `prepare` met it", [started(), moved("prepare"), goal.green(), measured(PROVED)], stops("done")],
  ["waits for `approve: finish`", FINISHED, stops("needs-person", { holds: "commit-1" })],
  ["is met once the finish is approved", [FINISHED, ruled(1, true)], stops("done")],
  ["is not met once the finish is rejected", [FINISHED, ruled(1, false)], tries()],
  ["of a task needs no such approval", [APPROVE_FINISH, goal.task("a"), measured(PROVED)], stops("done")],
  ["of measuring is met by red evidence", [started(), goal.list(1), measured()], stops("done")],
  ["of writing tests is not met by green checks", RED_FIRST, tries()],
  ["of writing tests is not met by refused ones", [RED_FIRST, attempt(1, { verdict: "refused" })], tries()],
  ["of writing tests is met when they land", [RED_FIRST, attempt(1)], stops("done")],
);

const PREPARING = started({ prepare: "codemod" });

table(
  "before an attempt",
  ["the branch is measured", [started(), goal.green()], MEASURES],
  ["`prepare` runs first", PREPARING, { do: "prepare", command: "codemod" }],
  ["`prepare` runs once", [PREPARING, moved("prepare")], MEASURES],
  ["one that a crash left open is finished on its rung", [TWO_RUNGS, launched(1, { rung: 1 })], tries(1)],
  ["one that returned is still to be judged", [RED, launched(1), returned(1)], tries()],
);

table(
  "the run ends",
  ["on a signal", RED, stops("interrupted", { signal: "SIGTERM" }), AT_ONCE],
  ["on a request to stop after the attempt", RED, stops("interrupted", { signal: "SIGINT" }), SOON],
  ["when the agent cannot run", [RED, attempt(1, BROKEN)], stops("broken", because("refused"))],
  ["when the agent gives up twice", [RED, attempts(BLOCKED, BLOCKED)], stops("needs-person", because("no key"))],
  ["not when it gives up once", [RED, attempts(BLOCKED)], tries()],
  ["not when it worked in between", [RED, attempts(BLOCKED, {}, BLOCKED)], tries()],
  ["at the time ceiling", RED, atCeiling("time"), LATE],
  ["not just before it", RED, tries(), { elapsedMs: 8 * HOUR - 1 }],
  ["at the last iteration", [redStart({ limits: { iterations: 2 } }), attempts({}, {})], atCeiling("iterations")],
  ["not one before it", [redStart({ limits: { iterations: 2 } }), attempts({})], tries()],
  ["at the cost ceiling", [CAPPED, attempt(1, { cost: 5 })], atCeiling("cost")],
  ["at the default cost ceiling", [RED, attempt(1, { cost: 20 })], atCeiling("cost")],
  ["at the token ceiling", [redStart({ limits: { tokens: 100 } }), attempt(1, { cost: 1 })], atCeiling("tokens")],
  [
    "when what is left pays for no request",
    [CAPPED, attempt(1, cutOff({ kind: "ceiling", ceiling: "cost" }))],
    atCeiling("cost"),
  ],
);

const REPEAT: Outline = { verdict: "repeat" };
const CYCLE: Outline = { verdict: "repeat", cycle: true };
const CRASH: Outline = { ...IDLE, stop: { kind: "failed", reason: "It exited with status 9." } };
const STUCK = [attempts(IDLE, IDLE, IDLE), SECOND_LOOK];

table(
  "a rut",
  ["is not one repeat", [TWO_RUNGS, attempts(IDLE)], tries()],
  ["climbs at the second", [TWO_RUNGS, attempts(IDLE, IDLE)], records(rewound("rut", 1))],
  ["goes on from the rung it climbed to", [TWO_RUNGS, attempts(IDLE, IDLE), rewound("rut", 1)], tries(1)],
  ["at the top goes back to the branch", [RED, attempts(REPEAT, REPEAT)], records(rewound("rut"))],
  ["at the top, and on the branch, tries once more", [RED, attempts(IDLE, IDLE)], tries()],
  ["gets a second look at the failures before it ends the run", [RED, attempts(IDLE, IDLE, IDLE)], LOOKS_AGAIN],
  ["is stuck at the third repeat", [RED, STUCK], stops("stuck", because("Still failing: test"))],
  ["is stuck at the second cycle", [RED, attempts(CYCLE, CYCLE), SECOND_LOOK], stops("stuck")],
  [
    "is over if the second look finds other failures",
    [RED, attempts(IDLE, IDLE, IDLE), measured({ again: true, failing: 2 })],
    tries(),
  ],
  ["is over after real work", [RED, attempts(IDLE, IDLE, {}, IDLE)], tries()],
  ["of crashes is a broken agent", [RED, attempts(CRASH, CRASH, CRASH), SECOND_LOOK], stops("broken", because("9"))],
  ["looks again when an idle agent claims DONE", [RED, attempts({ ...IDLE, claimedDone: true })], LOOKS_AGAIN],
  [
    "looks again when checks may disturb each other",
    [redStart({ checks: [check("test"), check("lint")] }), attempts(IDLE)],
    LOOKS_AGAIN,
  ],
);

const UNREPAIRED = attempts(REGRESSED, REGRESSED, REGRESSED);

table(
  "work that breaks something",
  ["gets a second repair", [RED, attempts(REGRESSED, REGRESSED)], tries()],
  ["is rolled back when two repairs leave as much broken", [RED, UNREPAIRED], records(rewound("repairs"))],
  ["is rolled back once", [RED, UNREPAIRED, rewound("repairs")], tries()],
  ["is counted afresh after a landing", [RED, attempts(REGRESSED, REGRESSED, {}, REGRESSED)], tries()],
);

const waits = (until: number) => ({ do: "wait", until });
const TWO_AN_HOUR = redStart({ limits: { attemptsPerHour: 2 } });
const LIMITED = [RED, attempt(1, limited(NOON + HOUR))];

table(
  "the run waits",
  ["while paused", [RED, paused()], { do: "wait", ...because("paused") }],
  ["not once the pause is lifted", [RED, paused(), paused(false)], tries()],
  ["until a recorded date", [RED, waiting(NOON + MINUTE)], waits(NOON + MINUTE)],
  ["not past that date", [RED, waiting(NOON + MINUTE)], tries(), { date: NOON + MINUTE }],
  ["when the hour's attempts are made", [TWO_AN_HOUR, attempts({}, {})], waits(NOON + HOUR)],
  ["not while one is left", [TWO_AN_HOUR, attempts({})], tries()],
  ["not in the next hour", [TWO_AN_HOUR, attempts({}, {})], tries(), { date: NOON + HOUR }],
  ["for a usage limit", LIMITED, waits(NOON + HOUR)],
  ["not past its reset", LIMITED, tries(), { date: NOON + HOUR }],
  ["not for one that outlasts the time ceiling", LIMITED, atCeiling("time"), { elapsedMs: 7 * HOUR }],
  ["not while a higher rung is free", [TWO_RUNGS, attempt(1, limited(NOON + HOUR))], tries(1)],
  [
    "for the earliest of the rungs' limits",
    [TWO_RUNGS, attempts(limited(NOON + HOUR), { ...limited(NOON + MINUTE), rung: 1, iteration: 1 })],
    waits(NOON + MINUTE),
  ],
);

const SAME_BREAK = { ...REGRESSED, repeats: true };
const lastOf = (iterations: number) => redStart({ limits: { iterations } });

table(
  "where two rules apply",
  ["landing comes before a signal", [RED, unsettled(1)], records(settled(1, true)), AT_ONCE],
  ["landing comes before the time ceiling", [RED, unsettled(1)], records(settled(1, true)), LATE],
  ["a check that cannot start comes before a signal", MISSING, stops("broken"), AT_ONCE],
  ["a ceiling that cannot hold comes before the goal", [CAPPED, attempt(1, PROVED)], stops("broken")],
  ["the goal comes before the time ceiling", [RED, attempt(1, PROVED)], stops("done"), LATE],
  ["the goal comes before a signal", [RED, attempt(1, PROVED)], stops("done"), AT_ONCE],
  ["the goal comes before the last iteration", [lastOf(1), attempt(1, PROVED)], stops("done")],
  ["a signal comes before the time ceiling", RED, stops("interrupted"), { ...AT_ONCE, ...LATE }],
  ["a signal comes before an open attempt", [RED, launched(1)], stops("interrupted"), AT_ONCE],
  ["the time ceiling comes before an open attempt", [RED, launched(1)], atCeiling("time"), LATE],
  ["an open attempt comes before measuring", [started(), goal.green(), launched(1)], tries()],
  ["an open attempt comes before a request to stop", [RED, launched(1)], tries(), SOON],
  ["an open attempt comes before the last iteration", [lastOf(1), launched(1)], tries()],
  ["the proof comes before a request to stop", [RED, attempt(1, { failing: 0 })], { do: "measure" }, SOON],
  ["the proof comes before the last iteration", [lastOf(1), attempt(1, { failing: 0 })], { do: "measure" }],
  ["a request to stop comes before a broken agent", [RED, attempt(1, BROKEN)], stops("interrupted"), SOON],
  ["a broken agent comes before giving up", [RED, attempts(BLOCKED, { ...BROKEN, ...BLOCKED })], stops("broken")],
  ["giving up comes before a ceiling", [lastOf(2), attempts(BLOCKED, BLOCKED)], stops("needs-person")],
  ["cost comes before iterations", [lastOf(1), attempt(1, { cost: 20 })], atCeiling("cost")],
  ["a ceiling comes before a rut", [lastOf(3), STUCK], atCeiling("iterations")],
  ["a ceiling comes before a rollback", [lastOf(3), UNREPAIRED], atCeiling("iterations")],
  [
    "a rut comes before a rollback",
    [TWO_RUNGS, attempts(REGRESSED, SAME_BREAK, SAME_BREAK)],
    records(rewound("rut", 1)),
  ],
  ["a rut comes before a pause", [RED, STUCK, paused()], stops("stuck")],
  ["a rollback comes before a pause", [RED, UNREPAIRED, paused()], records(rewound("repairs"))],
  ["a pause comes before a usage limit", [LIMITED, paused()], { do: "wait", ...because("paused") }],
);
