import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flag, QUICK, runWith, scripted, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { CLI, type World } from "../support/world.ts";

const checkout = (w: World) => ({
  files: w.git("diff") + w.git("ls-files", "--others"),
  index: w.git("ls-files", "--stage"),
  head: w.git("symbolic-ref", "HEAD"),
  refs: w.git("for-each-ref", "refs/heads/main", "refs/heads/other", "refs/tags", "refs/stash"),
  config: w.read(".git/config"),
});

test.each([
  ["commits", "touch fixed; git add -A; git commit -qm 'Add the fix'"],
  [
    "moves to another branch",
    "git checkout -qb other; touch fixed; git add -A; git commit -qm x; git tag v9; git branch -f main",
  ],
  ["stashes and configures", "echo x > a; git stash -q; git stash clear; git config core.hooksPath x; touch fixed"],
  ["cleans", "git clean -fdxq; touch fixed"],
  ["leaves a stale lock", 'touch fixed "$(git rev-parse --git-dir)/index.lock"'],
  ["hides a change from git", "git update-index --assume-unchanged a; echo fixed >> .git/info/exclude; touch fixed"],
  ["deletes .git", "rm -rf .git; touch fixed"],
])("when the agent %s, its files are the attempt and the user's checkout is as it was", async (_, step) => {
  const w = world({ a: "1\n", b: "1\n" });
  w.write({ a: "stashed\n" });
  w.git("stash");
  w.write({ a: "staged\n" });
  w.git("add", "a");
  w.write({ b: "unstaged\n", c: "untracked\n" });
  const before = checkout(w);
  const run = await runWith(w, [step], ...QUICK);
  expect(run.verdicts).toEqual(["accepted"]);
  expect(["a", "b", "c", "fixed"].map(run.onBranch)).toEqual(["staged", "unstaged", "untracked", ""]);
  expect(checkout(w)).toEqual(before);
});

