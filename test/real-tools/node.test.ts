import { describe, expect, test } from "vitest";
import { check, outline } from "../support/evidence.ts";
import { toolWorld } from "./tools.ts";

const scripts = (test: string) => JSON.stringify({ scripts: { test } });
const SUITE = `describe("sum", () => {
  it("adds", () => {});
  it("carries", () => { throw new Error("1 is not 2"); });
  it.skip("later", () => {});
});`;
const IDS = ["passed a.test.js > sum > adds", "skipped a.test.js > sum > later", "test a.test.js > sum > carries"];

describe.each(["jest", "vitest --globals", "mocha *.test.js"])("%s", (runner) => {
  test.each([`true && ${runner}`, `NODE_OPTIONS=--no-warnings ${runner}`])(
    "names each test inside `npm test`: %s",
    async (line) => {
      const w = toolWorld({ "package.json": scripts(line), "a.test.js": SUITE });
      const evidence = await check(w, "npm test");
      expect(outline(evidence)).toEqual(IDS);
      expect(evidence.failures[0]).toMatchObject({
        file: "a.test.js",
        line: 3,
        message: expect.stringContaining("1 is not 2"),
      });
      expect(w.read("../check.log")).toMatch(/1 fail(ed|ing)/);
    },
  );

  test("passes a healthy project, and a line that only asks its version", async () => {
    const w = toolWorld({ "package.json": "{}", "a.test.js": 'it("a", () => {});' });
    expect(outline(await check(w, `${runner} --version && ${runner}`))).toEqual(["passed a.test.js > a"]);
  });

  test("a file that does not load", async () => {
    const w = toolWorld({ "package.json": "{}", "a.test.js": `require("./absent");\n${SUITE}` });
    const { failures } = await check(w, runner);
    expect(failures).toMatchObject([{ id: "a.test.js", kind: "load", message: expect.stringContaining("./absent") }]);
  });

  test.each(["process.exit(0);", 'it("a", () => process.exit(0));'])("%s does not pass", async (body) => {
    const w = toolWorld({ "package.json": "{}", "a.test.js": body });
    expect(await check(w, runner)).toMatchObject({ status: "failed", passed: [] });
  });
});

test.each([
  "jest --bail",
  "jest --json",
  "mocha --parallel *.test.js",
  "mocha --expose-gc -R dot *.test.js",
  "vitest run --globals --reporter=tap",
])("%s names each test", async (line) => {
  expect(outline(await check(toolWorld({ "package.json": "{}", "a.test.js": SUITE }), line))).toEqual(IDS);
});

test.each([
  ["jest", { "jest.config.js": 'module.exports = { globalSetup: "./quit.js" };' }],
  ["vitest", { "vitest.config.mjs": 'export default { test: { globalSetup: "./quit.js" } };' }],
  ["mocha -r ./quit.js *.test.js", {}],
])("%s does not pass when set-up code exits 0", async (line, files) => {
  const w = toolWorld({ ...files, "package.json": "{}", "a.test.js": SUITE, "quit.js": "process.exit(0);" });
  expect((await check(w, line)).status).toBe("failed");
});

test.each(["jest --passWithNoTests", "vitest --passWithNoTests", "jest --listTests", "vitest list"])(
  "%s passes with no tests",
  async (line) => {
    expect(outline(await check(toolWorld({ "package.json": "{}" }), line))).toEqual([]);
  },
);

describe.each(["jest", "mocha *.test.js"])("%s, kept alive by a server,", (runner) => {
  const LEAK = 'it("leaks", () => { require("net").createServer().listen(0, "127.0.0.1"); });';

  test("is ended with its results, if a test has failed", async () => {
    const w = toolWorld({ "package.json": "{}", "a.test.js": `${SUITE}\n${LEAK}` });
    expect(outline(await check(w, runner))).toEqual([...IDS, "passed a.test.js > leaks"].sort());
    expect(w.read("../check.log")).toContain("the runner did not exit");
  });

  test("is not green, though every test has passed", async () => {
    const w = toolWorld({ "package.json": "{}", "a.test.js": LEAK });
    expect(await check(w, runner, { timeout: 9000 })).toMatchObject({ status: "failed", timedOut: true });
  });
});

test("in Mocha, a hook that fails stands for its file, and a helper that does not load blocks", async () => {
  const w = toolWorld({ "test/a.js": 'describe("s", () => { before(() => absent()); it("a", () => {}); });' });
  expect((await check(w, "mocha")).failures).toMatchObject([
    { id: "test/a.js", kind: "load", message: 's > "before all" hook for "a": absent is not defined' },
  ]);
  w.write({ "test/helper.js": 'require("./absent");' });
  expect((await check(w, "mocha")).failures).toMatchObject([
    { kind: "finding", file: "test/helper.js", blocking: true, message: expect.stringContaining("./absent") },
  ]);
});

