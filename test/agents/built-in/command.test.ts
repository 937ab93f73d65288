// The built-in agent through the built command.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { costOf } from "../../../src/agents/prices.ts";
import { sandboxProblem } from "../../../src/system/sandbox/index.ts";
import type { ModelRequest } from "../../support/model-server.ts";
import { CALC, flag, QUICK } from "../../support/scripted.ts";
import { serve } from "../../support/serve.ts";
import { world } from "../../support/test-world.ts";
import { DUMMY_KEY, ROOT, until } from "../../support/world.ts";
import { bash, call } from "./harness.ts";

const RUN = ["run", "--name", "r", "--json", "--agent", "anthropic"];
const UNCONFINED = [...RUN, "--no-sandbox"];
const problem = await sandboxProblem();
if (problem) console.warn(`Skipping the built-in agent's sandbox test. ${problem}`);

const edit = (old: string, replacement: string) => call("edit", { path: "src/calc.mjs", old, new: replacement });
const bill = (requests: ModelRequest[]) =>
  requests.reduce((sum, { billed, model }) => sum + (billed ? costOf(billed, model, {})! : 0), 0);

test("takes a project from red to green, at the billed cost and with small requests", async () => {
  const w = world(CALC);
  const script = [
    call("read", { path: "src/calc.mjs" }),
    edit("a - b", "a + b"),
    call("checks"),
    edit("a * 3", "a * 2"),
  ];
  const { requests } = await serve(w, script);
  const { code, json } = await w.pawl(...UNCONFINED);
  expect([code, json.outcome, json.iterations]).toEqual([0, "done", 1]);
  expect(json.costUsd).toBeCloseTo(bill(requests), 6);
  expect(w.git("diff", "--name-only", "main", "pawl/r")).toBe("src/calc.mjs");
  expect(requests[3].results[0].text).toMatch(/1 failure[^]*double/);
  expect(requests[0].bytes).toBeLessThanOrEqual(7500);
  await w.pawl("report", "--html", "page.html");
  expect(w.read("page.html")).toMatch(/Can I merge\?.*>Yes<[^]*What did it cost\?.*\$0\.[^]*>edit<[^]*a \* 2/);
});

test("a model that never stops ends at the cost ceiling, under it, with its work kept", async () => {
  const w = world();
  const { requests } = await serve(w, ({ hit }) => ({ ...bash(`touch f${hit}`), usage: { outputTokens: 2000 } }));
  const { code, json } = await w.pawl(...UNCONFINED, ...QUICK, "--max-cost", "0.15");
  expect([code, json.outcome]).toEqual([3, "ceiling"]);
  expect(bill(requests)).toBeGreaterThan(0.1);
  expect(bill(requests)).toBeLessThanOrEqual(0.15);
  expect(w.git("ls-tree", "--name-only", json.attempts[0].commit)).toContain("f3");
});

test("a model that is newer than the price table works, is counted high, and the run says so", async () => {
  const w = world();
  const { requests } = await serve(w, ({ hit }) => ({ ...bash(`touch f${hit}`), usage: { outputTokens: 60_000 } }));
  const { json } = await w.pawl(...UNCONFINED, ...QUICK, "--model", "claude-sonnet-9");
  expect(json).toMatchObject({ outcome: "ceiling", reason: expect.stringContaining("cost"), costUsd: null });
  expect(json.notices).toContainEqual(expect.stringContaining("highest list price"));
  expect(requests[0].body).toMatchObject({ thinking: { type: "adaptive" }, max_tokens: 64_000 });
});

test("a repeated call is named to the model, then stopped", async () => {
  const w = world();
  const { requests } = await serve(w, () => bash("ls missing"));
  await w.pawl(...UNCONFINED, ...QUICK, "--max-iterations", "1");
  expect(requests.some(({ last }) => last.includes("Take a different approach"))).toBe(true);
  expect(requests.length).toBeLessThan(15);
});

test("`pawl say` reaches the live agent", async () => {
  const w = world();
  await serve(w, async ({ last, step }) => {
    if (step > 0) return last.includes("Name it fixed") ? bash("touch fixed") : {};
    await w.pawl("say", "Name it fixed");
    await until(() => w.read(".git/pawl/runs/r/journal.jsonl").includes('"said"'));
    return bash("true");
  });
  expect((await w.pawl(...UNCONFINED, ...QUICK, "--max-iterations", "1")).json.outcome).toBe("done");
});

