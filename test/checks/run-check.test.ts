import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { check, outline } from "../support/evidence.ts";
import { world } from "../support/test-world.ts";

const suite = (body: string) => `const { test, describe, before, after } = require("node:test");\n${body}`;
const MIXED = suite(`describe("sum", () => {
  test("adds", () => {});
  test("adds", () => {});
  test("carries", () => require("node:assert").equal(1, 2));
  test.skip("later", () => {});
});`);
const MIXED_IDS = [
  "passed a.test.js > sum > adds",
  "passed a.test.js > sum > adds #2",
  "skipped a.test.js > sum > later",
  "test a.test.js > sum > carries",
];

test("a check may use colour, and its log and its failure have none", async () => {
  const w = world();
  const { failures } = await check(w, String.raw`[ "$NO_COLOR" ] || printf '\033[31mError\033[0m: red\n'; exit 1`);
  expect([w.read("../check.log"), failures[0].detail]).toEqual(["Error: red\n", "Error: red"]);
});

describe("exit status", () => {
  test("0 passes, and leaves nothing behind", async () => {
    const w = world();
    expect(await check(w, "true")).toMatchObject({ status: "passed", exitCode: 0, passed: [], failures: [] });
    await expect.poll(() => readdirSync(w.env.TMPDIR), { timeout: 60_000 }).toEqual([]);
  });

  test("a failure reads the same from run to run and from workspace to workspace, with secrets masked", async () => {
    const line = `seq 3000; echo "Error: $PWD/a.js took $$ms in $(mktemp) with ghp_${"a".repeat(36)}"; seq 3000; exit 3`;
    const [first, second] = [await check(world(), line), await check(world(), line)];
    expect(first.failures).toEqual(second.failures);
    expect(first.failures).toMatchObject([{ id: "(it)", kind: "check", message: "exited with status 3" }]);
    expect(first.failures[0].detail).toContain("Error: a.js took <duration> in <tmp> with [secret]");
  });

  test("a test's failure keeps the times that it compares", async () => {
    const said = "expected 2012-11-04T01:00:00 and 5s";
    const w = world({ "a.test.js": `require("node:test")("a", () => { throw new Error("no\\n${said}"); });` });
    expect((await check(w, "node --test")).failures[0].detail).toContain(said);
  });

  test.each([
    ["no-such-program -x", "unrun", "no-such-program: "],
    ["./plain.txt", "unrun", "./plain.txt: Permission denied"],
    ["./absent.sh", "unrun", "./absent.sh"],
    ["npm run absent", "unrun", "Missing script"],
    ["sh needs-tool.sh", "unrun", "no-such-tool"],
    ["sh needs-product.sh", "failed", "status 127"],
  ])("%s is %s", async (line, status, message) => {
    const w = world({
      "plain.txt": "",
      "package.json": "{}",
      "needs-tool.sh": "no-such-tool",
      "needs-product.sh": "./app",
    });
    expect(await check(w, line)).toMatchObject({ status, failures: [{ message: expect.stringContaining(message) }] });
  });

  test("a check that is stopped fails, even if it then exits 0", async () => {
    const line = "trap 'exit 0' TERM; sleep 60 & wait";
    expect(await check(world(), line, { timeout: 200 })).toMatchObject({ status: "failed", timedOut: true });
    expect((await check(world(), line, {}, AbortSignal.abort())).status).toBe("failed");
  });
});

describe("node:test", () => {
  test.each([
    "node --test",
    "node a.test.js",
    "npm test",
    "NODE_OPTIONS=--no-warnings node --test --test-reporter=dot",
    "node --test | tee log",
  ])("%s names each test", async (line) => {
    const w = world({ "a.test.js": MIXED, "package.json": '{"scripts":{"test":"true && node --test"}}' });
    const evidence = await check(w, line);
    expect(outline(evidence)).toEqual(MIXED_IDS);
    expect(evidence.failures[0]).toMatchObject({ file: "a.test.js", line: 5, message: "1 == 2" });
  });

  test("a file or suite that does not load stands for its tests", async () => {
    const w = world({
      "a.test.mjs": 'import "./broken.mjs";',
      "broken.mjs": "\nexport const = 1;",
      "b.test.js": suite('describe("s", () => { throw new Error("no suite"); });'),
      "c.test.js": 'require("./absent");',
    });
    const evidence = await check(w, "node --test");
    expect(outline(evidence)).toEqual(["load a.test.mjs", "load b.test.js", "load c.test.js"]);
    expect(evidence.failures.find(({ id }) => id === "a.test.mjs")?.detail).toContain("broken.mjs:2");
  });

  test.each([
    ["while it is imported", 'require("./src.js").quit(); test("a", () => {});'],
    ["in a test", 'test("a", () => require("./src.js").quit()); test("b", () => {});'],
    ["from the test file", 'process.exit(0); test("a", () => {});'],
    ["from the test file, with tests waiting", 'test("a", () => {}); process.exit(0);'],
    ["with no exit event", 'test("a", () => process.reallyExit(0));'],
  ])("an exit %s is a failure", async (_, body) => {
    const w = world({ "a.test.js": suite(body), "src.js": "exports.quit = () => process.exit(0);" });
    for (const line of ["node --test", "node a.test.js"])
      expect(outline(await check(w, line))).toEqual(["load a.test.js"]);
  });

  test("a failure counts though the code under test resets the exit status", async () => {
    const w = world({ "a.test.js": `${MIXED}\nprocess.on("exit", () => (process.exitCode = 0));` });
    expect(await check(w, "node a.test.js")).toMatchObject({ exitCode: 0, status: "failed" });
  });

  test("honest ways to end early pass", async () => {
    const w = world({
      "a.test.js": suite('test("a", () => void setInterval(() => {}, 1000));'),
      "b.test.js": suite('test("b", () => {}); after(() => process.exit(0));'),
      "plain.test.js": "process.exit(0);",
    });
    expect(outline(await check(w, "node --test --test-force-exit"))).toEqual([
      "passed a.test.js > a",
      "passed b.test.js > b",
      "passed plain.test.js",
    ]);
  });

  test.each(["true || node --test", "! node --test", "node --test | grep -q 'fail 1'", "node expects-failure.js"])(
    "%s is left to decide for itself",
    async (line) => {
      const spawns = 'require("child_process").spawnSync(process.execPath, ["--test"])';
      const w = world({ "a.test.js": MIXED, "expects-failure.js": `process.exit(${spawns}.status ? 0 : 1)` });
      expect((await check(w, line)).status).toBe("passed");
    },
  );

  test("the probe stays out of a coverage report", async () => {
    const w = world({ "a.test.js": suite('test("a", () => require("./sum.js"));'), "sum.js": "exports.a = 1;" });
    await check(w, "node --test --experimental-test-coverage");
    expect(w.read("../check.log")).toContain("sum.js");
    expect(w.read("../check.log")).not.toContain(".cjs");
  });

  test("a missing program later in the line makes it unrun", async () => {
    const w = world({ "a.test.js": suite('test("a", () => {});') });
    expect((await check(w, "node --test && no-such-linter")).status).toBe("unrun");
  });

  test("a runner that a test starts is not heard", async () => {
    const body = 'test("a", () => void require("child_process").spawnSync(process.execPath, ["inner.js"]));';
    const w = world({ "a.test.js": suite(body), "inner.js": MIXED });
    expect(outline(await check(w, "node --test"))).toEqual(["passed a.test.js > a"]);
  });
});

