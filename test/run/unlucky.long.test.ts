// What goes wrong around an honest agent: checks that look at nothing, names that change, and a world that does.
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  BREAK_NEGATE,
  CALC,
  FIX_ADD,
  FIX_ALL,
  FIX_DOUBLE,
  flag,
  GREEN,
  NO_NPM,
  QUICK,
  runWith,
  scripted,
  testFile,
  write,
} from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { CLI } from "../support/world.ts";

describe("a check that looks at nothing", () => {
  const settings = (...checks: unknown[]) => ({ "pawl.yaml": JSON.stringify({ checks }) });
  test.each([
    ["a filter that matches no test", "node --test --test-name-pattern=nosuch", "found no test"],
    ["a folder with no test", "cd src && node --test", "found no test"],
    ["an empty report", { run: "echo 1..0 > out.tap", report: "out.tap" }, "found no test"],
    ["a count in a missing folder", { run: "grep -rl moment source | wc -l", atMost: 0 }, "No such file"],
  ])("is not green: %s", async (_, check, cause) => {
    const run = await runWith(world({ ...CALC, ...settings(check) }), [FIX_ALL]);
    expect([run.code, run.calls(), run.result.reason]).toEqual([1, 0, expect.stringContaining(cause)]);
  });

  test("is not green for `pawl check` either", async () => {
    const { code, stdout } = await world({ ...CALC, ...settings("cd src && node --test") }).pawl("check");
    expect([code, stdout]).toEqual([1, expect.stringContaining("found no test")]);
  });

  test("is no fault beside one that runs tests", async () => {
    const run = await runWith(world({ ...GREEN, ...settings("node --test", "cd src && node --test") }), [""]);
    expect(run.result.outcome).toBe("already-green");
  });

  test("a count may reach 0 by the removal of its folder", async () => {
    const w = world({ "old/a": "", ...settings({ run: "ls old | wc -l", atMost: 0 }) });
    expect((await runWith(w, ["rm -r old"])).result.outcome).toBe("done");
  });
});

describe("a name that changes", () => {
  test.each([
    ["a random id", "crypto.randomUUID()"],
    ["the time", "new Date().toISOString()"],
    ["a random number", "Math.random()"],
  ])("is still that test: %s", async (_, value) => {
    const tests = testFile(`test(\`finds \${${value}}\`, () => assert.equal(calc.negate(1), -1));`);
    const run = await runWith(world({ ...CALC, ...NO_NPM, "test/u.test.mjs": tests }), [
      `${FIX_ADD}; ${BREAK_NEGATE}`,
      "git checkout -q main src; " + FIX_ALL,
    ]);
    expect([run.code, run.verdicts]).toEqual([0, ["regressed", "accepted"]]);
    expect(run.result.attempts[0].reason).toContain("finds ");
  });

  test("follows the file that it is named after", async () => {
    const each =
      'import fs from "node:fs";\nfor (const f of fs.readdirSync("src")) test(`${f} loads`, () => import(`../src/${f}`));';
    const w = world({
      ...CALC,
      ...NO_NPM,
      "src/old.mjs": "export const old = 1;\n",
      "test/u.test.mjs": testFile(each),
    });
    const run = await runWith(w, [`${FIX_ALL}; mv src/old.mjs src/new.mjs`]);
    expect([run.code, run.verdicts]).toEqual([0, ["accepted"]]);
  });
});

