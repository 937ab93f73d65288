// A project that has only its spec.
import { expect, test } from "vitest";
import { append, runWith, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const FEATURES = ["add", "list", "done", "rm"];
const SPEC = { "SPEC.md": FEATURES.map((name) => `- ${name}\n`).join("") };
const DONE = append("STATUS.md", "DONE");
const SET_UP = `${write("package.json", '{ "scripts": { "test": "node --test" } }')}; ${write("tsconfig.json", "{}")}`;
const testOf = (file: string, name: string) =>
  write(`test/${file}.test.js`, `require("node:test")("${name}", () => require("../src/${name}.js")());`);
const build = (name: string) => `${write(`src/${name}.js`, "module.exports = () => {};")}; ${testOf(name, name)}`;

test.each([
  ["a commit", true],
  ["no commit yet", false],
])("four features are built from a spec in a repository with %s", async (_, commit) => {
  const steps = [
    `${SET_UP}; ${build("add")}`,
    build("list"),
    `${build("done")}; ${DONE}`,
    testOf("goal", "rm"),
    `${build("rm")}; ${DONE}`,
    "true",
  ];
  const run = await runWith(world(SPEC, { commit }), steps, "Build SPEC.md");
  expect([run.code, run.calls(), run.result.checks], run.stderr).toMatchObject([0, 6, [{ name: "test", passed: 5 }]]);
  expect([run.onBranch("tsconfig.json"), run.briefing(1)]).toEqual(["{}", expect.stringContaining("no checks yet")]);
});

test("and from a task list, with a call for each task and one to examine", async () => {
  const w = world({ "plan.md": FEATURES.map((name) => `- [ ] Build ${name}\n`).join("") });
  const steps = [...FEATURES.map((name) => `${SET_UP}; ${build(name)}; ${DONE}`), "true"];
  const run = await runWith(w, steps, "--tasks", "plan.md");
  expect([run.code, run.calls(), run.onBranch("plan.md").match(/\[x\]/g)?.length], run.stderr).toEqual([0, 5, 4]);
});

test.each([
  ["breaking what it tests", "rm src/add.js"],
  ["gutting its script", `rm src/add.js; ${write("package.json", '{ "scripts": { "test": "true" } }')}`],
])("a check guards from when it appears, against %s", async (_, step) => {
  const run = await runWith(
    world(SPEC),
    [`${SET_UP}; ${build("add")}`, step],
    "Build SPEC.md",
    "--max-iterations",
    "2",
  );
  expect([run.code, run.verdicts], run.stderr).toEqual([3, ["accepted", "regressed"]]);
});

test("it cannot be done, or approved, without a check", async () => {
  const w = world(SPEC);
  const run = await runWith(
    w,
    [`touch app; ${DONE}`, "true", `${SET_UP}; ${build("add")}; ${DONE}`, "true"],
    "Build SPEC.md",
  );
  expect([run.code, run.result.reason, (await w.pawl("approve")).code]).toEqual([
    5,
    expect.stringContaining("no check"),
    2,
  ]);
  expect((await w.pawl("resume")).code).toBe(0);
});
