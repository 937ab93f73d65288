import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { chooseChecks } from "../../src/config/checks.ts";
import { vetUnrun } from "../../src/config/detect/unrun-tests.ts";
import { world } from "../support/test-world.ts";

const FACT = "The repository has tests, such as a_test.go, and no detected check runs them.";
const detection = {
  checks: [{ name: "build", run: "tsc" }],
  copy: [],
  optional: [],
  notices: [],
  unrun: ["a_test.go"],
};

function noticesFor(also: string[], checksOfTasks: string[] = []) {
  const flags = { also: also.map((run) => ({ name: run, run })) };
  return vetUnrun(chooseChecks([{}, {}, flags], () => detection, tmpdir()).unrun, checksOfTasks);
}

test.each<[string[], string[]]>([
  [[], []],
  [["eslint ."], []],
  [["true"], []],
  [["go vet ./...", "grep -q a b"], []],
  [[], ["test -f made"]],
])("tests that no check runs stop a run with --also %j and the tasks' checks %j", (also, ofTasks) => {
  expect(() => noticesFor(also, ofTasks)).toThrow(`${FACT} Give the command`);
});

test.each<[string, string[], string[]]>([
  ["./ci.sh", ["./ci.sh", "eslint ."], []],
  ["pytest", ["pytest"], []],
  ["go test ./one", [], ["go test ./one"]],
])("a run that rests on `%s` to run them says so", (line, also, ofTasks) => {
  expect(noticesFor(also, ofTasks)).toEqual([
    `${FACT} A green run says nothing about them, unless they are run by \`${line}\`.`,
  ]);
});

test("a test that is a script of searches may be run by --also", () => {
  const { repo } = world({ "tests/a.sh": "grep -q a b\n" }, { commit: false });
  const unrun = { files: ["tests/a.sh"], given: [{ name: "mine", run: "sh tests/a.sh" }], dir: repo };
  expect(vetUnrun(unrun)).toEqual([expect.stringContaining("unless they are run by `mine`")]);
});

test("nothing is said once --also starts a runner for their language", () => {
  expect(noticesFor(["go test ./..."])).toEqual([]);
});

test("listed checks are the user's own choice, and detection is not asked", () => {
  const detect = () => expect.unreachable();
  const { unrun } = chooseChecks([{ checks: detection.checks }, {}, {}], detect, tmpdir());
  expect(vetUnrun(unrun)).toEqual([]);
});
