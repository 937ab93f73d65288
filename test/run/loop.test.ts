import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  append,
  CALC,
  FIX_ADD,
  FIX_ALL,
  FIX_DOUBLE,
  flag,
  QUICK,
  runWith,
  scripted,
  usage,
  write,
} from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { ROOT } from "../support/world.ts";

test("a red project goes green with no set-up, and each step lands", async () => {
  const w = world(CALC);
  const spend = usage({ costUsd: 0.25, inputTokens: 900, outputTokens: 80, cacheReadTokens: 20 });
  const run = await runWith(w, [`${FIX_ADD}; ${spend}; echo DONE >> STATUS.md`, `${FIX_DOUBLE}; ${spend}`]);
  expect(run.code).toBe(0);
  expect(run.result).toMatchObject({
    run: "r",
    outcome: "done",
    branch: "pawl/r",
    commit: w.git("rev-parse", "pawl/r"),
    iterations: 2,
    costUsd: 0.5,
    tokens: 2e3,
    claims: {
      made: 1,
      refuted: 1,
    },
    checks: [
      {
        status: "passed",
        passed: 3,
        failed: 0,
        skipped: 0,
      },
    ],
  });
  expect(run.stderr).toContain("npm test");
  expect(w.git("log", "--format=%s", "main..pawl/r")).toBe('Make the test "double" pass\nMake the test "add" pass');
  expect(run.changed()).toEqual(["src/calc.mjs"]);
  expect(run.briefing(2)).toMatch(/claimed DONE, and the checks disagreed[^]*double/);
  expect(w.git("show", "refs/pawl/r/state:STATUS.md")).toContain("Ended as done");
  expect(w.git("rev-parse", "refs/pawl/r/attempts/2")).toBe(run.result.commit);
});

test("checks that pass at the start call no agent and leave no branch", async () => {
  const w = world({ fixed: "" });
  const run = await runWith(w, ["touch x"], ...QUICK);
  expect([run.code, run.result.outcome, run.calls(), run.result.costUsd]).toEqual([0, "already-green", 0, 0]);
  expect(run.result.reason).toMatch(/nothing was done.*--until goal/);
  expect(w.git("branch", "--list", "pawl/*")).toBe("");
});

test("notes reach the next attempt, starting from the user's own, and claims do not", async () => {
  const w = world({ "STATUS.md": "Mind the cache.\nDONE\nBLOCKED: old news\n" });
  const seen = flag(w, "seen");
  const steps = [
    `${append("STATUS.md", "Tried the index.")}; touch a`,
    "rm STATUS.md; touch b",
    `cp STATUS.md ${seen.path}; touch fixed`,
  ];
  const run = await runWith(w, steps, ...QUICK);
  expect(run.result).toMatchObject({ outcome: "done", claims: { made: 0 }, costUsd: null, tokens: null });
  expect(run.briefing(3)).toContain("Mind the cache.\nTried the index.");
  expect(seen.read()).toMatch(/test -f fixed: failed[^]*Tried the index/);
  expect(run.changed()).toEqual(["a", "b", "fixed"]);
});

test("two attempts in a row that give up end the run, and one does not", async () => {
  const w = world();
  const blocked = append("STATUS.md", "**BLOCKED:** the API key is missing");
  const run = await runWith(w, [blocked, "touch a", blocked], ...QUICK);
  expect([run.code, run.result.outcome, run.calls()]).toEqual([5, "needs-person", 4]);
  expect(run.result.reason).toContain("the API key is missing");
});

test("the prompt's placeholders are filled, other braces stay, and a large one saved on Windows works", async () => {
  const filler = "é".repeat(100_000);
  const w = world({
    "PROMPT.md": `\uFEFFRound {{iteration}} of {{maxIterations}}\r\n{{other}} {{constructor}} \${x} $&\r\n${filler}\r\n{{failures}}`,
  });
  const run = await runWith(
    w,
    ['cmp "$PAWL_PROMPT_FILE" "$(dirname $0)/1/briefing" && touch fixed'],
    ...QUICK,
    "--until",
    "checks",
  );
  expect(run.code).toBe(0);
  expect(run.briefing(1)).toContain(`Round 1 of 20\n{{other}} {{constructor}} \${x} $&\n${filler}\n### test -f fixed`);
  expect(run.briefing(1)).not.toContain("## Failures now");
});

test("shell punctuation in the goal stays text", async () => {
  const w = world();
  const goal = `fix "it"; $(touch ${w.base}/pwned) \`id\` & --max-iterations=1`;
  const agent = scripted(w, "touch fixed");
  const { code, json } = await w.pawl("run", goal, ...QUICK, ...agent.flags, "--json");
  expect([code, existsSync(join(w.base, "pwned"))]).toEqual([0, false]);
  expect(json.run).toMatch(/^fix-it-touch/);
  expect(agent.briefing(1)).toContain(goal);
});

test("a finished name is reported again for the same start, and gives way for a new one", async () => {
  const w = world();
  const agent = scripted(w, "touch fixed");
  const again = async () => (await w.pawl("run", "--name", "x", ...QUICK, ...agent.flags, "--json")).json;
  const first = await again();
  expect(await again()).toMatchObject({ run: "x", outcome: "done", commit: first.commit, iterations: 1 });
  w.commit({ more: "" });
  expect(await again()).toMatchObject({ run: "x-2", outcome: "done" });
  expect([agent.calls(), w.git("rev-parse", "pawl/x")]).toEqual([2, first.commit]);
});

