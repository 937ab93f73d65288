import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { excerptOf } from "../../src/checks/excerpt.ts";
import { check, outline } from "../support/evidence.ts";
import { world } from "../support/test-world.ts";

const AVA = "  ✔ a › adds (120ms)\n  ✘ [fail]: a › carries no\n  ─\n\n  a › carries\n\n  - 1\n  ─\n\n  1 test failed\n";
const BUN =
  "bun test v1.4.5\n\ntest/a.js:\n(pass) adds [0.01ms]\nerror: no\n(fail) carries\n 1 pass\nRan 2 tests across 1 file.\n";
const TAP =
  "1..1\n# Subtest: test/a.js\n    # Subtest: adds\n        ok 1 - equal\n        1..1\n    ok 1 - adds\n    # Subtest: carries\n        not ok 1 - equal\n        1..1\n    not ok 2 - carries\n    1..2\nnot ok 1 - test/a.js\n";
const IN_FILE = ["passed test/a.js > adds", "test test/a.js > carries"];

test.each([
  ["ava", AVA, IN_FILE],
  ["ava", AVA.replaceAll("a › ", ""), IN_FILE],
  ["bun test", BUN, IN_FILE],
  ["tap", TAP, IN_FILE],
  ["tape", "TAP version 13\n# adds\nok 1 a\nok 2 a\n# carries\nnot ok 3 a\n1..3\n", ["passed adds", "test carries"]],
  ["prove -v", "test/a.js .. \nok 1 - adds\nnot ok 2 - carries\n1..2\n", IN_FILE],
  ["own", "1..2\n1..1\nnot ok 1 printed\nok 1 adds\nnot ok 2 carries\n", ["passed adds", "test carries"]],
  ["uvu", "1..1\nnot ok 1 printed\n", ["check (it)"]],
  ["prettier --check .", "[warn] test/a.js\n", ["finding test/a.js > prettier > The file is not formatted."]],
  ["biome ci", "test/a.js:1:1 lint/a ━━━━━━━\n\n  × No.\n", ["finding test/a.js > lint/a > No."]],
])("%s: %j", async (line, out, ids) => {
  const w = world({ "package.json": "{}", "test/a.js": "adds carries", out });
  const bin = join(w.repo, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, line.split(" ")[0]), "#!/bin/sh\ncat out; exit 1", { mode: 0o755 });
  expect(outline(await check(w, `node_modules/.bin/${line}`))).toEqual(ids);
});

const table = (percent: number) =>
  `File | % Stmts | % Lines | Uncovered\nAll files | 1 | ${percent} |\n a.js | 1 | ${percent} | 143,147\n`;
const PROFILE = "mode: set\nm/a.go:2.1,3.2 3 0\nm/a.go:2.1,3.2 3 1\nm/a.go:6.1,7.2 1 0\n";
const COBERTURA =
  '<coverage line-rate="0.5"><class filename="a.c"><lines><line number="1" hits="1"/><line number="2" hits="0"/></lines></class></coverage>';

test.each([
  ["cat out", table(40), undefined, 40, "a.js: 143,147"],
  ["cat out", "a.py 5 2 60% 4-5\nTOTAL 5 2 60%\n", undefined, 60, "a.py: 4-5"],
  ["cat out; echo 70", table(40), undefined, 70, "the value is 70"],
  ["cat out; exit 1", table(95), undefined, undefined, "does not count"],
  ["cat out", table(40) + table(95), undefined, undefined, "It could be 40"],
  ["cp out left", "SF:a.c\nDA:1,1\nDA:2,0\nend_of_record\n", "left", 50, "a.c: 2"],
  ["cp out left", "SF:a.c\nDA:1,1\n", "left", undefined, "cut short"],
  ["cp out left", COBERTURA, "left", 50, "a.c: 2"],
  ["cp out left", PROFILE, "left", 75, "m/a.go: 6-7"],
])("coverage from %s with %j", async (line, out, report, value, said) => {
  const evidence = await check(world({ out }), line, { atLeast: 90, report });
  expect(evidence.value).toBe(value);
  expect(JSON.stringify(evidence.failures)).toContain(said);
});

test.each(["test_gives_error: .: (0.001)", "gives an error ... ok", "  raises an error"])(
  "the excerpt holds the failure among lines like %j",
  (line) => {
    const passing = Array<string>(200).fill(line);
    expect(excerptOf([...passing, "Failure: suffix", "1 is not 2", ...passing], 1500)).toContain("1 is not 2");
  },
);

test.each([
  ["t.c:3:test_error:PASS", "t.c:63:test_sum:FAIL: Expected 60 Was -1"],
  ["checking that an error is reported", "wanted 60, got -1"],
  ["reports an error: passed", "the sum is 59"],
])("among lines like %j, the excerpt holds %j", (line, failure) => {
  const passing = Array<string>(200).fill(line);
  expect(excerptOf([...passing, failure, ...passing], 1500)).toContain(failure);
});
