// What a rut does to agents and workspaces. Which attempts make one is in test/judge/tables/ruts.test.ts.
import { expect, test } from "vitest";
import { flag, NAMESAKES, QUICK, runWith, scripted, usage } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

test("an agent that fails each time with nothing to show is broken, not stuck", async () => {
  const { code, json } = await world().pawl("run", "--json", ...QUICK, "--agent-cmd", "echo No such model >&2; exit 9");
  expect([code, json.reason]).toEqual([1, expect.stringContaining("No such model")]);
});

test("a rut is shown to the agent, and climbs the ladder from where it began, with no tree judged twice", async () => {
  const w = world();
  const runs = flag(w, "runs");
  const named = (name: string) => `echo "function f(${name}){return ${name}}" > a.js`;
  const [weak, strong] = [scripted(w, named("a"), named("b"), named("a")), scripted(w, "touch fixed")];
  w.commit({ "pawl.yaml": JSON.stringify({ agent: [{ command: weak.command }, { command: strong.command }] }) });
  const { json } = await w.pawl("run", "--check", `cat a.js >> ${runs.path}; test -f fixed`, "--json");
  expect([json.outcome, weak.calls(), strong.calls()]).toEqual(["done", 3, 1]);
  expect(w.git("show", `${json.branch}:a.js`)).toContain("f(a)");
  expect(weak.briefing(3)).toMatch(/only in comments, spacing or names[^]*\+function f\(b\)/);
  expect(strong.briefing(1)).toMatch(/repeating yourself[^]*back at the last accepted commit/);
  // Attempts 1 and 2, and then the fix in its workspace and in the proof.
  expect(runs.read().match(/f\(.\)/g)).toEqual(["f(a)", "f(b)", "f(a)", "f(a)"]);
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
  const w = world({ ...NAMESAKES, "test/a": "", "test/b": "" });
  const last = flag(w, "last");
  const steps = [
    "touch idle",
    "touch a",
    `${usage({ costUsd: 1 })}; ${last.raise}; sleep 600`,
    `${last.await}; touch b`,
  ];
  const run = await runWith(w, steps, "--parallel", "2");
  expect(run.result).toMatchObject({ outcome: "done", iterations: 2, costUsd: 1 });
  expect([run.changed(), run.verdicts.slice(2).sort()]).toEqual([
    ["a", "b"],
    ["accepted", "cancelled"],
  ]);
  expect(run.cwd(1)).not.toBe(run.cwd(2));
});

test("parallel attempts of different agents share one budget", async () => {
  const w = world();
  const [a, b] = [1, 2].map(() => scripted(w, `${usage({ costUsd: 0.6 })}; sleep 600; touch fixed`));
  w.commit({
    "pawl.yaml": JSON.stringify({ agent: { command: a.command, with: { command: b.command } }, checks: QUICK[1] }),
  });
  const { code, json } = await w.pawl("run", "--max-cost", "1", "--json");
  expect([code, json.costUsd, a.calls(), b.calls()]).toEqual([3, 1.2, 1, 1]);
});