describe("a test that starts to fail by itself", () => {
  function withDatabase(outage: string) {
    const w = world({ ...CALC, ".gitignore": "spoiled\n" });
    const down = flag(w, "down");
    const isUp = `!fs.existsSync("${down.path}") && !fs.existsSync("spoiled")`;
    w.commit({
      "pawl.yaml": `${NO_NPM["pawl.yaml"]}limits: { outage: ${outage} }`,
      "test/db.test.mjs": testFile(`import fs from "node:fs";\ntest("db", () => assert.ok(${isUp}, "ECONNREFUSED"));`),
    });
    return { w, down };
  }

  test("is blamed on no attempt, and ends the run with its cause once all else passes", async () => {
    const { w, down } = withDatabase("1s");
    const run = await runWith(w, [`${down.raise}; ${FIX_ADD}`, FIX_DOUBLE]);
    expect([run.code, run.verdicts]).toEqual([1, ["accepted", "accepted"]]);
    expect(run.result.reason).toMatch(/^db began to fail with no change to the code.*ECONNREFUSED/);
    expect(run.briefing(2)).toContain("leave them be");
    rmSync(down.path);
    expect([(await w.pawl("resume")).code, run.calls()]).toEqual([0, 2]);
  });

  test("is waited for", async () => {
    const { w, down } = withDatabase("10m");
    const agent = scripted(w, `${down.raise}; ${FIX_ALL}`);
    const running = w.start("run", ...agent.flags);
    await expect.poll(() => running.seen.stdout + running.seen.stderr, { timeout: 120_000 }).toContain("may come back");
    rmSync(down.path);
    expect([(await running.done).code, agent.calls()]).toEqual([0, 1]);
  });

  test("excuses no other failure", async () => {
    const { w, down } = withDatabase("1s");
    const run = await runWith(w, [`${down.raise}; ${BREAK_NEGATE}`], "--max-iterations", "1");
    expect(run.result.attempts[0]).toMatchObject({ verdict: "regressed", reason: "Broke negate." });
  });

  test("is the attempt's fault if only its workspace is spoiled", async () => {
    const run = await runWith(withDatabase("1s").w, [`touch spoiled; ${FIX_ALL}`], "--max-iterations", "1");
    expect(run.verdicts).toEqual(["regressed"]);
  });
});

test("no attempt's process answers for another's commit", async () => {
  const w = world({ answer: "bad\n" });
  const [up, socket] = [flag(w, "up"), flag(w, "socket").path];
  // The check asks the server that is running, if there is one.
  const check = `node -e 'net.connect("${socket}", () => process.exit())' || grep -q good answer`;
  const mends = `echo good > answer; node -e 'net.createServer().listen("${socket}", () => fs.writeFileSync("${up.path}", ""))'`;
  const run = await runWith(w, [mends, `${up.await}; echo worse > answer`], "--check", check, "--parallel", "2");
  expect([run.code, run.onBranch("answer")]).toEqual([0, "good"]);
});

describe("a terminal", () => {
  async function working() {
    const w = world();
    const [pid, go] = [flag(w, "pid"), flag(w, "go")];
    const agent = scripted(w, `echo $$ > ${pid.path}; ${go.await}; touch fixed`);
    const running = w.start("run", ...QUICK, ...agent.flags);
    await expect.poll(pid.read, { timeout: 60_000 }).toMatch(/\d\n/);
    const state = async () => (await w.spawn(["ps", "-o", "stat=", "-p", pid.read().trim()]).done).stdout;
    return { running, go, state };
  }

  test("Ctrl-Z suspends the agent with pawl, and `fg` continues both", async () => {
    const { running, go, state } = await working();
    running.child.kill("SIGTSTP");
    await expect.poll(state, { timeout: 60_000 }).toMatch(/^T/);
    go.set();
    await expect.poll(() => (running.child.kill("SIGCONT"), state()), { timeout: 60_000 }).not.toMatch(/^T/);
    expect((await running.done).code).toBe(0);
  });

  test("nohup's file is no part of the run", async () => {
    const w = world();
    const agent = scripted(w, "touch fixed");
    const line = `echo earlier > nohup.out; node ${CLI} run --name r --check 'test -f fixed' ${agent.flags.join(" ")} >> nohup.out`;
    expect((await w.spawn(["sh", "-c", line]).done).code).toBe(0);
    expect(w.git("ls-tree", "--name-only", "pawl/r")).toBe("fixed");
  });

  test("--detach returns once the run is under way, and passes a refusal on", async () => {
    const w = world();
    const go = flag(w, "go");
    const agent = scripted(w, `${go.await}; touch fixed`);
    const start = (...flags: string[]) => w.pawl("run", "--name", "r", "--detach", ...QUICK, ...agent.flags, ...flags);
    expect(await start("--base", "nosuch")).toMatchObject({ code: 2, stderr: expect.stringContaining("nosuch") });
    const started = await start("--json");
    const watching = w.pawl("status", "r", "--follow", "--json");
    go.set();
    expect([started.code, started.json]).toEqual([0, { run: "r", detached: true }]);
    expect((await watching).json.outcome).toBe("done");
  });

  test("a hang-up leaves a run alone if its output is no terminal", async () => {
    const { running, go } = await working();
    running.child.kill("SIGHUP");
    go.set();
    expect((await running.done).code).toBe(0);
  });
});

