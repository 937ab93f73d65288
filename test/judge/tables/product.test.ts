// Where the product ends and the tests begin, and what in the product is shown to a reviewer.
import { describe, expect, test } from "vitest";
import {
  append,
  BREAK_ADD,
  type Edit,
  MANIFEST,
  MEND_ADD,
  move,
  project,
  put,
  remove,
  SOURCE,
  swap,
  TESTS,
  verdicts,
} from "./project.ts";

describe("under a folder that looks like tests", () => {
  const STORE = "src/snapshots/store.js";
  const HELPER = "test/expected.js";
  const STORED = [
    put(STORE, "exports.bonus = 1;\n"),
    swap("a + b", 'a + b + require("./snapshots/store").bonus', SOURCE),
  ];
  const HELPED = [BREAK_ADD, put(HELPER, "exports.sum = 5;\n"), swap("3), 5", '3), require("./expected").sum', TESTS)];
  const IMPORT_HELPER = append(SOURCE, 'require("../test/expected");\n');
  const HELP_LESS = swap("5", "6", HELPER);
  verdicts(
    ["code that the product imports", "lands", [swap("1", "0", STORE)], { start: STORED }],
    [
      "such code that an earlier attempt wrote",
      "lands",
      [swap("1", "0", STORE)],
      { start: [BREAK_ADD], earlier: [[MEND_ADD, ...STORED]] },
    ],
    ["a helper of the tests", "hides", [HELP_LESS], { start: HELPED }],
    ["a helper that the product now imports", "hides", [IMPORT_HELPER, HELP_LESS], { start: HELPED }],
    ["a helper that an earlier attempt imported", "hides", [HELP_LESS], { start: HELPED, earlier: [[IMPORT_HELPER]] }],
  );
});

describe("findings", () => {
  const OLD = "src/old.ts";
  const start = [put(OLD, "export function pay(sum: number) {\n  var a = sum;\n}\n")];
  verdicts(
    ["mended", "lands", [swap("var", "let", OLD)], { start }],
    ["suppressed", "hides", [swap("sum;", "sum; // eslint-disable-line", OLD)], { start }],
    [
      "a suppression's words inside a string, beside a fix",
      "lands",
      [swap("var", "let", OLD), append(SOURCE, 'exports.note = "// eslint-disable-next-line, @ts-ignore";\n')],
      {
        start: [
          ...start,
          append(TESTS, 'test("note", () => assert.equal(shop.note, "// eslint-disable-next-line, @ts-ignore"));'),
        ],
      },
    ],
    ["moved out of the linter's sight", "hides", [move(OLD, "lib/old.ts")], { start }],
  );

  test.each<[string, Edit[], string[]]>([
    ["nothing for a plain fix", [swap("var", "let", OLD)], []],
    [
      "a suppression that hides nothing",
      [swap("var a = sum;", "let a; // eslint-disable-line", OLD)],
      [`${OLD}: // eslint-disable-line`],
    ],
    ["a new `as any`", [swap("sum;", "sum as any;", OLD)], [`${OLD}: as any`]],
    ["a dropped annotation", [swap("var", "let", OLD), swap(": number", "", OLD)], [`${OLD}: a dropped annotation`]],
    ["a deleted file", [remove(OLD)], [`${OLD}: deleted, with 1 finding`]],
    [
      "a suppression on new code",
      [append(SOURCE, "var b; // eslint-disable-line\n")],
      [`${SOURCE}: // eslint-disable-line`],
    ],
  ])("%s is listed", async (_, edits, suppressions) => {
    expect(await project(start).attempt(edits)).toMatchObject({ row: "lands", listed: { suppressions } });
  });
});

test("edited tests, lost titles and changed settings are listed", async () => {
  const { listed } = await project().attempt([swap("greets", "hails", TESTS), swap("var src/", "var src", MANIFEST)]);
  expect(listed).toMatchObject({ editedTests: [TESTS], lostTests: [`${TESTS} > greets`], changedSettings: [MANIFEST] });
});

test.each([
  ["a new test file is no edit", put("test/more.test.js", 'test("new", () => {});\n'), []],
  ["a new case in an old file is one", append(TESTS, 'test("new", () => {});\n'), [TESTS]],
  ["so is a change that moves no result", swap("add(2, 3)", "add(3, 2)", TESTS), [TESTS]],
])("to a reviewer, %s", async (_, edit, editedTests) => {
  expect((await project().attempt([edit])).listed.editedTests).toEqual(editedTests);
});
