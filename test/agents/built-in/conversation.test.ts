import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { hasCredentials } from "../../../src/agents/anthropic/credentials.ts";
import { anthropicAgent } from "../../../src/agents/anthropic/index.ts";
import { Refusal } from "../../../src/core/errors.ts";
import { learnSecrets } from "../../../src/system/secrets.ts";
import type { ModelRequest, Reply } from "../../support/model-server.ts";
import { enter, world } from "../../support/test-world.ts";
import { until } from "../../support/world.ts";
import { attempt, bash, call, prepare, settingsWith } from "./harness.ts";

const byHit = (replies: Reply[]) => (request: ModelRequest) => replies[request.hit] ?? { text: "Finished." };
const FINISHED = { kind: "finished" };

describe("before any request", () => {
  test("refuses without a credential, unless a base URL is set", async () => {
    const { run, requests, w } = await prepare([]);
    vi.stubEnv("ANTHROPIC_API_KEY", undefined);
    expect(run).toThrow(Refusal);
    const local = anthropicAgent({ use: "anthropic", baseUrl: w.env.ANTHROPIC_BASE_URL }, settingsWith());
    expect(local.label).toBe("anthropic claude-sonnet-5-6");
    expect(requests).toEqual([]);
  });

  test("a local server needs no key", async () => {
    const choice: { baseUrl?: string } = {};
    const { run, w } = await prepare([], { choice });
    choice.baseUrl = w.env.ANTHROPIC_BASE_URL;
    vi.stubEnv("ANTHROPIC_API_KEY", undefined);
    vi.stubEnv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9");
    expect(await run()).toEqual(FINISHED);
  });

  test.each([{ model: "mystery" }, { exploreModel: "mystery" }])(
    "under a cost ceiling, asks for the price of %j",
    (models) => {
      enter(world({}, { commit: false }));
      const choice = { use: "anthropic" as const, ...models };
      const limited = settingsWith({ limits: { ...settingsWith().limits, cost: 5 } });
      expect(() => anthropicAgent(choice, limited)).toThrow(/"mystery" has no known price[^]*prices:\D*$/);
      expect(anthropicAgent(choice, { ...limited, prices: { mystery: { input: 0, output: 0 } } }).resumes).toBe(true);
    },
  );

  test.each(["localhost:11434", "http://"])("refuses the base URL %s", async (baseUrl) => {
    expect((await prepare([], { choice: { baseUrl } })).run).toThrow(Refusal);
  });

  test.each(["dummy\nkey", "dummy…key"])("the key %j cannot be sent, so it costs nothing", async (key) => {
    const { run, spent } = await prepare([]);
    vi.stubEnv("ANTHROPIC_API_KEY", key);
    expect([await run(), spent.costUsd]).toEqual([
      { kind: "broken", reason: expect.stringContaining("ANTHROPIC_API_KEY") },
      0,
    ]);
  });

  test("finds a profile on disk", () => {
    const w = world({ "anthropic/configs/work.json": "{}" }, { commit: false });
    const env = { HOME: w.home, XDG_CONFIG_HOME: w.repo, ANTHROPIC_API_KEY: " " };
    expect(hasCredentials(env)).toBe(false);
    w.write({ "anthropic/active_config": "work\n" });
    expect(hasCredentials(env)).toBe(true);
  });
});