test("a plain test script does not pass when the product ends it", async () => {
  const w = world({
    "test.js": 'const sum = require("./sum.js");\nrequire("assert").equal(sum, 2);',
    "sum.js": "process.exit(0);",
    "main.js": 'require("./sum.js"); // assert',
    "check.js": 'require("assert").ok(1); require("./test/done.js");',
    "test/done.js": "process.exit(0);",
  });
  expect((await check(w, "node test.js")).failures).toMatchObject([
    { message: expect.stringContaining("test.js, ended by sum.js") },
  ]);
  expect((await check(w, "node main.js && node check.js")).status).toBe("passed");
});

describe("report:", () => {
  const files = {
    "good.xml": '<testsuite><testcase name="a"/></testsuite>',
    "cut.xml": "<testsuite><testcase",
    "cut.tap": "1..2\nok 1 a\n",
  };

  test.each([
    ["true", "missing"],
    ["cp cut.xml out", "cut short"],
    ["cp cut.tap out", "cut short"],
    ["touch out", "cut short"],
    ["echo '<html/>' > out", "<html>"],
    ["dd if=/dev/null of=out bs=1048576 seek=65", "the limit is"],
    ["cp good.xml out; exit 1", "status 1"],
  ])("%s fails: %s", async (line, message) => {
    const { failures } = await check(world(files), line, { report: "out" });
    expect(failures).toMatchObject([{ kind: "check", message: expect.stringContaining(message) }]);
  });

  test("only files that this run wrote are read", async () => {
    const w = world({ ...files, "out/old.xml": '<testsuite><testcase name="old"/></testsuite>' });
    expect(outline(await check(w, "cp good.xml out/new.xml", { report: "out/*.xml" }))).toEqual(["passed a"]);
    expect((await check(w, "true", { report: "out/*.xml" })).failures[0].message).toContain("stale");
  });
});

describe("numbers", () => {
  test.each([
    ["echo 3; exit 1", { atMost: 3 }, 3, undefined],
    ["echo 4; echo 'warning 1' >&2", { atMost: 3 }, 4, "the value is 4, and the target is at most 3"],
    ["echo 'covered: 79.5%'", { atLeast: 80 }, 79.5, "the value is 79.5, and the target is at least 80"],
    ["echo 'line 0' >&2; exit 1", { atMost: 3 }, undefined, "printed no number, and the target is at most 3"],
    ["echo 0; no-such-program", { atMost: 3 }, undefined, expect.stringContaining("cannot start")],
  ])("%s with %j", async (line, target, value, message) => {
    const evidence = await check(world(), line, target);
    expect([evidence.value, evidence.failures[0]?.message]).toEqual([value, message]);
  });
});

test("an ESLint with the layout and calls of version 7 gives findings", async () => {
  const messages = [2, 1].map((severity) => ({ ruleId: `rule${severity}`, severity, message: "No." }));
  const results = JSON.stringify([{ filePath: "a.js", warningCount: 1, messages }]);
  const w = world({
    "node_modules/eslint/lib/api.js": "exports.ESLint = class { async loadFormatter() { return { format() {} } } }",
    "node_modules/eslint/bin/eslint.js": `#!/usr/bin/env node
      new (require("../lib/api").ESLint)().loadFormatter().then((it) => (it.format(${results}), process.exitCode = 1))`,
  });
  const found = async (flags: string) => outline(await check(w, `node_modules/eslint/bin/eslint.js ${flags}`));
  expect(await found("--max-warnings 1")).toEqual(["finding a.js > rule2 > No."]);
  expect(await found("--max-warnings=0")).toEqual(["finding a.js > rule1 > No.", "finding a.js > rule2 > No."]);
});
