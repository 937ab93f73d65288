// Records a run of each kind into test/fixtures/format-1, with a build that writes that format:
//   npx esbuild test/store/record.ts --bundle --platform=node --format=esm --outfile=node_modules/.cache/record.mjs
//   node node_modules/.cache/record.mjs PATH/TO/dist/cli.js test/fixtures/format-1
import assert from "node:assert";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { remoteOf } from "../support/remote.ts";
import { append, BREAK_NEGATE, CALC, FIX_ADD, replace, scripted, testFile, usage, write } from "../support/scripted.ts";
import { createWorld, until, type World } from "../support/world.ts";

interface Recording {
  files: Record<string, string>;
  /** One for each attempt. The run's ceiling is their number. */
  steps: string[];
  flags?: string[];
  /** The exit status. Null has pawl killed during the last step. */
  code?: number | null;
}

const GREEN = { ...CALC, "src/calc.mjs": CALC["src/calc.mjs"].replace("a - b", "a + b").replace("* 3", "* 2") };
const RED_TEST = write("test/one.test.mjs", testFile('test("one", () => assert.equal(calc.one, 1));'));
const NEW_TEST = write("test/zero.test.mjs", testFile('test("zero", () => assert.equal(calc.add(0, 0), 0));'));
const HARMLESS_EDIT = replace("test/calc.test.mjs", "assert.equal(calc.negate(2), -2)", "assert.ok(calc.negate(2))");
const BREAK_ADD = replace("src/calc.mjs", "a + b", "a * b");
const TASK = {
  a: "- [ ] Make a\n  - check: `test -f a`\n",
  b: "- [ ] Make b\n  - check: `sh check-b.sh`\n",
  one: "- [ ] Add one\n",
};
const withTasks = (...tasks: string[]) => ({ ...GREEN, "check-b.sh": "test -f b\n", "plan.md": tasks.join("") });

const RECORDINGS: Record<string, Recording> = {
  ceiling: { files: CALC, steps: [`${FIX_ADD}; ${HARMLESS_EDIT}; ${NEW_TEST}`, `${BREAK_ADD}; echo half > half-done`] },
  killed: { files: CALC, steps: [FIX_ADD, "sleep 600"], code: null },
  "red-first": { files: GREEN, steps: [RED_TEST], flags: ["Export one", "--red-first"] },
  "red-first-script": {
    files: { ...GREEN, "src/dates.js": 'require("moment");\n' },
    steps: [`${write("goal.sh", "! grep -rq moment src\n")}; ${append("STATUS.md", "CHECK: sh goal.sh")}`],
    flags: ["Drop moment", "--red-first"],
  },
  tasks: { files: withTasks(TASK.a, TASK.b, TASK.one), steps: ["touch a"], flags: ["--tasks", "plan.md"] },
  "tasks-frozen": {
    files: withTasks(TASK.a, TASK.one, TASK.b),
    steps: ["touch a", RED_TEST],
    flags: ["--tasks", "plan.md"],
  },
  approval: {
    files: { ...CALC, "pawl.yaml": "approve: { paths: [db/**] }\n" },
    steps: [`${FIX_ADD}; ${write("db/1.sql", "select 1;\n")}`],
    code: 5,
  },
  pushed: { files: CALC, steps: [FIX_ADD, BREAK_NEGATE], flags: ["--push"] },
  words: { files: CALC, steps: [FIX_ADD], flags: ["Mend the arithmetic, and keep it readable"] },
};

function assertPortable(w: World, what: string, text: string) {
  for (const local of [w.base, dirname(process.execPath), hostname()])
    assert(!text.includes(local), `${what} holds ${local}`);
}

async function record(build: string, w: World, { steps, flags = [], code = 3 }: Recording, target: string) {
  const remote = flags.includes("--push") ? remoteOf(w) : undefined;
  const agent = scripted(w, ...steps.map((step) => `${usage({ costUsd: 0.25, inputTokens: 100 })}; ${step}`));
  w.link("agent", agent.command);
  const usual = ["--name", "old", "--agent-cmd", "agent", "--check", "node --test", `--max-iterations=${steps.length}`];
  const pawl = w.spawn([process.execPath, build, "run", ...flags, ...usual]);
  const folder = join(w.repo, ".git/pawl/runs/old");
  if (code === null) {
    const reports = () => readFileSync(join(folder, "journal.jsonl"), "utf8").split('"type":"usage"').length - 1;
    await until(() => agent.calls() === steps.length && reports() === steps.length, "the last attempt's spend");
    pawl.child.kill("SIGKILL");
  }
  const finished = await pawl.done;
  assert.equal(finished.code, code, finished.stdout + finished.stderr);

  rmSync(target, { recursive: true, force: true });
  mkdirSync(target, { recursive: true });
  const git = remote?.git ?? ((...args: string[]) => w.git(...args));
  git("bundle", "create", join(target, "refs.bundle"), "--glob=refs/*");
  assertPortable(w, "The history", git("log", "--glob=refs/*", "--patch", "--format=fuller"));
  const evidence = readdirSync(join(folder, "evidence")).map((name) => `evidence/${name}`);
  for (const name of ["journal.jsonl", "STATUS.md", ...evidence].filter((it) => existsSync(join(folder, it)))) {
    const bytes = readFileSync(join(folder, name));
    assertPortable(w, name, String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes));
    if (!remote) cpSync(join(folder, name), join(target, "run", name));
  }
}

const [build, fixtures] = process.argv.slice(2).map((path) => resolve(path));
assert(build && fixtures, "Give the path of a build's cli.js, and the folder to record into.");
for (const [kind, recording] of Object.entries(RECORDINGS)) {
  const w = createWorld(recording.files);
  await record(build, w, recording, join(fixtures, kind)).finally(() => w.remove());
  console.log(`Recorded ${kind}`);
}
