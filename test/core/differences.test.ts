import { describe, expect, test } from "vitest";
import { adviceFor } from "../../src/core/difference-advice.ts";
import { couldCause, cured, type Difference, findCauses, isPlainlyWrong } from "../../src/core/differences.ts";
import type { CheckEvidence, Failure } from "../../src/core/evidence.ts";
import { SET_UP } from "../../src/core/regressions.ts";

const id = (name: string) => ({ path: [name] });
const failure = (kind: Failure["kind"], name: string, message = "wrong"): Failure => ({
  kind,
  id: name,
  message,
  ...(kind === "test" && { test: id(name) }),
});
function result({ passed = [], skipped = [], failures = [], ...rest }: any = {}): CheckEvidence {
  const status = failures.length > 0 ? "failed" : "passed";
  return { name: "c", status, exitCode: 0, ms: 0, failures, passed: passed.map(id), skipped: skipped.map(id), ...rest };
}
const failing = (...args: Parameters<typeof failure>) => result({ failures: [failure(...args)] });
const diff = (kind: Difference["kind"], name: string, more = {}): Difference => ({
  kind,
  name,
  clues: [name],
  ...more,
});

const [data, code, env, sandbox] = [
  diff("file", "data"),
  diff("file", "gen", { hasCode: true }),
  diff("secret", ".env"),
  diff("sandbox", "sandbox"),
];
const dist = diff("output", "dist", { isRemote: true });

test.each([
  ["a file, for a test", data, failing("test", "a"), true],
  ["the sandbox, for a skip", sandbox, result({ skipped: ["a"] }), true],
  ["a file, for a runner that found no test", data, result({ hollow: "found no test" }), true],
  ["nothing, for a check that passes", data, result({ passed: ["a"] }), false],
  ["not the sandbox, for a finding", sandbox, failing("finding", "a"), false],
  ["not data, for a finding", data, failing("finding", "a"), false],
  ["data that a finding names", data, failing("finding", "a", "no ./data/x.json"), true],
  ["code, for a finding", code, failing("finding", "a"), true],
  ["not output that nothing names", dist, failing("test", "a", "see xdist and dist-packages"), false],
  ["output that is named", dist, failing("load", "a", "Cannot find ../dist/a.js"), true],
  ["nothing, for a number that was read", data, { ...failing("check", "(c)"), value: 3 }, false],
  ["nothing, for a check held back", data, { ...failing("check", "(c)"), status: "unrun", exitCode: null }, false],
] as const)("worth a trial: %s", (_, difference, evidence, expected) => {
  expect(couldCause(difference, evidence)).toBe(expected);
});

test.each([
  ["one value for another", failing("test", "a", "Expected values to be strictly equal: -1 !== 5"), true],
  ["not what a swallowed error leaves", failing("test", "a", "assert None == 5"), false],
  ["not a missing file", failing("test", "a", "expected 5, got ENOENT"), false],
  ["not an error that is no assertion", failing("test", "a", "TypeError: x is not a function"), false],
  ["not a check that names no test", failing("check", "(c)", "expected 4, got 5"), false],
  ["not beside a skip", { ...failing("test", "a", "assert 4 == 5"), skipped: [id("b")] }, false],
])("plainly wrong: %s", (_, evidence, expected) => {
  expect(isPlainlyWrong(evidence)).toBe(expected);
});

test("a search is tried with files, and not without the sandbox", () => {
  expect([data, sandbox].map((it) => couldCause(it, failing("check", "(c)"), true))).toEqual([true, false]);
});

test.each([
  ["a test that passes", failing("test", "a"), result({ passed: ["a"] }), true],
  ["a test that fails alike", failing("test", "a"), failing("test", "a"), false],
  ["a test that is skipped instead", failing("test", "a"), result({ skipped: ["a"] }), false],
  ["a test behind a crash", failing("test", "a"), failing("load", "f"), false],
  ["a skip that passes", result({ skipped: ["a"] }), result({ passed: ["a"] }), true],
  ["a skip that hid a failure", result({ skipped: ["a"] }), failing("test", "a"), true],
  ["a skip that stays", result({ skipped: ["a"] }), result({ skipped: ["a"] }), false],
  ["a file that loads, and then fails", failing("load", "f"), failing("test", "a"), true],
  ["a bare failure that lacks no file now", failing("check", "(c)", "no data"), failing("check", "(c)"), true],
  ["a bare failure in other words", failing("check", "(c)", "took 3"), failing("check", "(c)", "took 4"), false],
])("cured: %s", (_, before, after, expected) => {
  expect(cured([before], [after], [data]).length > 0).toBe(expected);
});

describe("finding the causes", () => {
  const many = Array.from({ length: 32 }, (_, n) => diff("file", `f${n}`));
  async function search(all: Difference[], passes: (has: (name: string) => boolean, n: number) => boolean, said = "") {
    let trials = 0;
    const finding = await findCauses([failing("test", "a", said)], all, async (given) =>
      passes((name) => given.some((it) => it.name === name), ++trials)
        ? [result({ passed: ["a"] })]
        : [failing("test", "a", said)],
    );
    return { trials, found: finding.kind === "caused" ? finding.causes.map(({ name }) => name) : finding.kind };
  }

  test("a real failure costs one trial", async () => {
    expect(await search([...many, env, sandbox], () => false)).toEqual({ trials: 1, found: "none" });
  });

  test("a file that the failure names costs three", async () => {
    expect(await search(many, (has) => has("f20"), "no f20")).toEqual({ trials: 3, found: ["f20"] });
  });

  test("any one file among 32 is found in at most 12", async () => {
    for (const { name } of many) {
      const { trials, found } = await search(many, (has) => has(name));
      expect(found).toEqual([name]);
      expect(trials).toBeLessThanOrEqual(12);
    }
  });

  test.each([
    ["two that are both needed", (has: any) => has("f3") && has(".env"), ["f3", ".env"]],
    ["the harmless one of two that would do", (has: any) => has("f30") || has(".env"), ["f30"]],
    ["a path before the whole sandbox", (has: any) => has("~/x") || has("sandbox"), ["~/x"]],
    ["no cause in a test that passes from now on", () => true, "unsteady"],
  ])("%s", async (_, passes, found) => {
    expect((await search([sandbox, env, diff("path", "~/x"), ...many], passes)).found).toEqual(found);
  });

  test("one lucky pass stops no run", async () => {
    expect((await search([sandbox], (_, n) => n === 1)).found).toBe("unsteady");
  });
});

describe("the advice", () => {
  const bounds = { network: false, write: ["~/old"], hide: [] };
  const advise = (causes: Difference[], check = "c") =>
    adviceFor(causes, [{ check, id: "a", is: "skip" }], { folder: "app", passEnv: ["OLD"], sandbox: bounds });

  test.each([
    [[diff("secret", ".env"), diff("output", "app/my dist/")], '  copy: [../.env, "my dist"]'],
    [[diff("secret", "../.env")], "  copy: [../../.env]"],
    [[diff("variable", "NEW")], "  passEnv: [OLD, NEW]"],
    [[diff("path", "~/new"), diff("network", "network")], "  sandbox: { write: [~/old, ~/new], network: true }"],
    [[sandbox], "  sandbox: false"],
    [[data, sandbox], "Or, to go on without: tolerate: [sandbox]"],
  ])("gives a line to add (%#)", (causes, line) => {
    expect(advise(causes).split("\n")).toContain(line);
  });

  test("offers no way to go without a set-up", () => {
    expect(advise([sandbox], SET_UP)).not.toContain("tolerate");
  });
});
