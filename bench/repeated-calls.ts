// Replays recorded runs through the rule for repeated calls, and through the rules of two other agents.
// The file holds one run a line, gzipped or not: {id, resolved, steps: [{action, observation}]}.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { type Step, watchCalls } from "../src/core/repeated-calls.ts";
import { digest } from "../src/core/text.ts";

interface Run {
  id: string;
  resolved: boolean | null;
  steps: Step[];
}

const path = process.argv[2];
if (!path) {
  console.error("Usage: npm run bench:calls -- RUNS.jsonl.gz");
  process.exit(2);
}
const runs = (path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path))
  .toString()
  .split("\n")
  .filter((line) => line.trim())
  .map((line) => JSON.parse(line) as Run);

function inARow(count: number, keys: string[]): boolean {
  return keys.some((key, at) => at >= count - 1 && keys.slice(at - count + 1, at).every((other) => other === key));
}

const began = performance.now();
const verdicts = new Map(runs.map((run) => [run, run.steps.map(watchCalls())]));
const steps = runs.reduce((sum, run) => sum + run.steps.length, 0);
const msPerStep = (performance.now() - began) / steps;

const rules: Record<string, (run: Run) => boolean | undefined> = {
  runs: () => true,
  "pawl warns": (run) => verdicts.get(run)?.includes("warn"),
  "pawl stops": (run) => verdicts.get(run)?.includes("stop"),
  "4 identical steps (OpenHands)": (run) =>
    inARow(
      4,
      run.steps.map((step) => digest(step.action, step.observation)),
    ),
  "5 identical calls (Gemini CLI)": (run) =>
    inARow(
      5,
      run.steps.map((step) => step.action),
    ),
};

const half = (run: Run): number => Number.parseInt(digest(run.id).slice(0, 1), 16) % 2;
const parts = { All: runs, "Half A": runs.filter((run) => half(run) === 0), "Half B": runs.filter(half) };
for (const [name, part] of Object.entries(parts)) {
  const rows = Object.entries(rules).map(([rule, fires]) => {
    const count = (resolved: boolean): number => part.filter((run) => run.resolved === resolved && fires(run)).length;
    return [rule, { resolved: count(true), unresolved: count(false) }];
  });
  console.log(name);
  console.table(Object.fromEntries(rows));
}
console.log(`${steps} steps, ${msPerStep.toFixed(2)} ms each`);
