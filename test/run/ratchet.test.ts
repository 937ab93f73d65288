// What the ratchet does to the branch and the workspace. Its verdicts are in test/judge/tables, and its flakes in test/core.
import { expect, test } from "vitest";
import { flag, NAMESAKES, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

test("a regression is dropped after two failed repairs, and one that is repaired lands with its work", async () => {
  const w = world({ ...NAMESAKES, "test/new": "" });
  const run = await runWith(w, ["rm old; touch a", "touch b", "touch c", "mv old new", "touch old"]);
  expect([run.code, run.verdicts]).toEqual([0, [...Array(4).fill("regressed"), "accepted"]]);
  expect([run.changed(), w.git("rev-list", "--count", "main..pawl/r")]).toEqual([["new"], "1"]);
  expect(run.briefing(2)).toMatch(/Attempt 1 broke what passed before.*\n.*old/);
  expect(run.briefing(2)).toContain("Full log: ");
  expect(run.briefing(4)).toContain("two repairs failed");
  expect(w.git("ls-tree", "--name-only", "refs/pawl/r/attempts/1", "a", "old")).toBe("a");
});

test("checks run side by side, in `after` order, and one that fails only in company is not the agent's fault", async () => {
  const w = world();
  const [a, b, port] = [flag(w, "a"), flag(w, "b"), flag(w, "port")];
  const greedy = `mkdir ${port.path} && sleep 0.5 && rmdir ${port.path}`;
  const checks = [
    { name: "a", run: `${a.raise}; ${b.await}` },
    { name: "b", run: `${b.raise}; ${a.await}` },
    { name: "use", run: "test -f built && test -f fixed", after: ["build"] },
    { name: "build", run: "sleep 0.2; touch built" },
    { name: "one", run: greedy },
    { name: "two", run: `${greedy} # again` },
  ];
  w.commit({ "pawl.yaml": JSON.stringify({ checks: [...checks.slice(4), ...checks.slice(0, 4)] }) });
  const run = await runWith(w, ["touch fixed"]);
  expect([run.code, run.verdicts]).toEqual([0, ["accepted"]]);
});

test("a check that flakes once in the proof costs no agent call", async () => {
  const w = world();
  const runs = flag(w, "runs");
  const run = await runWith(
    w,
    ["touch fixed"],
    "--check",
    `echo >> ${runs.path}; test -f fixed && test $(wc -l < ${runs.path}) != 3`,
  );
  expect([run.code, run.calls(), run.result.flaky.length]).toEqual([0, 1, 1]);
});
