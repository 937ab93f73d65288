// A Node project whose suite is green, with one of each thing that a refactor renames.
export const SOURCE = "src/shop.mjs";
export const TESTS = "test/shop.test.mjs";

const suite = (names: string, cases: string[]) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport { ${names} } from "../${SOURCE}";\n${cases.join("\n")}\n`;

const CASES = {
  add: 'test("add", () => assert.equal(add(2, 3), 5));',
  basket: 'test("a basket", () => assert.equal(new Basket([1, 2]).total(), 3));',
  greet: 'test("greets", () => assert.equal(greet("Ann"), "Hello, Ann"));',
  refuse: 'test("needs a name", () => assert.throws(() => greet(""), TypeError));',
};

const ADD = "export const add = (a, b) => a + b;\n";

export const SHOP = {
  "package.json": '{ "name": "shop", "scripts": { "test": "node --test" } }\n',
  [SOURCE]: `${ADD}export class Basket {
  constructor(prices) { this.prices = prices; }
  total() { return this.prices.reduce((all, price) => all + price, 0); }
}
export function greet(name) {
  if (!name) throw new TypeError("no name");
  return "Hello, " + name;
}
`,
  [TESTS]: suite("add, Basket, greet", Object.values(CASES)),
};

/** A goal that is met once a word is gone from the product. */
export const gone = (word: string) => ({ goal: `! grep -rqw ${word} src` });
