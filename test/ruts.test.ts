import { expect, test } from "vitest";
import {
  append,
  CALC,
  FIX_ADD,
  FIX_ALL,
  FIX_DOUBLE,
  flag,
  QUICK,
  runWith,
  scripted,
  usage,
} from "./support/scripted.ts";
import { world } from "./support/test-world.ts";

const CODE = { "a.js": "function f(x) { return x + 1; }\n" };

test.each([
  ["no change", ["true"], 3, "changed nothing"],
  ["comments", ['echo "// try $CALL" >> a.js'], 4, "only in comments, spacing or names"],
  ["names and spacing", ['echo "function f(v$CALL){return v$CALL+2}" > a.js'], 4, "+function f(v"],
  ["A-B-A", ['echo "function f(x) { return x + $((CALL % 2 + 2)); }" > a.js'], 4, "same files as attempt 1"],
])("a rut of %s is named, and ends as stuck within four calls", async (_, steps, calls, told) => {
  const run = await runWith(world(CODE), steps, ...QUICK, "--max-iterations", "10");
  expect([run.code, run.calls(), run.result.reason]).toEqual([
    4,
    calls,
    expect.stringContaining("Still failing: test -f fixed"),
  ]);
  expect(run.briefing(calls)).toContain("You are repeating yourself");
  expect(run.briefing(calls)).toContain(told);
});

test.each([
  ["new work under a pass-or-fail check", 'echo "export const n$CALL = $CALL;" >> a.js'],
  ["a diary under a pass-or-fail check", "echo step $CALL >> progress.txt"],
  ["one mechanical edit in file after file", "echo '// licence' >> f$CALL.js"],
])("%s raises no alarm", async (_, step) => {
  const w = world({ ...CODE, ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`f${n}.js`, "let a;\n"])) });
  const run = await runWith(w, [step], ...QUICK, "--max-iterations", "6");
  expect(run.verdicts).toEqual(Array(6).fill("accepted"));
});

test("a diary is no work on failing tests", async () => {
  const run = await runWith(world(CALC), ["echo attempt $CALL >> NOTES.md"], "--check", "node --test");
  expect([run.code, run.calls()]).toEqual([4, 3]);
});

test("an agent that fails each time with nothing to show is broken, not stuck", async () => {
  const { code, json } = await world().pawl("run", "--json", ...QUICK, "--agent-cmd", "node nope.js");
  expect([code, json.reason]).toEqual([1, expect.stringContaining("Cannot find module")]);
});

test("a cosmetic change that brings a number down is progress", async () => {
  const w = world({ "a.js": "// TODO\n".repeat(5), "pawl.yaml": "checks: [{ run: grep -c TODO a.js, atMost: 0 }]" });
  const run = await runWith(w, ["tail -n +2 a.js > b; mv b a.js"]);
  expect(run.verdicts).toEqual(Array(5).fill("accepted"));
});

test("a rut climbs the ladder from where it began", async () => {
  const w = world(CODE);
  const [weak, strong] = [
    scripted(w, "touch progress", 'echo "// $CALL" > progress.js', 'echo "// $CALL" > progress.js'),
    scripted(w, "touch fixed"),
  ];
  w.commit({ "pawl.yaml": JSON.stringify({ agent: [{ command: weak.command }, { command: strong.command }] }) });
  const { json } = await w.pawl("run", ...QUICK, "--json");
  expect([json.outcome, weak.calls(), strong.calls(), w.git("show", `${json.branch}:progress.js`)]).toEqual([
    "done",
    4,
    1,
    "// 2",
  ]);
  expect(strong.briefing(1)).toMatch(/repeating yourself[^]*back at the last accepted commit/);
});

test("an agent that repeats a tool call is stopped, and its successor is told", async () => {
  const call = `echo '{"type":"call","id":"1","tool":"bash","input":{"command":"npm run build"}}'; echo '{"type":"result","id":"1","output":"error: no such script"}'`;
  const run = await runWith(
    world(),
    [`touch a; for i in $(seq 8); do ${call}; done; sleep 600`, "touch fixed"],
    ...QUICK,
  );
  expect([run.code, run.briefing(2)]).toEqual([0, expect.stringMatching(/stopped for repeating .* npm run build/)]);
});

test("of parallel attempts the best evidence lands, and the first proved green cancels the rest", async () => {
  const w = world(CALC);
  const last = flag(w, "last");
  const steps = [
    "touch idle",
    FIX_ADD,
    `${usage({ costUsd: 1 })}; ${last.raise}; sleep 600`,
    `${last.await}; ${FIX_DOUBLE}`,
  ];
  const run = await runWith(w, steps, "--check", "node --test", "--parallel", "2");
  expect(run.result).toMatchObject({ outcome: "done", iterations: 2, costUsd: 1 });
  expect([run.changed(), run.verdicts.slice(2).sort()]).toEqual([["src/calc.mjs"], ["accepted", "cancelled"]]);
  expect(run.cwd(1)).not.toBe(run.cwd(2));
});

test("parallel attempts of different agents share one budget", async () => {
  const w = world(CALC);
  const [a, b] = [1, 2].map(() => scripted(w, `${usage({ costUsd: 0.6 })}; sleep 600; ${FIX_ALL}; ${append("x", "")}`));
  w.commit({
    "pawl.yaml": JSON.stringify({ agent: { command: a.command, with: { command: b.command } }, checks: QUICK[1] }),
  });
  const { code, json } = await w.pawl("run", "--max-cost", "1", "--json");
  expect([code, json.costUsd, a.calls(), b.calls()]).toEqual([3, 1.2, 1, 1]);
});
