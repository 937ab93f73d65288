import { describe, expect, test } from "vitest";
import type { Stop } from "../../src/core/attempt-record.ts";
import { rungForLane } from "../../src/core/decide.ts";
import { fold } from "../../src/core/fold.ts";
import { TO_A_LANE } from "../../src/core/lanes.ts";
import type { Now } from "../../src/core/step.ts";
import {
  attempt,
  commit,
  eventsOf,
  goal,
  HOUR,
  IDLE,
  ladder,
  launched,
  measured,
  nextStep,
  NOON,
  paused,
  REGRESSED,
  reset,
  resumed,
  returned,
  rewound,
  started,
  type Story,
  taskDone,
  unsettled,
  used,
  waiting,
} from "../support/journal.ts";
import { backFromLane, inLane, landsFailing, POSTPONED, takenUp } from "../support/lanes.ts";

const TWO = started({ lanes: 2 });
const CONFLICT = { ...REGRESSED, conflicts: ["list"] };
const stopped = (n: number, stop: Stop) => returned(n, { stop, idle: true });
const limit = (until: number): Stop => ({ kind: "limited", reason: "a usage limit", until });
const REFUSED: Stop = { kind: "broken", reason: "The key was refused." };
const SPENT: Stop = { kind: "ceiling", ceiling: "cost" };

describe("a lane may start on rung", () => {
  const LIMITED = [inLane(1, "A"), stopped(1, limit(NOON + HOUR))];
  test.each<[string, Story, number | undefined, Partial<Now>?]>([
    ["0 beside another", [TWO, inLane(1, "A")], 0],
    ["none when all are at work", [TWO, inLane(1, "A"), inLane(2, "B")], undefined],
    ["none beside a lane and the run's own worker", [TWO, inLane(1, "A"), launched(2)], undefined],
    ["0 once one has returned", [TWO, inLane(1, "A"), inLane(2, "B"), returned(1)], 0],
    ["none after the last iteration", [started({ lanes: 2, limits: { iterations: 1 } }), inLane(1, "A")], undefined],
    ["none once another has spent the money", [TWO, inLane(1, "A"), used(1, 20)], undefined],
    ["none once another could pay for no request", [TWO, inLane(1, "A"), stopped(1, SPENT)], undefined],
    ["none once another's key was refused", [TWO, inLane(1, "A"), stopped(1, REFUSED)], undefined],
    ["none in a pause", [TWO, paused()], undefined],
    ["0 after it", [TWO, paused(), paused(false)], 0],
    ["none while a hook objects", [TWO, waiting(NOON + 1)], undefined],
    ["none after a first Ctrl-C", [TWO], undefined, { interrupt: { signal: "SIGINT", atOnce: false } }],
    ["none in an outage", [TWO, { type: "outage", keys: ["db"], failures: [] }], undefined],
    ["none under a usage limit", [TWO, LIMITED], undefined],
    ["0 after it, though nothing was judged", [TWO, LIMITED], 0, { date: NOON + HOUR }],
    [
      "none until the later of two limits ends",
      [TWO, inLane(1, "A"), inLane(2, "B"), stopped(1, limit(NOON + HOUR)), stopped(2, limit(NOON))],
      undefined,
    ],
    ["1 while rung 0 is limited", [started({ lanes: 2, ladder: ladder(2) }), LIMITED], 1],
    [
      "1 for a task that had climbed",
      [started({ lanes: 2, ladder: ladder(2) }), takenUp("T"), rewound("rut", 1), POSTPONED],
      1,
    ],
    [
      "0 for that task once a resume has one rung",
      [started({ lanes: 2, ladder: ladder(2) }), takenUp("T"), rewound("rut", 1), POSTPONED, takenUp("B"), resumed()],
      0,
    ],
  ])("%s", (_, story, rung, now) => {
    expect(rungForLane(fold(eventsOf(story)), { date: NOON, elapsedMs: 0, ...now }, "task T")).toBe(rung);
  });
});

