// Progress is what the evidence shows: ruts that leave traces, and numbers that wobble.
import { expect, test } from "vitest";
import { append, CALC, FIX_ALL, flag, QUICK, runWith, scripted, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const NODE_TEST = ["--check", "node --test"];
const BUSY = 'echo "export const idea$CALL = $CALL;" >> src/calc.mjs';
const withNumber = (run: string, target: object) => ({
  "pawl.yaml": JSON.stringify({ checks: [{ name: "n", run, ...target }] }),
});

test.each([
  ["a log", "echo $CALL >> history.log"],
  ["a scratch file each time", "echo $CALL > try-$CALL.js"],
])("an agent that only adds %s is stuck within five calls, with none of it on the branch", async (_, step) => {
  const run = await runWith(world(CALC), [step], ...NODE_TEST);
  expect([run.code, run.calls(), run.changed()]).toEqual([4, 3, []]);
});

test("a new file that waits lands with the work that uses it", async () => {
  const run = await runWith(world(CALC), ["touch src/helper.mjs", FIX_ALL], ...NODE_TEST);
  expect([run.verdicts, run.changed()]).toEqual([
    ["repeat", "accepted"],
    ["src/calc.mjs", "src/helper.mjs"],
  ]);
});

test("edits that move no failure are named at the third, climb the ladder, and are stuck by the eighth", async () => {
  const w = world(CALC);
  const [weak, strong] = [scripted(w, BUSY), scripted(w, BUSY.replace("idea", "plan"))];
  w.commit({ "pawl.yaml": JSON.stringify({ agent: [{ command: weak.command }, { command: strong.command }] }) });
  const { code, json } = await w.pawl("run", "--json", ...NODE_TEST);
  expect([code, weak.calls(), strong.calls()]).toEqual([4, 3, 5]);
  expect([json.attempts[2].reason, weak.briefing(3)]).toEqual([
    expect.stringContaining("3 attempts in a row"),
    expect.stringContaining("not even a message"),
  ]);
});

test("a setting changes that", async () => {
  const run = await runWith(world({ ...CALC, "pawl.yaml": "limits: { stalls: 2 }" }), [BUSY], ...NODE_TEST);
  expect([run.code, run.calls()]).toEqual([4, 2]);
});

test.each([
  ["a failure's message moves", 'sed -i.bak "s/a - b[^;]*/a - b - $CALL/" src/calc.mjs; rm src/*.bak', NODE_TEST],
  ["the check only passes or fails", "touch part-$CALL", QUICK],
])("slow work goes on while %s", async (_, step, check) => {
  const run = await runWith(
    world({ ...CALC, "pawl.yaml": "limits: { stalls: 2 }" }),
    [step],
    ...check,
    "--max-iterations",
    "4",
  );
  expect([run.code, run.calls()]).toEqual([3, 4]);
});

test.each([
  ["lower", [8, 9, 7]],
  ["higher", [12, 11, 13]],
])("a number that should be %s is improved until a rut", async (way, values) => {
  const w = world({ value: "10", ...withNumber("cat value", { [way]: true }) });
  const run = await runWith(w, [...values.map((it) => `echo ${it} > value`), "true"]);
  expect([run.code, run.verdicts.slice(0, 3), run.onBranch("value")]).toEqual([
    4,
    ["accepted", "regressed", "accepted"],
    String(values[2]),
  ]);
});

test("a step inside a number's noise is neither credited nor blamed, and one beyond it is", async () => {
  const w = world({ value: "100" });
  const runs = flag(w, "runs");
  w.commit(
    withNumber(`echo >> ${runs.path}; awk -v n=$(wc -l < ${runs.path}) '{ print $1 + n % 3 }' value`, { lower: true }),
  );
  const run = await runWith(
    w,
    ["echo 99 > value", "echo 101 > value", "echo 90 > value", "echo 99 > value"],
    "--max-iterations",
    "4",
  );
  expect(run.result.attempts.map(({ reason }: any) => reason.split(/[;.]/)[0])).toEqual([
    "Broke nothing",
    "Broke nothing",
    "Came closer",
    "Broke n",
  ]);
});

test("a number has a target or a direction, and not both", async () => {
  const { code, stderr } = await world(withNumber("echo 1", { lower: true, atMost: 0 })).pawl("check");
  expect([code, stderr]).toEqual([2, expect.stringContaining("only one of those")]);
});

test.each(["git grep -n moment src | wc -l", "cat src/a.js | grep -c moment"])(
  "the agent is shown the lines behind `%s`",
  async (line) => {
    const run = await runWith(world({ "src/a.js": "use(moment)\nother()\n", ...withNumber(line, { atMost: 0 }) }), [
      "echo > src/a.js",
    ]);
    expect([run.code, run.briefing(1)]).toEqual([
      0,
      expect.stringMatching(/the value is 1[^]*It counted:\n.*use\(moment\)/),
    ]);
  },
);

test("the agent is told what `prepare` changed, and its subject is the commit's", async () => {
  const w = world({ version: "1\n", "pawl.yaml": "prepare: echo 2 > version" });
  const run = await runWith(w, [`touch fixed; ${append("STATUS.md", "SUBJECT: Suit version 2")}`], ...QUICK);
  expect(run.briefing(1)).toMatch(/`echo 2 > version` was run first[^]*-1\n +\+2/);
  expect(w.git("log", "-1", "--format=%s", "pawl/r")).toBe("Suit version 2");
});

test("in CI it is told what the pull request changed", async () => {
  const w = world({ limit: "50\n" });
  const event = flag(w, "event.json");
  const payload = JSON.stringify({
    pull_request: { title: "Lower the limit", base: { sha: w.git("rev-parse", "HEAD") } },
  });
  await w.spawn(["sh", "-c", write(event.path, payload)]).done;
  w.commit({ limit: "40\n" });
  w.env.GITHUB_EVENT_PATH = event.path;
  const run = await runWith(w, ["touch fixed"], ...QUICK, "--in-place");
  expect(run.briefing(1)).toMatch(/"Lower the limit". Keep its author's intent[^]*-50\n +\+40/);
});

test("it is told which attempts were taken back", async () => {
  const w = world();
  const run = await runWith(w, ["touch a", "touch fixed"], ...QUICK);
  await w.pawl("resume", "r", "--from", "1");
  expect(run.briefing(3)).toMatch(/Attempt 1 .*accepted.*\n- Attempt 2 .*taken back/);
});
