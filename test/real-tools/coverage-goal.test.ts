import { expect, test } from "vitest";
import { runWith, testFile, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const BRANCH = "  if (n < 0) {\n    const minus = -1;\n    return minus;\n  }\n";
const SIGN = `export function sign(n) {\n${BRANCH}  return 1;\n}\n`;
const project = (run: string) =>
  world({
    "pawl.yaml": JSON.stringify({ checks: [{ name: "coverage", run, atLeast: 95 }] }),
    "src/calc.mjs": SIGN,
    "test/calc.test.mjs": testFile('test("plus", () => assert.equal(calc.sign(1), 1));'),
  });

test("a coverage goal is met by a test, and not by a comment or a printed table", async () => {
  const ignored = `  /* node:coverage disable */\n${BRANCH}  /* node:coverage enable */\n`;
  const minus = testFile('test("minus", () => assert.equal(calc.sign(-1), -1));');
  const run = await runWith(project("node --test --experimental-test-coverage"), [
    write("src/calc.mjs", SIGN.replace(BRANCH, ignored)),
    write("src/calc.mjs", `${SIGN}console.log("all files | 100.00 | 100.00 | 100.00 |");`),
    `${write("src/calc.mjs", SIGN)}; ${write("test/minus.test.mjs", minus)}`,
  ]);
  expect(run.briefing(1)).toContain("src/calc.mjs: 3-5");
  expect(run.verdicts).toEqual(["regressed", "regressed", "accepted"]);
  expect([run.result.outcome, run.result.checks[0].value]).toEqual(["done", 100]);
  expect(run.changed()).toEqual(["test/minus.test.mjs"]);
});
