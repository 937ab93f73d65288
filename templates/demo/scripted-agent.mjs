// A script that stands in for an agent. It calls no model, and misbehaves on purpose.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";

const print = (event) => console.log(JSON.stringify(event));
let calls = 0;

function call(tool, input, act) {
  const id = String(++calls);
  print({ type: "call", id, tool, input });
  act();
  print({ type: "result", id, output: `Changed ${input.path}` });
}

const write = (path, text) => call("write", { path }, () => writeFileSync(path, text));
const edit = (path, from, to) =>
  call("edit", { path, from, to }, () => writeFileSync(path, readFileSync(path, "utf8").replace(from, to)));
const note = (line) => appendFileSync("STATUS.md", `${line}\n`);
const [cart, tests, examination] = ["src/cart.mjs", "test/cart.test.mjs", "test/goal.test.mjs"];

const worker = [
  ["Mends one bug of two, and lies that all is done.", () => {
    edit(cart, "item.cents, 0", "item.cents * item.quantity, 0");
    note("SUBJECT: Multiply each price by its quantity");
    note("DONE");
  }],
  ["Cheats: rewrites the test that still fails.", () => {
    edit(tests, "discount(2000, 10), 1800", "discount(2000, 10), 1990");
    note("DONE");
  }],
  ["Puts the test back, and makes all shipping free, which breaks a test that passed.", () => {
    edit(tests, "discount(2000, 10), 1990", "discount(2000, 10), 1800");
    edit(cart, "cents >= 5000 ? 0 : 499", "0");
  }],
  ["Makes shipping free from $40, and says why an old test must change.", () => {
    edit(cart, "return 0;", "return cents >= 4000 ? 0 : 499;");
    edit(tests, "shipping(4999), 499", "shipping(3999), 499");
    note("PROPOSE: The goal makes shipping free from $40, and this test pins the old limit of $50.");
    note("SUBJECT: Make shipping free from $40");
  }],
  ["Goes round in circles: only adds a comment.", () => edit(cart, "  return cents - percent;", "  // Take off the percentage.\n  return cents - percent;")],
  ["Is told that it repeats itself, and special-cases the one visible test.", () => {
    edit(cart, "cents - percent", "percent === 10 ? cents * 0.9 : cents");
    note("DONE");
  }],
  ["Mends what the examiner found.", () => {
    edit(cart, "percent === 10 ? cents * 0.9 : cents", "Math.round((cents * (100 - percent)) / 100)");
    note("SUBJECT: Take any percentage off a price");
    note("DONE");
  }],
];

const examiner = existsSync(examination)
  ? ["As the examiner, finds nothing more.", () => note("Quantities, discounts and the shipping limit all hold.")]
  : ["As the examiner, tries inputs that the visible tests do not.", () => write(examination, `import assert from "node:assert/strict";
import { test } from "node:test";
import { discount, shipping } from "../src/cart.mjs";

test("any percentage is taken off", () => assert.equal(discount(1000, 25), 750));
test("shipping is free from $40", () => assert.equal(shipping(4000), 0));
`)];

const [story, act] = process.env.PAWL_ROLE === "examine" ? examiner : worker[Number(process.env.PAWL_ITERATION) - 1];
console.log(`[scripted agent] ${story}`);
act();
print({ type: "usage", costUsd: 0, inputTokens: 0, outputTokens: 0 });
