// The ACP client, against a scripted agent. test/real-agents/acp.test.ts has real ones.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { acpAgent } from "../../src/agents/acp/index.ts";
import type { AgentChoice } from "../../src/core/settings.ts";
import { shellWord } from "../../src/core/text.ts";
import { sandboxProblem } from "../../src/system/sandbox/index.ts";
import { spendOf, writeHome } from "../support/cli-job.ts";
import { QUICK } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { ROOT, until } from "../support/world.ts";
import { NO_RULES, type Options, prepare, settingsWith } from "./built-in/harness.ts";

const noSandbox = process.platform !== "linux" || (await sandboxProblem());
const playing = (script: object) =>
  `node ${shellWord(join(ROOT, "test/fixtures/acp-agent.mjs"))} ${shellWord(JSON.stringify(script))}`;
const answer = (usage: object, stopReason = "end_turn") => ({ answer: { result: { stopReason, usage } } });
const error = (code: number, message: string) => ({ answer: { error: { code, message } } });

async function start(script: object, { choice, settings }: Options = {}) {
  const t = await prepare([]);
  const record = join(t.w.base, "received");
  const agent = acpAgent({ use: "acp", command: playing({ ...script, record }), ...choice }, settingsWith(settings));
  return { ...t, ending: agent.run(t.job), received: () => readFileSync(record, "utf8") };
}

function project(script: object, choice: Partial<AgentChoice> = {}, more: object = { sandbox: false }) {
  const w = world({
    "pawl.yaml": JSON.stringify({ agent: { use: "acp", command: playing(script), ...choice }, ...more }),
  });
  w.link("bwrap");
  return w;
}

test("it gets the briefing, and its words and calls become events", async () => {
  const t = await start({ steps: [{ say: "Look" }, { say: "ing." }, { shell: "echo hi" }, { say: "Done." }] });
  expect(await t.ending).toEqual({ kind: "finished" });
  expect(t.received()).toContain("Make the checks pass.");
  expect(t.events).toEqual([
    { type: "text", text: "Looking." },
    { type: "call", id: "call-2", tool: "bash", input: { command: "echo hi" } },
    { type: "result", id: "call-2", output: "hi\n", isError: false },
    { type: "text", text: "Done." },
  ]);
});

test("the permission rules answer what it asks", async () => {
  const steps = [{ shell: "touch a; git push" }, { edit: ["b", "locked"] }, { shell: "touch c" }, { edit: ["d"] }];
  const t = await start({ steps }, { settings: { permissions: { ...NO_RULES, deny: ["write(locked)"] } } });
  await t.ending;
  expect(["a", "b", "c", "d"].filter(t.w.exists)).toEqual(["c", "d"]);
  expect(t.events.flatMap((event) => (event.type === "denied" ? event.tool : []))).toEqual(["bash", "edit"]);
});

test("a shell line that does not parse is refused, and the agent goes on", async () => {
  const t = await start({ steps: [{ shell: "echo 'a" }, { shell: "touch b" }] });
  await t.ending;
  expect(t.events).toContainEqual({ type: "denied", tool: "bash", reason: expect.stringContaining("does not parse") });
  expect(t.w.exists("b")).toBe(true);
});

const APART = { totalTokens: 1500, inputTokens: 1000, outputTokens: 100, cachedReadTokens: 400 };
test.each([
  ["a running total", [{ dollars: 0.1 }, { dollars: 0.3 }, answer(APART)], 0.3],
  [
    "tokens as it goes, once",
    [
      {
        update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "" }, _meta: { usage: APART } },
      },
      answer(APART),
    ],
    0.00304,
  ],
  ["tokens", [answer(APART)], 0.00304],
  ["tokens with the cached ones inside the input", [answer({ ...APART, inputTokens: 1400 })], 0.00304],
])("it is metered by %s", async (_, steps, costUsd) => {
  const t = await start({ steps, models: ["other"] }, { choice: { model: "claude-sonnet-5-6" } });
  await t.ending;
  expect(spendOf(t.events)).toMatchObject({ costUsd, tokens: 1500, inputTokens: 1000 });
  expect(t.received()).toContain('"configId":"m","value":"claude-sonnet-5-6"');
});

