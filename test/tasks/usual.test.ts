import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LARGEST_PLAN } from "../../src/tasks/index.ts";
import { planOnDisk, usualPlans } from "../../src/tasks/usual.ts";

function folderWith(files: Record<string, string>): string {
  const root = mkdtempSync(join(tmpdir(), "pawl-plans-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const BOXES = "- [x] a\n- [ ] b\n- [ ] c (optional)\n";
const BACKLOG_TASK = "---\nid: T-1\ntitle: a\nstatus: To Do\n---\n";

test.for([
  ["IMPLEMENTATION_PLAN.md", BOXES],
  ["@fix_plan.md", BOXES],
  [".ralph/fix_plan.md", BOXES],
  ["specs/001-notes/tasks.md", BOXES],
  [".kiro/specs/notes/tasks.md", BOXES],
  ["docs/plans/notes.md", BOXES],
  ["scripts/ralph/prd.json", '[{"title": "a"}]'],
  [".taskmaster/tasks/tasks.json", '{"master": {"tasks": [{"title": "a"}]}}'],
  [".beads/issues.jsonl", '{"id": "a", "title": "a"}'],
])("finds %s", ([path, text]) => {
  expect(usualPlans(folderWith({ [path]: text }))).toEqual([{ path, open: 1 }]);
});

test("names a tracker's folder where that has its settings", () => {
  const root = folderWith({
    ".taskmaster/tasks/tasks.json": '{"master": {"tasks": []}, "b": {"tasks": [{"title": "a"}]}}',
    ".taskmaster/state.json": '{"currentTag": "b"}',
    "backlog/tasks/t-1.md": BACKLOG_TASK,
    "backlog/config.yml": "",
    ".backlog/tasks/t-1.md": BACKLOG_TASK,
  });
  expect(usualPlans(root).map(({ path }) => path)).toEqual([".taskmaster", "backlog", ".backlog/tasks"]);
});

test("passes over what is finished, broken, unreadable or elsewhere", () => {
  const root = folderWith({ "plan.md": "- [x] a", "prd.json": "{", "README.md": BOXES, specs: "", "TODO.md": BOXES });
  symlinkSync("tasks.md", join(root, "tasks.md"));
  expect(usualPlans(root)).toEqual([{ path: "TODO.md", open: 1 }]);
});

test("reads of a folder only the plan's files", () => {
  const root = folderWith({ "backlog/tasks/t-1.md": BACKLOG_TASK, "backlog/docs/a.md": "" });
  expect(planOnDisk(root, "backlog")).toEqual(new Map([["backlog/tasks/t-1.md", BACKLOG_TASK]]));
});

test.for(["gone.md", "plan.md/below"])("%s is no plan on disk", (path) => {
  expect(planOnDisk(folderWith({ "plan.md": BOXES }), path)).toBeUndefined();
});

test("refuses a plan over the limit", () => {
  const root = folderWith({ "a.jsonl": "" });
  truncateSync(join(root, "a.jsonl"), LARGEST_PLAN + 1);
  expect(() => planOnDisk(root, "a.jsonl")).toThrow(/the limit is 30000000/);
});
