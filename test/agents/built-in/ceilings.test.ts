import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { costOf } from "../../../src/agents/prices.ts";
import type { ModelRequest, Reply } from "../../support/model-server.ts";
import { attempt, call, meter, prepare } from "./harness.ts";

const prices = { dear: { input: 7, output: 3, cacheRead: 9, cacheWrite: 1 } };

/** What the server would charge, whatever the client saw. */
function bill(requests: ModelRequest[]) {
  const billed = requests.flatMap(({ billed, model }) => (billed ? [{ billed, model }] : []));
  return {
    costUsd: billed.reduce((sum, { billed, model }) => sum + costOf(billed, model, prices)!, 0),
    tokens: billed.flatMap(({ billed }) => Object.values(billed)).reduce((sum, count) => sum + count, 0),
  };
}

test("the four kinds of token are priced apart", async () => {
  const usage = { inputTokens: 1000, outputTokens: 100, cacheReadTokens: 400, cacheWriteTokens: 200 };
  const { spent } = await attempt([{ text: "Done", usage }]);
  expect(spent).toEqual({ costUsd: expect.closeTo(0.002 + 0.001 + 0.00004 + 0.0005, 10), tokens: 1700 });
});

test.each<Reply>([
  { text: "No counts", usage: { inputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 } },
  { text: "Half", fault: "drop" },
])("%j counts as its worst case", async (reply) => {
  const { spent } = await attempt([reply], { patience: { tries: 1 } });
  expect(spent.costUsd).toBeGreaterThan(0.64);
});

test.each([
  ["cost", { costUsd: 0.001 }],
  ["tokens", { tokens: 1000 }],
])("sends nothing that the %s ceiling could not cover", async (ceiling, ceilings) => {
  const { ending, requests } = await attempt([], { ceilings });
  expect([ending, requests]).toEqual([{ kind: "ceiling", ceiling }, []]);
});

test("max_tokens shrinks to what is left", async () => {
  const { ending, requests } = await attempt([], { ceilings: { costUsd: 0.05 } });
  expect(ending.kind).toBe("finished");
  expect(requests[0].body.max_tokens).toBeGreaterThan(3000);
  expect(requests[0].body.max_tokens).toBeLessThan(5000);
});

test("attempts side by side take turns at a ceiling that covers one request at a time", async () => {
  const t = await prepare([call("checks"), call("checks")], { ceilings: { costUsd: 0.08 } });
  const endings = await Promise.all(["a", "b", "c"].map((name) => t.run({ records: join(t.w.base, name) })));
  expect(endings).toEqual(Array(3).fill({ kind: "finished" }));
  expect(t.requests).toHaveLength(9);
});

test("the bill never passes a ceiling, nor what pawl counted", async () => {
  const question = { name: "explore", input: { question: "Where?" } };
  const reply = fc.record({
    base: fc.constantFrom<Reply>(
      call("read", { path: "long" }),
      call("read", { path: "long", limit: 20 }),
      { thinking: "Hm.", ...call("checks") },
      { calls: [question, question] },
      { text: "A summary or an answer." },
      { text: "Full", stop: "model_context_window_exceeded" },
      { error: { status: 529 } },
      { overload: "at once" },
      { overload: "after the start" },
    ),
    fault: fc.constantFrom<Reply["fault"]>(undefined, undefined, undefined, undefined, "drop", "close", "error"),
    outputTokens: fc.constantFrom(50, 50, 400, 3000, 1e6),
  });
  const scenario = fc.record({
    replies: fc.array(reply, { minLength: 8, maxLength: 20 }),
    ceilings: fc.oneof(
      fc.record({ costUsd: fc.integer({ min: 1, max: 800 }).map((tenths) => tenths / 1000) }),
      fc.record({ tokens: fc.integer({ min: 1000, max: 250_000 }) }),
    ),
    model: fc.constantFrom("claude-sonnet-5-6", "claude-haiku-5-5", "dear"),
    exploreModel: fc.constantFrom("claude-haiku-4-5", "claude-opus-5-5"),
    contextTokens: fc.constantFrom(16_000, 200_000),
    width: fc.constantFrom(1, 2),
  });

  let next: () => Reply;
  const choice = {};
  // One token a byte is the dearest that any text can be.
  const files = { long: "長い行 of text\n".repeat(2000) };
  const t = await prepare(() => next(), { files, choice, settings: { prices }, server: { bytesPerToken: 1 } });
  const seen = new Set<string>();
  let runs = 0;

  await fc.assert(
    fc.asyncProperty(scenario, async ({ replies, ceilings, width, ...models }) => {
      const queue = replies.map(({ base, fault, outputTokens }) => ({ ...base, fault, usage: { outputTokens } }));
      next = () => queue.shift() ?? { text: "Finished." };
      Object.assign(choice, models);
      const { budget, spent, held, count } = meter(ceilings);
      const run = () => t.run({ budget, emit: count, records: join(t.w.base, String(runs++)) });
      const endings = await Promise.all(Array.from({ length: width }, run));

      const requests = t.requests.splice(0);
      const { costUsd = Infinity, tokens = Infinity } = ceilings as { costUsd?: number; tokens?: number };
      expect(bill(requests).costUsd).toBeLessThanOrEqual(spent.costUsd + 1e-12);
      expect(bill(requests).tokens).toBeLessThanOrEqual(spent.tokens);
      expect(spent.costUsd).toBeLessThanOrEqual(costUsd);
      expect(spent.tokens).toBeLessThanOrEqual(tokens);
      expect([held.size, requests.filter(({ refused }) => refused)]).toEqual([0, []]);

      for (const ending of endings) seen.add(ending.kind === "ceiling" ? ending.ceiling : ending.kind);
      if (requests.some(({ first }) => first === "Where?")) seen.add("explored");
      if (requests.some(({ first }) => first.includes("you wrote this summary"))) seen.add("compacted");
    }),
    { seed: 5, numRuns: 100 },
  );
  expect([...seen]).toEqual(expect.arrayContaining(["cost", "tokens", "finished", "explored", "compacted"]));
});
