import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fold } from "../../src/core/fold.ts";
import type { RunFolder } from "../../src/store/folder.ts";
import { transcriptWriter } from "../../src/store/transcript.ts";
import { panel } from "../../src/views/panel.ts";
import { attempt, eventsOf, REGRESSED, returned, started, type Story } from "../support/journal.ts";
import { inLane, POSTPONED, takenUp } from "../support/lanes.ts";

/** The rows above the checks and the ceilings, five seconds in. Attempt 1 has said something. */
function activityAfter(story: Story) {
  const path = mkdtempSync(join(tmpdir(), "pawl-test-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  const folder = { path, attempt: (n: number) => join(path, String(n)) } as RunFolder;
  transcriptWriter(folder, 1)({ type: "text", text: "Reading\nthe tests" });
  const rows = panel(folder, fold(eventsOf([started({ lanes: 16 }), story])), 5000, 67).slice(1);
  const end = rows.findIndex(({ label }) => label === "Checks" || label === "Iterations");
  return rows.slice(0, end).map(({ label, word, text }) => [label, word, text].filter(Boolean).join(" "));
}

const AWAITS_REPAIR = [takenUp("A"), attempt(1, REGRESSED), POSTPONED];

test.each<[string, Story, string[]]>([
  [
    "lanes are in order",
    [inLane(1, "A", 2), inLane(2, "B", 1)],
    ["Lane 1 B: B · 5s · starting", "Lane 2 A: A · 5s · says Reading the tests"],
  ],
  [
    "a lane with a new task is shown once",
    [inLane(1, "A"), returned(1), inLane(2, "B", 1)],
    ["Lane 1 B: B · 5s · starting", "To judge A"],
  ],
  [
    "a long title leaves room for the step",
    inLane(1, "x".repeat(99)),
    [`Lane 1 ${"x".repeat(15)}…: ${"x".repeat(21)}… · 5s · says Reading the tests`],
  ],
  [
    "a repair that waits for a lane is not the run's task",
    [AWAITS_REPAIR, inLane(2, "B")],
    ["Lane 2 B: B · 5s · starting", "To go on A"],
  ],
  ["a repair in a lane is shown once", [AWAITS_REPAIR, inLane(2, "A")], ["Lane 2 A: A · 5s · starting"]],
])("%s", (_, story, rows) => expect(activityAfter(story)).toEqual(rows));

test("lanes past the eighth are counted", () => {
  const nine = Array.from({ length: 9 }, (_, at) => inLane(at + 1, `T${at + 1}`));
  expect(activityAfter(nine).slice(7)).toEqual(["Lane 8 T8: T8 · 5s · starting", "and 1 more lane"]);
});
