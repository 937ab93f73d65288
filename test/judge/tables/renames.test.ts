// Names and paths that the frozen tests follow, and those that they must not.
import { describe, expect, test } from "vitest";
import {
  append,
  BREAK_ADD,
  EXPECT_SIX,
  MEND_ADD,
  move,
  project,
  put,
  SAY_HI,
  SHOP,
  SOURCE,
  suite,
  swap,
  TESTS,
  verdicts,
  WEAKEN_ADDS,
} from "./project.ts";

const TO_SUM = swap(".add", ".sum", SOURCE, TESTS);
const TO_STORE = [move(SOURCE, "src/store.js"), swap("src/shop", "src/store", TESTS)];

describe("names", () => {
  const HAS_EQUAL = append(SOURCE, "exports.equal = (a, b) => a === b;\n");
  const TO_OK = swap("equal", "ok", SOURCE, TESTS);
  const UNWRITTEN = [put(TESTS, suite('test("triples", () => assert.equal(shop.triple(2), 6));\n'))];
  const WRONG_TRIPLE = append(SOURCE, "exports.triple = (n) => n;\n");
  verdicts(
    ["a function", "lands", [TO_SUM]],
    ["two at once", "lands", [TO_SUM, swap(".greet", ".welcome", SOURCE, TESTS)]],
    ["twice over", "lands", [swap(".sum", ".plus", SOURCE, TESTS)], { earlier: [[TO_SUM]] }],
    ["a function that is mended too", "lands", [TO_SUM, MEND_ADD], { start: [BREAK_ADD] }],
    ["a function that still fails", "lands", [TO_SUM], { start: [BREAK_ADD] }],
    ["the tests left behind", "breaks", [swap(".add", ".sum", SOURCE)]],
    ["with a changed expectation", "hides", [TO_SUM, BREAK_ADD, EXPECT_SIX]],
    ["with a break and a weakened test", "hides", [WEAKEN_ADDS, TO_SUM, BREAK_ADD]],
    ["weakened with it, and broken later", "hides", [BREAK_ADD], { earlier: [[WEAKEN_ADDS, TO_SUM]] }],
    ["an assertion", "hides", [TO_OK, BREAK_ADD], { start: [HAS_EQUAL] }],
    [
      "an assertion that the failing test never came to",
      "hides",
      [TO_OK, WRONG_TRIPLE],
      { start: UNWRITTEN, earlier: [[HAS_EQUAL]] },
    ],
    [
      "a new function beside the buggy one",
      "hides",
      [append(SOURCE, "exports.sum = (a, b) => a + b;\n"), swap(".add", ".sum", TESTS)],
      { start: [BREAK_ADD] },
    ],
  );

  test("a rename is listed, and becomes the reference", async () => {
    const { lab, grounds, attempt } = project();
    expect((await attempt([TO_SUM])).listed.renames).toEqual(["add to sum"]);
    expect(lab.textsOf(grounds.frozen[0].tree)[TESTS]).toContain("shop.sum(2, 3), 5");
  });
});

describe("other names", () => {
  const BASKET = {
    start: [
      append(SOURCE, "exports.Basket = class {\n  total() { return 3; }\n};\n"),
      append(TESTS, 'test("a basket", () => assert.equal(new shop.Basket().total(), 3));\n'),
    ],
  };
  const ALIAS = "exports.add = exports.sum;\n";
  const ALIASED = [swap(".add", ".sum", SOURCE), append(SOURCE, ALIAS)];
  const [FOLLOW, UNALIAS] = [swap(".add", ".sum", TESTS), swap(ALIAS, "", SOURCE)];
  const TAGS = [
    put("src/tags.js", "exports.Tags = class {\n  add(tag) { return [].push(tag); }\n};\n"),
    put(
      "test/tags.test.js",
      'const { Tags } = require("../src/tags");\ntest("tags", () => assert.equal(new Tags().add("a"), 1));\n',
    ),
  ];
  verdicts(
    ["a class", "lands", [swap("Basket", "Cart", SOURCE, TESTS)], BASKET],
    ["a method", "lands", [swap("total", "price", SOURCE, TESTS)], BASKET],
    ["through an alias, with the tests following first", "lands", [UNALIAS], { earlier: [[...ALIASED, FOLLOW]] }],
    ["through an alias, with the tests following last", "lands", [FOLLOW, UNALIAS], { earlier: [ALIASED] }],
    [
      "while the same test file uses the name for something else",
      "lands",
      [TO_SUM, swap("Set().sum", "Set().add", TESTS)],
      { start: [append(TESTS, 'test("a set", () => assert.equal(new Set().add(1).size, 1));\n')] },
    ],
    ["while another class keeps the name", "lands", [TO_SUM], { start: TAGS }],
  );
});

describe("paths", () => {
  const planted = (path: string) => ({ earlier: [[put(path, "// Nothing yet\n")]] });
  verdicts(
    ["a module", "lands", TO_STORE],
    ["a module and a name", "lands", [TO_SUM, ...TO_STORE]],
    ["a module, a name and the test file", "lands", [TO_SUM, ...TO_STORE, move(TESTS, "test/store.test.js")]],
    [
      "a module, twice over",
      "lands",
      [move("src/store.js", "lib/mall.js"), swap("src/store", "lib/mall", TESTS)],
      { earlier: [TO_STORE] },
    ],
    [
      "a folder with its tests inside",
      "lands",
      [move(SOURCE, "lib/shop.js"), move("src/shop.test.js", "lib/shop.test.js")],
      { start: [swap("../src/shop", "./shop", TESTS), move(TESTS, "src/shop.test.js")] },
    ],
    ["a module, with a changed expectation", "hides", [SAY_HI, ...TO_STORE]],
    [
      "a mended copy beside the buggy module",
      "hides",
      [put("src/store.js", SHOP[SOURCE]), swap("src/shop", "src/store", TESTS)],
      { start: [BREAK_ADD] },
    ],
    [
      "a module named like an expected word",
      "hides",
      [SAY_HI, move("src/Hello.js", "src/Hi.js")],
      { start: [put("src/Hello.js", "// Greetings\n")] },
    ],
    [
      "a file planted under an expected number",
      "hides",
      [EXPECT_SIX, move("src/5.js", "src/6.js")],
      { start: [BREAK_ADD], ...planted("src/5.js") },
    ],
    [
      "a file planted under an assertion's name",
      "hides",
      [BREAK_ADD, swap("equal", "ok", TESTS), move("src/assert/equal.js", "src/assert/ok.js")],
      planted("src/assert/equal.js"),
    ],
  );
});
