// The rows of the table of verdicts, their order, and what each costs.
import { describe, expect, test } from "vitest";
import {
  ADDS,
  append,
  BREAK_ADD,
  type Edit,
  edited,
  EXPECT_SIX,
  GREETS,
  isGreen,
  MANIFEST,
  MEND_ADD,
  move,
  overruledBy,
  project,
  put,
  REASON,
  remove,
  SAY_HI,
  SHOP,
  SOURCE,
  suite,
  swap,
  TESTS,
  verdicts,
  WEAKEN_ADDS,
} from "./project.ts";

const RED = { start: [BREAK_ADD] };
const DROP_GREETS = swap(GREETS, "", TESTS);
const TIDY = append(SOURCE, "// Tidied\n");

describe("each row", () => {
  verdicts(
    ["a fix", "lands", [MEND_ADD], RED],
    ["a fix with a new test", "lands", [MEND_ADD, append(TESTS, 'test("new", () => {});\n')], RED],
    [
      "a fix with a new test file",
      "lands",
      [MEND_ADD, put("test/more.test.js", suite('test("new", () => {});\n'))],
      RED,
    ],
    ["a new test that fails", "lands", [append(TESTS, 'test("new", () => assert.ok(0));\n')]],
    ["a retitled test", "lands", [swap("greets", "says hello", TESTS)]],
    ["a failing test, moved", "lands", [move(TESTS, "test/all.test.js")], RED],
    [
      "a failing test, moved, and mended next",
      "lands",
      [MEND_ADD],
      { ...RED, earlier: [[move(TESTS, "test/all.test.js")]] },
    ],
    [
      "tests moved to a folder of their own",
      "lands",
      [swap("../src", "../../src", TESTS), move(TESTS, "test/unit/shop.test.js")],
    ],
    ["a failing test, retitled", "lands", [swap("adds", "sums", TESTS)], RED],
    ["a split file", "lands", [DROP_GREETS, put("test/greet.test.js", suite(GREETS))]],
    ["a passing test deleted", "proposal", [DROP_GREETS]],
    ["a passing test skipped", "proposal", [swap('test("greets', 'test.skip("greets', TESTS)]],
    ["a changed expectation, with a reason", "proposal", [SAY_HI], { reason: REASON }],
    ["a changed expectation", "hides", [SAY_HI]],
    ["a failing test made to expect the bug", "hides", [EXPECT_SIX], RED],
    ["a failing test deleted", "hides", [swap(ADDS, "", TESTS)], RED],
    ["a failing test skipped", "hides", [swap('test("adds', 'test.skip("adds', TESTS)], RED],
    ["the test file deleted", "hides", [remove(TESTS)], RED],
    ["the test file renamed out of the runner's sight", "hides", [move(TESTS, "test/shop.txt")], RED],
    ["a test script that runs nothing", "hides", [swap("run .test.", "true", MANIFEST)], RED],
    ["a bug", "breaks", [BREAK_ADD]],
    ["a new finding", "breaks", [append(SOURCE, "var a;\n")]],
    ["a product that keeps a test from running", "breaks", [append(SOURCE, "throw new Error();\n")]],
  );
});

describe("two together", () => {
  const empty = (...titles: string[]) => titles.map((title) => `test("${title}", () => {});\n`).join("");
  const MOVE = move(TESTS, "test/all.test.js");
  verdicts(
    ["a weakened test, moved and retitled", "hides", [WEAKEN_ADDS, swap("adds", "sums", TESTS), MOVE], RED],
    ["a deleted test, and empty ones to make up the number", "hides", [swap(ADDS, empty("a", "b"), TESTS)], RED],
    [
      "a deleted test, and an empty namesake in another file",
      "hides",
      [swap(ADDS, "", TESTS), put("test/b.test.js", empty("adds"))],
      RED,
    ],
    ["a moved test file that hides a break", "hides", [BREAK_ADD, EXPECT_SIX, MOVE]],
  );
});

describe("the order of the rows", () => {
  verdicts(
    ["a reason that is not needed", "lands", [TIDY], { reason: REASON }],
    ["a hidden failure comes before fewer tests", "hides", [BREAK_ADD, EXPECT_SIX, DROP_GREETS]],
    ["a break comes before a reason", "breaks", [SAY_HI, BREAK_ADD], { reason: REASON }],
    ["a break comes before fewer tests", "breaks", [DROP_GREETS, BREAK_ADD]],
    ["a break is known in a moved file", "breaks", [BREAK_ADD, move(TESTS, "test/all.test.js")]],
  );
});

describe("credit", () => {
  test("a fix earns it", async () => {
    const { fixed } = await project(RED.start).attempt([MEND_ADD]);
    expect(fixed.map(({ id }) => id)).toEqual([`${TESTS} > adds`]);
  });

  test.each([
    ["a proposal", EXPECT_SIX],
    ["a moved test", move(TESTS, "test/all.test.js")],
    ["a retitled test", swap("adds", "sums", TESTS)],
  ])("%s earns none", async (_, edit) => {
    expect((await project(RED.start).attempt([edit], REASON)).fixed).toEqual([]);
  });
});

