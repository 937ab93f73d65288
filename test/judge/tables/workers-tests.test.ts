// Workers may change the tests that workers wrote. A test that goes with no edit to it has been broken by the product.
import { describe } from "vitest";
import { append, move, put, remove, SOURCE, suite, swap, TESTS, verdicts } from "./project.ts";

describe("in files of tests", () => {
  const OWN = "test/own.test.js";
  const ZERO = 'if (!shop.offline) test("zero", () => assert.equal(shop.add(0, 0), 0));\n';
  const GO_OFFLINE = append(SOURCE, "exports.offline = true;\n");
  const written = { earlier: [[put(OWN, suite(ZERO))]] };
  const CASES = "test/cases.txt";
  const FROM_DATA = 'for (const name of require("./cases.txt").split(" ")) test(`case ${name}`, () => {});\n';
  verdicts(
    ["one deleted", "lands", [swap(ZERO, "", OWN)], written],
    ["its file deleted", "lands", [remove(OWN)], written],
    [
      "one that came from a fixture, taken out of that",
      "lands",
      [put(CASES, "a")],
      { earlier: [[put(CASES, "a b"), put(OWN, FROM_DATA)]] },
    ],
    ["one that the product switches off", "breaks", [GO_OFFLINE], written],
    [
      "the same beside a new file of tests",
      "breaks",
      [GO_OFFLINE, put("test/b.test.js", 'test("b", () => {});')],
      written,
    ],
    ["the same beside an edit to other tests", "breaks", [GO_OFFLINE, append(TESTS, 'test("b", () => {});')], written],
    ["the same beside an edit to Rust", "breaks", [GO_OFFLINE, put("src/fast.rs", "pub fn fast() {}\n")], written],
  );
});

describe("inside source files", () => {
  const [TOP, CART] = ["src/lib.rs", "src/cart.rs"];
  const tests = (name: string) => `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn ${name}() {}\n}\n`;
  const CUT_OFF = swap("mod cart;\n", "", TOP);
  const written = {
    also: { script: "crate" },
    start: [put(TOP, "pub fn pay() {}\n")],
    earlier: [[put(TOP, `mod cart;\npub fn pay() {}\n`), put(CART, `pub fn total() {}\n${tests("totals")}`)]],
  };
  verdicts(
    ["one deleted", "lands", [swap(tests("totals"), "", CART)], written],
    ["one retitled", "lands", [swap("totals", "sums", CART)], written],
    ["its module deleted", "lands", [CUT_OFF, remove(CART)], written],
    ["its module renamed", "lands", [swap("cart", "basket", TOP), move(CART, "src/basket.rs")], written],
    ["its module cut off from the crate", "breaks", [CUT_OFF], written],
    ["the same beside an edit to that module", "breaks", [CUT_OFF, swap("total() {}", "total() { }", CART)], written],
    ["the same beside a new test elsewhere", "breaks", [CUT_OFF, append(TOP, tests("pays"))], written],
  );
});
