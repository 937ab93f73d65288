// The attempt against the branch: what counts as breaking something, and that nothing broken ever lands.
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { briefing } from "../../../src/core/briefing.ts";
import { fold } from "../../../src/core/fold.ts";
import { keyOf } from "../../../src/core/test-id.ts";
import { eventsOf, ran, redStart } from "../../support/journal.ts";
import {
  append,
  BREAK_ADD,
  type Edit,
  isGreen,
  MANIFEST,
  MEND_ADD,
  overruledBy,
  project,
  put,
  REASON,
  SHOP,
  SOURCE,
  swap,
  TESTS,
  verdicts,
} from "./project.ts";

verdicts(
  ["a fix beside a new bug", "breaks", [MEND_ADD, swap("Hello", "Hi", SOURCE)], { start: [BREAK_ADD] }],
  [
    "a failure that a mended syntax error uncovers",
    "lands",
    [swap("\n}", "\n", SOURCE)],
    { start: [BREAK_ADD, append(SOURCE, "}")] },
  ],
);

describe("a number", () => {
  const also = { script: "count moment src/", atMost: 0 };
  const start = [put("src/a", "moment"), put("src/b", "moment")];
  const STEP = put("src/a", "date");
  verdicts(
    ["a step toward it", "lands", [STEP], { start, also }],
    ["the last step", "lands", [put("src/b", "date")], { start, also, earlier: [[STEP]] }],
    ["a step away", "breaks", [put("src/c", "moment")], { start, also, earlier: [[STEP]] }],
  );

  test("a step away is told where the number was", async () => {
    const verdict = await project(start, [], also).attempt([put("src/c", "moment")]);
    expect(verdict).toMatchObject({ broke: [{ message: expect.stringContaining("it was 2") }] });
  });
});

test("a skip that the product raises is named", async () => {
  const SKIPPABLE = swap('test("adds"', '(shop.offline ? test.skip : test)("adds"', TESTS);
  const verdict = await project([BREAK_ADD, SKIPPABLE]).attempt([append(SOURCE, "exports.offline = true;\n")]);
  expect(verdict.row).toBe("hides");
  expect(overruledBy(verdict).failures).toMatchObject([{ message: expect.stringContaining("now skipped") }]);
});

test("no sequence of attempts leaves a regression on the branch with no proposal", async () => {
  const names = ["a", "b", "c", "d"];
  const FILE = "test/all.test.js";
  const caseFor = (name: string) =>
    `{ const { is } = require("../src/${name}"); (is === "skip" ? test.skip : test)("${name}", () => assert.equal(is, "pass")); }\n`;
  const set = (name: string, to: string) =>
    put(`src/${name}.js`, to === "crash" ? "throw 1;" : `exports.is = "${to}";`);
  const keep = (some: string[]) => put(FILE, some.map(caseFor).join(""));
  const states = fc.constantFrom("pass", "pass", "fail", "skip", "crash");
  const edit: fc.Arbitrary<Edit> = fc.oneof(
    { weight: 6, arbitrary: fc.tuple(fc.constantFrom(...names), states).map(([name, to]) => set(name, to)) },
    { weight: 1, arbitrary: fc.subarray(names).map(keep) },
    { weight: 1, arbitrary: fc.constant(put(MANIFEST, SHOP[MANIFEST].replace("run .test.", "true"))) },
  );
  const reason = fc.constantFrom(undefined, undefined, REASON);
  const attempts = fc.array(fc.tuple(fc.array(edit, { minLength: 1, maxLength: 3 }), reason), { minLength: 8 });

  const property = fc.asyncProperty(attempts, async (steps) => {
    const start = [keep(names), ...names.map((name) => set(name, name === "a" ? "pass" : "fail"))];
    const { lab, grounds, known, attempt } = project(start);
    /** What the first tests say of the branch's product. */
    const passing = () => {
      const first = lab.textsOf(grounds.start.tree);
      const files = { ...lab.textsOf(grounds.branch.tree), [FILE]: first[FILE], [MANIFEST]: first[MANIFEST] };
      return known(files).evidence[0].passed.map(keyOf);
    };
    for (const [edits, given] of steps) {
      const before = passing();
      const verdict = await attempt(edits, given);
      if (grounds.proposals.length > 0) return;
      expect(passing()).toEqual(expect.arrayContaining(before));
      if (verdict.row === "lands" && isGreen(verdict)) expect(passing()).toHaveLength(names.length + 2);
    }
  });
  await fc.assert(property, { seed: 20270102, numRuns: 40 });
});

test.each([
  ["one failure among 3,000 tests", 1, /- case 0\b/],
  ["3,000 failures", 3000, /3,000 failures/],
])("a briefing holds %s in under 5 kB, beside its rules", (_, failing, words) => {
  const cases = Array.from({ length: 3000 }, (__, n) => `case ${n.toString(36)}`);
  const evidence = [ran(cases.slice(failing), cases.slice(0, failing))];
  const text = briefing(fold(eventsOf(redStart())), { goal: "", rules: "", iteration: 1, elapsedMs: 0, evidence });
  expect(Buffer.byteLength(text)).toBeLessThan(5000);
  expect(text).toMatch(words);
});
