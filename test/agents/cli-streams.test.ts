// The presets against streams that test/real-agents recorded from the real CLIs and a scripted model.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type CliName, PRESETS } from "../../src/agents/cli/index.ts";
import { createReader, SILENCE_MS } from "../../src/agents/cli/reader.ts";
import type { AgentEvent } from "../../src/core/agent.ts";
import { spendOf } from "../support/cli-job.ts";
import { ROOT } from "../support/world.ts";

function recorded(name: CliName, stream: string): any[] {
  const text = readFileSync(join(ROOT, "test/fixtures/agent-streams", `${name}-${stream}.jsonl`), "utf8");
  return JSON.parse(`[${text.trimEnd().replaceAll("\n", ",")}]`);
}

function follow(name: CliName, records: any[], { prices = {}, hasWorked = false } = {}) {
  const events: AgentEvent[] = [];
  const cli = { program: name, preset: PRESETS[name], choice: { use: name }, prices, hasWorked };
  const reader = createReader(cli, (event) => events.push(event));
  for (const record of records) {
    if (record?.stderr === undefined) reader.line(typeof record === "string" ? record : JSON.stringify(record));
    else reader.stderr(record.stderr);
  }
  return { reader, events };
}

function replay(name: CliName, records: any[], options?: Parameters<typeof follow>[2]) {
  const { reader, events } = follow(name, records.slice(0, -1), options);
  const live = spendOf(events);
  const ending = reader.end(records.at(-1).exitCode, false);
  return { events, live, spend: spendOf(events), ending };
}

