// Repositories as people have them.
import { chmodSync, cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flag, QUICK, runWith, scripted } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { CLI, until } from "../support/world.ts";

test.each([["merge"], ["rebase"], ["cherry-pick"], ["revert"]])(
  "a %s in progress is refused, unless --base is given",
  async (verb) => {
    const w = world({ a: "0" });
    w.git("switch", "-qc", "other");
    w.commit({ a: "1" });
    w.git("switch", "-q", "main");
    w.commit({ a: "2" });
    expect(() => w.git(verb, "other")).toThrow(verb);
    const flags = [...QUICK, ...scripted(w, "touch fixed").flags];
    const { code, stderr } = await w.pawl("run", ...flags);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`git ${verb} --abort`)]);
    expect((await w.pawl("run", ...flags, "--base", "other")).code).toBe(0);
  },
);

test("a filter works in the agent's git too, and what it encrypts may hold a secret", async () => {
  const w = world();
  const secret = (w.env.DEPLOY_TOKEN = "tok-4f9a-77c1-e0b2");
  for (const side of ["clean", "smudge"]) w.git("config", `filter.rot.${side}`, 'tr "a-z" "n-za-m"');
  w.commit({ ".gitattributes": "conf/* filter=rot", "conf/a": "plain" });
  const step = `rm conf/a; git checkout conf/a; cp conf/a fixed; echo ${secret} > conf/b`;
  const run = await runWith(w, [step], ...QUICK);
  expect([run.changed(), run.onBranch("fixed"), run.onBranch("conf/b")]).toEqual([
    ["conf/b", "fixed"],
    "plain",
    "gbx-4s9n-77p1-r0o2",
  ]);
});

test("modes and the case of names follow the workspace's disk, and not the checkout's", async () => {
  const w = world({ "button.js": "x" });
  w.git("config", "core.ignorecase", "true");
  w.git("config", "core.filemode", "false");
  await runWith(w, ["git mv button.js Button.js; touch fixed; chmod +x fixed"], ...QUICK);
  expect(w.git("ls-tree", "pawl/r").replaceAll(/ .*\t/g, " ")).toBe("100644 Button.js\n100755 fixed");
});

test.each([["--no-sandbox"], ["--in-place"]])(
  "a sparse, partial clone stays so, and loses no file (%s)",
  async (mode) => {
    const upstream = world({ "src/a": "a", "other/big": "far away" });
    upstream.git("config", "uploadpack.allowFilter", "true");
    const w = world();
    rmSync(join(w.repo, ".git"), { recursive: true });
    w.git("clone", "-q", "--filter=blob:none", "--sparse", `file://${upstream.repo}`, ".");
    w.git("sparse-checkout", "set", "src");
    const run = await runWith(w, ["mkdir new; echo * > new/seen"], "--check", "test -f new/seen", mode);
    expect([run.code, run.changed(), run.onBranch("new/seen")]).toEqual([0, ["new/seen"], "STATUS.md new src"]);
    expect(w.git("rev-list", "--objects", "--missing=print", "main")).toMatch(/^\?/m);
  },
);

test.for([["--no-sandbox"], ["--sandbox"], ["--sandbox", "--in-place"]])("SHA-256 (%s %s)", async (flags, { skip }) => {
  const w = world();
  skip(flags[0] === "--sandbox" && !w.link("bwrap"), "it needs bubblewrap");
  rmSync(join(w.repo, ".git"), { recursive: true });
  w.git("init", "-qb", "main", "--object-format=sha256");
  w.git("remote", "add", "origin", "https://user:hidden@example.invalid/r");
  w.commit({}, "Start");
  const run = await runWith(
    w,
    ["git log --format=%s > fixed; grep -h hidden .git/config >> fixed"],
    ...QUICK,
    ...flags,
  );
  expect([run.code, run.onBranch("fixed")]).toEqual([0, "Start"]);
});

test.each([
  ["https://user:hidden@example.invalid/a/r.git", "https://example.invalid/a/r.git"],
  ["https://hidden@example.invalid/a/r.git", "https://example.invalid/a/r.git"],
  ["ssh://git@example.invalid/a/r.git", "ssh://git@example.invalid/a/r.git"],
  ["git@example.invalid:a/r.git", "git@example.invalid:a/r.git"],
  ["https://example.invalid/a/r.git?token=hidden", "none"],
  ["ext::helper hidden", "none"],
  ["../beside.git", "none"],
])("a check that asks for the origin %s is told %s", async (url, shown) => {
  const w = world({ a: "" });
  w.git("remote", "add", "origin", url);
  const { code } = await w.pawl("check", "--check", `[ "$(git remote get-url origin || echo none)" = '${shown}' ]`);
  expect(code).toBe(0);
});

test("an agent's push goes nowhere", async () => {
  const w = world({ a: "" });
  w.git("remote", "add", "origin", "https://example.invalid/a/r.git");
  const run = await runWith(w, ["git push origin HEAD 2> fixed"], ...QUICK);
  expect(run.onBranch("fixed")).toContain("this-workspace-cannot-push' does not appear to be a git repository");
});

test("a repository that is moved during an attempt keeps that attempt's work", async () => {
  const w = world();
  const [working, moved] = [flag(w, "working"), flag(w, "moved")];
  const agent = scripted(w, `touch fixed; ${working.raise}; ${moved.await}`);
  const first = w.start("run", ...QUICK, ...agent.flags);
  await until(working.isSet);
  const cwd = join(w.base, "elsewhere");
  renameSync(w.repo, cwd);
  moved.set();
  expect([(await first.done).code, existsSync(w.repo)]).toEqual([1, false]);
  const { code } = await w.spawn([process.execPath, CLI, "resume"], { cwd }).done;
  expect([code, agent.calls()]).toEqual([0, 1]);
});

test("a copy of a repository gets workspaces of its own", async () => {
  const w = world();
  const run = await runWith(w, ["touch a", "touch fixed"], ...QUICK, "--max-iterations=1");
  const cwd = join(w.base, "copy");
  cpSync(w.repo, cwd, { recursive: true });
  await w.spawn([process.execPath, CLI, "resume", "--max-iterations=2"], { cwd }).done;
  expect(run.cwd(2)).not.toBe(run.cwd(1));
});

test("a read-only home, and files that the agent made unreadable, stop nothing", async ({ skip }) => {
  const w = world();
  const isRoot = process.getuid?.() === 0;
  skip(isRoot && !w.link("setpriv"), "root can read anything, and there is no setpriv to take that away");
  chmodSync(w.home, 0o555);
  const agent = scripted(w, "mkdir shut; echo 1 | tee fixed > shut/a; chmod 000 fixed shut");
  const plainUser = isRoot ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const { code } = await w.spawn([...plainUser, process.execPath, CLI, "run", "--name=r", ...QUICK, ...agent.flags])
    .done;
  expect([code, w.git("diff", "--name-only", "main", "pawl/r")]).toEqual([0, "fixed\nshut/a"]);
  expect(agent.cwd(1)).toContain(w.env.TMPDIR);
});

test.skipIf(process.platform !== "linux")("a file whose name is not UTF-8 ships", async () => {
  const w = world();
  const run = await runWith(w, [`touch fixed "$(printf 'caf\\351')" é😀`], ...QUICK);
  expect(run.changed()).toEqual(['"caf\\351"', "fixed", '"\\303\\251\\360\\237\\230\\200"']);
});
