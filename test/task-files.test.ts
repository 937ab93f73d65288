import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LARGEST_TASK_FILE, readTasks, tickTask } from "../src/tasks/index.ts";
import { Refusal } from "../src/core/errors.ts";

const md = (text: string) => readTasks("plan.md", text);
const json = (value: unknown) => readTasks("prd.json", JSON.stringify(value));
const ids = (tasks) => tasks.map((task) => task.id);

describe("Markdown", () => {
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
});

describe("records", () => {
  test("prd.json", () => {
    const userStories = [
      { id: "US-1", title: "Late", priority: 3, passes: true },
      {
        id: "US-2",
        title: "Early",
        acceptanceCriteria: ["Works"],
        priority: 1,
        passes: false,
        dependsOn: ["US-3"],
        check: "make",
      },
      { id: "US-3", title: "Base", priority: 5, passes: false },
      { id: "US-4", title: "Unranked", passes: false },
    ];
    const tasks = json({ project: "p", userStories });
    expect(ids(tasks)).toEqual(["US-3", "US-2", "US-1", "US-4"]);
    expect(tasks[1]).toMatchObject({
      title: "Early",
      check: "make",
      after: ["US-3"],
      text: expect.stringContaining("- Works"),
    });
  });

  test("Task Master, with subtasks that name their siblings", () => {
    const subtasks = [
      { id: 1, title: "b", status: "pending", dependencies: [2] },
      { id: 2, title: "c", status: "done" },
    ];
    const tasks = json({
      master: {
        tasks: [
          { id: 1, title: "a", status: "pending", subtasks },
          { id: 2, title: "d", status: "cancelled" },
        ],
      },
    });
    expect(tasks.map(({ id, done, optional }) => [id, done, optional])).toEqual([
      ["1.2", true, false],
      ["1.1", false, false],
      ["1", false, false],
      ["2", false, true],
    ]);
  });

  test.for([
    ["a.json", '[{"description": "a", "steps": ["x"], "passes": false}]', "false", "true"],
    ["a.json", '{"phases": [{"name": "p", "tasks": [{"name": "a", "done": false}]}]}', "false", "true"],
    ["a.json", '{"tasks": {"a": {"title": "t", "status": "todo"}}}', "todo", "done"],
    ["a.json", '[{"title": "a", "status": "todo"}, {"title": "b", "status": "completed"}]', "todo", "completed"],
    ["a.json", '// c\n{"work": [{"task": "a", "completed": 0,},]}', "0", "1"],
    ["a.json", '{"tasks": [{\r\n\t"title": "a"\r\n}]}', '"a"', '"a",\r\n\t"passes": true'],
    ["a.yaml", "tasks:\n  - title: a # c\n    completed: false # d\n", "false", "true"],
    ["a.yaml", "- title: a\n  status: 'open'\n", "open", "closed"],
    ["a.yaml", "tasks:\n  - title: a\n  - title: b\n    done: true\n", "title: a", "done: true\n    title: a"],
  ])("ticks %s: %j", ([path, text, before, after]) => {
    const ticked = tickTask(path, text, "a");
    expect(ticked).toBe(text.replace(before, after));
    expect([text, ticked].map((version) => readTasks(path, version)[0].done)).toEqual([false, true]);
  });
});

