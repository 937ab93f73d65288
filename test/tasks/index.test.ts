import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/core/errors.ts";
import { LARGEST_TASK_FILE } from "../../src/tasks/index.ts";
import { readTasks, tickTask } from "./one-file.ts";

const md = (text: string) => readTasks("plan.md", text);
const ids = (tasks) => tasks.map((task) => task.id);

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
