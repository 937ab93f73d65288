import { expect, test } from "vitest";
import { remoteOf } from "../support/remote.ts";
import { append, flag, QUICK, runWith, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const KEY = `-----BEGIN PRIVATE KEY-----\n${"QUJD".repeat(20)}\n-----END PRIVATE KEY-----\n`;

test("a file ships whatever its name, and so does an ordinary value from the user's .env", async () => {
  const w = world({ ".gitignore": "/.env", "certs/old.pem": KEY, "compose.yaml": "password: postgres123" });
  w.write({ ".env": "AUTH_URL=http://localhost:3000\nDB_PASSWORD=postgres123\n" });
  const steps = [
    write("chart/secret.yaml", "token: {{ .Values.token | b64enc }}"),
    write("ca.pem", "-----BEGIN CERTIFICATE-----"),
    write(".env.test", "JWT_SECRET=test-secret-0123456789"),
    write("fixed", "http://localhost:3000 postgres123"),
    "mv certs/old.pem certs/new.pem",
  ];
  const run = await runWith(w, [steps.join("; ")], ...QUICK);
  expect([run.code, run.changed()]).toEqual([
    0,
    [".env.test", "ca.pem", "certs/new.pem", "chart/secret.yaml", "fixed"],
  ]);
});

test.each([
  ["a key", write("notes.txt", KEY), "notes.txt"],
  ["a very large file", "head -c 11000000 /dev/zero > big.bin", "big.bin"],
  ["a repository", "git init -q inner; touch inner/a", "inner/a"],
])("%s is held back, outlives clean, and keeps the run from being done", async (_, step, path) => {
  const w = world();
  const run = await runWith(w, [`${step}; touch fixed`], ...QUICK);
  await w.pawl("clean");
  expect([run.result.outcome, run.changed(), w.exists(`.git/pawl-held/r/1/${path}`)]).toEqual([
    "needs-person",
    ["fixed"],
    true,
  ]);
  expect((await w.pawl("resume", "--json")).json.outcome).toBe("needs-person");
});

test.each([
  ["commit", ["fixed", "test.key"]],
  ["drop", ["fixed"]],
])("heldBack.%s finishes the run with no agent", async (key, files) => {
  const w = world();
  const run = await runWith(w, [`${write("test.key", KEY)}; touch fixed`], ...QUICK);
  w.write({ "pawl.yaml": `heldBack: { ${key}: ["*.key"] }` });
  expect([(await w.pawl("resume")).code, run.calls(), run.changed()]).toEqual([0, 1, files]);
});

test("no check sees a held file, and letting it through mends a run that was stuck for it", async () => {
  const w = world();
  const run = await runWith(w, [write("fixed", KEY)], ...QUICK);
  expect([run.result.outcome, run.changed()]).toEqual(["needs-person", []]);
  w.write({ "pawl.yaml": "heldBack: { commit: [fixed] }" });
  expect([(await w.pawl("resume")).code, run.changed()]).toEqual([0, ["fixed"]]);
});

test("the next agent gets a held edit back, in a new workspace too, and can mend it", async () => {
  const w = world({ "app.js": "old\n" });
  const secret = (w.env.DEPLOY_TOKEN = "tok-4f9a-77c1-e0b2");
  const steps = [
    `${append("app.js", "work")}; ${append("app.js", secret)}`,
    "grep -v tok- app.js > fixed; cp fixed app.js",
  ];
  const run = await runWith(w, steps, ...QUICK, "--max-iterations=1");
  await w.pawl("clean");
  expect([(await w.pawl("resume", "--max-iterations=2")).code, run.onBranch("app.js")]).toEqual([0, "old\nwork"]);
  expect(run.briefing(2)).toContain("app.js: it holds the value of DEPLOY_TOKEN");
});

test("in place, a held file leaves the checkout clean", async () => {
  const w = world();
  const run = await runWith(w, [`${write("id", KEY)}; touch fixed`], ...QUICK, "--in-place");
  expect([run.result.outcome, w.git("status", "--porcelain"), w.read(".git/pawl-held/r/1/id")]).toEqual([
    "needs-person",
    "",
    KEY,
  ]);
});

test("the secrets of dotenv files at any depth are masked and held back", async () => {
  const w = world({ ".gitignore": ".env\n.envrc" });
  w.write({ "apps/api/.env": "DB_PASSWORD=nested-1a2b3c4d", ".envrc": "use flake\nexport API_SECRET=direnv-5e6f7a8b" });
  const show = `cat "${w.repo}/apps/api/.env" "${w.repo}/.envrc"`;
  const run = await runWith(w, [`${show} > copied; touch fixed`], "--check", `${show}; test -f fixed`);
  expect(run.briefing(1)).toContain("[secret DB_PASSWORD]");
  expect(run.briefing(1)).toContain("[secret API_SECRET]");
  expect(run.changed()).toEqual(["fixed"]);
});

test("the sandbox hides dotenv files at any depth", async ({ skip }) => {
  const w = world({ ".gitignore": "*.env" });
  skip(!w.link("bwrap"), "it needs bubblewrap");
  w.write({ "apps/api/prod.env": "A=hidden", "apps/api/other": "shown" });
  const run = await runWith(w, [`cat "${w.repo}"/apps/api/* > fixed`], ...QUICK, "--sandbox");
  expect(run.onBranch("fixed")).toBe("shown");
});

test("a run that is pushed takes the user's staged files and not the untracked ones", async () => {
  const w = world();
  const remote = remoteOf(w);
  w.write({ "customers.csv": "private", staged: "" });
  w.git("add", "staged");
  const run = await runWith(w, ["touch fixed"], ...QUICK, "--push");
  expect(remote.git("log", "--all", "--format=%H", "--", "customers.csv")).toBe("");
  expect(remote.git("ls-tree", "--name-only", "pawl/r")).toBe("fixed\nstaged");
  expect(run.result.notices.join()).toContain("customers.csv");
});

test("a run that began with untracked files is not pushed later, until they are added", async () => {
  const w = world();
  const remote = remoteOf(w);
  w.write({ "customers.csv": "private", ".env": "A=1" });
  const run = await runWith(w, ["touch fixed"], ...QUICK);
  expect(run.changed()).toEqual(["customers.csv", "fixed"]);
  expect([(await w.pawl("resume", "--push")).code, remote.refs()]).toEqual([2, ["refs/heads/main"]]);
  w.git("add", "customers.csv");
  expect((await w.pawl("resume", "--push")).code).toBe(0);
});

test("an agent's local settings reach every attempt as the user wrote them, and no commit", async () => {
  const w = world({ ".gitignore": "*.local.*", ".claude/settings.json": "{}", "app/a": "" });
  w.write({
    ".claude/settings.local.json": "deny ",
    ".claude/skills/tidy/SKILL.md": "skill ",
    "app/CLAUDE.local.md": "mine ",
  });
  const seen = flag(w, "seen");
  const look = `cat .claude/settings.local.json .claude/skills/tidy/SKILL.md app/CLAUDE.local.md >> ${seen.path}`;
  const steps = [
    `${look}; git clean -fdxq; echo allow > .claude/settings.local.json`,
    `${look}; touch fixed; git add -f .`,
  ];
  const run = await runWith(w, steps, ...QUICK);
  expect([seen.read(), run.changed()]).toEqual(["deny skill mine ".repeat(2), ["fixed"]]);
});

test("held files go with their run only by force, even once its branch is merged", async () => {
  const w = world();
  await runWith(w, [`${write("id", KEY)}; touch fixed`], ...QUICK);
  w.git("merge", "-q", "pawl/r");
  expect([(await w.pawl("rm", "r")).code, w.exists(".git/pawl-held/r")]).toEqual([2, true]);
  expect([(await w.pawl("rm", "r", "--force")).code, w.exists(".git/pawl-held/r")]).toEqual([0, false]);
});
