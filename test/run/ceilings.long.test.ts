import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flag, QUICK, runWith, scripted, usage } from "../support/scripted.ts";
import { serve } from "../support/serve.ts";
import { world } from "../support/test-world.ts";
import { alive, until, type World } from "../support/world.ts";

const NEW_WORK = "touch file-$CALL";
const FOR_EVER = "sleep 600";

test("failed attempts count, totals add up across resumes, and a pass on the last iteration counts", async () => {
  const w = world();
  const step = `${NEW_WORK}; ${usage({ costUsd: 0.1, inputTokens: 10 })}; exit 1`;
  const run = await runWith(w, [step, step, `touch fixed; ${step}`], ...QUICK, "--max-iterations=2");
  expect([run.code, run.result.reason]).toEqual([3, "iterations: reached the ceiling of 2 iterations"]);
  expect((await w.pawl("run", "--name", "r", ...QUICK, ...run.flags)).code).toBe(3);
  expect(run.calls()).toBe(2);
  const { code, json } = await w.pawl("resume", "--max-iterations", "3", "--json");
  expect([code, json.iterations, json.costUsd, json.tokens]).toEqual([0, 3, 0.3, 30]);
});

test.each([
  ["cost", "--max-cost=1", { costUsd: 0.5 }],
  ["tokens", "--max-tokens=1000", { inputTokens: 1, cacheReadTokens: 300, cacheWriteTokens: 200 }],
])("the %s ceiling cuts in mid-attempt and keeps the work", async (name, limit, fields) => {
  const w = world();
  const run = await runWith(w, [`touch partial; ${usage(fields)}; ${usage(fields)}; ${FOR_EVER}`], ...QUICK, limit);
  expect([run.code, run.calls(), run.changed()]).toEqual([3, 1, ["partial"]]);
  expect(run.result.reason).toMatch(new RegExp(`^${name}:`));
});

test("the default cost ceiling holds when none is set", async () => {
  const run = await runWith(world(), [`${usage({ costUsd: 50 })}; ${FOR_EVER}`], ...QUICK);
  expect(run.result).toMatchObject({ outcome: "ceiling", costUsd: 50 });
});

test.each([
  ["reports nothing", NEW_WORK],
  ["reports tokens without a price", `${usage({ inputTokens: 5 })}; ${FOR_EVER}`],
])("a cost ceiling with an agent that %s breaks the run", async (_, step) => {
  const w = world();
  const run = await runWith(w, [step], ...QUICK, "--max-cost", "5");
  expect([run.code, run.result.costUsd, run.result.reason]).toEqual([
    1,
    null,
    expect.stringContaining("cannot be held"),
  ]);
  expect([(await w.pawl("resume")).code, run.calls()]).toEqual([1, 1]);
});

test("an attempt and a check each have a time limit", async () => {
  const w = world({ "pawl.yaml": "checks: [{ run: 'test -f fixed || sleep 600', timeout: 1s }]" });
  const run = await runWith(w, [`touch partial; ${FOR_EVER}`, "touch fixed"], "--attempt-timeout", "3s");
  expect([run.code, run.changed()]).toEqual([0, ["fixed", "partial"]]);
  expect(run.briefing(2)).toContain("time limit of 3s");
});

test("the time ceiling ends an agent that ignores signals, and a resume judges its work", async () => {
  const w = world();
  const run = await runWith(w, [`trap '' TERM INT; touch fixed; ${FOR_EVER}`], ...QUICK, "--max-time", "6s");
  expect([run.code, run.verdicts, run.result.reason]).toEqual([3, ["unjudged"], expect.stringMatching(/^time:/)]);
  expect(w.git("ls-tree", "--name-only", "refs/pawl/r/attempts/1")).toBe("fixed");
  expect((await w.pawl("resume")).code).toBe(3);
  expect([(await w.pawl("resume", "--max-time", "1h")).code, run.calls()]).toEqual([0, 1]);
});

test("a usage limit uses no iteration, passes to the next agent, and is not waited for past the time ceiling", async () => {
  const w = world();
  await serve(w, () => ({ error: { status: 429, headers: { "retry-after": "7200" } } }));
  const flags = ["run", "--json", "--no-sandbox", "--max-iterations=1", ...QUICK];
  expect((await w.pawl(...flags, "--max-time=1h")).json).toMatchObject({
    outcome: "ceiling",
    iterations: 0,
    reason: expect.stringMatching(/^time:/),
  });
  w.write({ "pawl.yaml": "agent: [anthropic, { command: touch fixed }]" });
  expect((await w.pawl(...flags)).json).toMatchObject({
    outcome: "done",
    iterations: 1,
    attempts: [{ verdict: "unchanged" }, { landed: true }],
  });
});

