import { expect, test } from "vitest";
import { anthropicAgent } from "../../../src/agents/anthropic/index.ts";
import { costOf, NO_TOKENS } from "../../../src/agents/prices.ts";
import { attempt, bash, call, prepare, QUICK, settingsWith } from "./harness.ts";

const ADAPTIVE = { type: "adaptive" };

test.each([
  [undefined, "claude-sonnet-5-6", 64_000, ADAPTIVE, "medium"],
  ["opus", "claude-opus-5-6", 128_000, ADAPTIVE, "medium"],
  ["haiku", "claude-haiku-5-5", 64_000, ADAPTIVE, "medium"],
  ["fable", "claude-fable-5-2", 64_000, ADAPTIVE, undefined],
  ["claude-opus-4-8", "claude-opus-4-8", 64_000, ADAPTIVE, undefined],
  ["anthropic/claude-sonnet-4.6", "anthropic/claude-sonnet-4.6", 64_000, ADAPTIVE, "medium"],
  [
    "claude-haiku-4-5-20251001",
    "claude-haiku-4-5-20251001",
    50_000,
    { type: "enabled", budget_tokens: 16_000 },
    undefined,
  ],
  ["local", "local", 16_000, undefined, undefined],
])("%s is sent as %s, with room for %i tokens", async (model, ...expected) => {
  const { ending, requests } = await attempt([], { choice: { model } });
  const { body } = requests[0];
  expect([body.model, body.max_tokens, body.thinking, body.output_config?.effort]).toEqual(expected);
  expect(ending.kind).toBe("finished");
});

test("a name that the user has priced is no alias", async () => {
  const settings = { prices: { opus: { input: 1, output: 1 } } };
  expect((await attempt([], { choice: { model: "opus" }, settings })).requests[0].model).toBe("opus");
});

test.each([0.012, 0.03])("with $%d left, a thinking budget still fits the reply's room", async (costUsd) => {
  const { ending } = await attempt([], { choice: { model: "claude-haiku-4-5" }, ceilings: { costUsd } });
  expect(ending.kind).toBe("finished");
});

test.each([
  ["claude-sonnet-5-6", [2, 10, 0.1, 2.5, 4]],
  ["claude-opus-5-6", [4, 20, 0.2, 5, 8]],
  ["claude-fable-5-2", [8, 40, 0.2, 10, 16]],
  ["claude-opus-4-8", [5, 25, 0.5, 6.25, 10]],
])("the price of %s", (model, dollars) => {
  const million = (kind: string, life?: "1h") => costOf({ ...NO_TOKENS, [kind]: 1000 }, model, {}, life)! * 1000;
  const found = [...Object.keys(NO_TOKENS).map((kind) => million(kind)), million("cacheWriteTokens", "1h")];
  expect(found).toEqual(dollars.map((each) => expect.closeTo(each, 8)));
});

test("the next attempt starts with the room that the last one needed", async () => {
  const t = await prepare(({ hit }) => (hit === 0 ? { text: "Long", stop: "max_tokens" } : {}));
  const agent = anthropicAgent({ use: "anthropic" }, settingsWith(), QUICK);
  for (const name of ["a", "b"]) await agent.run({ ...t.job, records: `${t.job.records}-${name}` });
  expect(t.requests.map(({ body }) => body.max_tokens)).toEqual([64_000, 128_000, 128_000]);
});

test("after a slow call the cache is kept for an hour, at that price", async () => {
  const usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 1000 };
  const script = [call("checks"), bash("sleep 1.1"), {}].map((reply) => ({ ...reply, usage }));
  const { requests, spent } = await attempt(script, { patience: { slowCallMs: 1000 } });
  expect(requests.map(({ body }) => body.system[0].cache_control.ttl)).toEqual([undefined, undefined, "1h"]);
  expect(requests[2].body.messages.at(-1).content[0].cache_control.ttl).toBe("1h");
  expect(spent.costUsd).toBeCloseTo(0.0025 + 0.0025 + 0.004, 10);
});