describe("stop reasons", () => {
  test("calls are answered until the model ends its turn, with thinking passed back unchanged", async () => {
    const { ending, w, events, requests } = await attempt(
      [
        { thinking: "First.", text: "Writing.", ...bash("echo 1 > a") },
        { thinking: "Next.", ...call("checks") },
      ],
      { choice: { effort: "low" } },
    );
    expect([ending, w.read("a")]).toEqual([FINISHED, "1\n"]);
    expect(events.map(({ type }) => type).join(" ")).toBe("usage text call result usage call result usage text");
    expect(requests[2].results).toEqual([{ text: "1 failure: sum adds", isError: false }]);
    expect(requests[2].body.messages[1].content[0].type).toBe("thinking");
    expect(requests[0].body.output_config).toEqual({ effort: "low" });
    expect(requests[0].headers["anthropic-beta"]).toBeUndefined();
  });

  test("a call cut off by max_tokens does not run, and the next reply gets more room", async () => {
    const long = { ...call("write", { path: "a", content: "half" }), usage: { outputTokens: 70_000 } };
    const { ending, w, requests } = await attempt(byHit([long]));
    expect([ending, w.exists("a")]).toEqual([FINISHED, false]);
    expect(requests[1].last).toContain("none of its calls ran");
    expect(requests.map(({ body }) => body.max_tokens)).toEqual([64_000, 128_000]);
  });

  test("a reply that failed its schema is discarded", async () => {
    const { ending, w, requests } = await attempt(byHit([{ ...bash("touch a"), stop: "schema_enforcement_failed" }]));
    expect([ending, w.exists("a"), requests[1].step]).toEqual([FINISHED, false, 0]);
  });

  test("three useless replies in a row end the attempt", async () => {
    const { ending, requests } = await attempt(() => ({ text: "On and on", stop: "max_tokens" }));
    expect([ending.kind, requests.length]).toEqual(["failed", 3]);
  });

  test("a paused turn is sent back as it is", async () => {
    const { ending, requests } = await attempt([{ text: "Wait", stop: "pause_turn" }]);
    expect(ending).toEqual(FINISHED);
    expect(requests[1].body.messages.at(-1)).toEqual({ role: "assistant", content: [{ type: "text", text: "Wait" }] });
  });

  test("a refusal ends the attempt, and its calls do not run", async () => {
    const { ending, w } = await attempt([{ ...bash("touch a"), stop: "refusal" }]);
    expect([ending, w.exists("a")]).toEqual([{ kind: "failed", reason: expect.stringContaining("declined") }, false]);
  });

  test.each<[Reply, number]>([
    [{ text: "Stop", stop: "stop_sequence" }, 1],
    [{}, 1],
    [{ text: "No call", stop: "tool_use" }, 1],
    [{ text: "\n", ...bash("true"), stop: "end_turn" }, 2],
  ])("%j takes %i requests", async (reply, count) => {
    const { ending, requests } = await attempt([reply]);
    expect([ending, requests.length]).toEqual([FINISHED, count]);
  });

  test("the turn cap is announced, then ends the attempt", async () => {
    const { ending, requests } = await attempt(() => call("checks"), { choice: { maxTurns: 4 } });
    expect(ending).toEqual({ kind: "failed", reason: "It reached its cap of 4 turns." });
    expect(requests.map(({ last }) => last.includes("two replies left"))).toEqual([false, false, true, false]);
  });
});

test("a message reaches the model even when it comes during the last reply", async () => {
  const t = await prepare(({ hit }) => (hit === 0 && t.inbox.push("Use tabs."), { text: "Finished." }));
  await t.run();
  expect(t.requests.map(({ last }) => last.includes("Use tabs."))).toEqual([false, true]);
});

