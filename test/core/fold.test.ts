import { describe, expect, test } from "vitest";
import {
  attempt,
  attempts,
  check,
  cutOff,
  ended,
  factsAfter,
  flipped,
  goal,
  HOUR,
  IDLE,
  ladder,
  launched,
  limited,
  measured,
  moved,
  nextStep,
  NOON,
  notice,
  paused,
  PROVED,
  redStart,
  REGRESSED,
  released,
  reserved,
  reset,
  resultAfter,
  resumed,
  rewound,
  ruled,
  settled,
  started,
  type Story,
  taskDone,
  taskSetAside,
  ticked,
  unsettled,
  used,
  waiting,
} from "../support/journal.ts";

/** What the story leads to: any of the result's fields, the facts beside them, and the `next` step. */
type Row = [name: string, story: Story, expected: object];

function table(title: string, ...rows: Row[]) {
  describe(title, () => {
    test.each(rows)("%s", (_, story, expected) => {
      expect({ ...resultAfter(story), ...factsAfter(story), next: nextStep(story) }).toMatchObject(expected);
    });
  });
}

const RED = redStart();
const TWO_RUNGS = redStart({ ladder: ladder(2) });
const tries = (rung = 0) => ({ next: { do: "attempt", rung } });
const stops = (outcome: string) => ({ next: { do: "stop", ending: { outcome } } });
const MEASURES = { next: { do: "measure" } };
const BLOCKED = { blocked: "no key" };

test("a journal must begin with the start of a run", () => {
  expect(() => resultAfter(attempt(1))).toThrow("does not begin");
});

test("a journal of a later format is refused", () => {
  expect(() => resultAfter(started({}, 99))).toThrow("needs a newer pawl");
});

table(
  "settling",
  ["a landing moves the branch", [RED, attempt(1)], { commit: "commit-1", waitingAttempt: undefined }],
  ["a landing brings its evidence", [RED, attempt(1, { failing: 7 })], { checks: [{ name: "test", failed: 7 }] }],
  ["a landing leaves the frozen files", [RED, attempt(1)], { frozenCommit: "commit-0" }],
  ["a verdict alone moves nothing", [RED, unsettled(1)], { commit: "commit-0", attempts: [{ landed: false }] }],
  ["an attempt with no verdict is listed", [RED, launched(1)], { attempts: [{ verdict: "unjudged", commit: null }] }],
  ["a regression waits in the workspace", [RED, attempt(1, REGRESSED)], { commit: "commit-0", waitingAttempt: 1 }],
  ["its repair lands", [RED, attempts(REGRESSED, {})], { commit: "commit-2", waitingAttempt: undefined }],
  ["a rollback drops it", [RED, attempt(1, REGRESSED), rewound("repairs")], { waitingAttempt: undefined }],
  ["an idle attempt leaves nothing waiting", [RED, attempt(1, IDLE)], { waitingAttempt: undefined }],
  [
    "a rejected attempt is dropped, and the reason is passed on",
    [RED, unsettled(1), ruled(1, false, "wrong table"), settled(1, false)],
    { commit: "commit-0", waitingAttempt: undefined, said: [expect.stringContaining("wrong table")] },
  ],
  [
    "parallel attempts are one iteration",
    [RED, unsettled(1), unsettled(2, { iteration: 1 }), settled(2, true)],
    { iterations: 1, attempts: [{ landed: false }, { landed: true }] },
  ],
  ["notes last until they change", [RED, attempts({ notes: "one" }, { notes: "two" }, {})], { notes: "two" }],
  [
    "claims are counted against the checks",
    [RED, attempts({ claimedDone: true }, {}, { ...PROVED, claimedDone: true })],
    { claims: { made: 2, refuted: 1 } },
  ],
  [
    "only what landed is listed for the reviewer",
    [
      RED,
      attempts(
        { editedTests: ["a"] },
        { editedTests: ["a"], suppressions: ["s"] },
        { ...REGRESSED, editedTests: ["b"] },
      ),
    ],
    { editedTests: ["a"], suppressions: ["s"] },
  ],
  [
    "tests written red first are listed",
    [
      started(),
      goal.red(),
      measured(),
      attempt(1, { files: ["t"] }),
      goal.green(),
      measured(),
      attempt(2, { files: ["p"] }),
    ],
    { agentWrittenTests: ["t"] },
  ],
  [
    "an attempt that was cut off does not end a rut",
    [TWO_RUNGS, attempts(IDLE, cutOff({ kind: "interrupted" }), IDLE)],
    { next: { happening: rewound("rut", 1) } },
  ],
  [
    "a higher rung starts with no repeats",
    [TWO_RUNGS, attempts(IDLE, IDLE), rewound("rut", 1), attempt(3, { ...IDLE, rung: 1 })],
    tries(1),
  ],
  ["flakes are named once", [RED, flipped("a"), flipped("a", "b")], { flaky: [{ test: "a" }, { test: "b" }] }],
);