test("`prepare` changes are taken to green", async () => {
  const w = world({
    "pawl.yaml": "# Saved with bare CRs\rprepare: echo 2 > version\rchecks: cmp version supported\r",
    version: "1\n",
    supported: "1\n",
  });
  const run = await runWith(w, ["echo 2 > supported"]);
  expect([run.result.outcome, run.changed()]).toEqual(["done", ["supported", "version"]]);
});

test("a secret reaches no briefing, log, journal or commit", async () => {
  const w = world();
  const secret = (w.env.DEPLOY_TOKEN = "tok-4f9a-77c1-e0b2");
  const leak = 'echo "$DEPLOY_TOKEN"; echo "$DEPLOY_TOKEN" >> STATUS.md; echo "key=$DEPLOY_TOKEN" > conf.ini; touch a';
  const run = await runWith(w, [leak, "touch fixed"], "--check", 'echo "$DEPLOY_TOKEN"; test -f fixed');
  expect(run.changed()).toEqual(["a", "fixed"]);
  expect(run.result.notices.join()).toContain("conf.ini was not committed");
  const everything = await w.spawn(["grep", "-rl", secret, ".git/pawl"]).done;
  expect([everything.stdout, `${run.briefing(2)}${run.stderr}`.includes(secret)]).toEqual(["", false]);
});

test("a variable that only looks secret, or a secret in a check's line, does not derail a run", async () => {
  const w = world();
  Object.assign(w.env, { CACHE_KEY: w.git("rev-parse", "HEAD"), ISSUE_KEY: "PROJ-1234", API_TOKEN: "tok-4f9a-77c1" });
  const flags = ["--check", "grep -q tok-4f9a-77c1 ../given && test -f fixed", "--name", "PROJ-1234"];
  w.write({ "../given": "tok-4f9a-77c1" });
  const agent = scripted(w, "touch a", "touch fixed");
  expect((await w.pawl("run", ...flags, ...agent.flags, "--max-iterations", "1")).code).toBe(3);
  expect((await w.pawl("resume", "--max-iterations", "2", "--json")).json).toMatchObject({
    outcome: "done",
    branch: "pawl/PROJ-1234",
  });
  expect(w.read(".git/pawl/runs/PROJ-1234/journal.jsonl")).not.toContain("tok-4f9a");
});

test("the library runs, reports its events and refuses bad options", async () => {
  const w = world(CALC);
  const agent = scripted(w, FIX_ALL);
  const program = `import { run, Refusal } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    const types = [];
    const result = await run({ agent: { command: ${JSON.stringify(agent.command)} }, limits: { time: "5m" }, onEvent: (e) => types.push(e.type) });
    const error = await run({ limits: { tme: 1 } }).catch((error) => error);
    console.log(JSON.stringify({ outcome: result.outcome, types, refused: error instanceof Refusal && error.message }));`;
  const { json } = await w.spawn([process.execPath, "--input-type=module", "-e", program]).done;
  expect(json.outcome).toBe("done");
  expect(json.types).toEqual([
    "started",
    "goal",
    "measured",
    "launched",
    "returned",
    "began",
    "judged",
    "settled",
    "ended",
  ]);
  expect(json.refused).toContain('the nearest valid key is "time"');
});

test("the demo catches a lie, a cheat, a regression, a repeat and a special case, and shows a proposal", async () => {
  const { code, json } = await world().pawl("demo", "--json");
  expect(code).toBe(0);
  expect(json.attempts.map(({ role, verdict }: any) => (role === "examine" ? role : verdict)).join(" ")).toBe(
    "accepted regressed regressed accepted repeat accepted examine accepted examine",
  );
  expect([json.claims, json.proposals]).toMatchObject([{ made: 4, refuted: 3 }, [{ status: "approved" }]]);
});

test("init, check, doctor and clean serve a new project", async () => {
  const w = world({ ...CALC, "PROMPT.md": "Mine\n" });
  expect((await w.pawl("init")).stdout).toMatch(/Wrote pawl.yaml.\nKept PROMPT.md/);
  expect([w.read("PROMPT.md"), w.read("pawl.yaml")]).toEqual(["Mine\n", expect.stringContaining("run: npm test")]);
  const checked = await w.pawl("check");
  expect([checked.code, checked.stdout]).toEqual([1, expect.stringContaining("1 passed, 2 failed")]);
  const doctor = await w.pawl("doctor");
  expect(doctor.stdout).toMatch(/ok +anthropic[^]*- +claude .*npm install[^]*MISSING +sandbox/);

  const run = await runWith(w, [`${FIX_ADD}; ${write("x", "")}`], "--max-iterations=1");
  expect(run.changed()).toEqual(["src/calc.mjs", "x"]);
  expect(readFileSync(join(run.cwd(1), "src/calc.mjs"), "utf8")).toContain("a + b");
  expect((await w.pawl("clean")).stdout).toContain("unmerged work stays on pawl/r");
  expect([existsSync(run.cwd(1)), w.git("rev-parse", "pawl/r")]).toEqual([false, run.result.commit]);
});
