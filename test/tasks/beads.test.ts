import { expect, test } from "vitest";
import { readPlan, tickPlan } from "../../src/tasks/index.ts";

const FILE = ".beads/issues.jsonl";
const NOW = new Date("2026-03-01T10:00:00Z");
const issue = (id: string, fields: object = {}, links: Record<string, string> = {}) =>
  JSON.stringify({
    id,
    title: `Do ${id}`,
    status: "open",
    priority: 2,
    ...fields,
    dependencies: Object.entries(links).map(([other, type]) => ({ issue_id: id, depends_on_id: other, type })),
  });
const read = (...lines: string[]) => readPlan(FILE, new Map([[FILE, lines.join("\n")]]), NOW);

test.for([
  ["priority", [issue("a"), issue("b", { priority: 0 })], "b a"],
  [
    "age",
    [issue("a", { created_at: "2026-02-02T00:00:00Z" }), issue("b", { created_at: "2026-02-01T00:00:00Z" })],
    "b a",
  ],
  ["blockers", [issue("a", {}, { b: "blocks" }), issue("b")], "b a"],
  [
    "links that do not block",
    [issue("a", {}, { b: "discovered-from", gone: "blocks" }), issue("b", {}, { a: "related" })],
    "a b",
  ],
  ["an epic's blocker", [issue("a", {}, { e: "parent-child" }), issue("e", {}, { b: "blocks" }), issue("b")], "b a e"],
  ["closed issues", [issue("a", { status: "closed" }), issue("b", { status: "in_progress" })], "b"],
  [
    "what waits for a deferred issue",
    [issue("a", { status: "deferred" }), issue("b", {}, { a: "blocks" }), issue("c")],
    "c",
  ],
  [
    "dates",
    [issue("a", { defer_until: "2026-04-01T00:00:00Z" }), issue("b", { defer_until: "2026-02-01T00:00:00Z" })],
    "b",
  ],
  ["gates", [issue("g", { issue_type: "gate" }), issue("a", {}, { g: "blocks" }), issue("b")], "b"],
  [
    "blocked issues",
    [issue("a", { status: "blocked" }), issue("b", { status: "blocked" }, { c: "blocks" }), issue("c")],
    "c b",
  ],
  [
    "what is no work",
    ['{"_type":"memory"}', issue("a", { status: "tombstone" }), issue("b", { ephemeral: true }), issue("c")],
    "c",
  ],
  [
    "two lines for one issue",
    [issue("a", { status: "closed", updated_at: "2026-02-02T00:00:00Z" }), issue("a"), issue("b")],
    "b",
  ],
] as const)("what is worked, given %s", ([, lines, expected]) => {
  expect(
    read(...lines)
      .flatMap(({ id, done, optional }) => (done || optional ? [] : id))
      .join(" "),
  ).toBe(expected);
});

test("a task has its fields and its epic's description", () => {
  const fields = { description: "Why", acceptance_criteria: "check: `make a`" };
  expect(read(issue("e", { description: "Aim" }), issue("a", fields, { e: "parent-child" }))[0]).toMatchObject({
    text: "Under: Do e\n\nAim\n\na: Do a\n\nWhy\n\nAcceptance criteria:\ncheck: `make a`",
    check: "make a",
  });
});

test("a tick closes one line, with the times that beads asks for", () => {
  const around = (line: string) => `\uFEFF${issue("a")}\r\n\r\n${line}\r\n${issue("c")}\r\n`;
  const text = around('{"id":"b","title":"\\u003cé","status":"open","updated_at":"2026-01-01T00:00:00Z"}');
  const time = NOW.toISOString();
  expect(tickPlan(".beads", new Map([[FILE, text]]), "b", NOW)).toEqual({
    path: FILE,
    text: around(`{"id":"b","title":"\\u003cé","status":"closed","updated_at":"${time}", "closed_at": "${time}"}`),
  });
});

test.for([
  [[issue("a"), '{"id":"b","ti'], /issues.jsonl:2: not valid JSON/],
  [['{"id":"a"}'], /issues.jsonl:1: this line has no id or no title/],
  [['{"_type":"memory"}'], /Found no tasks/],
] as const)("refuses %j", ([lines, cause]) => {
  expect(() => read(...lines)).toThrow(cause);
});
