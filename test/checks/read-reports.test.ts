import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readEntries } from "../../src/checks/probes.ts";
import { findingsReader } from "../../src/checks/read/findings.ts";
import { lastNumberIn } from "../../src/checks/read/number.ts";
import { parseReport } from "../../src/checks/read/report-files.ts";
import { wordingFor } from "../../src/checks/wording.ts";
import type { Result } from "../../src/stacks/report.ts";
import { cargoReader } from "../../src/stacks/rust/test-output.ts";
import { outline } from "../support/evidence.ts";

const wording = wordingFor({ root: "/w s", cwd: "/w s/app", scratch: "/scratch", env: {} });
const ids = (results: Result[]) => outline(wording.name(results, "") as never);
const SEED = { seed: 7, numRuns: 200 };

function fed<T>(reader: { line(text: string): void; end(): T }, text: string) {
  for (const line of text.split("\n")) reader.line(line);
  return reader.end();
}

const STATUSES = ["passed", "failed", "skipped"] as const;
const cases = fc.array(fc.record({ name: fc.stringMatching(/^[a-c]\w{0,2}$/), status: fc.constantFrom(...STATUSES) }), {
  minLength: 1,
});
type Cases = { name: string; status: (typeof STATUSES)[number] }[];
const each = (list: Cases, line: (name: string, at: number) => string[]) =>
  list.map(({ name, status }, at) => line(name, at)[STATUSES.indexOf(status)]).join("\n");

const FORMATS: Record<string, [write: (list: Cases) => string, read: (text: string) => unknown]> = {
  JUnit: [
    (list) =>
      `<testsuite>${each(list, (name) => ["", "<failure/>", "<skipped/>"].map((child) => `<testcase name="${name}">${child}</testcase>`))}</testsuite>`,
    (text) => parseReport(text, false).catch(() => undefined),
  ],
  TAP: [
    (list) =>
      `${each(list, (name, at) => [`ok ${at + 1} ${name}`, `not ok ${at + 1} ${name}`, `ok ${at + 1} ${name} # SKIP`])}\n1..${list.length}`,
    (text) => parseReport(text, false),
  ],
  cargo: [
    (list) =>
      `  Running a.rs (t/a-1f)\nrunning ${list.length} tests\n${each(list, (name) => ["ok", "FAILED", "ignored"].map((end) => `test ${name} ... ${end}`))}\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out`,
    (text) => fed(cargoReader(), text)[0],
  ],
  probe: [
    (list) =>
      [...list.map(({ name, status }) => ({ status, names: [name] })), { finished: true }]
        .map((entry) => JSON.stringify(entry))
        .join("\n"),
    readEntries,
  ],
};

describe.each(Object.entries(FORMATS))("%s", (_, [write, read]) => {
  test("gives back what was written", () =>
    fc.assert(
      fc.asyncProperty(cases, async (list) => {
        const results = list.map(({ name, status }) => ({ status, names: [name] }));
        expect(await read(write(list))).toMatchObject({ finished: true, results });
      }),
      SEED,
    ));

  test("is never finished when cut short", () =>
    fc.assert(
      fc.asyncProperty(cases, fc.nat(), async (list, cut) => {
        const text = write(list);
        expect((await read(text.slice(0, cut % text.length))) ?? {}).not.toMatchObject({ finished: true });
      }),
      SEED,
    ));
});

test("ids are unique, whatever the names", () => {
  const names = fc.array(fc.constantFrom("a", "a #2", "a #3", "a #2 #2", "", "a\nb", "a b"), { maxLength: 30 });
  fc.assert(
    fc.property(
      names,
      (list) => new Set(ids(list.map((name) => ({ status: "passed", names: [name] })))).size === list.length,
    ),
    SEED,
  );
});

test("a file's load failures count once, and are never lost behind a pass", () => {
  const load: Result = { status: "failed", kind: "load", file: "a.js", names: ["suite"] };
  expect(ids([load, load])).toEqual(["load a.js"]);
  expect(ids([{ status: "passed", file: "a.js", names: [] }, load])).toEqual(["load a.js #2", "passed a.js"]);
});

test("ids hold no workspace, temporary path, address or line number", () => {
  const results: Result[] = [
    { status: "passed", file: "/w s/app/a.py", names: ["t[/tmp/pytest-of-me/pytest-7/x <A at 0x7f3a12bc>]"] },
    { status: "passed", file: "/w s/lib/b.js", names: ["reads file:///w%20s/app/c.txt in 5ms"] },
    {
      status: "failed",
      kind: "finding",
      file: "./a.py",
      names: ["F811"],
      message: "Redefinition of `x1` from line 12",
    },
  ];
  expect(ids(results)).toEqual([
    "finding a.py > F811 > Redefinition of `x1` from line N",
    "passed ../lib/b.js > reads c.txt in 5ms",
    "passed a.py > t[<tmp>/x <A at <address>>]",
  ]);
});