describe("recovery", () => {
  test.each<Reply>([
    { error: { status: 429, headers: { "retry-after": "0" } } },
    { error: { status: 500 } },
    { error: { status: 529 } },
    { ...bash("echo x >> a"), fault: "drop" },
    { ...bash("echo x >> a"), fault: "close" },
    { ...bash("echo x >> a"), fault: "error" },
  ])("tries again after %j", async (failure) => {
    const { ending, w, notices } = await attempt(byHit([failure, bash("echo y >> a")]));
    expect([ending, w.read("a")]).toEqual([FINISHED, "y\n"]);
    expect(notices()).toEqual([expect.stringContaining("Trying again")]);
  });

  test.each<Reply>([{ text: "Half", fault: "stall" }, { hang: true }])(
    "gives up on the silence of %j",
    async (reply) => {
      const { ending, notices } = await attempt(() => reply, {
        patience: { silenceMs: 100, tries: 2 },
        job: { iteration: 2 },
      });
      expect([ending.kind, notices().length]).toEqual(["limited", 1]);
    },
  );

  test.each<Reply>([{ error: { status: 529 } }, { overload: "at once" }, { overload: "after the start" }])(
    "a long run of %j costs neither the conversation nor more than the bill",
    async (overload) => {
      const { ending, requests, spent } = await attempt(byHit([call("checks"), ...Array(10).fill(overload)]));
      expect([ending, requests.at(-1)!.step]).toEqual([FINISHED, 1]);
      const billed = requests.flatMap((request) => Object.values(request.billed ?? {}));
      expect(spent.tokens).toBe(billed.reduce((sum, count) => sum + count));
    },
  );

  test.each<[string, Reply[], Reply, number]>([
    ["with no conversation to lose", [], { error: { status: 529 } }, 4],
    ["when each try is paid for", [call("checks")], { text: "Half", fault: "drop" }, 1 + 4],
    ["when an overload never ends", [call("checks")], { error: { status: 529 } }, 1 + 12],
  ])("hands over to the loop %s", async (_, before, failure, count) => {
    const { ending, requests } = await attempt(({ hit }) => before[hit] ?? failure);
    expect([ending.kind, requests.length]).toEqual(["limited", count]);
  });

  test("waits as long as retry-after says", async () => {
    const { notices } = await attempt(byHit([{ error: { status: 429, headers: { "retry-after": "0.05" } } }]));
    expect(notices()[0]).toContain("again in 50ms");
  });

  test.each([() => "3600", () => new Date(Date.now() + 3_600_000).toUTCString()])(
    "hands a wait past the deadline to the loop",
    async (after) => {
      const { ending, requests } = await attempt([{ error: { status: 429, headers: { "retry-after": after() } } }]);
      expect([ending.kind, requests.length]).toEqual(["limited", 1]);
      expect(((ending as any).until - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
    },
  );

  test.each([
    [{ status: 401 }, "ANTHROPIC_API_KEY"],
    [{ status: 403 }, "ANTHROPIC_API_KEY"],
    [{ status: 402 }, "Add credit"],
    [{ status: 400, message: "Your credit balance is too low" }, "Add credit"],
    [{ status: 429, code: "enforced_spend_limit_reached" }, "Add credit"],
    [{ status: 404 }, "--model"],
    [{ status: 400, message: "effort is not supported" }, "effort is not supported"],
  ])("%j ends the run at once", async (error, advice) => {
    const { ending, requests, spent } = await attempt([{ error }]);
    expect(ending).toEqual({ kind: "broken", reason: expect.stringContaining(advice) });
    expect([requests.length, spent.costUsd]).toEqual([1, 0]);
  });

  test("a request refused in mid-conversation ends only the attempt", async () => {
    expect((await attempt([call("checks"), { error: { status: 400 } }])).ending.kind).toBe("failed");
  });

  test("a server that is not there costs nothing, and is an outage only after the first iteration", async () => {
    const { run, spent, close } = await prepare([]);
    close();
    expect(await run()).toEqual({
      kind: "broken",
      reason: expect.stringContaining("(ECONNREFUSED). Check the network"),
    });
    expect([(await run({ iteration: 2 })).kind, spent.costUsd]).toEqual(["limited", 0]);
  });

  test.each<Reply>([
    { text: "Half", fault: "stall" },
    { hang: true },
    { error: { status: 429, headers: { "retry-after": "500" } } },
  ])("an interrupt ends the wait on %j", async (reply) => {
    const t = await prepare([reply]);
    const running = t.run();
    await until(() => t.requests.length > 0 && (reply.fault || reply.hang || t.events.some((e) => e.type !== "usage")));
    t.stop.abort();
    expect([await running, t.held.size]).toEqual([FINISHED, 0]);
  });

  test("an interrupted attempt goes on from its transcript", async () => {
    const both = { calls: [...bash("touch began; sleep 100").calls!, ...bash("touch never").calls!] };
    const t = await prepare([
      { thinking: "Hm.", ...bash("echo 1 >> a") },
      { thinking: "So.", ...both },
    ]);
    const running = t.run();
    await until(() => t.w.exists("began"));
    t.stop.abort();
    await running;
    expect(await t.run({ signal: new AbortController().signal })).toEqual(FINISHED);
    expect(t.requests.map(({ step }) => step)).toEqual([0, 1, 2]);
    expect(t.requests[2].results.map(({ text }) => /during|before/.exec(text)?.[0])).toEqual(["during", "before"]);
    expect([t.w.read("a"), t.w.exists("never")]).toEqual(["1\n", false]);
  });
});

describe("compaction", () => {
  const isSummary = ({ last }: ModelRequest) => last.includes("context is nearly full");
  /** Makes `count` calls with long results, whatever becomes of the history. */
  function chatty(count: number, summary: (request: ModelRequest) => Reply = () => ({ text: "SUMMARY" })) {
    return (request: ModelRequest): Reply =>
      isSummary(request) ? summary(request) : count-- > 0 ? { thinking: "Hm.", ...bash("seq 1500") } : { text: "End" };
  }

  test("comes before the limit, reads from the cache, and keeps the briefing and what was heard", async () => {
    const t = await prepare(chatty(8), { choice: { contextTokens: 12_000 }, server: { contextTokens: 12_000 } });
    t.inbox.push("Use tabs.");
    expect(await t.run()).toEqual(FINISHED);
    const at = t.requests.findIndex(isSummary);
    expect(t.requests.filter(({ refused }) => refused)).toEqual([]);
    expect(t.requests[at].billed!.cacheReadTokens).toBeGreaterThan(4000);
    expect(t.requests[at + 1]).toMatchObject({
      step: 0,
      first: expect.stringMatching(/checks pass[^]*tabs[^]*SUMMARY/),
    });
  });

  test("recovers when the context is smaller than pawl was told, and learns the size", async () => {
    const { ending, requests } = await attempt(chatty(14), { server: { contextTokens: 10_000 } });
    expect([ending, requests.at(-1)!.first]).toEqual([FINISHED, expect.stringContaining("SUMMARY")]);
    expect(requests.filter(({ refused }) => refused)).toHaveLength(1);
  });

  test("follows model_context_window_exceeded", async () => {
    const full = { ...bash("touch a"), stop: "model_context_window_exceeded" };
    const { ending, requests, w } = await attempt(byHit([call("checks"), full, { text: "SUMMARY" }]));
    expect([ending, w.exists("a"), requests[3].first]).toEqual([FINISHED, false, expect.stringContaining("SUMMARY")]);
  });

  test("a model that calls a tool instead is asked again without tools", async () => {
    const script = chatty(6, ({ tools }) => (tools.length > 0 ? bash("touch a") : { text: "SUMMARY" }));
    const { ending, requests, w } = await attempt(script, { choice: { contextTokens: 12_000 } });
    expect([ending, w.exists("a")]).toEqual([FINISHED, false]);
    expect(requests.at(-1)!.first).toContain("SUMMARY");
  });

  test("a summary that was cut off is not taken for a whole one", async () => {
    const script = chatty(6, ({ tools }) =>
      tools.length > 0 ? { text: "HALF", stop: "max_tokens" } : { text: "WHOLE" },
    );
    const { requests } = await attempt(script, { choice: { contextTokens: 12_000 } });
    expect(requests.at(-1)!.first).toMatch(/WHOLE$/);
    expect(requests.find(isSummary)!.body.max_tokens).toBe(64_000);
  });

  test("a briefing that can never fit ends the run", async () => {
    const { ending } = await attempt([], { server: { contextTokens: 100 } });
    expect(ending).toEqual({ kind: "broken", reason: expect.stringContaining("no room") });
  });
});

test("secrets are masked in all that is sent or saved, and the history stays valid", async () => {
  const secret = "hunter2-hunter2-hunter2";
  learnSecrets({ DB_PASSWORD: secret });
  const t = await prepare(
    [
      { thinking: `It is ${secret}.`, text: secret, ...bash(`echo ${secret}`) },
      { thinking: "Clean.", ...call("read", { path: "config" }) },
      { thinking: "Clean.", ...call("search", { pattern: "password" }) },
      call("checks"),
    ],
    {
      files: { config: `password=${"x".repeat(220)}${secret}`, "AGENTS.md": secret },
      job: { briefing: `Log in with ${secret} \ud83d`, runChecks: async () => secret },
    },
  );
  t.inbox.push(secret);
  expect(await t.run()).toEqual(FINISHED);
  const all =
    JSON.stringify(t.requests.map(({ body }) => body)) + readFileSync(join(t.job.records, "conversation.json"), "utf8");
  expect(all).toContain("[secret DB_PASSWORD]");
  expect(all).not.toMatch(/hunter2|\\ud83d/);
});