function freezeTime(now = Date.now()) {
  vi.useFakeTimers({ now, toFake: ["Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
}

// Each stream of work has six requests, two of them a sub-agent's: 10,000 tokens in, 2,000 cached and 100 out.
describe.each([
  { name: "claude", model: "claude-sonnet-4-6", cost: 6 * 0.0321 },
  { name: "codex", model: "gpt-5.5", cost: 6 * 0.054 },
  { name: "gemini", model: "gemini-2.5-pro", cost: 6 * 0.01375 },
  { name: "opencode", model: "claude-sonnet-4-6", cost: 6 * 0.0321 },
] as const)("$name", ({ name, model, cost }) => {
  const work = recorded(name, "work");

  test("meters every request before the CLI exits, and settling adds nothing", () => {
    const { live, spend } = replay(name, work);
    expect(live).toMatchObject({ inputTokens: 60_000, cacheReadTokens: 12_000, outputTokens: 600, unpriced: false });
    expect(live.costUsd).toBeCloseTo(cost, 8);
    expect(spend).toEqual(live);
  });

  test("prefers the user's price to the table and to the CLI's own", () => {
    const { spend } = replay(name, work, { prices: { [model]: { input: 1, output: 0, cacheRead: 0 } } });
    expect(spend.costUsd).toBeCloseTo(0.06, 8);
  });

  test("reports each text, call and result once, and takes a command's talk of limits for no fault", () => {
    const { events, ending } = replay(name, work);
    const of = <T extends AgentEvent["type"]>(type: T) =>
      events.filter((event) => event.type === type) as Extract<AgentEvent, { type: T }>[];
    const commands = of("call").flatMap(({ tool, input }) =>
      tool === "bash" ? [(input as any).command as string] : [],
    );
    expect(commands.sort()).toEqual(["echo 'usage limit: 429'; exit 3", "echo from the sub-agent", "sleep 1"]);
    expect(
      of("result")
        .map(({ id }) => id)
        .sort(),
    ).toEqual(
      of("call")
        .map(({ id }) => id)
        .sort(),
    );
    expect(of("result").filter(({ isError }) => isError)).toMatchObject([{ output: expect.stringContaining("429") }]);
    expect(of("text").filter(({ text }) => !text.startsWith("Helped"))).toMatchObject([
      { text: "Looking." },
      { text: "Finished." },
    ]);
    expect(ending).toEqual({ kind: "finished" });
  });

  test("passes over broken lines and unknown events", () => {
    const noise = ["", "Warning: not JSON", '{"type":"assis', "null", "[1]", "7", { type: "new", item: 1, part: null }];
    const noisy = work.flatMap((record) => [...noise, record]);
    expect(replay(name, noisy)).toEqual(replay(name, work));
  });

  test.each([
    ["badKey", /To sign in, run/],
    ["noCredit", /no credit/],
    ["noModel", /--model/],
  ])("%s breaks the run, even late in it", (stream, fix) => {
    const { ending } = replay(name, recorded(name, stream), { hasWorked: true });
    expect(ending).toEqual({ kind: "broken", reason: expect.stringMatching(fix) });
  });

  test("a usage limit names its reset, two hours after the recording", () => {
    const records = recorded(name, "limit");
    const stamp = records.map((r) => r.timestamp ?? r.properties?.info?.time?.created).findLast(Boolean);
    freezeTime(new Date(stamp).getTime());
    const { ending } = replay(name, records);
    expect(ending).toMatchObject({ kind: "limited", until: expect.closeTo(Date.now() + 7_200_000, -4) });
  });

  test("silence cuts it off, but not while a command runs", () => {
    freezeTime();
    const upTo = (type: AgentEvent["type"]) =>
      work.slice(
        0,
        1 + work.findIndex((_, n) => follow(name, work.slice(0, n + 1)).events.some((e) => e.type === type)),
      );
    const [running, idle] = [follow(name, upTo("call")).reader, follow(name, upTo("result")).reader];
    vi.advanceTimersByTime(SILENCE_MS - 1);
    expect(idle.hopeless()).toBe(false);
    vi.advanceTimersByTime(2);
    expect([running.hopeless(), idle.hopeless()]).toEqual([false, true]);
    expect(idle.end(null, false)).toEqual({ kind: "failed", reason: expect.stringContaining("silent for 10m") });
  });
});

test("silence after a retry is a limit, which costs no iteration", () => {
  freezeTime();
  const { reader, events } = follow("codex", [{ type: "error", message: "Reconnecting... 1/5 (429)" }]);
  vi.advanceTimersByTime(SILENCE_MS + 1);
  expect(reader.hopeless()).toBe(true);
  expect(events).toMatchObject([{ type: "notice" }]);
  expect(reader.end(1, false).kind).toBe("limited");
});

test("Claude Code is not silent while it waits for a command in the background", () => {
  freezeTime();
  const records = recorded("claude", "background");
  const over = records.findIndex((record) => record.tasks?.length === 0);
  const [waiting, idle] = [over, over + 1].map((end) => follow("claude", records.slice(0, end)).reader);
  vi.advanceTimersByTime(SILENCE_MS + 1);
  expect([waiting.hopeless(), idle.hopeless()]).toEqual([false, true]);
});

test("Claude Code is stopped at the second refusal of its key, not left to retry", () => {
  const records = recorded("claude", "badKey");
  const retries = records.filter((record) => record.subtype === "api_retry");
  expect(follow("claude", retries.slice(0, 1)).reader.hopeless()).toBe(false);
  expect(follow("claude", retries.slice(0, 2)).reader.hopeless()).toBe(true);
});

describe("Claude Code's own total", () => {
  const work = recorded("claude", "work");
  const result = work.findLast((record) => record.type === "result");
  const ending = (...totals: object[]) => [
    ...work.filter((record) => record.type !== "result").slice(0, -1),
    ...totals.map((total) => ({
      ...result,
      modelUsage: { m: { ...result.modelUsage["claude-sonnet-4-6"], ...total } },
    })),
    { exitCode: 0 },
  ];

  test.each([
    ["is settled on, upwards", [{ costUSD: 0.5 }], 0.5],
    ["is settled on, downwards", [{ costUSD: 0.1 }], 0.1],
    ["replaces an earlier one", [{ costUSD: 0.4 }, { costUSD: 0.5 }], 0.5],
    ["is ignored when it leaves out a request", [{ costUSD: 0.1, inputTokens: 50_000 }], 0.1926],
    ["is ignored when it is a guess", [{ costUSD: 9, costBasis: "unknown" }], 0.1926],
  ])("%s", (_, totals, cost) => {
    expect(replay("claude", ending(...totals)).spend.costUsd).toBeCloseTo(cost, 8);
  });
});

test.each([
  ["claude-sonnet-4-9", { costUsd: 0.1926, unpriced: false }],
  ["us.anthropic.claude-sonnet-4-9-v1:0", { costUsd: 0.1926, unpriced: false }],
  ["some-local-model", { priced: false, unpriced: true }],
])("until the total, %s is priced like the model before it, if there is one", (model, live) => {
  const records = JSON.parse(JSON.stringify(recorded("claude", "work")).replaceAll("claude-sonnet-4-6", model));
  expect(replay("claude", records).live).toMatchObject(live);
});

test("Gemini CLI's side requests, which only its total shows, are priced by their own model", () => {
  const records = recorded("gemini", "work");
  const router = { input_tokens: 1_000_000, cached: 0, total_tokens: 1_000_000 };
  records.find((record) => record.stats).stats.models["gemini-2.5-flash-lite"] = router;
  const { live, spend } = replay("gemini", records);
  expect(spend.costUsd - live.costUsd).toBeCloseTo(0.1, 8);
});

test.each([
  [247, "[API Error: overloaded]", "limited"],
  [1, "[API Error: exception TypeError: fetch failed sending request]", "limited"],
  [145, "[API Error: unauthenticated]", "broken"],
  [144, "[API Error: the input is too long]", "failed"],
  [53, "Reached max session turns", "failed"],
])("Gemini CLI's exit status %i with %s is %s", (exitCode, message, kind) => {
  const records = [{ type: "result", error: { message } }, { exitCode }];
  expect(replay("gemini", records, { hasWorked: true }).ending.kind).toBe(kind);
});

test("Codex without transcripts is still settled, at a cost that is unknown and not nothing", () => {
  const stdout = recorded("codex", "work").filter((record) => !record.payload);
  expect(replay("codex", stdout).spend).toMatchObject({ inputTokens: 40_000, priced: false, unpriced: true });
});

test("what OpenCode prices at nothing is an estimate at list price", () => {
  const records = JSON.parse(JSON.stringify(recorded("opencode", "work")).replaceAll(/"cost":[\d.]+/g, '"cost":0'));
  expect(replay("opencode", records).spend).toMatchObject({ costUsd: 0.1926, estimated: true });
});