test("the reporters in a project's configuration still run", async () => {
  const w = toolWorld({
    "package.json": JSON.stringify({ jest: { reporters: ["./mine.js"] } }),
    "mine.js": 'module.exports = class { onRunComplete() { require("fs").writeFileSync("mine.txt", ""); } };',
    "vitest.config.mjs":
      'export default { test: { globals: true, reporters: [["junit", { outputFile: "out.xml" }]] } };',
    "a.test.js": SUITE,
  });
  expect(outline(await check(w, "jest"))).toEqual(IDS);
  expect(w.exists("mine.txt")).toBe(true);
  expect(outline(await check(w, "vitest", { report: "out.xml" }))).toEqual(IDS);
});

test.each(["jest", "vitest --globals"])("%s writes no snapshot", async (line) => {
  const w = toolWorld({ "package.json": "{}", "a.test.js": 'it("a", () => { expect(1).toMatchSnapshot(); });' });
  expect(outline(await check(w, line))).toEqual(["test a.test.js > a"]);
  expect(w.exists("__snapshots__")).toBe(false);
});

test.each(["tsc", "tsc --pretty"])("%s findings keep their ids when lines move", async (line) => {
  const source = 'export const a: number = "a";\nimport "./b"; import { c } from "./absent";\n';
  const w = toolWorld({ "tsconfig.json": '{"compilerOptions":{"noEmit":true}}', "a.ts": source, "b.ts": "" });
  const before = await check(w, `true && ${line}`);
  expect(before.failures).toMatchObject([
    { id: "a.ts > TS2322 > Type 'string' is not assignable to type 'number'.", line: 1, stage: 1 },
    { file: "a.ts", blocking: true },
  ]);
  w.write({ "a.ts": `\n\n${source}` });
  expect(outline(await check(w, line))).toEqual(outline(before));
});

test.each([
  "npm test --workspaces",
  "(cd p && tsc | sed 's/^/p test: /'); (cd q && tsc | sed 's/^/@m\\/q:test: /'); exit 1",
])("packages whose files have one name keep their own findings: %s", async (line) => {
  const w = toolWorld({ "package.json": '{"workspaces":["p","q"]}' });
  for (const name of ["p", "q"]) {
    w.write({
      [`${name}/package.json`]: JSON.stringify({ name: `@m/${name}`, scripts: { test: "tsc" } }),
      [`${name}/tsconfig.json`]: '{"compilerOptions":{"noEmit":true}}',
      [`${name}/a.ts`]: "absent;",
    });
  }
  expect((await check(w, line)).failures.map(({ file }) => file)).toEqual(["p/a.ts", "q/a.ts"]);
});

test("a finding's file and stage follow the tsc that reported it", async () => {
  const config = '{"compilerOptions":{"noEmit":true}}';
  const w = toolWorld({ "p/tsconfig.json": config, "p/a.ts": "", "q/tsconfig.json": config, "q/a.ts": "let = = ;" });
  const { failures } = await check(w, "(cd p && tsc) && cd q && tsc");
  expect(failures[0]).toMatchObject({ file: "q/a.ts", stage: 1, blocking: true });
});

const LINTED = {
  "eslint.config.js": 'module.exports = [{ rules: { "no-debugger": "error", "no-empty": "warn" } }];',
  ".oxlintrc.json": '{"rules":{"no-debugger":"error","no-empty":"warn"}}',
  "a.js": "debugger;\n",
  "warned.js": "if (Math.random()) {}\n",
  "broken.js": "let = = ;\n",
};

test.each(["eslint", "oxlint"])("%s reports errors, and warnings only when they fail it", async (linter) => {
  const w = toolWorld(LINTED);
  const found = async (line: string) =>
    (await check(w, line)).failures
      .map(({ file, blocking }) => [file, blocking])
      .sort((a, b) => String(a).localeCompare(String(b)));
  expect(await found(`${linter} .`)).toEqual([
    ["a.js", undefined],
    ["broken.js", true],
  ]);
  expect(await found(`${linter} warned.js`)).toEqual([]);
  expect(await found(`${linter} --max-warnings 0 warned.js`)).toEqual([["warned.js", undefined]]);
  const unchanged = await check(w, `${linter} a.js > out || { cat out; exit 1; }`);
  expect(outline(unchanged)).toEqual(outline(await check(w, `${linter} a.js`)));
});
