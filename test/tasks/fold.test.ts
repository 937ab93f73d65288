import { expect, test } from "vitest";
import { readTasks, tickTask } from "./one-file.ts";

const md = (text: string) => readTasks("plan.md", text);
const ids = (text: string) =>
  md(text)
    .map(({ id }) => id)
    .join(" ");

const HALVES = `# Halves
### Task 1: Add half()
- [ ] add half() to src/half.js
- [ ] write tests for half()
- [ ] run the tests, which must pass before task 2
### Task 2: Wrap up
- [ ] update the README
## Success criteria
- [ ] Manual: try it on staging
- [ ] No request is slower
`;

test("a task is told of the boxes that belong to it", () => {
  expect(md(HALVES)[0].text).toContain("- [ ] write tests for half()\n- [ ] run the tests, which must pass");
});

test("a tick marks those boxes and no others", () => {
  expect(tickTask("plan.md", HALVES, "add-half-to-src-half-js")).toBe(
    HALVES.replaceAll(/\[ \](?= (?:add|write|run))/g, "[x]"),
  );
});

test("the plan's own criteria are one task that waits for the rest", () => {
  expect(md(HALVES).slice(2)).toMatchObject([
    {
      id: "success-criteria",
      text: expect.stringContaining("- [ ] Manual: try it on staging\n- [ ] No request is slower"),
      after: ["add-half-to-src-half-js", "update-the-readme"],
    },
  ]);
});

test.for([
  "Run the tests",
  "run `go test ./...`",
  "Run the full test suite and fix what fails",
  "run\u00a0the\u00a0linter",
  "Verify that it exits",
  "Verify `./app --help` matches the manual",
  "Typecheck passes",
  "`make test` passes",
  "Checkpoint - Ensure all tests pass",
  "Write tests for half()",
])("in a flat list, %j belongs to the task before it", (words) => {
  expect(ids(`- [ ] T1 Add half()\n- [ ] ${words}\n- [ ] T2 b`)).toBe("T1 T2");
});

test.for([
  "Add tests for the parser",
  "Run the migration",
  "Run tests in parallel",
  "Verify e-mail addresses on sign-up",
  "Confirm destructive actions",
  "Make the tests pass",
  "Add a test runner",
  "Run the tests (check: `make test`)",
  "Run the tests (depends on T1)",
  "Run the tests (optional)",
])("in a flat list, %j stays a task", (words) => {
  expect(ids(`- [ ] T1 Add half()\n- [ ] T2 ${words}`)).toBe("T1 T2");
});

/** Each task's id, and the numbers of the boxes that its tick marks. */
function boxesOfTasks(text: string): string {
  const marked = (id: string) =>
    [...tickTask("plan.md", text, id).matchAll(/\[([ x])\]/g)].flatMap(([, mark], n) => (mark === "x" ? [n + 1] : []));
  return md(text)
    .map(({ id }) => `${id}=${marked(id).join()}`)
    .join(" ");
}

test.for([
  ["nested", "- [ ] a\n  - [ ] b\n  - [ ] Add tests\n  - [ ] Verify the output", "b=2 a=1,3,4"],
  ["test first", "## Task 1\n- [ ] write failing tests\n- [ ] run tests\n- [ ] a", "a=1,2,3"],
  ["a task of tests", "## Task 1\n- [ ] a\n## Task 2\n- [ ] add tests\n- [ ] run tests", "a=1 add-tests=2,3"],
  ["a nested label", "- [ ] a\n  - Acceptance criteria:\n    - [ ] b\n  - [ ] c", "c=3 a=1,2"],
  ["a plain label", "- [ ] a\n\nDone when:\n- [ ] b\n\n- [ ] c", "a=1,2 c=3"],
  ["a box as heading", "## [ ] a\n**Definition of done**\n- [ ] b\n## [ ] c", "a=1,2 c=3"],
  [
    "stories",
    "## US-1: a\n**Acceptance Criteria:**\n- [ ] Add b\n- [ ] c\n## US-2: d\n**Acceptance Criteria:**\n- [ ] e",
    "US-1=1,2 US-2=3",
  ],
  ["a phase", "## Phase 1\n- [ ] a\n- [ ] b\n### Verification\n- [ ] c\n## Phase 2\n- [ ] d", "a=1 b=2,3 d=4"],
  [
    "lists beside headings",
    "## A\n- [ ] a\n## Acceptance\n- [ ] b\n## C\n- [ ] c\n## Acceptance\n- [ ] d",
    "a=1,2 c=3,4",
  ],
  ["a numbered stage", "## Task 1: Verify acceptance criteria\n- [ ] a\n- [ ] b\n## Task 2\n- [ ] c", "1=1,2 c=3"],
  [
    "two lists of the plan's",
    "## Success criteria\n- [ ] a\n## Low priority\n- [ ] b\n## Definition of done\n- [ ] c",
    "b=2 success-criteria=1,3",
  ],
  ["tasks below a list of criteria", "## Success criteria\n- fast\n### Task 1\n- [ ] a\n- [ ] b", "a=1 b=2"],
  ["a feature called verification", "## Login\n- [ ] a\n## Verification\n- [ ] Add a page", "a=1 add-a-page=2"],
  [
    "a criterion with a check",
    "- [ ] a\n## Success criteria\n- [ ] b (check: `b`)\n- [ ] c",
    "a=1 b=2 success-criteria=3",
  ],
  ["a box that is waited for", "- [ ] T1 a\n- [ ] T2 Run the tests\n- [ ] T3 b (after: T2)", "T1=1 T2=2 T3=3"],
  ["the id of a repeat", "- [ ] a\n- [ ] run tests\n- [ ] run tests (check: `t`)", "a=1,2 run-tests-2=3"],
  [
    "an id that is taken",
    "- [ ] Success criteria\n## Success criteria\n- [ ] b",
    "success-criteria=1 success-criteria-2=2",
  ],
])("%s", ([, text, expected]) => {
  expect(boxesOfTasks(text)).toBe(expected);
});

test("a story's task has the story", () => {
  const [story] = md("## US-1: Log in\nAs a user I sign in.\n\n**Acceptance Criteria:**\n- [ ] A wrong password fails");
  expect(story.text).toBe("US-1: Log in\nAs a user I sign in.\n\nAcceptance Criteria:\n- [ ] A wrong password fails");
});

test("a ticked task stays open while one of its boxes is", () => {
  expect(md("- [x] a\n- [ ] run the tests")).toMatchObject([{ id: "a", done: false }]);
});