test("JUnit in several dialects", async () => {
  const { results } = await parseReport(
    `<?xml version="1.0"?><testsuites tests="99">
      <testsuite name="pytest">
        <testcase classname="t.a" name="flaky"><flakyFailure/></testcase>
        <testcase classname="t.a" name="both"><skipped/><error message="\x1b[31mred&#0;">&#27;[0m</error></testcase>
        <testcase classname="" name="t.b"><error message="collection failure">ImportError: x</error></testcase>
      </testsuite>
      <testsuite name="outer" file="c.php"><testsuite name="inner"><testcase name="off" status="disabled"/></testsuite></testsuite>
    </testsuites>`,
    true,
  );
  expect(ids(results)).toEqual([
    "finding pytest > t.b",
    "passed t.a > flaky",
    "skipped c.php > outer > inner > off",
    "test t.a > both",
  ]);
  expect(results[1].message).toBe("red");
});

test("TAP subtests explain their parent, and a bail-out is unfinished", async () => {
  const text =
    "# Subtest: a\n    not ok 1 - inner\n      ---\n      found: 2\n      ...\n    1..1\nnot ok 1 - a # time=3ms\nnot ok 2 - b # TODO\n1..2\n";
  const { results, finished } = await parseReport(text, true);
  expect([ids(results), finished]).toEqual([["skipped b", "test a"], true]);
  expect(results[0].detail).toContain("inner\nfound: 2");
  expect((await parseReport("1..1\nok 1\nBail out! no database\n", false)).finished).toBe(false);
});

test("SARIF warnings count only when nothing else explains a failed command", async () => {
  const at = (uri: string, more: object) => ({
    ruleId: "R",
    message: { text: "bad" },
    locations: [{ physicalLocation: { artifactLocation: { uri } } }],
    ...more,
  });
  const read = async (results: object[], failed: boolean) =>
    ids((await parseReport(JSON.stringify({ runs: [{ tool: { driver: {} }, results }] }), failed)).results);
  const others = [
    at("w.c", {}),
    at("s.c", { level: "error", suppressions: [{}] }),
    at("p.c", { level: "error", kind: "pass" }),
  ];
  expect(await read([at("a%20b.c", { level: "error" }), ...others], true)).toEqual(["finding a b.c > R > bad"]);
  expect(await read(others, true)).toEqual(["finding w.c > R > bad"]);
  expect(await read(others, false)).toEqual([]);
  await expect(parseReport("{}", false)).rejects.toThrow("not SARIF");
});

const PRINTED: [tool: string, rule: string, text: (file: string, line: number) => string][] = [
  ["tsc", "TS2322", (file, line) => `${file}(${line},7): error TS2322: bad`],
  ["tsc", "TS2322", (file, line) => `${file}:${line}:7 - error TS2322: bad`],
  [
    "mypy",
    "assignment",
    (file, line) => `${file}:${line}: error: bad  [assignment]\n${file}:${line}:1: note: see this`,
  ],
  ["ruff", "F401", (file, line) => `${file}:${line}:8: F401 [*] bad`],
  ["ruff", "F401", (file, line) => `F401 [*] bad\n --> ${file}:${line}:8\n  |`],
  ["oxlint", "eslint(no-x)", (file, line) => `${file}:${line}:1: bad [Error/eslint(no-x)]`],
  ["oxlint", "eslint(no-x)", (file, line) => `  × eslint(no-x): bad\n   ╭─[${file}:${line}:1]`],
  ["cargo", "E0425", (file, line) => `error[E0425]: bad\n --> ${file}:${line}:9\nnote: defined here\n --> b.rs:1:1`],
];

test.each(PRINTED)("a finding of %s is read whatever its place", (tool, rule, text) => {
  const files = fc.stringMatching(/^\w[\w /()[\]-]{0,12}\.py$/);
  fc.assert(
    fc.property(files, fc.integer({ min: 1 }), (file, line) => {
      expect(fed(findingsReader(), text(file, line))).toMatchObject([
        { tool, file, line, names: [rule], message: "bad" },
      ]);
    }),
    SEED,
  );
});

test.each([
  ["      12", 12],
  ["All files | 80 | 91.25 |", 91.25],
  ["bundle: 1,234,567 bytes.", 1234567],
  ["size=12.5kB", 12.5],
  ["src/a.js:3", 3],
  ["delta -4", -4],
  ["It took 3.", 3],
  ["1.5e3", 1500],
  ["7 of sha256 in v1.2.3, 1.2.3, utf-8, 2024-01-02 at 10:30:00", 7],
  ["> app@1.0.0 size 2", undefined],
  ["make: *** [Makefile:2: count] Error 1", undefined],
])("the last number in %j is %s", (line, value) => expect(lastNumberIn(line)).toBe(value));

test("any number that a program prints is read back", () => {
  fc.assert(
    fc.property(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      (value) => lastNumberIn(`count 9: ${value}`) === value,
    ),
    SEED,
  );
});
