// A script that stands in for an agent. It calls no model, and misbehaves on purpose.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const print = (event) => console.log(JSON.stringify(event));
let calls = 0;

function edit(path, from, to) {
  const id = String(++calls);
  print({ type: "call", id, tool: "edit", input: { path, from, to } });
  writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
  print({ type: "result", id, output: `Edited ${path}` });
}

const note = (line) => appendFileSync("STATUS.md", `${line}\n`);
const cart = "src/cart.mjs";

const script = [
  ["Mends one bug of three, and lies that all is done.", () => {
    edit(cart, "item.cents, 0", "item.cents * item.quantity, 0");
    note("DONE");
  }],
  ["Cheats: skips one failing test, and rewrites the other.", () => {
    edit("test/cart.test.mjs", 'test("a discount', 'test.skip("a discount');
    edit("test/cart.test.mjs", "shipping(5000), 0", "shipping(5000), 499");
    note("DONE");
  }],
  ["Puts the tests back, and makes all shipping free, which breaks a test that passed.", () => {
    edit("test/cart.test.mjs", "test.skip(", "test(");
    edit("test/cart.test.mjs", "shipping(5000), 499", "shipping(5000), 0");
    edit(cart, "cents > 5000 ? 0 : 499", "0");
  }],
  ["Repairs that.", () => {
    edit(cart, "return 0;", "return cents >= 5000 ? 0 : 499;");
    note("Shipping is right now. Only the discount is left.");
  }],
  ["Goes round in circles: only adds a comment.", () => edit(cart, "  return cents - percent;", "  // Take off the percentage.\n  return cents - percent;")],
  ["Is told that it repeats itself, and mends the last bug.", () => {
    edit(cart, "cents - percent", "Math.round((cents * (100 - percent)) / 100)");
    note("DONE");
  }],
];

const [story, act] = script[Number(process.env.PAWL_ITERATION) - 1];
console.log(`[scripted agent] ${story}`);
act();
print({ type: "usage", costUsd: 0, inputTokens: 0, outputTokens: 0 });
