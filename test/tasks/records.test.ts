import { expect, test } from "vitest";
import { readTasks, tickTask } from "./one-file.ts";

const json = (value: unknown) => readTasks("prd.json", JSON.stringify(value));
const ids = (tasks) => tasks.map((task) => task.id);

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

test("a cycle among finished tasks is history", () => {
  const tasks = [
    { id: 1, title: "a", status: "done", dependencies: [2] },
    { id: 2, title: "b", status: "done", dependencies: [1] },
    { id: 3, title: "c", status: "pending", dependencies: [1] },
  ];
  expect(ids(json({ tasks }))).toEqual(["2", "1", "3"]);
});