const DIMES = Array.from({ length: 10 }, () => ({ cost: 0.1 }));

table(
  "spend",
  ["adds up, landed or not", [RED, attempts({ cost: 1 }, { ...REGRESSED, cost: 2 })], { costUsd: 3, tokens: 200 }],
  ["counts before the attempt returns", [RED, launched(1), used(1, 2)], { costUsd: 2 }],
  ["of ten dimes is a dollar", [redStart({ limits: { cost: 1 } }), attempts(...DIMES)], stops("ceiling")],
  ["is unknown for a silent agent", [RED, attempt(1)], { costUsd: null, tokens: null }],
  ["is unknown if one rung is silent", [TWO_RUNGS, attempts({ cost: 1 }, { rung: 1 })], { costUsd: null }],
  ["has tokens but no dollars without a price", [RED, launched(1), used(1, null)], { costUsd: null, tokens: 100 }],
  ["is marked when estimated", [RED, launched(1), used(1, 1, { estimated: true })], { costEstimated: true }],
  [
    "is assumed for a model with no price",
    [redStart({ limits: { cost: 0.001 } }), attempt(1), used(1, null, { model: "new" }), resumed({ cost: 0.001 })],
    stops("ceiling"),
  ],
  [
    "is not used up because a parallel loser ran short",
    [RED, unsettled(1, cutOff({ kind: "ceiling", ceiling: "cost" })), unsettled(2, { iteration: 1 }), settled(2, true)],
    tries(),
  ],
);

const IN_FLIGHT = [RED, launched(1), used(1, 1), reserved(1, 1, 2), reserved(1, 2, 4)];

table(
  "a reservation",
  ["is not spend", IN_FLIGHT, { costUsd: 1, tokens: 100 }],
  ["is spent in full after a crash", [IN_FLIGHT, resumed()], { costUsd: 7, tokens: 2100 }],
  ["is not spent once released", [IN_FLIGHT, released(2), resumed()], { costUsd: 3 }],
  ["is spent only once", [IN_FLIGHT, resumed(), resumed()], { costUsd: 7 }],
);

const LIMIT = limited(NOON + HOUR);

table(
  "a usage limit",
  ["costs no iteration", [RED, attempts({}, LIMIT)], { iterations: 1 }],
  ["leaves the spend known", [RED, attempt(1, LIMIT)], { costUsd: 0 }],
  [
    "costs one if a parallel attempt worked",
    [RED, unsettled(1, LIMIT), unsettled(2, { iteration: 1 }), settled(2, true)],
    { iterations: 1, next: { do: "wait" } },
  ],
);

const ONE_SPENT = [redStart({ limits: { iterations: 1 } }), attempt(1, { cost: 1 }), ended("ceiling")];
const CLIMBED = [TWO_RUNGS, attempts(IDLE, IDLE), rewound("rut", 1)];
const STUCK = [RED, attempts(IDLE, IDLE, IDLE), measured({ again: true })];
const GAVE_UP = [RED, attempts(BLOCKED, BLOCKED)];

