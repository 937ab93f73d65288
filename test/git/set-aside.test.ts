import { expect, test } from "vitest";
import { QUICK, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const AS_BRIEFED = `$(sed -n 's/.*\`\\(git .*\\)\` brings it back.*/\\1/p' "$PAWL_PROMPT_FILE")`;
const COMMIT = "git add -A; git commit -qm Work";

test.each([
  ["a stash", "echo work > fixed; git stash -qu"],
  ["a side branch", `git switch -qc side; echo work > fixed; ${COMMIT}; git switch -q -`],
  ["the run's branch, which it then left", `echo work > fixed; ${COMMIT}; git switch -q main`],
  ["a detached commit", `git switch -q --detach; echo work > fixed; ${COMMIT}; git switch -q pawl/r`],
])("work in %s is kept, and the next agent is told how to get it", async (_, step) => {
  const w = world({ a: "" });
  const run = await runWith(w, [step, AS_BRIEFED], ...QUICK, "--max-iterations=1");
  await w.pawl("clean");
  w.git("gc", "-q", "--prune=now");
  expect([(await w.pawl("resume", "--max-iterations=2")).code, run.onBranch("fixed")]).toEqual([0, "work"]);
  expect(w.git("stash", "list")).toBe("");
});

test("commits that are in the agent's files get no ref of their own", async () => {
  const w = world();
  await runWith(w, [`git switch -qc side; touch fixed; ${COMMIT}`], ...QUICK);
  expect(w.git("for-each-ref", "refs/pawl/r/set-aside")).toBe("");
});