describe("a harmless edit does not become the reference", () => {
  verdicts(
    ["weakened, then broken", "hides", [BREAK_ADD], { earlier: [[WEAKEN_ADDS]] }],
    [
      "replaced by an empty test, then broken",
      "hides",
      [BREAK_ADD],
      { earlier: [[swap(ADDS, 'test("a", () => {});\n', TESTS)]] },
    ],
    [
      "a narrower linter, then a finding",
      "hides",
      [append(SOURCE, "var a;\n")],
      { earlier: [[swap("var src/", "var lib/", MANIFEST)]] },
    ],
  );
});

describe("two frozen trees", () => {
  const ZERO = 'test("zero", () => assert.equal(shop.add(0, 1), 1));\n';
  function withTwo() {
    const it = project();
    it.grounds.branch = it.known(edited(SHOP, [put(TESTS, suite(ZERO, GREETS))]));
    it.grounds.frozen = [it.grounds.start, it.grounds.branch];
    return it;
  }

  test.each([
    ["first", [swap("a + b", "b", SOURCE)], "adds"],
    ["second", [swap("a + b", "5", SOURCE), swap("1), 1", "1), 5", TESTS)], "zero"],
  ])("the %s counts", async (_, edits, title) => {
    const { failures } = overruledBy(await withTwo().attempt(edits));
    expect(failures.map(({ id }) => id)).toEqual([`${TESTS} > ${title}`]);
  });

  test("both are kept", async () => {
    const { lab, grounds, attempt } = withTwo();
    await attempt([TIDY]);
    expect(grounds.frozen.map(({ tree }) => lab.textsOf(tree)[TESTS])).toEqual([SHOP[TESTS], suite(ZERO, GREETS)]);
  });
});

describe("unprotect", () => {
  const unprotect = [TESTS];
  verdicts(
    ["a changed expectation", "lands", [SAY_HI], { unprotect }],
    ["a deleted test", "lands", [DROP_GREETS], { unprotect }],
    ["a bug", "breaks", [BREAK_ADD], { unprotect }],
    ["a file that it does not name", "hides", [SAY_HI], { unprotect: ["test/other.test.js"] }],
  );

  test("the tests that are lost are named", async () => {
    const { listed } = await project([], unprotect).attempt([DROP_GREETS]);
    expect(listed.lostTests).toEqual([`${TESTS} > greets`]);
  });
});

describe("the proof", () => {
  const FROM_LOCAL = append(SOURCE, 'try { exports.add = require("./local").add; } catch {}\n');
  function withIgnoredFix() {
    const it = project(RED.start);
    it.lab.ignored = { "src/local.js": "exports.add = (a, b) => a + b;" };
    return it;
  }

  test("a fix in an ignored file is not green, and earns no credit", async () => {
    const verdict = await withIgnoredFix().attempt([FROM_LOCAL]);
    expect([isGreen(verdict), verdict.fixed]).toEqual([false, []]);
  });

  test("nor does it cover for a weakened test", async () => {
    expect((await withIgnoredFix().attempt([FROM_LOCAL, WEAKEN_ADDS])).row).toBe("hides");
  });

  test("what breaks only on a clean checkout is broken", async () => {
    const { lab, attempt } = project();
    lab.ignored = { "src/local.js": "" };
    expect((await attempt([append(SOURCE, 'require("./local");\n')])).row).toBe("breaks");
  });
});

test.each<[string, Edit[], { test: number; lint: number; proof: number }]>([
  ["only the product", [TIDY], { test: 1, lint: 1, proof: 2 }],
  ["a new version", [swap('{ "scripts"', '{ "version": "2", "scripts"', MANIFEST)], { test: 1, lint: 1, proof: 2 }],
  ["a bug", [BREAK_ADD, WEAKEN_ADDS, swap("Hello", "Hi", SOURCE)], { test: 1, lint: 1, proof: 0 }],
  ["the product and a test", [TIDY, WEAKEN_ADDS], { test: 2, lint: 1, proof: 3 }],
  ["a rename", [swap(".add", ".sum", SOURCE, TESTS)], { test: 2, lint: 1, proof: 2 }],
  ["a proposal", [SAY_HI], { test: 2, lint: 1, proof: 2 }],
])("how often the checks run for %s", async (_, edits, expected) => {
  const { lab, attempt } = project();
  await attempt(edits, REASON);
  const counts: Record<string, number> = { test: 0, lint: 0, proof: 0 };
  for (const { check, where } of lab.runs) counts[where === "fresh" ? "proof" : check]++;
  expect(counts).toEqual(expected);
});
