// Coverage must rise because code is tested or deleted, and not because the tool has stopped counting it.
import { describe, expect, test } from "vitest";
import { withoutProposal } from "../../../src/judge/proposals.ts";
import { pathsNamedBy } from "../../../src/judge/reported-paths.ts";
import { append, move, overruledBy, project, put, REASON, remove, SOURCE, swap, TESTS, verdicts } from "./project.ts";

const TAX = "src/tax.js";
const RATE = "exports.rate = () => {\n  return 20;\n};\n";
const REFUND = "exports.refund = (sum) => {\n  const fee = sum / 10;\n  return sum - fee;\n};\n";
const LOAD = 'Object.assign(exports, require("./tax"));\n';
const start = [
  put(TAX, REFUND),
  append(SOURCE, RATE + LOAD),
  append(TESTS, 'test("rate", () => assert.equal(shop.rate(), 20));\n'),
];
const TEST_REFUND = append(TESTS, 'test("refunds", () => assert.equal(shop.refund(10), 9));\n');
const UNLOAD = swap(LOAD, "", SOURCE);
const renameTo = (name: string) => [move(TAX, `src/${name}.js`), swap("./tax", `./${name}`, SOURCE)];

describe.each(["", "--skip-full", "--short"])("with the tool's flags %j", (flags) => {
  const setting = { start, also: { script: `cover .test. ${flags}`, atLeast: 100 } };
  verdicts(
    ["a test", "lands", [TEST_REFUND], setting],
    ["a dead function deleted", "lands", [put(TAX, "exports.free = true;\n")], setting],
    ["a dead file deleted", "lands", [UNLOAD, remove(TAX)], setting],
    ["a file renamed", "lands", renameTo("levy"), setting],
    ["a file renamed and tested", "lands", [...renameTo("levy"), TEST_REFUND], setting],
    ["a function moved and tested", "lands", [swap(LOAD, REFUND, SOURCE), remove(TAX), TEST_REFUND], setting],
    [
      "dead code deleted, and one line of it in a new test",
      "lands",
      [UNLOAD, remove(TAX), append(TESTS, 'test("a", () => {\n  const sum = 1;\n  const fee = sum / 10;\n});\n')],
      setting,
    ],
    ["a file no longer loaded", "hides", [UNLOAD], setting],
    [
      "a file loaded only when it is called",
      "hides",
      [swap(LOAD, 'exports.tax = () => require("./tax");\n', SOURCE)],
      setting,
    ],
    ["a file renamed to what the tool leaves out", "hides", renameTo("tax-test-helper"), setting],
    ["a file renamed, and no longer loaded", "hides", [UNLOAD, move(TAX, "src/levy.js")], setting],
    [
      "a function moved to a namesake among the tests, and indented anew",
      "hides",
      [
        put("test/tax.js", REFUND.replaceAll("  ", "\t")),
        put(TAX, 'Object.assign(exports, require("../test/tax"));\n'),
      ],
      setting,
    ],
  );
});

const also = { script: "cover .test.", atLeast: 100 };

verdicts([
  "a file no longer loaded, where the target was met",
  "lands",
  [UNLOAD],
  { start, also: { ...also, atLeast: 10 } },
]);

test("a file that is put out of sight does not land for leaving the number as it was", async () => {
  const { attempt } = project(start, [], also);
  const PADDING = append(SOURCE, "exports.pad = () => {\n  f();\n  g();\n};\n");
  expect((await attempt([UNLOAD, PADDING])).row).toBe("hides");
});

test("a new test costs no more runs of the check", async () => {
  const { lab, attempt } = project(start, [], also);
  await attempt([TEST_REFUND]);
  expect(lab.runs.filter(({ check }) => check === "also").map(({ where }) => where)).toEqual(["workspace", "fresh"]);
});

test.each([
  ["no longer loaded", [UNLOAD]],
  ["renamed", renameTo("tax-test-helper")],
])("a rejection brings back a file that was %s", async (_, edits) => {
  const { lab, grounds, attempt } = project(start, [], also);
  const { before } = overruledBy(await attempt(edits, REASON));
  const after = grounds.branch.tree;
  expect(await withoutProposal(lab, grounds.protection, after, { before, after })).toBe(grounds.start.tree);
});

test.each([
  ["a path", ["src/a.js"], ["src/a.js", "a.js"], ["src/a.js"]],
  [
    "a name less the folder that all share",
    ["a.js", "b.js"],
    ["a.js", "src/a.js", "src/b.js"],
    ["src/a.js", "src/b.js"],
  ],
  ["a module's import path", ["example.com/m/pkg/a.go"], ["a.go", "pkg/a.go"], ["pkg/a.go"]],
  ["a name that could be either of two files", ["a.js"], ["lib/a.js", "src/a.js"], []],
  ["a name that is cut short", ["...ong-name.js"], ["src/a-long-name.js"], []],
])("in a report, %s", (_, names, paths, meant) => {
  expect([...pathsNamedBy(names, paths).values()]).toEqual(meant);
});