test.for([
  ["a.md", " \n", /no tasks in a.md: the file is empty/],
  ["a.md", "# Plan\n- do it", /no checkbox/],
  ["a.md", "- [ ] a\n- [", /a.md:2: .* half written/],
  ["a.md", "- [ ] a\n- [ ]\n", /a.md:2: .* half written/],
  ["a.md", "<<<<<<< HEAD\n- [ ] a", /a.md:1: .* half written/],
  ["a.md", "- [x] a\n```\n- [ ] b\n", /a.md:2: this code block is never closed/],
  ["a.md", "- [x] a\n<!--\n- [ ] b\n", /a.md:2: this comment is never closed/],
  ["a.md", "-\0 \0", /not UTF-8/],
  ["a.md", "- [ ] T1 a, which depends on T9 too", /T1 depends on "T9", which names no task/],
  ["a.md", "- [ ] T1 a (depends on T9)", /T1 depends on "T9", which names no task/],
  ["a.md", "- [ ] T1 a\n- [ ] T1 b\n- [ ] T2 c (depends on T1)", /"T1", which names 2 tasks/],
  ["a.md", "- [ ] T1 a (after: T2)\n- [ ] T2 b (after: T3)\n- [ ] T3 c (after: T2)", /cycle: T2 → T3 → T2/],
  ["a.json", '[{"id": 1, "title": "a", "dependsOn": 1}]', /cycle: 1 → 1/],
  ["a.json", '[\n{"title": "a", "passes": true},\n{"tit', /a.json:3: not valid JSON/],
  ["a.json", '{"userStories": []}', /Found no tasks/],
  ["a.json", '{"tasks": ["a"]}', /tasks.0 has nowhere to be ticked/],
  ["a.json", '[{"passes": false}]', /no title/],
  ["a.yaml", "tasks: [", /not valid YAML/],
] as const)("refuses %s: %j", ([path, text, cause]) => {
  expect(() => readTasks(path, text)).toThrow(cause);
  expect(() => readTasks(path, text)).toThrow(Refusal);
});

test("refuses a file over the limit, endless nesting, and a tick for a task that is gone", () => {
  expect(() => md("a".repeat(LARGEST_TASK_FILE + 1))).toThrow(/the limit is 2000000/);
  expect(() => readTasks("a.json", "[".repeat(100_000))).toThrow(Refusal);
  expect(() => tickTask("a.md", "- [ ] a", "b")).toThrow(/no longer has the task "b"/);
});

test("orders a chain of 2,000 tasks", () => {
  const lines = Array.from({ length: 2000 }, (_, n) => `- [ ] T${n} Step${n < 1999 ? ` (depends on T${n + 1})` : ""}`);
  expect(ids(md(lines.join("\n")))).toEqual(lines.map((_, n) => `T${1999 - n}`));
});

const plans = fc.array(
  fc.record({
    title: fc.constantFrom("same", "naïve 🙂", "false [ ] x"),
    done: fc.boolean(),
    need: fc.nat(),
    priority: fc.nat(3),
  }),
  { minLength: 1, maxLength: 8 },
);
const needs = (task, n) => (n > 0 && task.need % 2 ? [`T${task.need % n}`] : []);
const WRITERS = {
  "a.md": (plan) =>
    plan
      .map(
        (task, n) =>
          `- [${task.done ? "x" : " "}] T${n} ${task.title} (P${task.priority})\n  after: ${needs(task, n).join()}\n`,
      )
      .join(""),
  "a.json": (plan) =>
    JSON.stringify(
      plan.map((task, n) => ({ id: `T${n}`, ...task, after: needs(task, n) })),
      null,
      2,
    ),
  "a.yaml": (plan) =>
    plan
      .map(
        (task, n) => `- id: T${n}\n  title: ${task.title}\n  done: ${task.done}\n  after: [${needs(task, n).join()}]\n`,
      )
      .join(""),
};

test.for(Object.keys(WRITERS))("%s: dependencies come first, and a tick changes one mark and nothing else", (path) => {
  const property = fc.property(
    plans,
    fc.nat(),
    fc.constantFrom("", "\uFEFF"),
    fc.constantFrom("\n", "\r\n"),
    (plan, pick, bom, end) => {
      const write = (tasks) => bom + WRITERS[path](tasks).replaceAll("\n", end);
      const tasks = readTasks(path, write(plan));
      const order = ids(tasks);
      expect(order).toHaveLength(plan.length);
      plan.forEach((task, n) =>
        needs(task, n).forEach((id) => expect(order.slice(0, order.indexOf(`T${n}`))).toContain(id)),
      );
      const n = pick % plan.length;
      const ticked = tickTask(path, write(plan), `T${n}`);
      expect(ticked).toBe(write(plan.with(n, { ...plan[n], done: true })));
      expect(readTasks(path, ticked)).toEqual(
        tasks.map((task) => ({ ...task, done: task.done || task.id === `T${n}` })),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("JSON cut short anywhere is refused", () => {
  const property = fc.property(plans, fc.nat(), (plan, cut) => {
    const text = WRITERS["a.json"](plan);
    expect(() => readTasks("a.json", text.slice(0, cut % text.length))).toThrow(Refusal);
  });
  fc.assert(property, { seed: 1 });
});