test.each([
  [{ steps: [error(-32_000, "Sign in")] }, "broken", "To sign in"],
  [{ steps: [error(-32_603, "429 Too many requests")] }, "limited", "Too many"],
  [{ steps: [{ say: "No." }, answer({}, "refusal")] }, "failed", "refusal"],
  [{ steps: [{ shell: "true" }, { exit: 3 }] }, "failed", "exit status 3"],
  [{ steps: [{ exit: 3 }] }, "broken", "no work yet"],
  [{ hello: { result: { protocolVersion: 7 } } }, "broken", "version 7"],
])("%j ends as %s", async (script, kind, words) => {
  expect(await (await start(script)).ending).toEqual({ kind, reason: expect.stringContaining(words) });
});

test.each([
  [{ command: "no-such-agent" }, "not found"],
  [{ model: "any" }, "no choice of model"],
])("%j cannot start, and says why", async (choice, words) => {
  expect(await (await start({}, { choice })).ending).toEqual({
    kind: "broken",
    reason: expect.stringContaining(words),
  });
});

test("an interrupt cancels the prompt, and what it then reports is counted", async () => {
  const t = await start({ steps: [{ dollars: 0.1, untilCancelled: true }, { dollars: 0.2 }, answer({}, "cancelled")] });
  await until(() => t.events.length > 0);
  t.stop.abort();
  expect([await t.ending, t.spent.costUsd]).toEqual([{ kind: "finished" }, 0.2]);
});

test("dollars that it reports as it goes stop it at the ceiling, and the start says that they may not come", async () => {
  const w = project({
    steps: [{ update: { sessionUpdate: "from_the_future" } }, { dollars: 2, untilCancelled: true }],
  });
  const { json, stderr } = await w.pawl("run", "--json", ...QUICK, "--max-cost", "1");
  expect(json).toMatchObject({ outcome: "ceiling", costUsd: 2 });
  expect(json.notices).toContainEqual(expect.stringContaining("only between attempts"));
  expect(stderr).not.toContain("Invalid params");
});

test.each(["echo same", "git push"])("repeating `%s` is a rut", async (shell) => {
  const w = project({ steps: [...Array.from({ length: 30 }, () => ({ shell })), { shell: "touch fixed" }] });
  const { stderr } = await w.pawl("run", ...QUICK, "--max-iterations", "1");
  expect(stderr + w.read(`.git/pawl/runs/make-the-checks-pass/journal.jsonl`)).toContain("stopped for repeating");
});

test.skipIf(noSandbox)("it is confined, and its key and folder are its alone", async () => {
  const look = "echo $MY_KEY $OTHER_KEY $(cat ~/.my-agent/login 2>/dev/null)";
  const steps = [{ shell: `${look} | tr a-z A-Z > seen; touch ~/.my-agent/state; touch ~/escaped || true` }];
  const w = project({ steps }, { passEnv: ["MY_KEY"], write: ["~/.my-agent"] }, {});
  writeHome(w, { ".my-agent/login": "login" });
  Object.assign(w.env, { MY_KEY: "mine", OTHER_KEY: "other" });
  const { json } = await w.pawl("run", "--json", "--check", `test -e seen -a -z "$(${look})"`);
  expect([json.outcome, w.git("show", `${json.branch}:seen`)]).toEqual(["done", "MINE LOGIN"]);
  expect([".my-agent/state", "escaped"].map((name) => existsSync(join(w.home, name)))).toEqual([true, false]);
});

test.each([
  [{}, /^ok +acp/m],
  [{ hello: error(-32_000, "Sign in first").answer }, /^MISSING +acp .*Sign in first/m],
])("the doctor opens a session with %j", async (script, line) => {
  expect((await project(script).pawl("doctor")).stdout).toMatch(line);
});