describe("the next attempt at a task", () => {
  const [IN_LANE, IN_TURN] = [{ do: "stop", ending: TO_A_LANE }, { do: "attempt" }];
  /** Attempt 1 is another task's, and is still at work. */
  const BESIDE = [started({ lanes: 3 }), inLane(1, "B")];
  const round = (n: number, outline: Parameters<typeof backFromLane>[2]) => [
    POSTPONED,
    inLane(n, "T"),
    backFromLane(n, "T", outline),
  ];
  const CONFLICTED = [BESIDE, inLane(2, "T"), backFromLane(2, "T", CONFLICT)];
  const HELD = { ...returned(2), leftOut: [{ path: "id_rsa", why: "a key", kind: "held" }] } as Story;
  const UNCHECKED: Story = [
    { type: "goal", goal: { ...(goal.task("T") as any).goal, until: "goal" } },
    measured({ failing: 0 }),
  ];

  test.each<[string, Story, object]>([
    ["is made in turn when no other task is under way", [TWO, takenUp("T"), attempt(1, REGRESSED)], IN_TURN],
    ["goes to a lane after a conflict", CONFLICTED, IN_LANE],
    ["goes to a lane after a regression", [BESIDE, takenUp("T"), attempt(2, REGRESSED)], IN_LANE],
    ["is made in turn after a second conflict, which is no failed repair", [CONFLICTED, round(3, CONFLICT)], IN_TURN],
    ["goes to a lane after one failed repair", [CONFLICTED, round(3, REGRESSED)], IN_LANE],
    [
      "starts afresh after two, though they were made in lanes",
      [CONFLICTED, round(3, REGRESSED), round(4, REGRESSED)],
      { happening: { type: "rewound", why: "repairs" } },
    ],
    [
      "is not made after three repeats, though they were made in lanes",
      [BESIDE, takenUp("T"), round(2, IDLE), round(3, IDLE), round(4, IDLE), measured({ again: true })],
      { ending: { outcome: "stuck" } },
    ],
    [
      "goes to a lane when a part has landed, and only its own check fails",
      [BESIDE, takenUp("T"), landsFailing(2, "task T")],
      IN_LANE,
    ],
    [
      "is made in turn when a part has landed with a failure in the suite",
      [BESIDE, takenUp("T"), landsFailing(2, "test")],
      IN_TURN,
    ],
    [
      "is made in turn when a part has landed, and it has no check",
      [BESIDE, UNCHECKED, attempt(2, { failing: 0 })],
      IN_TURN,
    ],
    [
      "is made in turn when a file was held back",
      [BESIDE, takenUp("T"), unsettled(2, REGRESSED), HELD, { type: "settled", n: 2, lands: false }],
      IN_TURN,
    ],
    [
      "waits for a place when every lane is at work",
      [started({ lanes: 1 }), inLane(1, "B"), takenUp("T")],
      { do: "wait" },
    ],
    [
      "goes to a lane even with one lane, if its work waits on an older branch",
      [started(), takenUp("T"), attempt(1, REGRESSED), POSTPONED, takenUp("T")],
      IN_LANE,
    ],
    [
      "is not stopped by a refusal from before a resume",
      [TWO, inLane(1, "T"), backFromLane(1, "T", { stop: REFUSED }, resumed())],
      IN_TURN,
    ],
    [
      "is not stopped by a ceiling from before a resume",
      [TWO, inLane(1, "T"), backFromLane(1, "T", { stop: SPENT }, resumed())],
      IN_TURN,
    ],
  ])("%s", (_, story, step) => expect(nextStep(story)).toMatchObject(step));
});

describe("work that waits for a repair", () => {
  const WAITS = [TWO, takenUp("T"), attempt(1, REGRESSED), POSTPONED];
  const tipsAfter = (story: Story) => {
    const { work } = fold(eventsOf(story));
    return { kept: work.postponed.get("task T")?.tip?.n, inWorkspace: work.tip?.n };
  };
  const JOINED: Story = { type: "joined", n: 2, ...commit(2), conflicts: [], leftOut: [] };
  test.each<[string, Story, object]>([
    ["is kept while another task is judged", [WAITS, takenUp("B")], { kept: 1 }],
    ["is not laid on a branch that may have moved", [WAITS, takenUp("T")], { kept: 1 }],
    ["is kept when it is postponed again", [WAITS, takenUp("T"), POSTPONED], { kept: 1 }],
    [
      "is what its repair is compared with",
      [WAITS, inLane(2, "T"), returned(2), takenUp("T"), JOINED],
      { inWorkspace: 1 },
    ],
    ["is dropped by a rollback", [WAITS, takenUp("T"), rewound("repairs"), POSTPONED], {}],
    ["is dropped when the task turns out done", [WAITS, takenUp("T"), taskDone("T")], {}],
    ["is dropped by --from", [WAITS, reset(0)], {}],
  ])("%s", (_, story, tips) => expect(tipsAfter(story)).toEqual(tips));
});

test.each<[string, Story]>([
  [
    "was postponed then",
    [TWO, takenUp("T"), POSTPONED, takenUp("B"), attempt(1), taskDone("B"), takenUp("T"), taskDone("T"), reset(1)],
  ],
  ["only a lane had begun", [TWO, inLane(1, "T"), returned(1), reset(0)]],
])("--from leaves a task to be taken up that %s", (_, story) => {
  expect(fold(eventsOf(story)).plan.unmet).toContain("task T");
});
