import { expect, test } from "vitest";
import { readTasks, tickTask } from "./one-file.ts";

const md = (text: string) => readTasks("plan.md", text);
const ids = (tasks) => tasks.map((task) => task.id);

test("gives each task its text, check and dependencies", () => {
  const text = `# Plan\n## Storage\n- [x] T001 Add the table\n- [ ] **T002**: Save notes (depends on T001)
  - Keep the order\n  - check: \`npm test -- notes\`\n\nClosing words.\n`;
  expect(md(text)).toEqual([
    {
      id: "T001",
      title: "Add the table",
      text: "Under: Plan > Storage\n\nT001 Add the table",
      done: true,
      optional: false,
      after: [],
    },
    {
      id: "T002",
      title: "Save notes (depends on T001)",
      text: "Under: Plan > Storage\n\n**T002**: Save notes (depends on T001)\n  - Keep the order\n  - check: `npm test -- notes`",
      done: false,
      optional: false,
      check: "npm test -- notes",
      after: ["T001"],
    },
  ]);
});

test.for([
  "* [ ] a",
  "+ [ ] a",
  "1. [ ] a",
  "2) [ ] a",
  "- [] a",
  "-[ ] a",
  "- [~] a",
  "- [⏳] a",
  "> - [ ] a",
  "[ ] a",
  "### [ ] a",
  "-\u00a0[\u00a0]\u00a0a",
  "<details>\n- [ ] a\n</details>",
  "- [ ] a\n---",
  "---\ntitle: x\n---\n- [ ] a",
  "- [ ] a <!-- b -->",
])("reads and ticks %j", (text) => {
  expect(md(text)).toMatchObject([{ id: "a", done: false }]);
  expect(tickTask("plan.md", text, "a")).toBe(text.replace(/\[.?\]/, "[x]"));
});

test.for([
  "```\n- [ ] b\n```",
  "~~~\n```\n- [ ] b\n~~~",
  "Text\n\n    - [ ] b",
  "<!--\n- [ ] b\n\n- [ ] c\n-->",
  "<!-- - [ ] b -->",
  "`- [ ] b`",
  "- [x](https://example.com)",
  "[x]: https://example.com",
  "- item\n  ```\n  - [ ] b\n  ```",
  "Write `<!--` first.",
  "Comments start with <!-- in HTML.",
])("finds no task in %j", (text) => {
  expect(ids(md(`${text}\n\n- [ ] a\n`))).toEqual(["a"]);
});

test("a parent comes after its subtasks, which share its dependencies", () => {
  const tasks = md("- [ ] 1. Top (depends on 2)\n  - [ ] 1.1 One\n  - [ ]* 1.2 Extra\n- [ ] 2. Base\n");
  expect(tasks.map(({ id, after, optional }) => [id, after, optional])).toEqual([
    ["2", [], false],
    ["1.1", ["2"], false],
    ["1", ["2", "1.1"], false],
    ["1.2", ["2"], true],
  ]);
  expect(tasks[1].text).toBe("Under: Top (depends on 2)\n\n1.1 One");
});

test.for([
  ["## Optional", true],
  ["## 🔮 Future Enhancements (v2)", true],
  ["## Nice-to-have\n### Colours", true],
  ["## Phase 4: Polish (optional)", true],
  ["Future work\n---", true],
  ["**Nice to have:**", true],
  ["## Optional\n## Core", false],
  ["**Optional**\n\n**Core**", false],
  ["# Tasks: Optional Refresh Interval", false],
  ["## Optional chaining support", false],
  ["## Future-proof the API", false],
] as const)("below %j, optional is %s", ([heading, optional]) => {
  expect(md(`${heading}\n- [ ] a`)[0].optional).toBe(optional);
});

test("a section's opening words reach each of its tasks", () => {
  const [, second] = md("### Login\nAs a user I sign in.\n\n**Criteria:**\n- [ ] a\n- [ ] b\n  more");
  expect(second.text).toBe("Under: Login > Criteria:\n\nAs a user I sign in.\n\nb\n  more");
});

test("what a required task depends on is required", () => {
  expect(md("- [ ] T1 a (depends on T2)\n## Optional\n- [ ] T2 b").map((task) => task.optional)).toEqual([
    false,
    false,
  ]);
});

test.for([
  ["## Optional\n- [ ] a\n## Low Priority\n- [ ] b\n## Other\n- [ ] c\n## High Priority\n- [ ] d", "d c b a"],
  ["- [ ] T1 a\n- [ ] T2 b (P0)\n- [ ] T3 c\n  - Priority: high", "T2 T3 T1"],
  ["## Phase 1: Setup\n- [ ] a\n## Phase 2: Story (Priority: P1)\n- [ ] b", "a b"],
  ["- [ ] a\n- [ ] a\n- [ ] a 2\n- [ ] 3 things\n- [ ] 日本語", "a a-2 a-2-2 3-things 日本語"],
])("orders %j", ([text, order]) => {
  expect(ids(md(text)).join(" ")).toBe(order);
});

test.for([
  ["(depends on T1, T2 and T3)", ["T1", "T2", "T3"]],
  ["(depends on T1-T3)", ["T1", "T2", "T3"]],
  ["\n  - **Blocked by:** `t2`", ["T2"]],
  ['\n  after: "Set up"', ["T1"]],
  ["\n  - Depends on: Set up", ["T1"]],
  ["which depends on T2 for its data", ["T2"]],
  ["which depends on 3 things", []],
  ["which depends on S3", []],
  ["\n  - Dependencies: none", []],
] as const)("reads the dependencies in %j", ([words, after]) => {
  expect(md(`- [ ] T1 Set up\n- [ ] T2 b\n- [ ] T3 c\n- [ ] T4 d ${words}`).at(-1).after).toEqual(after);
});

test.for([
  ["a (check: `make a`)", "make a"],
  ["a — check: `make a`", "make a"],
  ["a\n  **Check:** ``echo `date` ``", "echo `date`"],
  ["a\n  - check: `a || b`\n  - check: `c`", "(a || b) && (c)"],
  ["a\n  - Check: `parse` returns null", undefined],
])("reads the check in %j", ([words, check]) => {
  const [task] = md(`- [ ] ${words}`);
  expect([task.title, task.check]).toEqual(["a", check]);
});
