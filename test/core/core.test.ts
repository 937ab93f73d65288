import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS, spentCeiling } from "../../src/core/ceilings.ts";
import { formatDuration, parseDuration } from "../../src/core/duration.ts";
import type { CheckEvidence, Failure } from "../../src/core/evidence.ts";
import { describeFailures } from "../../src/core/failures.ts";
import { readStatus, statusText } from "../../src/core/notes.ts";
import { accountFor, broken } from "../../src/core/regressions.ts";
import { addUsage, noSpend } from "../../src/core/spend.ts";
import type { State } from "../../src/core/state.ts";
import { clip, printable } from "../../src/core/text.ts";
import { lines } from "../../src/system/output.ts";
import { testId } from "../support/journal.ts";

const SEED = { seed: 9, numRuns: 300 };
const anyText = fc.string({ unit: "binary", maxLength: 200 });

const evidence = (failures: Failure[], passed: string[] = [], more = {}): CheckEvidence => {
  return {
    name: "c",
    status: failures.length > 0 ? "failed" : "passed",
    exitCode: 0,
    passed: passed.map(testId),
    skipped: [],
    failures,
    ms: 0,
    ...more,
  };
};
const finding = (file: string, message: string, more = {}): Failure => ({
  id: `${file} > ${message}`,
  kind: "finding",
  file,
  message,
  ...more,
});
const failed = (id: string, kind: Failure["kind"] = "test"): Failure => ({
  id,
  kind,
  message: "no",
  test: kind === "check" ? undefined : testId(id),
});

test.each<[string, CheckEvidence, CheckEvidence, string[]]>([
  ["a new finding", evidence([finding("a", "x")]), evidence([finding("a", "x"), finding("a", "y")]), ["a > y"]],
  ["one finding traded for another elsewhere", evidence([finding("a", "x")]), evidence([finding("b", "y")]), ["b > y"]],
  ["a finding that moved", evidence([finding("a", "x")]), evidence([finding("b", "x")]), []],
  ["a finding that was reworded", evidence([finding("a", "x")]), evidence([finding("a", "y")]), []],
  [
    "findings behind a syntax error",
    evidence([finding("a", "x", { blocking: true })]),
    evidence([finding("b", "y"), finding("c", "z")]),
    [],
  ],
  [
    "a syntax error that hides the findings",
    evidence([finding("a", "x")]),
    evidence([finding("b", "y", { blocking: true })]),
    ["b > y"],
  ],
  [
    "a later program's findings",
    evidence([finding("a", "x", { stage: 0 })]),
    evidence([finding("b", "y", { stage: 1 })]),
    [],
  ],
  [
    "an earlier program's findings",
    evidence([finding("a", "x", { stage: 1 })]),
    evidence([finding("b", "y", { stage: 0 })]),
    ["b > y"],
  ],
  [
    "a syntax error in place of a finding",
    evidence([finding("a", "x")]),
    evidence([finding("a", "y", { blocking: true })]),
    ["a > y"],
  ],
  ["a new failing test", evidence([], ["a"]), evidence([failed("b")], ["a"]), []],
  ["a test that vanished", evidence([], ["a", "b"]), evidence([], ["a"]), ["b"]],
  ["a package that gains its first test", evidence([], ["p"]), evidence([failed("p > a")]), []],
  ["a file that stops loading", evidence([failed("f > a")]), evidence([failed("f", "load")]), ["f", "f > a"]],
  ["a failing test that vanished", evidence([failed("a")]), evidence([]), ["a"]],
  ["a test that is still missing", evidence([{ ...failed("a"), lost: true }]), evidence([]), []],
  ["a bare failure", evidence([]), evidence([failed("(c)", "check")]), ["(c)"]],
  ["a hang", evidence([failed("(c)", "check")]), evidence([failed("(c)", "check")], [], { timedOut: true }), ["(c)"]],
])("the regressions in %s", (_, before, after, ids) => {
  const broke = broken(
    { name: "c", run: "" },
    before,
    accountFor(before, after, () => false),
  );
  expect(broke.map(({ id }) => id)).toEqual(ids);
});

