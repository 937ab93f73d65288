import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { programsOf } from "../../src/checks/programs.ts";
import { fold } from "../../src/core/fold.ts";
import { onlyPicksTests, stillFails } from "../../src/run/covered.ts";
import { check, eventsOf, failure, ran, started } from "../support/journal.ts";

test.each([
  ["pytest tests/test_a.py", true],
  ["pytest -q ./tests/test_a.py::test_one", true],
  ["pytest -k 'one and not two' .", true],
  ["pytest -k one -W error", false],
  ["pytest -W error tests/test_a.py", false],
  ["TZ=UTC pytest tests/test_a.py", false],
  ["pytest tests/test_a.py && grep -q x README.md", false],
  ["pytest tests/test_b.py", false],
  ["node --test tests/test_a.py", false],
])("`%s` only picks tests of `pytest -q`: %s", (line, expected) => {
  const [programs, suite] = [line, "pytest -q"].map((it) => programsOf(it, tmpdir()));
  expect(onlyPicksTests(programs, suite, ["tests/test_a.py > test_one"])).toBe(expected);
});

test.each([
  ["go test -run TestOne .", "go test ./...", true],
  ["go test -run=TestOne ./calc/...", "go test ./...", true],
  ["go test -race -run TestOne .", "go test ./...", false],
  ["npx vitest run -t TestOne", "npx vitest run", true],
  ["node --test --test-name-pattern=TestOne", "node --test", true],
])("`%s` only picks tests of `%s`: %s", (line, suite, expected) => {
  expect(onlyPicksTests(programsOf(line, tmpdir()), programsOf(suite, tmpdir()), ["calc > TestOne"])).toBe(expected);
});

const [PICKS, ONE_FAILS] = ["pytest -k a", ran(["a1"], ["a2"])];

test.each([
  ["the suite says the same of its tests", PICKS, ONE_FAILS, ran(["a1", "b"], ["a2", "c"]), true],
  ["its failure is gone", PICKS, ONE_FAILS, ran(["a1", "a2"]), false],
  ["it fails in other words", PICKS, ONE_FAILS, ran(["a1"], [failure.test("a2", "Other words.")]), false],
  ["another of its tests fails", PICKS, ONE_FAILS, ran([], ["a1", "a2"]), false],
  ["it named no test", PICKS, ran([], [failure.check("No tests")]), ran([], [failure.check("No tests")]), false],
  ["it does more than pick tests", `${PICKS} -W error`, ONE_FAILS, ONE_FAILS, false],
])("what a check said to a lane holds only if nothing has changed: %s", (_, line, inLane, suite, expected) => {
  const state = fold(eventsOf(started({ checks: [check("test", "pytest")] })));
  expect(stillFails(state, check("task T", line), inLane, [suite], tmpdir())).toBe(expected);
});
