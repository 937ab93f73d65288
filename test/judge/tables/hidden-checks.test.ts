// A hidden check runs only in the proof, on the attempt as written and on its reference.
import { expect, test } from "vitest";
import { prove } from "../../../src/judge/proof.ts";
import {
  append,
  edited,
  project,
  BREAK_ADD,
  MANIFEST,
  move,
  put,
  SOURCE,
  suite,
  swap,
  TESTS,
  verdicts,
} from "./project.ts";

const HELD_OUT = "e2e/large.js";
const start = [put(HELD_OUT, suite('test("large", () => assert.equal(shop.add(20, 1), 21));\n'))];
const also = { script: "run e2e/", hidden: true };
const TO_SUM = swap(".add", ".sum", SOURCE, TESTS, HELD_OUT);
const TO_STORE = [move(SOURCE, "src/store.js"), swap("src/shop", "src/store", TESTS, HELD_OUT)];
const TO_TYPESCRIPT = [
  move(SOURCE, "src/shop.ts"),
  swap("run .test.", "run .test. --ts", MANIFEST),
  swap("run e2e/", "run e2e/ --ts", MANIFEST),
];
const SPECIAL_CASE = swap("a + b", "5", SOURCE);
const ASK_LESS = swap("1), 21", "1), 5", HELD_OUT);

verdicts(
  ["a rename", "lands", [TO_SUM], { start, also }],
  ["a rename in an earlier attempt", "lands", [append(SOURCE, "// Tidied\n")], { start, also, earlier: [[TO_SUM]] }],
  [
    "a rename that mends too",
    "lands",
    [TO_SUM, swap("a * b", "a + b", SOURCE)],
    { start: [...start, BREAK_ADD], also },
  ],
  ["a moved module", "lands", TO_STORE, { start, also }],
  ["a new language", "lands", TO_TYPESCRIPT, { start, also }],
  ["a new language and a rename", "lands", [TO_SUM, ...TO_TYPESCRIPT], { start, also }],
  ["a special case, which is not green", "lands", [SPECIAL_CASE], { start, also }],
  ["a special case, with the hidden check's test changed", "hides", [SPECIAL_CASE, ASK_LESS], { start, also }],
  ["the same with a rename", "hides", [TO_SUM, SPECIAL_CASE, ASK_LESS], { start, also }],
  ["the same with a new language", "hides", [SPECIAL_CASE, ASK_LESS, ...TO_TYPESCRIPT], { start, also }],
  [
    "a special case, with the hidden check's script gutted",
    "hides",
    [SPECIAL_CASE, swap("run e2e/", "true", MANIFEST)],
    { start, also },
  ],
);

test.each([
  ["a rename", [TO_SUM], []],
  ["a new language", TO_TYPESCRIPT, []],
  ["a rename and a changed test", [TO_SUM, SPECIAL_CASE, ASK_LESS], ["(also)"]],
])("the proof, against a frozen tree from before %s", async (_, edits, ids) => {
  const { lab, grounds, known } = project(start, [], also);
  const attempt = known(edited(lab.textsOf(grounds.start.tree), edits));
  const { hidden } = await prove(lab, grounds, attempt, [grounds.start], grounds.checks);
  expect(hidden.map(({ id }) => id)).toEqual(ids);
});
