import { expect, test } from "vitest";
import { Meter } from "../../src/agents/cli/meter.ts";
import { contextWindow, costOf } from "../../src/agents/prices.ts";

const tokens = { inputTokens: 1000, outputTokens: 100, cacheReadTokens: 10_000, cacheWriteTokens: 2000 };

test.each([
  ["claude-haiku-4-5", {}, 0.001 + 0.0005 + 0.001 + 0.0025],
  ["claude-haiku-4-5-20251001", {}, 0.005],
  ["anthropic/claude-haiku-4-5", {}, 0.005],
  ["claude-haiku-4-5[1m]", {}, 0.005],
  ["gpt-5.3-codex", {}, 0.00175 + 0.0014 + 0.00175 + 0.0035],
  ["claude-haiku-4-5", { "claude-haiku-4-5": { input: 1, output: 10, cacheRead: 0, cacheWrite: 2 } }, 0.006],
  ["own", { own: { input: 1, output: 10 } }, 0.001 + 0.001 + 0.01 + 0.0025],
  ["ollama/own", { own: { input: 0, output: 0 } }, 0],
])("prices %s with %j", (model, prices, cost) => {
  expect(costOf(tokens, model, prices)).toBeCloseTo(cost, 10);
});

test.each(["no-such-model", "constructor", undefined])("%s has no price, which is not a price of 0", (model) => {
  expect(costOf(tokens, model, {})).toBeNull();
});

test("cached tokens count towards a long prompt's higher rate", () => {
  const long = { inputTokens: 0, outputTokens: 1000, cacheReadTokens: 200_000, cacheWriteTokens: 0 };
  expect(costOf(long, "claude-haiku-5-5", {})).toBeCloseTo(0.01 + 0.0025, 10);
});

test("knows the context window of a listed model only", () => {
  expect([contextWindow("claude-haiku-4-5"), contextWindow("no-such-model")]).toEqual([200_000, undefined]);
});

test.each([
  ["m", "m", 2],
  ["m", "gateway/m", 2],
  ["m", "m[1m]", 2],
  ["m", "other", 7],
  ["maker/m", "gateway/maker/m", 7],
])("with a price for %s, a request to %s that a CLI puts at $7 costs %d", (name, model, costUsd) => {
  const costs: unknown[] = [];
  const meter = new Meter({ [name]: { input: 2, output: 0 } }, (usage) => costs.push(usage.costUsd));
  meter.request("1", { model, inputTokens: 1e6, costUsd: 7 });
  expect(costs).toEqual([costUsd]);
});
