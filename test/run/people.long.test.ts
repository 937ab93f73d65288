import { expect, test } from "vitest";
import { flag, QUICK, runWith, scripted } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { CLI, until } from "../support/world.ts";

test("a live run hears `say` and an edited prompt, and can be paused", async () => {
  const w = world({ "PROMPT.md": "First goal" });
  const go = flag(w, "go");
  const agent = scripted(w, `${go.await}; touch a`, "touch fixed");
  const pawl = w.start("run", "--name", "r", ...QUICK, ...agent.flags);
  await until(() => agent.calls() === 1);
  w.write({ "PROMPT.md": "Second goal" });
  await w.pawl("say", "Use", "the cache");
  await w.pawl("pause");
  go.set();
  await until(() => w.read(".git/pawl/runs/r/journal.jsonl").includes('"waiting"'));
  expect([agent.calls(), (await w.pawl("resume")).code, (await pawl.done).code]).toEqual([1, 0, 0]);
  expect(agent.briefing(2)).toMatch(/Second goal[^]*Use the cache/);
});

test("an approval covers one commit, and the agent cannot grant it", async () => {
  const w = world({ "pawl.yaml": "approve: { paths: [db/**], finish: true }" });
  const selfApproval = flag(w, "self");
  const steps = [
    "mkdir db; echo 1 > db/a",
    `cd "${w.repo}"; node ${CLI} approve 2> ${selfApproval.path}; cd - ; mkdir db && echo 2 > db/a`,
    "touch fixed",
  ];
  const run = await runWith(w, steps, ...QUICK);
  const resume = async () => {
    const { code, json } = await w.pawl("resume", "--json");
    return [code, json.iterations, run.changed()];
  };
  expect([run.code, run.result.holds, await resume()]).toEqual([
    5,
    w.git("rev-parse", "refs/pawl/r/attempts/1"),
    [5, 1, []],
  ]);
  await w.pawl("reject", "wrong table");
  expect(await resume()).toEqual([5, 2, []]);
  expect([run.briefing(2), selfApproval.read()]).toEqual([
    expect.stringContaining("wrong table"),
    expect.stringContaining("Only a person"),
  ]);
  await w.pawl("approve");
  expect(await resume()).toEqual([5, 3, ["db/a", "fixed"]]);
  await w.pawl("approve");
  expect(await resume()).toEqual([0, 3, ["db/a", "fixed"]]);
  expect((await w.pawl("approve")).code).toBe(2);
});

test("`resume --from` goes back to any attempt, and loses none", async () => {
  const w = world({ keep: "" });
  const run = await runWith(
    w,
    ["touch a", "touch b; rm keep", "touch keep c", "touch keep fixed"],
    ...QUICK,
    "--check",
    "test -f keep",
    "--max-iterations",
    "3",
  );
  const from = async (n: string, iterations: string) =>
    (await w.pawl("resume", "r", "--from", n, "--max-iterations", iterations)).code;
  expect([await from("2", "3"), run.changed()]).toEqual([3, ["a"]]);
  expect([await from("2", "9"), run.changed()]).toEqual([0, ["a", "b", "fixed"]]);
  expect([await from("0", "9"), run.changed()]).toEqual([0, ["fixed"]]);
  expect([await from("99", "9"), w.git("ls-tree", "--name-only", "refs/pawl/r/attempts/3")]).toEqual([
    2,
    "a\nb\nc\nkeep",
  ]);
});

test("a person's commit on the branch is taken in, and a checked-out branch is never moved", async () => {
  const w = world();
  const run = await runWith(w, ["touch a", "touch fixed"], ...QUICK, "--max-iterations", "1");
  w.git("checkout", "-q", "pawl/r");
  w.commit({ mine: "" });
  expect((await w.pawl("resume", "--max-iterations", "2")).stderr).toContain("is checked out");
  w.git("checkout", "-q", "main");
  expect([(await w.pawl("resume", "--max-iterations", "2")).code, run.changed()]).toEqual([0, ["a", "fixed", "mine"]]);
});

test("hooks get each event as JSON, and a failing before-hook holds the run", async () => {
  const w = world();
  const [events, open] = [flag(w, "events"), flag(w, "open")];
  const log = `cat >> ${events.path}`;
  w.commit({
    "pawl.yaml": JSON.stringify({ hooks: { before: `test -e ${open.path} && ${log}`, after: log, end: log } }),
  });
  const agent = scripted(w, "touch fixed");
  const pawl = w.start("run", "--json", ...QUICK, ...agent.flags);
  await until(() => pawl.seen.stderr.includes("The before hook failed"));
  expect(agent.calls()).toBe(0);
  open.set();
  await pawl.done;
  expect(
    events
      .read()
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { event: "before", iteration: 1 },
    { event: "after", n: 1, verdict: "accepted" },
    { event: "end", outcome: "done" },
  ]);
});

test("a limit on attempts per hour makes the run wait", async () => {
  const w = world({ "pawl.yaml": "limits: { attemptsPerHour: 2 }" });
  const agent = scripted(w, "touch file-$CALL");
  const pawl = w.start("run", "--json", ...QUICK, ...agent.flags);
  await until(() => pawl.seen.stderr.includes("at most 2 attempts an hour"));
  await w.pawl("stop");
  expect([(await pawl.done).code, agent.calls()]).toEqual([143, 2]);
});