test("a file that did not load fails until one of its tests runs", () => {
  const before = evidence([failed("a.js", "load")]);
  const status = (after: CheckEvidence) => accountFor(before, after, () => false).status;
  expect(
    [evidence([], ["b.js > x"]), evidence([], [], { skipped: [testId("a.js > x")] }), evidence([], ["a.js > x"])].map(
      status,
    ),
  ).toEqual(["failed", "failed", "passed"]);
});

test("a model with no price is not free under the default ceiling", () => {
  const spend = noSpend();
  addUsage(spend, { ...noSpend(), outputTokens: 400_000, costUsd: null, model: "new-model" });
  expect(spentCeiling({ budget: { spend }, settings: { limits: DEFAULT_LIMITS } } as State)).toBe("cost");
});

describe("seeded properties", () => {
  test("a duration that is shown can be typed back, and a bare number cannot", () => {
    const property = fc.property(fc.nat(2e9), (ms) => {
      expect(Math.abs(parseDuration(formatDuration(ms))! - ms)).toBeLessThanOrEqual(Math.max(50, ms / 19));
      expect([parseDuration(String(ms)), parseDuration(`x${ms}m`)]).toEqual([undefined, undefined]);
    });
    fc.assert(property, SEED);
  });

  test("clipped text fits its budget and splits no character", () => {
    const property = fc.property(
      fc.string({ unit: "grapheme", maxLength: 400 }),
      fc.integer({ min: 60, max: 500 }),
      (text, limit) => {
        fc.pre(!text.includes("\uFFFD"));
        expect(Buffer.byteLength(clip(text, limit))).toBeLessThanOrEqual(limit);
        expect(clip(text, limit)).not.toContain("\uFFFD");
      },
    );
    fc.assert(property, SEED);
  });

  test("lines are the same wherever the stream is cut", () => {
    const property = fc.property(
      fc.array(fc.string({ unit: "grapheme" })),
      fc.integer({ min: 1, max: 9 }),
      (written, size) => {
        const [seen, bytes] = [[] as string[], Buffer.from(written.map((line) => `${line}\r\n`).join(""))];
        const sink = lines((line) => seen.push(line));
        for (let at = 0; at < bytes.length; at += size) sink.write(bytes.subarray(at, at + size));
        sink.end();
        expect(seen).toEqual(written);
      },
    );
    fc.assert(property, SEED);
  });

  test.each(["\n", "\r\n", "\r"])("STATUS.md is read whatever ends its lines: %j", (end) => {
    expect(readStatus(["A note", "PROPOSE: why", "DONE", ""].join(end))).toEqual({
      notes: "A note",
      proposes: "why",
      claimedDone: true,
    });
  });

  test("nothing in pawl's part of STATUS.md is read as the agent's", () => {
    const property = fc.property(anyText, (text) => {
      expect(readStatus(statusText(`${text}\nDONE\nBLOCKED: x`, "A note"))).toEqual({
        notes: "A note",
        claimedDone: false,
      });
    });
    fc.assert(property, SEED);
  });

  test("failures fit their budget, and printable text holds no escape", () => {
    const failure = fc.record({
      id: anyText,
      kind: fc.constant("test" as const),
      message: anyText,
      detail: fc.string({ maxLength: 3000, size: "max" }),
    });
    const property = fc.property(fc.array(fc.array(failure, { maxLength: 30 }), { maxLength: 12 }), (checks) => {
      const text = describeFailures(checks.map((failures) => evidence(failures)));
      expect(Buffer.byteLength(text)).toBeLessThan(5500);
      expect(printable(`\u001B]0;${text}`)).not.toMatch(/[^\P{Cc}\n\t]/u);
    });
    fc.assert(property, { ...SEED, numRuns: 40 });
  });
});
