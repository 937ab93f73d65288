import { expect, test } from "vitest";
import { isPlanFile, readPlan, tickPlan } from "../../src/tasks/index.ts";
import { readTasks } from "./one-file.ts";

const BODY = `## Description
Halves are needed.

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 halves even numbers
<!-- AC:END -->

## Definition of Done
- [ ] #1 check: \`npm test\`
`;
const task = (id: string, fields = "", status = "To Do"): [string, string] => [
  `backlog/tasks/${id} - a.md`,
  `---\nid: ${id}\ntitle: Add half\nstatus: ${status}\nassignee: [@ann]\n${fields}\n---\n${BODY}`,
];

test("one file is one task", () => {
  expect(readTasks(...task("T-1"))).toEqual([
    {
      id: "T-1",
      title: "Add half",
      text: `T-1: Add half\n\n${BODY.replaceAll(/<!--.*\n/g, "").trim()}`,
      done: false,
      optional: false,
      check: "npm test",
      after: [],
    },
  ]);
});

test("a plan that merely has front matter is read by its boxes", () => {
  expect(readTasks("plan.md", "---\nid: p\ntitle: P\nstatus: draft\n---\n- [ ] a\n- [ ] b")).toHaveLength(2);
});

test.for([
  ["numbers", [task("T-10"), task("T-9")], "T-9 T-10"],
  ["priorities and ordinals", [task("T-1"), task("T-2", "ordinal: 5"), task("T-3", "priority: high")], "T-3 T-2 T-1"],
  ["dependencies, under any prefix", [task("T-1", "dependencies:\n  - task-02\n  - T-7"), task("T-2")], "T-2 T-1"],
  ["subtasks", [task("T-1"), task("T-1.1", "parent_task_id: T-1")], "T-1.1 T-1"],
  ["statuses", [task("T-1", "", "Done"), task("T-2", "", "Won't Do"), task("T-3", "", "In Progress")], "T-3"],
] as const)("what is worked, given %s", ([, files, expected]) => {
  const open = readPlan("backlog/tasks", new Map(files)).filter(({ done, optional }) => !done && !optional);
  expect(open.map(({ id }) => id).join(" ")).toBe(expected);
});

test.for(["\n", "\r\n", "\r"])("a tick sets the status and the boxes, with lines ending in %j", (end) => {
  const [path, written] = task("T-2");
  const text = `\uFEFF${written}\n\`\`\`\n- [ ] an example\n\`\`\`\n`.replaceAll("\n", end);
  expect(tickPlan("backlog", new Map([task("T-1"), [path, text]]), "T-2")).toEqual({
    path,
    text: text.replace("To Do", "Done").replaceAll("[ ] #", "[x] #"),
  });
});

test("a tick uses the project's own last status", () => {
  const files = new Map([task("T-1", "", "Offen"), ["backlog/config.yml", 'statuses: ["Offen", "Fertig"]']]);
  const { path, text } = tickPlan("backlog", files, "T-1");
  expect(text).toContain("status: Fertig\n");
  expect(readPlan("backlog", files.set(path, text))[0].done).toBe(true);
});

test.for([
  ["backlog", "backlog/tasks/t-1.md", true],
  ["backlog/", "backlog/config.yml", true],
  ["backlog/tasks", "backlog/tasks/t-1.md", true],
  ["backlog", "backlog/tasks/README.md", false],
  ["backlog", "backlog/drafts/t-1.md", false],
  ["backlog", "backlog/archive/tasks/t-1.md", false],
  ["backlog", "other/t-1.md", false],
  [".beads", ".beads/beads.db", false],
] as const)("of %s, %s is read: %s", ([folder, path, read]) => {
  expect(isPlanFile(folder, path)).toBe(read);
});

test.for([
  ["---\nid: T-1\ntitle: a", /t.md: the front matter is never closed/],
  ["---\nid: T-1\ntitle: [a\n---\n", /t.md has invalid YAML/],
  ["---\ntitle: a\n---\n", /t.md has no id/],
  ["- [ ] a", /For any other plan, name its file/],
] as const)("refuses a folder with %j", ([text, cause]) => {
  expect(() => readPlan("backlog", new Map([["backlog/tasks/t.md", text]]))).toThrow(cause);
});