/** Starts a run whose first agent does some work, starts a daemon, and then waits. */
async function midAttempt(w: World) {
  const [pids, go] = [flag(w, "pids"), flag(w, "go")];
  const daemon = w.link("setsid") ? "setsid sleep 600 &" : "sleep 600 &";
  const agent = scripted(
    w,
    `touch partial; ${usage({ costUsd: 1 })}; ${daemon} echo $$ $! > ${pids.path}; ${go.await}`,
    "touch fixed",
  );
  const pawl = w.start("run", "--name", "r", "--json", ...QUICK, ...agent.flags);
  await until(() => pids.read().endsWith("\n") && w.read(".git/pawl/runs/r/journal.jsonl").includes('"usage"'));
  const gone = () =>
    until(() => !pids.read().trim().split(" ").map(Number).some(alive), "the agent's processes to end");
  return { agent, pawl, go, gone };
}

test("the first Ctrl-C lets the attempt finish and land", async () => {
  const w = world();
  const { pawl, go, gone } = await midAttempt(w);
  pawl.child.kill("SIGINT");
  await until(() => pawl.seen.stderr.includes("Ctrl-C again"));
  go.set();
  const { code, json } = await pawl.done;
  expect([code, json.outcome, json.attempts]).toEqual([
    130,
    "interrupted",
    [expect.objectContaining({ landed: true })],
  ]);
  await gone();
});

test.each([
  ["a second Ctrl-C", 130],
  ["SIGTERM", 143],
  ["pawl stop --all", 143],
])("%s stops at once and keeps the work", async (how, status) => {
  const w = world();
  const { pawl, gone } = await midAttempt(w);
  if (how === "SIGTERM") pawl.child.kill("SIGTERM");
  else if (how.startsWith("pawl")) expect((await w.pawl("stop", "--all")).stdout).toContain("Stopped r");
  else {
    pawl.child.kill("SIGINT");
    await until(() => pawl.seen.stderr.includes("Ctrl-C again"));
    pawl.child.kill("SIGINT");
  }
  expect((await pawl.done).code).toBe(status);
  expect(w.git("ls-tree", "--name-only", "refs/pawl/r/attempts/1")).toBe("partial");
  await gone();
});

test("a second runner is refused; after kill -9 nothing lives on, and a resume has the work and the spend", async () => {
  const w = world();
  const { agent, pawl, gone } = await midAttempt(w);
  for (const args of [["resume"], ["run", "--name", "r", ...QUICK, ...agent.flags]]) {
    expect(await w.pawl(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining("already live") });
  }
  pawl.child.kill("SIGKILL");
  await gone();
  expect((await w.pawl("clean")).stdout).toContain("Kept r");
  appendFileSync(join(w.repo, ".git/pawl/runs/r/journal.jsonl"), '{"type":"usage","n":1,"us');
  const { code, json } = await w.pawl("resume", "--json");
  expect([code, json.iterations, json.costUsd, w.git("ls-tree", "--name-only", "pawl/r")]).toEqual([
    0,
    2,
    1,
    "fixed\npartial",
  ]);
});

test("a run goes on after its workspace and its folder are deleted, from its refs", async () => {
  const w = world();
  const run = await runWith(
    w,
    [`touch a; ${usage({ costUsd: 2 })}`, "rm -rf ../../../*", "touch fixed"],
    ...QUICK,
    "--max-iterations",
    "2",
  );
  expect([run.code, run.changed()]).toEqual([3, ["a"]]);
  for (const path of [join(w.home, "pawl-workspaces"), join(w.repo, ".git/pawl")]) rmSync(path, { recursive: true });
  const { code, json } = await w.pawl("resume", "r", "--max-iterations", "3", "--json");
  expect([code, json.costUsd, run.changed()]).toEqual([0, 2, ["a", "fixed"]]);
});

test("eight runs share one repository", async () => {
  const w = world();
  const runs = await Promise.all(
    Array.from({ length: 8 }, (_, n) => w.pawl("run", "--json", ...QUICK, "--agent-cmd", `echo ${n} > fixed`)),
  );
  expect(runs.map(({ json }) => [json.outcome, w.git("show", `${json.branch}:fixed`)])).toEqual(
    runs.map((_, n) => ["done", String(n)]),
  );
});

test("a ceiling that cannot be measured is not ignored by a pass, and one raised in the file counts", async () => {
  const w = world({ "pawl.yaml": "limits: { iterations: 1 }" });
  const agent = scripted(w, "touch a", "touch fixed");
  const again = async (...flags: string[]) =>
    (await w.pawl("run", "--name=r", ...QUICK, ...agent.flags, ...flags)).code;
  expect(await again()).toBe(3);
  w.write({ "pawl.yaml": "limits: { iterations: 2 }" });
  expect(await again()).toBe(0);
  const blind = await runWith(world(), ["touch fixed"], ...QUICK, "--max-cost=5");
  expect([blind.code, blind.changed()]).toEqual([1, ["fixed"]]);
});

test("the built-in agent allows for a server that counts more than was sent", async () => {
  const w = world();
  const bash = (n: number) => [{ name: "bash", input: { command: `touch f${n}` } }];
  await serve(w, ({ step }) => ({
    calls: bash(step),
    usage: { inputTokens: 20_000 + 3000 * step, outputTokens: 50, cacheReadTokens: 0, cacheWriteTokens: 0 },
  }));
  const { code, json } = await w.pawl("run", "--json", "--no-sandbox", ...QUICK, "--max-tokens=68000");
  expect([code, json.tokens]).toEqual([3, 43_100]);
});
