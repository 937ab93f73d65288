// The built-in agent in several lanes, through the built command.
import { expect, test } from "vitest";
import { costOf } from "../../../src/agents/prices.ts";
import { LANES, planOf, statuses } from "../../support/lane-scripts.ts";
import { serve } from "../../support/serve.ts";
import { world } from "../../support/test-world.ts";
import { until } from "../../support/world.ts";
import { bash } from "./harness.ts";

const RUN = ["run", "--name", "r", "--json", "--no-sandbox", ...LANES(3)];
const PLAN = { "plan.md": planOf("T1", "T2", "T3", "T4") };
const ALL_DONE = { T1: "done", T2: "done", T3: "done", T4: "done" };
const make = (briefing: string) => bash(`touch ${/test -f (T\d)/.exec(briefing)?.[1]}`);

test("three models that never stop stay under one cost ceiling together", async () => {
  const w = world(PLAN);
  const { requests } = await serve(w, async ({ hit }) => {
    await until(() => requests.length >= 3);
    return { ...bash(`touch f${hit}`), usage: { outputTokens: 20_000 } };
  });
  const { code, json } = await w.pawl(...RUN, "--max-cost", "5");
  const bill = requests.reduce((sum, { billed, model }) => sum + (billed ? costOf(billed, model, {})! : 0), 0);
  expect([code, json.reason]).toEqual([3, expect.stringContaining("cost")]);
  expect(bill).toBeGreaterThan(4);
  expect(bill).toBeLessThanOrEqual(5);
  expect(json.costUsd).toBeCloseTo(bill, 6);
});

test("under a usage limit the lanes take the next agent, and lose no iteration", async () => {
  const w = world({ ...PLAN, "pawl.yaml": "agent: [anthropic, { command: touch $PAWL_TASK }]" });
  const { requests } = await serve(w, () => ({ error: { status: 429, headers: { "retry-after": "7200" } } }));
  const { code, json } = await w.pawl(...RUN);
  expect([code, json.iterations, statuses(json)]).toEqual([0, 4, ALL_DONE]);
  expect(requests.length).toBeLessThanOrEqual(3);
});

test("a refused key ends the run with no further call, and a resume does every task", async () => {
  const w = world(PLAN);
  let isRefused = true;
  const { requests } = await serve(w, ({ step, first }) =>
    isRefused ? { error: { status: 401 } } : step === 0 ? make(first) : {},
  );
  expect((await w.pawl(...RUN)).json.outcome).toBe("broken");
  expect(requests.length).toBeLessThanOrEqual(3);
  isRefused = false;
  const { code, json } = await w.pawl("resume", "r", "--json");
  expect([code, statuses(json)]).toEqual([0, ALL_DONE]);
});
