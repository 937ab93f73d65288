import { expect, test } from "vitest";
import { append, BREAK_NEGATE, CALC, FIX_ALL, GREEN, replace, runWith, testFile, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const redTest = (name: string) =>
  write(`test/${name}.test.mjs`, testFile(`test("${name}", () => assert.equal(calc.${name}, 1));`));
const build = (name: string) => append("src/calc.mjs", `export const ${name} = 1;`);
const RED_FIRST = ["add one", "--red-first", "--check", "node --test"];

test("red first: the tests are seen to fail without the change, frozen, and made to pass", async () => {
  const w = world(GREEN);
  const run = await runWith(
    w,
    [
      `${redTest("one")}; ${build("one")}`,
      write("test/one.test.mjs", testFile('test("one", () => {});')),
      `${redTest("one")}; ${build("one")}`,
    ],
    ...RED_FIRST,
  );
  expect([run.code, run.calls(), run.result.agentWrittenTests]).toEqual([0, 3, ["test/one.test.mjs"]]);
  expect(w.git("show", "pawl/r~1", "--name-only", "--format=%s")).toBe(
    "Add failing tests in one.test.mjs\n\ntest/one.test.mjs",
  );
  expect(run.onBranch("test/one.test.mjs")).toContain("assert.equal");
});

test("red first: a check that cannot fail is refused, and a script that can is frozen", async () => {
  const w = world({ "src/a.js": 'require("moment");\n' });
  const script = (text: string) => `${write("goal.sh", text)}; ${append("STATUS.md", "CHECK: sh goal.sh")}`;
  const steps = [script("true"), script("! grep -rq moment src"), "echo true > goal.sh", "echo > src/a.js"];
  const run = await runWith(w, steps, "drop moment", "--red-first");
  expect([run.code, run.verdicts]).toEqual([0, ["refused", "accepted", "repeat", "accepted"]]);
  expect(run.briefing(2)).toContain("passes without the change");
  expect(run.result.checks).toMatchObject([{ name: "goal", status: "passed", agentWritten: true }]);
});

test("red first: tests that pass never finish the run", async () => {
  const run = await runWith(world(GREEN), [write("test/x.test.mjs", testFile('test("x", () => {});'))], ...RED_FIRST);
  expect([run.result.outcome, run.changed()]).toEqual(["stuck", []]);
});

test("red first: a person can approve the tests before work starts", async () => {
  const w = world({ ...GREEN, "pawl.yaml": "approve: { tests: true }" });
  const run = await runWith(w, [redTest("one"), build("one")], ...RED_FIRST);
  expect([run.code, run.calls(), run.changed()]).toEqual([5, 1, []]);
  await w.pawl("approve");
  expect((await w.pawl("resume")).code).toBe(0);
});

test("tasks are done one at a time, by their own check or red first, and only pawl ticks them", async () => {
  const plan =
    "\uFEFF# Plan\r\n\r\n- [x] Start\r\n- [ ] Make a\r\n  - check: `test -f a`\r\n- [ ] Add one\r\n\r\n## Nice to have\r\n\r\n- [ ] Fly\r\n";
  const w = world({ ...GREEN, "plan.md": plan });
  const steps = [
    "sed -i.bak 's/\\[ \\]/[x]/' plan.md; rm plan.md.bak",
    "touch a",
    redTest("one"),
    `${build("one")}; rm a`,
    "touch a",
  ];
  const run = await runWith(w, steps, "--tasks", "plan.md", "--red-first", "--check", "node --test");
  expect([run.code, run.verdicts]).toEqual([0, ["repeat", "accepted", "accepted", "regressed", "accepted"]]);
  expect(run.onBranch("plan.md")).toBe(plan.replace("[ ] Make", "[x] Make").replace("[ ] Add", "[x] Add").trimEnd());
  expect([w.read("plan.md"), run.briefing(1).includes("Fly")]).toEqual([plan, false]);
});

test("a stuck task is set aside with its dependants while the others go on, and a resume tries it again", async () => {
  const story = (id: string, dependsOn: string[] = []) => ({
    id,
    title: `Make ${id}`,
    passes: false,
    check: `test -f ${id}`,
    dependsOn,
  });
  const w = world({
    ...CALC,
    "prd.json": JSON.stringify({ userStories: [story("a"), story("b", ["a"]), story("c")] }),
  });
  const run = await runWith(
    w,
    ["true", "true", "true", "touch c", "touch a", "touch b", FIX_ALL],
    "--tasks",
    "prd.json",
    "--check",
    "node --test",
  );
  const passes = () => JSON.parse(run.onBranch("prd.json")).userStories.map((it: any) => it.passes);
  expect([run.code, passes()]).toEqual([4, [false, false, true]]);
  expect(run.result.tasks.map((it: any) => it.status)).toEqual(["set-aside", "set-aside", "done"]);
  expect([(await w.pawl("resume")).code, passes(), run.calls()]).toEqual([0, [true, true, true], 7]);
});

test("red first: a CHECK line needs no new file, and a missing script or a garbled test is refused", async () => {
  const propose = (line: string) => append("STATUS.md", `CHECK: ${line}`);
  const steps = [propose("sh goal.sh"), write("test/a.test.mjs", "let = ;"), propose("test -f b"), "touch b"];
  const run = await runWith(world(GREEN), steps, ...RED_FIRST);
  expect([run.code, run.verdicts]).toEqual([0, ["refused", "refused", "accepted", "accepted"]]);
});

test("red first: tests that differ only in a comment are a rut", async () => {
  const run = await runWith(
    world(GREEN),
    [`${write("test/x.test.mjs", testFile('test("x", () => {});'))}; echo "// $CALL" >> test/x.test.mjs`],
    ...RED_FIRST,
  );
  expect([run.code, run.calls()]).toEqual([4, 3]);
});

const planOf = (...checks: string[]) => checks.map((check, n) => `- [ ] Step ${n}\n  - check: \`${check}\`\n`).join("");

test.each([
  ["its script", "sh second.sh", "echo true > second.sh"],
  ["its test file", "node --test test/calc.test.mjs", write("test/calc.test.mjs", testFile('test("x", () => {});'))],
])("an earlier task cannot gut a later task's check through %s", async (_, check, gut) => {
  const w = world({ ...CALC, "package.json": "{}", "second.sh": "test -f b", "plan.md": planOf("test -f a", check) });
  const run = await runWith(w, [`touch a; ${gut}`, "true"], "--tasks", "plan.md", "--check", "true");
  expect([run.code, run.verdicts[0], run.changed()]).toEqual([4, "regressed", []]);
});

test("a test that one task weakens still holds the next to its first text", async () => {
  const w = world({ ...GREEN, "plan.md": `${planOf("test -f a")}- [ ] Add one\n` });
  const weaken = replace("test/calc.test.mjs", "assert.equal(calc.negate(2), -2)", "1");
  const run = await runWith(
    w,
    [`touch a; ${weaken}`, redTest("one"), `${build("one")}; ${BREAK_NEGATE}`, replace("src/calc.mjs", "+a", "-a")],
    "--red-first",
    "--tasks",
    "plan.md",
    "--check",
    "node --test",
  );
  expect([run.code, run.verdicts]).toEqual([0, ["accepted", "accepted", "regressed", "accepted"]]);
});

test("a box ticked beforehand still guards, a task added on the branch is done, and a task's check must start", async () => {
  const w = world({
    old: "",
    "plan.md": `${planOf("test -f old").replace("[ ] Step 0", "[x] Old")}${planOf("test -f a")}`,
  });
  const run = await runWith(w, ["rm old; touch a", "touch old"], "--tasks", "plan.md", "--max-iterations", "1");
  expect([run.verdicts, run.result.tasksLeft]).toEqual([["regressed"], 1]);
  w.git("checkout", "-q", "pawl/r");
  w.commit({ "plan.md": `${w.read("plan.md")}- [ ] More\n  - check: \`no-such-tool\`\n` });
  w.git("checkout", "-q", "main");
  const { code, json } = await w.pawl("resume", "--max-iterations", "9", "--json", "--agent-cmd", "touch a");
  expect([code, json.iterations, json.reason]).toEqual([1, 2, expect.stringContaining("no-such-tool")]);
});
