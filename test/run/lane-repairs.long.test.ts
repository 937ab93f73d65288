import { expect, test } from "vitest";
import { landed, LANES, MAKE, meet, planOf, statuses } from "../support/lane-scripts.ts";
import { remoteOf } from "../support/remote.ts";
import { flag, runWith, scripted } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { until } from "../support/world.ts";

const NOT_BROKEN = ["--check", "! ls broken-* 2>/dev/null"];

/** A task's first attempt makes its file and breaks the check. Its next one runs `repair`, and then mends that. */
const breakThenMend = (repair: string) =>
  `if [ -e broken-$PAWL_TASK ]; then ${repair}; rm broken-$PAWL_TASK; else ${MAKE}; touch broken-$PAWL_TASK; fi`;

test("two repairs are made at once, and a third task lands meanwhile", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3") });
  const repairs = breakThenMend(`${meet(w, 3)}; ${landed(w, "T3")}`);
  const step = `if [ $PAWL_TASK = T3 ]; then ${meet(w, 3)}; ${MAKE}; else ${repairs}; fi`;
  const run = await runWith(w, [step], ...LANES(3), ...NOT_BROKEN);
  expect([run.code, run.calls(), run.changed()]).toEqual([0, 5, ["T1", "T2", "T3", "plan.md"]]);
  expect(run.briefing(5)).toContain("broke what passed before");
  expect(run.stderr).toMatch(/Lane \d +attempt \d goes on with T1/);
  expect(w.git("log", "--format=%h", "pawl/r", "--", "broken-*")).toBe("");
});

test("tasks that all add to one list cost one repair each", async () => {
  const ids = ["T1", "T2", "T3", "T4"];
  const w = world({ "plan.md": planOf(...ids), list: "" });
  const step = `if grep -q '^<<<' list; then sed -i '/^[<=>]/d' list; else ${meet(w, 4)}; ${MAKE}; echo $PAWL_TASK >> list; fi`;
  const run = await runWith(w, [step], ...LANES(4));
  expect([run.code, run.calls(), run.onBranch("list").split("\n").toSorted()]).toEqual([0, 7, ids]);
});

test.each(["SIGKILL", "SIGTERM"] as const)("after %s in a repair, a resume has both attempts' work", async (signal) => {
  const w = world({ "plan.md": planOf("T1", "T2") });
  const repairing = flag(w, "repairing");
  const first = breakThenMend(`echo second > half; ${repairing.raise}; sleep 600`);
  const agent = scripted(w, `if [ $PAWL_TASK = T1 ]; then ${first}; else sleep 600; fi`);
  const started = w.start("run", "--name", "r", ...agent.flags, ...LANES(2), ...NOT_BROKEN);
  await until(repairing.isSet);
  started.child.kill(signal);
  await started.done;
  const next = scripted(w, `if [ $PAWL_TASK = T1 ]; then rm broken-T1; else ${MAKE}; fi`);
  expect((await w.pawl("resume", ...next.flags)).code).toBe(0);
  expect(w.git("ls-tree", "--name-only", "pawl/r").split("\n")).toEqual(["T1", "T2", "half", "plan.md"]);
});

test("another machine goes on with the repairs that the ceiling left", async () => {
  const w = world({ "plan.md": planOf("T1", "T2") });
  const remote = remoteOf(w);
  const run = await runWith(w, [breakThenMend(":")], ...LANES(2), ...NOT_BROKEN, "--push", "--max-iterations=2");
  expect([run.code, run.changed()]).toEqual([3, []]);
  const next = scripted(w, "rm broken-$PAWL_TASK");
  const { code, json } = await remote
    .clone()
    .pawl("resume", "r", "--push", "--json", "--max-iterations=9", ...next.flags);
  expect([code, next.calls(), statuses(json)]).toEqual([0, 2, { T1: "done", T2: "done" }]);
});