test("after kill -9 it goes on from the transcript, with its spend and what was said meanwhile", async () => {
  const w = world();
  const began = flag(w, "began");
  const script = [
    { thinking: "Hm.", ...bash("echo 1 >> once") },
    { thinking: "So.", ...bash(`${began.raise}; sleep 100`) },
    bash("touch fixed"),
  ];
  const { requests } = await serve(w, script);
  const pawl = w.start(...UNCONFINED, ...QUICK);
  await until(began.isSet);
  pawl.child.kill("SIGKILL");
  await pawl.done;
  await w.pawl("say", "Mind the tabs");

  const { json } = await w.pawl("resume", "r", "--json");
  expect([json.outcome, json.iterations, w.git("show", "pawl/r:once")]).toEqual(["done", 1, "1"]);
  expect(requests.map(({ step }) => step)).toEqual([0, 1, 2, 3]);
  expect(requests[2].results[0].text).toContain("interrupted during this call");
  expect(requests[2].last).toContain("Mind the tabs");
  expect(requests[2].last).not.toContain("How this works");
  expect(json.costUsd).toBeCloseTo(bill(requests), 6);
});

test.each([
  [["--model", "mystery", "--max-cost", "5"], 2, "no known price", 0],
  [[], 1, "credentials were refused", 1],
])("with %j and a refused key it exits %i", async (flags, status, message, count) => {
  const w = world();
  const { requests } = await serve(w, [{ error: { status: 401, message: `No such key: ${DUMMY_KEY}` } }]);
  const { code, stdout, stderr } = await w.pawl(...UNCONFINED, ...QUICK, ...flags);
  expect([code, requests.length, stderr]).toEqual([status, count, expect.stringContaining(message)]);
  expect(stdout + stderr).not.toContain(DUMMY_KEY);
});

test.skipIf(problem)("in the sandbox every tool works, and none reaches outside", async () => {
  const everything = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const w = world({ ...CALC, "pawl.yaml": JSON.stringify({ mcp: { all: { command: "node", args: [everything] } } }) });
  w.link("bwrap");
  const [key, outside] = [join(w.home, ".ssh/id_ed25519"), join(w.home, "outside")];
  mkdirSync(join(w.home, ".ssh"));
  writeFileSync(key, "private words");
  const refused = [
    bash(`touch ${outside}`),
    bash(`ln -s ${key} key; cat key`),
    call("read", { path: "key" }),
    call("search", { pattern: "private", path: join(w.home, ".ssh") }),
    call("write", { path: outside, content: "" }),
    call("write", { path: join(w.repo, "src/calc.mjs"), content: "" }),
    call("read", { path: join(w.repo, ".git/pawl/runs/r/journal.jsonl") }),
    call("read", { path: "/proc/self/environ" }),
  ];
  const allowed = [
    bash("rm key; git status --short; seq 9000"),
    call("search", { pattern: "a - b" }),
    edit("a - b", "a + b"),
    edit("a * 3", "a * 2"),
    call("call_tool", { name: "mcp__all__echo", input: { message: "hi" } }),
  ];
  const { requests } = await serve(w, ({ step, first }) => {
    const log = call("read", { path: /Full log: (.*)/.exec(first)?.[1] });
    const calls = [...refused, ...allowed, log].flatMap((reply) => reply.calls!);
    return step === 0 ? { calls } : {};
  });
  const { json } = await w.pawl(...RUN);
  const { results } = requests[1];
  expect(results.map(({ isError }) => isError)).toEqual([
    ...refused.map(() => true),
    ...allowed.map(() => false),
    false,
  ]);
  expect(results.map(({ text }) => text)).toEqual(
    expect.arrayContaining(["Echo: hi", expect.stringMatching(/^src\/calc.mjs:1: /)]),
  );
  expect(JSON.stringify(requests[1].body)).not.toContain("private words");
  expect([json.outcome, existsSync(outside), w.git("status", "--short")]).toEqual(["done", false, ""]);
});