table(
  "a resume",
  ["keeps the work and the spend", [ONE_SPENT, resumed()], { commit: "commit-1", iterations: 1, costUsd: 1 }],
  ["takes a higher ceiling", [ONE_SPENT, resumed({ iterations: 2 })], tries()],
  ["does not refill the same ceiling", [ONE_SPENT, resumed({ iterations: 1 })], stops("ceiling")],
  ["keeps a regression waiting", [RED, attempt(1, REGRESSED), ended("ceiling"), resumed()], { waitingAttempt: 1 }],
  ["forgets a usage limit", [RED, attempt(1, LIMIT), resumed()], tries()],
  ["forgets a broken agent", [RED, attempt(1, cutOff({ kind: "broken" })), resumed()], tries()],
  [
    "forgets a remainder too small",
    [RED, attempt(1, cutOff({ kind: "ceiling", ceiling: "cost" })), resumed()],
    tries(),
  ],
  ["ends a pause and a wait", [RED, paused(), waiting(NOON + HOUR), resumed()], tries()],
  ["gives a stuck run a new start", [STUCK, ended("stuck"), resumed()], tries()],
  ["after a crash remembers the rut", [STUCK, resumed()], stops("stuck")],
  ["gives an agent that gave up a new start", [GAVE_UP, ended("needs-person"), resumed()], tries()],
  ["after a hold does not", [GAVE_UP, ended("needs-person", "commit-2"), resumed()], stops("needs-person")],
  ["keeps the rung", [CLIMBED, resumed({}, 2)], tries(1)],
  ["comes down to a shorter ladder", [CLIMBED, resumed({}, 1)], tries(0)],
  ["withdraws passing notices", [RED, notice("stays"), notice("goes", true), resumed()], { notices: ["stays"] }],
);

const THREE = [RED, attempts({ cost: 1, notes: "one" }, { ...REGRESSED, cost: 1 }, { cost: 1, notes: "three" })];

table(
  "going back",
  ["to a landed attempt puts the branch there", [THREE, reset(1)], { commit: "commit-1", waitingAttempt: undefined }],
  ["to a regression has it wait again", [THREE, reset(2)], { commit: "commit-1", waitingAttempt: 2 }],
  ["to 0 is the start", [THREE, reset(0)], { commit: "commit-0", waitingAttempt: undefined }],
  ["measures the branch again", [THREE, reset(1)], MEASURES],
  ["brings back the notes", [THREE, reset(1)], { notes: "one" }],
  ["refunds nothing", [THREE, reset(0)], { iterations: 3, costUsd: 3, attempts: [{ n: 1 }, { n: 2 }, { n: 3 }] }],
  ["returns to the first rung", [CLIMBED, reset(0), measured()], tries(0)],
  ["before any attempt changes nothing", [RED, reset(0)], tries()],
);

table(
  "a person's commit",
  [
    "is the branch, and is frozen",
    [THREE, moved("person")],
    { commit: "commit-person", frozenCommit: "commit-person" },
  ],
  ["is measured", [THREE, moved("person")], MEASURES],
  ["drops a waiting regression", [RED, attempt(1, REGRESSED), moved("person")], { waitingAttempt: undefined }],
  ["ends a rut", [STUCK, moved("person"), measured()], tries()],
);

const LIST = [started(), goal.list(3), measured()];
const FIRST = [LIST, goal.task("a", check("a")), measured(), attempt(1, PROVED), ticked(), taskDone("a")];
const SECOND = [FIRST, goal.task("b", check("b")), measured(), attempt(2)];
const SET_ASIDE = [SECOND, taskSetAside("b", "b")];

table(
  "tasks",
  ["are all left at first", LIST, { tasks: [], tasksLeft: 3 }],
  ["are counted off", FIRST, { tasks: [{ id: "a", status: "done" }], tasksLeft: 2 }],
  ["freeze nothing by a tick", FIRST, { commit: "commit-tick", frozenCommit: "commit-0" }],
  ["each start with a measurement", [RED, attempt(1), goal.task("b")], MEASURES],
  ["each start on the first rung", [CLIMBED, goal.task("b"), measured()], tries(0)],
  ["keep the earlier tasks' checks", SECOND, { checkNames: ["test", "a", "b"] }],
  ["lose their check when set aside", SET_ASIDE, { checkNames: ["test", "a"], tasksLeft: 1 }],
  ["are tried again after a stuck run", [SET_ASIDE, ended("stuck"), resumed()], { tasks: [{ id: "a" }], tasksLeft: 2 }],
  ["stay set aside after a ceiling", [SET_ASIDE, ended("ceiling"), resumed()], { tasksLeft: 1 }],
  [
    "are open again after going back",
    [SECOND, reset(1)],
    { tasks: [], tasksLeft: 3, checkNames: ["test", "a"], frozenCommit: "commit-0" },
  ],
);
