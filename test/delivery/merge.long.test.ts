import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remoteOf } from "../support/remote.ts";
import {
  append,
  CALC,
  FIX_ADD,
  flag,
  GREEN,
  NO_NPM,
  QUICK,
  replace,
  runWith,
  testFile,
  write,
} from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import type { World } from "../support/world.ts";

const files = (w: World, revision = "main") => w.git("ls-tree", "-r", "--name-only", revision).split("\n");
const status = async (w: World) => (await w.pawl("status", "r")).stdout;
/** Every name that `uses` lists is a file. */
const USES = ["--check", "test -f uses && xargs ls < uses"];

test("a run is shown, proved with a base that has moved, merged and removed without a trace", async () => {
  const w = world({ mine: "1\n" });
  const ran = flag(w, "ran");
  await runWith(w, ["touch fixed"], "--check", `ls >> ${ran.path}; test -f fixed`);
  w.commit({ later: "" });
  w.write({ mine: "2\n", untracked: "" });
  expect(await status(w)).toMatch(/main has moved by 1 commit[^]*pawl merge r/);
  expect((await w.pawl("diff", "--stat")).stdout).toMatch(/^ fixed \| 0\n 1 file changed/);
  expect(await w.pawl("rm", "r")).toMatchObject({ code: 2, stderr: expect.stringContaining("work that main lacks") });

  expect((await w.pawl("merge", "--json")).json).toMatchObject({ outcome: "merged", into: "main" });
  expect(ran.read()).toContain("fixed\nlater\n");
  expect(files(w)).toEqual(["fixed", "later", "mine"]);
  expect(w.git("log", "--first-parent", "-2", "--format=%s")).toBe("Merge pawl/r into main\nChange files");
  expect(w.git("status", "--short")).toBe(" M mine\n?? untracked");
  expect(await status(w)).toMatch(/^Done [^]*Merged\. [^]*pawl rm r/m);
  expect((await w.pawl("merge", "--json")).json.outcome).toBe("already-merged");

  expect((await w.pawl("rm", "r")).code).toBe(0);
  expect(w.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect(existsSync(join(w.home, "pawl-workspaces"))).toBe(false);
  expect(existsSync(join(w.repo, ".git/pawl/runs/r"))).toBe(false);
});

test("a merge that is clean and red moves neither branch, and a resume mends it", async () => {
  const w = world({ old: "" });
  const run = await runWith(w, ["echo old > uses", "echo new > uses"], ...USES);
  w.git("mv", "old", "new");
  w.commit();
  const before = w.git("rev-parse", "main", "pawl/r");
  expect(await w.pawl("merge", "r")).toMatchObject({ code: 5, stdout: expect.stringContaining("pawl resume r") });
  expect(w.git("rev-parse", "main", "pawl/r")).toBe(before);
  expect(await status(w)).toMatch(/Needs you +Together with main, the checks fail/);
  expect(await status(w)).not.toContain("pawl merge");

  expect((await w.pawl("resume", "r")).code).toBe(0);
  expect(run.briefing(2)).toContain("main has been merged into this work");
  expect((await w.pawl("merge", "r")).code).toBe(0);
  expect(w.read("uses")).toBe("new\n");
});

test("a conflict that no check can see is resolved by an agent, and no commit keeps its markers", async () => {
  const w = world({ README: "a\n" });
  const done = append("STATUS.md", "DONE");
  const run = await runWith(w, ["echo b > README; touch fixed", done, `echo bc > README; ${done}`], ...QUICK);
  w.commit({ README: "c\n" });
  expect((await w.pawl("merge", "--json")).json).toMatchObject({ outcome: "conflict", conflicts: ["README"] });
  const { json } = await w.pawl("resume", "r", "--json");
  expect([json.outcome, run.calls()]).toEqual(["done", 3]);
  expect((await w.pawl("merge")).code).toBe(0);
  expect(w.read("README")).toBe("bc\n");
  expect(w.git("log", "-p", "-m", "main")).not.toContain("<<<<<<<");
});

test("a test of the run's that the base has made stale is mended with no proposal, and the user's are still held", async () => {
  const w = world(GREEN);
  const added = "test/more.test.mjs";
  const rename = (path: string) => `sed -i s/calc.add/calc.sum/ ${path}`;
  const gut = `echo > test/calc.test.mjs; ${replace("src/calc.mjs", "=> -a", "=> +a")}`;
  const steps = [
    write(added, testFile('test("more", () => calc.add(1, 1));')),
    gut,
    `git checkout -q HEAD~ -- .; ${rename(added)}`,
  ];
  await runWith(w, steps, "--check=node --test", `--check=test -f ${added}`);
  w.commit({
    "src/calc.mjs": GREEN["src/calc.mjs"].replace("add", "sum"),
    "test/calc.test.mjs": GREEN["test/calc.test.mjs"].replace("calc.add", "calc.sum"),
  });
  expect((await w.pawl("merge")).code).toBe(5);
  const { json } = await w.pawl("resume", "--json");
  expect([json.outcome, json.attempts.map((it: any) => it.verdict)]).toEqual([
    "done",
    ["accepted", "regressed", "accepted"],
  ]);
});

test("a red merge that the user mends on their side needs no agent", async () => {
  const w = world({ old: "" });
  await runWith(w, ["echo old > uses"], ...USES);
  w.git("rm", "-q", "old");
  w.commit();
  expect((await w.pawl("merge")).code).toBe(5);
  w.commit({ old: "" });
  expect((await w.pawl("merge")).code).toBe(0);
  expect((await w.pawl("status", "r", "--json")).json.outcome).toBe("done");
});

test.each(["left", "committed"])("a run that began with uncommitted work merges when that is %s", async (fate) => {
  const w = world({ a: "1\n" });
  w.write({ a: "2\n", added: "mine\n" });
  await runWith(w, ["echo 3 > a; touch fixed"], ...QUICK);
  if (fate === "committed") w.commit();
  expect((await w.pawl("merge")).code).toBe(0);
  expect([w.read("a"), w.read("added"), w.git("status", "--short")]).toEqual(["3\n", "mine\n", ""]);
});

test.each(["edited", "staged", "ignored"])("a file that is %s since is never overwritten", async (kind) => {
  const w = world({ a: "1\n" });
  await runWith(w, ["echo 2 > a; touch fixed"], ...QUICK);
  const path = kind === "ignored" ? "fixed" : "a";
  w.write({ [path]: "mine\n", ".git/info/exclude": "fixed\n" });
  if (kind === "staged") {
    w.git("add", "a");
    w.write({ a: "1\n" });
  }
  const look = () => [w.git("rev-parse", "main"), w.read(path), w.git("show", ":a")];
  const before = look();
  expect(await w.pawl("merge")).toMatchObject({ code: 2, stderr: expect.stringContaining(`changes to ${path}.`) });
  expect(look()).toEqual(before);
});

test.each(["fixed/mine", "made"])(
  "the ignored %s does not give way to a file or a folder of the run's",
  async (path) => {
    const w = world();
    await runWith(w, ["mkdir made; touch fixed made/a"], ...QUICK);
    w.write({ [path]: "mine\n", ".git/info/exclude": `/${path}\n` });
    expect([(await w.pawl("merge")).code, w.read(path)]).toEqual([2, "mine\n"]);
  },
);

test("a proposal blocks the merge while it is open, and while its rejection is not mended", async () => {
  const w = world({ ...CALC, ...NO_NPM });
  const overrule = `${FIX_ADD}; ${replace("test/calc.test.mjs", "(2), 4", "(2), 6")}`;
  await runWith(w, [`${overrule}; ${append("STATUS.md", "PROPOSE: it triples")}`]);
  expect(await w.pawl("merge")).toMatchObject({ code: 2, stderr: expect.stringContaining("proposal p1") });
  await w.pawl("reject", "it doubles");
  expect(await w.pawl("merge")).toMatchObject({ code: 2, stderr: expect.stringContaining("rejecting p1") });
});

test("an unfinished run merges with the failures that it began with", async () => {
  const w = world({ ...CALC, ...NO_NPM });
  await runWith(w, [FIX_ADD], "--max-iterations=1");
  expect(await status(w)).toMatch(/Safe, but unfinished\. .*1 failure left/);
  expect((await w.pawl("merge")).code).toBe(0);
  expect(w.read("src/calc.mjs")).toContain("a + b");
  // The proof of that merge is no proof of the goal.
  expect((await w.pawl("resume", "r")).code).toBe(3);
});

test("a person's commit on the branch is named, and proved before it is merged", async () => {
  const w = world();
  await runWith(w, ["touch fixed"], ...QUICK);
  w.git("switch", "-q", "pawl/r");
  w.git("mv", "fixed", "broken");
  w.commit();
  w.git("switch", "-q", "main");
  expect(await status(w)).toContain("1 commit that pawl never proved");
  expect((await w.pawl("merge", "--json")).json.outcome).toBe("red");
});

test("a run that was fetched from a remote merges", async () => {
  const w = world();
  const remote = remoteOf(w);
  await remote.clone().pawl("run", "--name=r", ...QUICK, "--push", "--agent-cmd", "touch fixed");
  w.commit({ later: "" });
  w.git("fetch", "-q", "origin", "refs/pawl/*:refs/pawl/*");
  expect((await w.pawl("merge", "r")).code).toBe(0);
  expect(files(w)).toEqual(["fixed", "later"]);
});

test("a squash is one commit, and a follow-up to the same lines merges after it", async () => {
  const w = world();
  const check = append("STATUS.md", "CHECK: grep -q two fixed");
  const steps = ["touch a", "echo one > fixed", `echo two > fixed; ${append("STATUS.md", "DONE")}`, check];
  await runWith(w, steps, ...QUICK);
  await w.pawl("merge", "--squash");
  expect(w.git("log", "-1", "--format=%B", "main")).toMatch(/^Make the checks pass\n\n\* Update a\n\* Update fixed\n/);
  expect((await w.pawl("resume", "r", "say two")).code).toBe(0);
  expect((await w.pawl("merge", "--squash")).code).toBe(0);
  expect([w.read("fixed"), w.git("rev-list", "--count", "main")]).toEqual(["two\n", "3"]);
  expect((await w.pawl("rm", "r")).code).toBe(0);
});

test("a follow-up to the same lines merges after a merge with a base that had moved", async () => {
  const w = world();
  const check = append("STATUS.md", "CHECK: grep -q two fixed");
  await runWith(w, ["echo one > fixed", `echo two > fixed; ${append("STATUS.md", "DONE")}`, check], ...QUICK);
  w.commit({ later: "" });
  await w.pawl("merge");
  await w.pawl("resume", "r", "say two");
  expect((await w.pawl("diff")).stdout).toMatch(/\n-one\n\+two\n$/);
  expect([(await w.pawl("merge")).code, w.read("fixed")]).toEqual([0, "two\n"]);
});

test("--force removes unmerged work and a damaged journal, and no other run", async () => {
  const w = world();
  await runWith(w, [write("fixed", "")], ...QUICK);
  await runWith(w, ["touch fixed"], ...QUICK, "--name", "r-2");
  w.write({ ".git/pawl/runs/r/journal.jsonl": "{\n".repeat(9999) });
  expect((await w.pawl("rm", "r", "--force")).code).toBe(0);
  expect(w.git("for-each-ref")).not.toMatch(/pawl\/r(\/|$)/m);
  expect((await w.pawl("merge", "r-2")).code).toBe(0);
});

test("nothing is merged into a branch that is being rebased, or whose worktree is gone", async () => {
  const w = world({ a: "1\n" });
  await runWith(w, ["touch fixed"], ...QUICK);
  w.commit({ a: "2\n" });
  const tip = w.git("rev-parse", "main");
  expect(() => w.git("rebase", "--exec", "false", "HEAD~1")).toThrow();
  expect(await w.pawl("merge")).toMatchObject({ code: 2, stderr: expect.stringContaining("`git rebase` of main") });

  w.git("rebase", "--abort");
  w.git("switch", "-q", "-c", "other");
  w.git("worktree", "add", "-q", "../linked", "main");
  rmSync(join(w.base, "linked"), { recursive: true });
  expect(await w.pawl("merge")).toMatchObject({ code: 2, stderr: expect.stringContaining("git worktree prune") });
  expect(w.git("rev-parse", "main")).toBe(tip);
});
