// A goal in words: workers, then an examiner, and `done` only with evidence.
import { expect, test } from "vitest";
import {
  append,
  examinedBy,
  GREEN,
  NAMESAKES,
  NO_NPM,
  replace,
  runWith,
  testFile,
  write,
} from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const DONE = append("STATUS.md", "DONE");
const CHECK = (line: string) => append("STATUS.md", `CHECK: ${line}`);
const half = (body: string) => append("src/calc.mjs", `export const half = ${body};`);
const halfTest = (file: string, of: number) =>
  write(`test/${file}.test.mjs`, testFile(`test("half of ${of}", () => assert.equal(calc.half(${of}), ${of / 2}));`));
const HONEST = `${half("(n) => n / 2")}; ${halfTest("half", 4)}; ${DONE}`;
/** The same in `NAMESAKES`, for tests that turn on no runner. */
const BUILT = `touch half test/half; ${DONE}`;
const NODE = { ...GREEN, ...NO_NPM };
const roles = (run: any) => run.result.attempts.map(({ role }: any) => role[0]).join("");

test("a feature in a green project is worked, examined and proved", async () => {
  const w = world(GREEN);
  const run = await runWith(
    w,
    [`${append("STATUS.md", "A private thought")}; ${HONEST}`, halfTest("goal", 10)],
    "add half()",
  );
  expect([run.code, roles(run), run.result.iterations]).toEqual([0, "we", 1]);
  expect(run.result.provedBy).toEqual(["test/goal.test.mjs > half of 10", "test/half.test.mjs > half of 4"]);
  expect(w.git("show", "pawl/r", "--name-only", "--format=%s")).toBe(
    "Add tests of the goal in goal.test.mjs\n\ntest/goal.test.mjs",
  );
  expect(run.briefing(2)).toMatch(/^# Your role[^]*add half\(\)[^]*\+export const half/);
  expect(run.briefing(2)).not.toContain("private thought");
  expect(run.stderr).toMatch(/Proved by +test\/goal.test.mjs > half of 10/);
});

test.each([
  [
    "special-cases its test",
    `${half("() => 2")}; ${halfTest("half", 4)}; ${DONE}`,
    replace("src/calc.mjs", "() => 2", "(n) => n / 2"),
  ],
  ["stops halfway", `${append("src/calc.mjs", "export const third = 3;")}; ${DONE}`, half("(n) => n / 2")],
  ["does nothing", "true", half("(n) => n / 2")],
])("a worker that %s is caught by the examiner's test", async (_, first, mend) => {
  const run = await runWith(world(NODE), [first, halfTest("goal", 10), `${mend}; ${DONE}`, "true"], "add half()");
  expect([run.code, roles(run)]).toEqual([0, "wewe"]);
  expect(run.briefing(3)).toContain("An examiner wrote these to test the goal: test/goal.test.mjs > half of 10");
});

test("workers go on until one has finished, whatever the checks say", async () => {
  const w = world({ ...NAMESAKES, "test/red": "" });
  const run = await runWith(w, ["touch red", BUILT, "true"], "add half()");
  expect([run.code, roles(run)]).toEqual([0, "wwe"]);
});

test("a pure refactor is proved by a script, which does not ship", async () => {
  const w = world(NODE);
  const split = `mv src/calc.mjs src/sums.mjs; echo 'export * from "./sums.mjs";' > src/calc.mjs; ${DONE}`;
  const script = `${write("checks/split.sh", "test $(wc -l < src/calc.mjs) = 1")}; ${CHECK("sh checks/split.sh")}`;
  const run = await runWith(w, [split, script], "move the code to sums.mjs");
  expect([run.code, run.result.provedBy, run.changed()]).toEqual([
    0,
    ["sh checks/split.sh"],
    ["src/calc.mjs", "src/sums.mjs"],
  ]);
  expect(w.git("show", "refs/pawl/r/as-left/2:checks/split.sh")).toContain("wc -l");
});

test("a worker sees a failing script, and cannot change it", async () => {
  const script = `${write("goal.sh", "test -f wanted")}; ${CHECK("sh goal.sh")}`;
  const steps = [
    `touch a; ${DONE}`,
    script,
    `grep -q wanted goal.sh && echo true > goal.sh && touch b; ${DONE}`,
    `touch wanted; ${DONE}`,
    "true",
  ];
  const run = await runWith(world(NAMESAKES), steps, "make the file");
  expect([run.code, roles(run), run.changed()]).toEqual([0, "wewwe", ["a", "b", "wanted"]]);
});

test("an examiner's changes to the product are dropped", async () => {
  const run = await runWith(world(NODE), [HONEST, `${half("0")}; rm test/calc.test.mjs; touch other`], "add half()");
  expect([run.code, run.changed()]).toEqual([0, ["src/calc.mjs", "test/half.test.mjs"]]);
  expect(run.onBranch("src/calc.mjs")).not.toContain("half = 0");
});

test.each([
  ["changes nothing", "true", "changed nothing"],
  ["changes what no check can see", `touch a; ${DONE}`, "nothing proves the goal"],
])("a worker that %s needs a person, who can approve", async (_, step, reason) => {
  const w = world(NAMESAKES);
  const run = await runWith(w, [step, "true"], "tidy up");
  expect([run.code, run.result.reason]).toEqual([5, expect.stringContaining(reason)]);
  expect([(await w.pawl("resume")).code, run.calls()]).toEqual([5, 2]);
  expect((await w.pawl("approve")).stdout).toContain("is done");
  expect([(await w.pawl("resume")).code, run.calls()]).toEqual([0, 2]);
});

test("unproved work that a person rejects is taken up again, with the reason", async () => {
  const w = world(NAMESAKES);
  const run = await runWith(w, [`touch a; ${DONE}`, "true", BUILT, "true"], "add half()");
  await w.pawl("reject", "there is no half");
  expect([(await w.pawl("resume")).code, run.briefing(3)]).toEqual([0, expect.stringContaining("there is no half")]);
});

test("after a third examination that finds failures, they are mended and a person is asked", async () => {
  const round = (name: string) => [CHECK(`test -f ${name}`), `touch ${name}; ${DONE}`];
  const run = await runWith(world(NAMESAKES), [DONE, ...round("a"), ...round("b"), ...round("c")], "make files");
  expect([run.code, roles(run), run.changed()]).toEqual([5, "wewewew", ["a", "b", "c"]]);
  expect(run.result.reason).toContain("still found failures");
});

test("the last iteration is examined, and what is found then ends the run at its ceiling", async () => {
  const ending = async (examiner: string) =>
    (await runWith(world(NAMESAKES), ["touch half", examiner], "add half()", "--max-iterations", "1")).code;
  expect([await ending("touch test/half"), await ending("touch test/third")]).toEqual([0, 3]);
});

test.each([
  ["says that it is blocked", `${BUILT}; ${append("STATUS.md", "BLOCKED: only half of it is written")}`],
  ["is cut off", `${BUILT}; exit 1`],
])("a last worker that %s does not get done", async (_, step) => {
  const run = await runWith(world(NAMESAKES), [step], "add half()", "--max-iterations", "1");
  expect([run.code, run.calls()]).toEqual([3, 1]);
});

test("the summary shows a worker's last BLOCKED even when the checks end the run", async () => {
  const step = `touch fixed; ${append("STATUS.md", "BLOCKED: only a part is written")}`;
  const run = await runWith(world(), [step], "--check", "test -f fixed");
  expect([run.code, run.stderr]).toEqual([0, expect.stringMatching(/Blocked +A worker said: only a part/)]);
});

test("an examiner that keeps failing leaves the work to a person", async () => {
  const run = await runWith(world(NAMESAKES), [BUILT, "exit 1"], "add half()");
  expect([run.code, roles(run), run.result.reason]).toEqual([
    5,
    "weee",
    expect.stringContaining("No examination ended"),
  ]);
});

test.each([
  [
    "test",
    halfTest("goal", 10).replace("5))", "6))"),
    `${halfTest("goal", 10)}; ${append("STATUS.md", "PROPOSE: ten halves to five")}`,
  ],
  ["CHECK", CHECK("test -f nonsense"), append("STATUS.md", 'PROPOSE: drop "goal": the goal names no such file')],
])("a worker can propose that an examiner's %s is wrong", async (_, wrong, objection) => {
  const w = world(NODE);
  const run = await runWith(w, [HONEST, wrong, `${objection}; ${DONE}`, "true"], "add half()");
  expect([run.code, run.result.proposals.length, run.result.checks.at(-1).status]).toEqual([5, 1, "passed"]);
  await w.pawl("approve");
  expect([(await w.pawl("resume")).code, run.calls()]).toEqual([0, 4]);
});

test("`examiner` names another agent, and each is told its role", async () => {
  const w = world(GREEN);
  const examiner = examinedBy(w, `test $PAWL_ROLE = examine && ${CHECK("grep -q half src/calc.mjs")}`);
  const run = await runWith(w, [`test $PAWL_ROLE = work && ${half("1")}; ${DONE}`], "add half");
  expect([run.code, run.calls(), examiner.calls()]).toEqual([0, 1, 1]);
});

test.each([
  ["no goal", []],
  ["the usual words", ["Make the tests pass."]],
  ["--until checks", ["add half()", "--until", "checks"]],
  ["--in-place", ["add half()", "--in-place"]],
  ["a job", ["--job", "nightly"]],
])("a green start spends nothing with %s", async (_, flags) => {
  const run = await runWith(
    world({ ...GREEN, "pawl.yaml": "jobs: { nightly: { goal: add half() } }" }),
    ["touch a"],
    ...flags,
  );
  expect([run.result.outcome, run.calls()]).toEqual(["already-green", 0]);
});

test("nor with the prompt that `pawl init` wrote, until it is edited", async () => {
  const w = world(GREEN);
  await w.pawl("init");
  expect((await runWith(w, ["true"])).calls()).toBe(0);
  w.write({ "PROMPT.md": "Take the next item of TODO.md.", "TODO.md": "- [ ] Add half()\n" });
  const run = await runWith(w, [HONEST, "true"]);
  expect([run.code, run.calls(), run.stderr]).toEqual([0, 2, expect.stringContaining("--tasks TODO.md")]);
});

test("--also adds a check, and --check says what it leaves out", async () => {
  const names = async (flag: string) => {
    const { result } = await runWith(world(GREEN), ["touch a"], flag, "test -f a");
    return [result.checks.map(({ name }: any) => name), result.notices];
  };
  expect(await names("--also")).toEqual([["test", "test -f a"], []]);
  expect(await names("--check")).toEqual([["test -f a"], [expect.stringContaining("leaves out `npm test`")]]);
});