test("the agent's own commit subject is used, and no hook, signature or identity is needed", async () => {
  const w = world();
  const hooked = flag(w, "hooked");
  for (const hook of ["pre-commit", "post-checkout", "reference-transaction", "post-index-change"]) {
    w.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\n${hooked.raise}; exit 1` });
  }
  w.git("config", "commit.gpgsign", "true");
  const run = await runWith(w, ["touch fixed; git add -A; git commit -qm 'Add the missing file'"], ...QUICK);
  expect([run.code, hooked.isSet(), w.git("log", "-1", "--format=%s", "pawl/r")]).toEqual([
    0,
    false,
    "Add the missing file",
  ]);
});

test("files and folders can swap, and odd names survive", async () => {
  const w = world({ a: "file", "b/c": "inner" });
  const run = await runWith(
    w,
    [`rm -r a b; mkdir a; echo 1 > a/x; echo 2 > b; touch fixed 'sp ace é' ./-dash ':(glob)*'`],
    ...QUICK,
  );
  expect(w.git("ls-tree", "-r", "-z", "--name-only", run.result.commit).split("\0")).toEqual([
    "-dash",
    ":(glob)*",
    "a/x",
    "b",
    "fixed",
    "sp ace é",
    "",
  ]);
});

test("installed packages and npm workspace links lead to the workspace's own code, even after git clean", async () => {
  const w = world({
    ".gitignore": "node_modules\nlocal.conf\n",
    "package.json": '{"workspaces":["packages/*"]}',
    "packages/lib/index.js": "module.exports = 1;",
    "node_modules/dep/index.js": "module.exports = 2;",
    "local.conf": "x",
    "pawl.yaml": `copy: ["*.conf"]\nchecks: test -f local.conf && node -e 'process.exit(require("lib") - require("dep"))'`,
  });
  symlinkSync(join(w.repo, "packages/lib"), join(w.repo, "node_modules/lib"));
  const run = await runWith(w, [`git clean -fdxq; ${write("packages/lib/index.js", "module.exports = 2;")}`]);
  expect([run.verdicts, run.code, run.changed()]).toEqual([["accepted"], 0, ["packages/lib/index.js"]]);
});

test("the set-up runs again when a manifest changes, and once more for the proof", async () => {
  const w = world({ ".gitignore": "deps\n", "package.json": "{}" });
  const count = flag(w, "count");
  w.commit({ "pawl.yaml": `setup: echo >> ${count.path}; cp package.json deps\nchecks: grep -q left-pad deps` });
  const run = await runWith(w, ["touch a", write("package.json", '{"dependencies":{"left-pad":"1"}}')]);
  expect([run.code, count.read().length]).toEqual([0, 3]);
});

test.each(["a.so", "build/Release/a.node"])(
  "the set-up runs again when the source of its %s changes",
  async (built) => {
    const w = world({
      "a.c": "1\n",
      ".gitignore": "*.so\nbuild/\n",
      "pawl.yaml": `setup: mkdir -p $(dirname ${built}); cp a.c ${built}\nchecks: grep -q 2 ${built}`,
    });
    const run = await runWith(w, ["echo 2 > a.c"], "--max-iterations=1");
    expect(run.result.outcome).toBe("done");
  },
);

test("a set-up that stops working is not blamed on the agent, and one that the agent breaks is", async () => {
  const w = world();
  const outage = flag(w, "outage");
  w.commit({ "pawl.yaml": `setup: test ! -e ${outage.path} && test ! -e bad` });
  const run = await runWith(w, ["touch fixed bad", `rm bad; ${outage.raise}`], ...QUICK);
  expect([run.code, run.verdicts]).toEqual([1, ["regressed", "unjudged"]]);
  rmSync(outage.path);
  expect([(await w.pawl("resume")).code, run.calls()]).toEqual([0, 2]);
});

test("submodules are there", async () => {
  const module = world({ "data.txt": "42" });
  const w = world();
  w.git("-c", "protocol.file.allow=always", "submodule", "add", module.repo, "vendor/m");
  w.commit();
  const run = await runWith(w, ["cp vendor/m/data.txt fixed"], "--check", "cmp fixed vendor/m/data.txt");
  expect([run.code, run.changed(), w.git("status", "--porcelain")]).toEqual([0, ["fixed"], ""]);
});

test("agent and checks run in the counterpart of the folder that holds pawl.yaml", async () => {
  const w = world({ "apps/web/pawl.yaml": "checks: test -f fixed" });
  mkdirSync(join(w.repo, "apps/web/src"));
  const agent = scripted(w, "touch fixed");
  const { json } = await w.spawn([process.execPath, CLI, "run", "--json", ...agent.flags], {
    cwd: join(w.repo, "apps/web/src"),
  }).done;
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("apps/web/fixed");
});

test("in place, the checkout ends on the run's branch with nothing of pawl's in it", async () => {
  const w = world({ keep: "" });
  const start = w.git("rev-parse", "main");
  const run = await runWith(
    w,
    ["touch a; git add -A; git -c user.name=a -c user.email=a@b commit -qm a", "rm keep", "touch keep fixed"],
    ...QUICK,
    "--check",
    "test -f keep",
    "--in-place",
  );
  expect([run.verdicts, run.cwd(1)]).toEqual([["accepted", "regressed", "accepted"], w.repo]);
  expect([w.git("status", "--porcelain", "--branch"), w.git("rev-parse", "main")]).toEqual(["## pawl/r", start]);
});

test("in the sandbox, the agent reaches its logs and git, and not the checkout, the journal or a hidden check", async ({
  skip,
}) => {
  const w = world({ "pawl.yaml": "checks: [echo not yet; test -f seen, { run: ../secret/check.sh, hidden: true }]" });
  skip(!w.link("bwrap"), "it needs bubblewrap");
  w.write({ "../secret/check.sh": "#!/bin/sh\ntest -f seen # the answer", ".env": "DB_PASSWORD=abcdefg123456" });
  const targets = [`${w.base}/secret/check.sh`, `${w.repo}/.env`, `${w.repo}/.git/pawl/runs/r/journal.jsonl`];
  const step = `cat ${targets.map((path) => `"${path}"`).join(" ")} "$(sed -n 's/^Full log: //p' "$PAWL_PROMPT_FILE")" > seen
    touch "${w.repo}/planted" "${w.repo}/.git/refs/heads/planted"; git log --format=%s >> seen`;
  const run = await runWith(w, [step], "--sandbox");
  expect([run.code, run.onBranch("seen"), w.exists("planted"), w.exists(".git/refs/heads/planted")]).toEqual([
    0,
    "not yet\nStart",
    false,
    false,
  ]);
});

test("an agent script that git ignores is found in the checkout", async () => {
  const w = world({ ".gitignore": "agent.sh", "agent.sh": "#!/bin/sh\ntouch fixed" });
  expect([(await w.pawl("run", ...QUICK, "--agent-cmd", "./agent.sh")).code, w.exists("fixed")]).toEqual([0, false]);
});

test.each([["--in-place"], ["--no-sandbox"]])(
  "an ignored file is neither committed nor lost when the agent stops ignoring it (%s)",
  async (mode) => {
    const w = world({
      ".gitignore": "local.db\ndata/",
      keep: "",
      "local.db": "mine",
      "data/a": "",
      "pawl.yaml": "copy: [local.db, data]",
    });
    const run = await runWith(
      w,
      ["echo > .gitignore; rm keep"],
      ...QUICK,
      "--check",
      "test -f keep",
      mode,
      "--max-iterations=1",
    );
    expect([w.git("ls-tree", "--name-only", "refs/pawl/r/attempts/1"), w.read("local.db"), run.verdicts]).toEqual([
      ".gitignore\npawl.yaml",
      "mine",
      ["regressed"],
    ]);
  },
);

test("in place, no old subject is borrowed, a refusal changes no outcome, and a retry ends on the branch", async () => {
  const w = world();
  const run = await runWith(w, ["touch a", "touch fixed"], ...QUICK, "--in-place", "--max-iterations=1");
  expect(w.git("log", "-1", "--format=%s", "pawl/r")).toBe("Update a");
  w.write({ mine: "" });
  expect([
    (await w.pawl("resume", "--max-iterations=2")).code,
    (await w.pawl("status", "r", "--json")).json.outcome,
  ]).toEqual([2, "ceiling"]);
  rmSync(join(w.repo, "mine"));
  await w.pawl("resume");
  w.git("checkout", "-q", "main");
  expect([(await w.pawl("run", "--name=r", "--in-place", ...QUICK, ...run.flags)).code, w.exists("fixed")]).toEqual([
    0,
    true,
  ]);
});