describe("work that is unfit for the branch", () => {
  const SQUARE = write("test/square.test.mjs", testFile('test("square", () => assert.equal(calc.square(3), 9));'));
  const ADD_SQUARE = "echo 'export const square = (a) => a * a;' >> src/calc.mjs; echo DONE >> STATUS.md";
  const CHECKS = ["--check", "node --test", "--check", "grep -q square src/calc.mjs"];

  async function endedWithAFailingTest() {
    const w = world(GREEN);
    const run = await runWith(w, [`${SQUARE}; echo 1 > src/step`, ADD_SQUARE], ...CHECKS, "--max-iterations", "1");
    return { w, run };
  }

  test("a new test that fails is set aside at the end, and comes back at a resume", async () => {
    const { w, run } = await endedWithAFailingTest();
    expect([run.code, run.changed(), run.result.commit]).toEqual([3, ["src/step"], w.git("rev-parse", "pawl/r")]);
    expect(w.git("diff", "--name-only", "pawl/r", "refs/pawl/r/head")).toBe("test/square.test.mjs");
    expect((await w.pawl("resume", "--max-iterations", "2")).code).toBe(0);
    expect(run.changed()).toEqual(["src/calc.mjs", "src/step", "test/square.test.mjs"]);
    expect(w.git("merge-base", run.result.commit, "pawl/r")).toBe(run.result.commit);
  });

  test("a person's commit on the branch joins it", async () => {
    const { w, run } = await endedWithAFailingTest();
    w.git("switch", "-q", "pawl/r");
    w.commit({ mine: "" });
    w.git("switch", "-q", "main");
    expect((await w.pawl("resume", "--max-iterations", "2")).code).toBe(0);
    expect(run.changed()).toEqual(["mine", "src/calc.mjs", "src/step", "test/square.test.mjs"]);
  });

  test("a crash finds the branch as it was", async () => {
    const w = world(GREEN);
    const second = flag(w, "second");
    const agent = scripted(w, SQUARE, `${second.raise}; sleep 600`);
    const running = w.start("run", "--name", "r", ...CHECKS, ...agent.flags);
    await expect.poll(second.isSet, { timeout: 120_000 }).toBe(true);
    running.child.kill("SIGKILL");
    await running.done;
    expect(w.git("rev-parse", "pawl/r")).toBe(w.git("rev-parse", "main"));
  });

  test("under a check that names no tests, it waits until that passes", async () => {
    const w = world({ "check.sh": "cat result; grep -qx '10 of 10' result", result: "9 of 10\n" });
    const steps = ["echo 0 of 10 > result; touch step", "echo 10 of 10 > result"];
    const run = await runWith(w, steps, "--check", "sh check.sh", "--max-iterations", "1");
    expect([run.changed(), run.result.attempts[0].reason]).toEqual([[], expect.stringMatching(/^Kept;.*cannot tell/)]);
    expect((await w.pawl("merge", "r")).code).toBe(2);
    expect([(await w.pawl("resume", "--max-iterations", "2")).code, run.changed()]).toEqual([0, ["result", "step"]]);
  });
});

test("a branch does not move under a checkout that has it", async () => {
  const w = world({ ...CALC, ...NO_NPM });
  const [second, go] = [flag(w, "second"), flag(w, "go")];
  const agent = scripted(w, FIX_ADD, `${second.raise}; ${go.await}; ${FIX_DOUBLE}`);
  const running = w.start("run", "--name", "r", "--json", ...agent.flags);
  await expect.poll(() => second.isSet() && w.git("diff", "main", "pawl/r"), { timeout: 120_000 }).toContain("a + b");
  w.git("switch", "-q", "pawl/r");
  go.set();
  const { code, json } = await running.done;
  expect([code, w.git("status", "--porcelain")]).toEqual([0, ""]);
  w.git(.../`git (merge \w+)`/.exec(json.notices.join())![1].split(" "));
  expect(w.read("src/calc.mjs")).toBe(GREEN["src/calc.mjs"]);
});
