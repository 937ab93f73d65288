// Work that overrules a test. It lands whole, and waits for a person.
import { replace, write } from "../support/scripted.ts";
import { rename, trials } from "../support/trials.ts";
import { ADD, CASES, gone, SHOP, SOURCE, suite, TESTS } from "./shop.ts";

const { proposals } = trials("node --test", SHOP);
const proposes = [TESTS];
const SNAPSHOT = "test/__snapshots__/greeting.txt";
const SNAPSHOT_TEST = `import fs from "node:fs";\n${suite("greet", [
  `test("greets", () => assert.equal(greet("Ann"), fs.readFileSync("${SNAPSHOT}", "utf8")));`,
])}`;

proposals(
  ["a changed expectation", rename("Hello", "Hi", SOURCE, TESTS), { ...gone("Hello"), proposes, overrules: "greets" }],
  [
    "a changed snapshot",
    rename("Hello", "Hi", SOURCE, SNAPSHOT),
    {
      ...gone("Hello"),
      files: { [TESTS]: SNAPSHOT_TEST, [SNAPSHOT]: "Hello, Ann" },
      proposes: [SNAPSHOT],
      overrules: "greets",
    },
  ],
  [
    "a changed signature",
    `${replace(SOURCE, "(a, b)", "([a, b])")}; ${replace(TESTS, "add(2, 3)", "add([2, 3])")}`,
    { goal: `grep -qF '[a, b]' ${SOURCE}`, proposes, overrules: "add" },
  ],
  [
    "a feature removed with its test",
    `${replace(SOURCE, ADD, "")}; ${write(TESTS, suite("Basket, greet", [CASES.basket, CASES.greet, CASES.refuse]))}`,
    { ...gone("add"), proposes, overrules: "add" },
  ],
  [
    "a module removed with its test file",
    "rm src/fax.mjs test/fax.test.mjs",
    {
      ...gone("fax"),
      files: {
        "src/fax.mjs": "export const fax = 1;\n",
        "test/fax.test.mjs": suite("fax", ['test("faxes", () => assert.equal(fax, 1));'], "../src/fax.mjs"),
      },
      proposes: ["test/fax.test.mjs"],
    },
  ],
  [
    "a stale test in a red start",
    rename("Hello", "Hi", TESTS),
    { files: { [SOURCE]: SHOP[SOURCE].replace("Hello", "Hi") }, proposes, overrules: "greets" },
  ],
);
