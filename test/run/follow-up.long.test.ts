import { join } from "node:path";
import { expect, test } from "vitest";
import { append, QUICK, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const DONE = append("STATUS.md", "DONE");
const checks = (line: string) => append("STATUS.md", `CHECK: ${line}`);

test("a follow-up is a goal of its own, examined and proved from the branch's tip", async () => {
  const w = world();
  const run = await runWith(w, ["touch fixed", `touch README; ${DONE}`, checks("test -f README")], ...QUICK);
  const { json } = await w.pawl("resume", "r", "also add a README", "--json");
  expect(json).toMatchObject({ outcome: "done", provedBy: ["test -f README"] });
  expect(run.briefing(2)).toMatch(/^# Goal\n\nalso add a README\n[^]*make the checks pass/);
  expect(run.briefing(3)).not.toContain("fixed |");
  expect(w.git("log", "-1", "--format=%s", "pawl/r")).toBe("Also add a README");
  expect([(await w.pawl("resume", "r")).code, run.calls()]).toEqual([0, 3]);
});

test("the first goal's proof does not prove a follow-up", async () => {
  const w = world();
  await runWith(w, ["touch fixed", `touch README; ${DONE}`, ""], ...QUICK);
  expect((await w.pawl("resume", "r", "also add a README")).code).toBe(5);
});

test("a follow-up does not settle a doubt about the goal before it", async () => {
  const w = world();
  const steps = [`touch b; ${DONE}`, "", `touch README; ${DONE}`, checks("test -f README")];
  await runWith(w, steps, "tidy up", "--check=true");
  const { json } = await w.pawl("resume", "r", "also add a README", "--max-iterations=9", "--json");
  expect(json).toMatchObject({ outcome: "needs-person", reason: expect.stringContaining("Before the follow-up") });
});

test("a follow-up waits until the goal before it is met", async () => {
  const w = world();
  const run = await runWith(w, ["touch a", "touch fixed", "touch README"], ...QUICK, "--max-iterations=1");
  await w.pawl("resume", "r", "also add a README", "--max-iterations=3");
  expect([2, 3].map((call) => run.briefing(call).includes("also add a README"))).toEqual([false, true]);
});

test("--drop takes one attempt back, and refuses one that later work builds on", async () => {
  const w = world();
  const run = await runWith(w, ["touch junk", "echo 1 > a", "echo 2 > a; touch fixed"], ...QUICK);
  expect(await w.pawl("resume", "r", "--drop=2")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--from 1"),
  });
  const { json } = await w.pawl("resume", "r", "--drop=1", "--json");
  expect([json.outcome, run.changed(), run.calls()]).toEqual(["done", ["a", "fixed"], 3]);
  expect(json.attempts.map((it: any) => it.landed)).toEqual([false, true, true]);
  expect((await w.pawl("resume", "r", "--drop=1")).code).toBe(2);
});

test("a task whose attempt is dropped is worked again", async () => {
  const w = world({ "plan.md": "- [ ] T1 Make a\n  - check: `test -f a`\n- [ ] T2 Make b\n  - check: `test -f b`\n" });
  const run = await runWith(w, ["echo bad > a", "touch b", "echo good > a"], "--tasks=plan.md", "--check=true");
  expect((await w.pawl("resume", "r", "--drop=1")).code).toBe(0);
  expect(run.briefing(3)).toMatch(/Make a[^]*I took back attempt 1/);
  expect([run.onBranch("a"), run.onBranch("plan.md").match(/\[x\]/g)?.length]).toEqual(["good", 2]);
});

test("a commit keeps the agent's body, and its sign-off is the user's", async () => {
  const w = world();
  w.git("config", "user.name", "Test");
  w.git("config", "user.email", "test@example.invalid");
  await runWith(w, ['touch fixed; git add fixed; git commit -qs -m "Add the file" -m "It was missing."'], ...QUICK);
  expect(w.git("log", "-1", "--format=%B", "pawl/r")).toMatch(/^Add the file\n\nIt was missing\.\n\nGoal: /);
  const signOff = w.git("log", "-1", "--format=%(trailers:key=Signed-off-by)", "pawl/r");
  expect(signOff).toBe("Signed-off-by: Test <test@example.invalid>");
});

test.each([
  ["is signed", 'echo "[GNUPG:] x\n[GNUPG:] SIG_CREATED " >&2; echo signature', true],
  ["is not signed with a locked key", 'case "$*" in *pinentry-mode=error*) exit 2;; esac; sleep 600', false],
])("a commit %s", async (_, program, isSigned) => {
  const w = world();
  w.write({ ".git/gpg": `#!/bin/sh\ncat > /dev/null\n${program}\n` });
  w.git("config", "gpg.program", join(w.repo, ".git/gpg"));
  w.git("config", "commit.gpgsign", "true");
  const { code } = await runWith(w, ["touch fixed"], ...QUICK);
  expect([code, w.git("cat-file", "commit", "pawl/r").includes("gpgsig signature")]).toEqual([0, isSigned]);
});
