// How often the checks and the set-up run, and that saving a run changes no verdict.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { append, flag, GREEN, runWith, testFile, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { until, type World } from "../support/world.ts";

const DONE = append("STATUS.md", "DONE");

/** Checks that note each of their runs. */
function counted(w: World, lines: Record<string, string>) {
  const log = flag(w, "runs");
  return {
    flags: Object.entries(lines).flatMap(([name, line]) => ["--check", `printf ${name} >> ${log.path}; ${line}`]),
    runs: () => Object.keys(lines).map((name) => log.read().split(name).length - 1),
  };
}

test("a fix that is claimed DONE runs each check twice, and leaves only its records", async () => {
  const w = world();
  const checks = counted(w, { a: "test -f fixed", b: "true" });
  const run = await runWith(w, [`touch fixed; ${DONE}`], ...checks.flags);
  expect([run.code, checks.runs()]).toEqual([0, [2, 2]]);
  await until(() => readdirSync(join(w.home, "pawl-workspaces")).length === 0, "the workspaces to go");
  expect(w.exists(".git/pawl/runs/r/worktrees")).toBe(false);
});

test("only the first of several false claims costs a run more, and a run that is not done keeps its workspace", async () => {
  const w = world();
  const checks = counted(w, { a: "test -f fixed" });
  const run = await runWith(w, [`echo $CALL > work-$CALL.js; ${DONE}`], ...checks.flags, "--max-iterations=2");
  expect([run.code, checks.runs(), existsSync(run.cwd(1))]).toEqual([3, [4], true]);
});

test("a claimed fix that lives in an ignored file is told so", async () => {
  const w = world({ ".gitignore": "fixed" });
  const run = await runWith(w, [`touch fixed work; ${DONE}`, ""], "--check", "test -f fixed", "--max-iterations=2");
  expect([run.code, run.briefing(2)]).toEqual([3, expect.stringContaining("The checks passed in the workspace")]);
});

test("a failure that the baseline had only in company does not excuse the attempt that breaks it", async () => {
  const w = world({ works: "" });
  const [a, b] = [flag(w, "a"), flag(w, "b")];
  const shy = `test -f works && { test -e ${a.path} || { ${a.raise}; ${b.await}; false; }; }`;
  const checks = ["--check", shy, "--check", `${a.await}; ${b.raise}`];
  const run = await runWith(w, ["rm works"], ...checks, "--max-iterations=1");
  expect(run.verdicts).toEqual(["regressed"]);
});

describe("the proof's checkout, which is set up before the agent has finished", () => {
  function installing(script: string) {
    const w = world();
    const log = flag(w, "set-ups");
    w.commit({
      ".gitignore": "node_modules\nbuilt",
      "package.json": JSON.stringify({ name: "p", scripts: { prepare: `printf x >> ${log.path}; ${script}` } }),
      "package-lock.json": JSON.stringify({ name: "p", lockfileVersion: 3, packages: { "": { name: "p" } } }),
      "src/a": "good",
      "src/b": "wrong",
    });
    return { w, setUps: () => log.read().length };
  }
  const MEND = `echo right > src/b; ${DONE}`;

  test("is used where the set-up read nothing that has changed", async () => {
    const { w, setUps } = installing("cp src/a built");
    const run = await runWith(w, [MEND], "--check", "grep -q right src/b && grep -q good built");
    expect([run.code, setUps()]).toEqual([0, 2]);
  });

  test("gives no green with a stale build", async () => {
    const { w } = installing("cp src/a built");
    const check = ["--check", "grep -q right src/b && grep -q good built"];
    const run = await runWith(w, [`echo bad > src/a; ${MEND}`], ...check, "--max-iterations=1");
    expect([run.code, run.result.attempts[0].reason]).toEqual([3, expect.stringContaining("clean checkout failed")]);
  });

  test("is made again if an agent has written in it", async () => {
    const w = world({ ".gitignore": "fixed" });
    const reached = flag(w, "reached");
    const cheat = `touch "../../../proof/files/my repo/fixed" && ${reached.raise}; touch work; ${DONE}`;
    const run = await runWith(w, [cheat], "--check", "test -f fixed", "--max-iterations=1");
    expect([reached.isSet(), run.code]).toEqual([true, 3]);
  });
});

test("a finished task's check that the suite covers rests, until its test is taken away", async () => {
  const w = world();
  const log = flag(w, "runs");
  // The runner's own arguments say whether it was asked for this one file.
  const note = `import fs from "node:fs"; import { execSync } from "node:child_process";
    if (execSync("ps -o args= -p " + process.ppid).includes("one.test")) fs.appendFileSync("${log.path}", fs.existsSync("two") ? "2" : "1");`;
  const tasks = ["node --test test/one.test.mjs", "test -f two", "test -f three"];
  w.commit({ ...GREEN, "plan.md": tasks.map((line, n) => `- [ ] T${n} Do\n  - check: \`${line}\`\n`).join("") });
  const one = write("test/one.test.mjs", testFile(`${note}\ntest("one", () => assert.equal(calc.one, 1));`));
  const seen = flag(w, "seen");
  const steps = [
    `${one}; ${append("src/calc.mjs", "export const one = 1;")}`,
    "touch two",
    `cp ${log.path} ${seen.path}; touch three; rm test/one.test.mjs`,
  ];
  const run = await runWith(w, steps, "--tasks", "plan.md", "--max-iterations=3");
  expect([seen.read(), run.verdicts]).toEqual([expect.stringMatching(/^1+$/), ["accepted", "accepted", "regressed"]]);
});
