// Tasks with no check of their own: one worker call each, proved by experiment.
import { expect, test } from "vitest";
import { append, flag, NAMESAKES, runWith, scripted } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { until } from "../support/world.ts";

const DONE = append("STATUS.md", "DONE");
const TASKS = ["--tasks", "plan.md"];
const planOf = (...lines: string[]) => ({ ...NAMESAKES, "plan.md": lines.map((line) => `- [ ] ${line}\n`).join("") });
const build = (name: string) => `touch ${name} test/${name}; ${DONE}`;
const statuses = (run: any) => run.result.tasks.map(({ status }: any) => status);

test("24 honest tasks take 25 calls, under the default ceiling", async () => {
  const ids = Array.from({ length: 24 }, (_, at) => `T${at + 1}`);
  const w = world({ "plan.md": ids.map((id) => `- [ ] ${id} Make it\n`).join("") });
  const step = `test $PAWL_ROLE = examine || { touch $PAWL_TASK; printf 'CHECK: test -f %s\\nDONE\\n' $PAWL_TASK >> STATUS.md; }`;
  const run = await runWith(w, [step], ...TASKS);
  expect([run.code, run.calls(), run.result.tasksLeft]).toEqual([0, 25, 0]);
  expect(run.briefing(25)).toContain("T24 Make it");
});

test("a ceiling that the user set does not grow", async () => {
  const run = await runWith(world(planOf("T1 One", "T2 Two")), [build("one")], ...TASKS, "--max-iterations", "1");
  expect([run.code, run.calls(), statuses(run)]).toEqual([3, 1, ["done"]]);
});

test("the briefing names the file, what is finished and what comes next", async () => {
  const run = await runWith(
    world(planOf("T1 One", "T2 Two", "T3 Three")),
    [build("one"), build("two"), build("three"), "true"],
    ...TASKS,
  );
  expect(run.briefing(2)).toMatch(/It is from plan.md.*\nFinished.*One.*\nNext.*Three/);
  expect(run.result.tasks[1].provedBy).toEqual(["two"]);
});

test("an unproved task holds up nothing, and a person ticks it", async () => {
  const w = world(planOf("T1 Update the README", "T2 Add one (depends on T1)"));
  const run = await runWith(w, [`touch README.md; ${DONE}`, build("one"), "true"], ...TASKS);
  expect([run.code, statuses(run), run.result.tasksLeft]).toEqual([5, ["unproved", "done"], 1]);
  expect([run.changed().includes("README.md"), run.onBranch("plan.md")]).toEqual([
    true,
    expect.stringContaining("[ ] T1"),
  ]);
  expect((await w.pawl("approve", "T1")).stdout).toContain("is done");
  expect([run.onBranch("plan.md").includes("[ ]"), (await w.pawl("resume")).code, run.calls()]).toEqual([false, 0, 3]);
});

test("one that a person rejects is worked again", async () => {
  const w = world(planOf("T1 Add one"));
  const run = await runWith(w, [DONE, build("one"), "true"], ...TASKS);
  await w.pawl("reject", "T1", "it is not there");
  expect([(await w.pawl("resume")).code, run.briefing(2)]).toEqual([0, expect.stringContaining("it is not there")]);
});

test.each([
  ["a test that passed before", "touch test/tap.sh a"],
  ["a CHECK that passed before", `touch a; ${append("STATUS.md", "CHECK: test -d test")}`],
  ["a CHECK that fails now", `touch a; ${append("STATUS.md", "CHECK: test -f b")}`],
  ["a script that was only missing before", `echo true > ok.sh; ${append("STATUS.md", "CHECK: sh ok.sh")}`],
])("%s proves nothing", async (_, step) => {
  expect(statuses(await runWith(world(planOf("Add one")), [`${step}; ${DONE}`], ...TASKS))).toEqual(["unproved"]);
});

test("ticking its own box is a worker's way to say DONE", async () => {
  const tick = "sed -i.bak 's/\\[ \\]/[x]/' plan.md; rm plan.md.bak";
  const run = await runWith(world(planOf("Add one")), [`${build("one").replace(DONE, tick)}`, "true"], ...TASKS);
  expect([run.code, run.calls()]).toEqual([0, 2]);
});

test("a task that needs a person costs one call", async () => {
  const run = await runWith(
    world(planOf("T1 Try it on staging", "T2 Add one")),
    [append("STATUS.md", "BLOCKED: no access"), build("one"), "true"],
    ...TASKS,
  );
  expect([run.code, run.calls(), statuses(run)]).toEqual([5, 3, ["set-aside", "done"]]);
});

test("what the closing examination finds becomes one more task", async () => {
  const steps = [build("one"), "touch test/two", "touch two"];
  const run = await runWith(world(planOf("Add one and two")), steps, ...TASKS);
  expect([run.code, run.calls(), run.result.tasks.at(-1).title]).toEqual([0, 3, "Mend what the examiner found"]);
});

test("a list whose tasks all have checks is not examined", async () => {
  const run = await runWith(world(planOf("Make a\n  - check: `test -f a`")), ["touch a"], ...TASKS);
  expect([run.code, run.calls()]).toEqual([0, 1]);
});

test("a task that the user adds in mid-run is worked and ticked", async () => {
  const w = world(planOf("T1 Add one"));
  const go = flag(w, "go");
  const agent = scripted(w, `${go.await}; ${build("one")}`, build("two"), "true");
  const pawl = w.start("run", "--name", "r", ...TASKS, ...agent.flags);
  await until(() => agent.calls() === 1);
  w.write({ "plan.md": `${w.read("plan.md")}- [ ] T2 Add two\n` });
  go.set();
  expect([(await pawl.done).code, w.git("show", "pawl/r:plan.md")]).toEqual([0, "- [x] T1 Add one\n- [x] T2 Add two"]);
});

test("a folder of task files is a list", async () => {
  const file = "---\nid: task-1\ntitle: Add one\nstatus: To Do\n---\n\n## Description\n\nSo that there is one.\n";
  const run = await runWith(
    world({ ...NAMESAKES, "backlog/tasks/task-1.md": file }),
    [build("one"), "true"],
    "--tasks",
    "backlog/tasks",
  );
  expect([run.code, run.onBranch("backlog/tasks/task-1.md")]).toEqual([0, expect.stringContaining("status: Done")]);
});
