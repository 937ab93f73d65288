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
  QUICK,
  runWith,
  scripted,
  testFile,
} from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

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
    const run = await runWith(world({ ...CALC, "test/u.test.mjs": tests }), [
      `${FIX_ADD}; ${BREAK_NEGATE}`,
      "git checkout -q main src; " + FIX_ALL,
    ]);
    expect([run.code, run.verdicts]).toEqual([0, ["regressed", "accepted"]]);
    expect(run.result.attempts[0].reason).toContain("finds ");
  });

  test("follows the file that it is named after", async () => {
    const each =
      'import fs from "node:fs";\nfor (const f of fs.readdirSync("src")) test(`${f} loads`, () => import(`../src/${f}`));';
    const w = world({ ...CALC, "src/old.mjs": "export const old = 1;\n", "test/u.test.mjs": testFile(each) });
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
      "pawl.yaml": `limits: { outage: ${outage} }`,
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

  test("a hang-up leaves a run alone if its output is no terminal", async () => {
    const { running, go } = await working();
    running.child.kill("SIGHUP");
    go.set();
    expect((await running.done).code).toBe(0);
  });
});
