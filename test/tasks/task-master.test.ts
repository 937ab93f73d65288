import { expect, test } from "vitest";
import { planNotice, readPlan, tickPlan } from "../../src/tasks/index.ts";

const FILE = ".taskmaster/tasks/tasks.json";
const tag = (name: string) => ({
  tasks: [
    { id: 1, title: `${name} a`, status: "pending", dependencies: [2] },
    { id: 2, title: `${name} b`, status: "pending" },
  ],
  metadata: {},
});
const tags = (...names: string[]) => Object.fromEntries(names.map((name) => [name, tag(name)]));
const filesOf = (lists: object, others: Record<string, object> = {}) =>
  new Map([
    [FILE, JSON.stringify(lists)],
    ...Object.entries(others).map(([name, value]) => [`.taskmaster/${name}`, JSON.stringify(value)] as const),
  ]);
const NEXT = { "state.json": { currentTag: "next" } };

test.for([
  ["one tag", FILE, filesOf(tags("next")), "2 1"],
  ["master", FILE, filesOf(tags("next", "master")), "2 1"],
  ["the only tag with tasks", FILE, filesOf({ master: { tasks: [] }, ...tags("next") }), "next:2 next:1"],
  ["the current tag", ".taskmaster", filesOf(tags("master", "next"), NEXT), "next:2 next:1"],
  [
    "the default tag",
    ".taskmaster",
    filesOf(tags("master", "b"), { "config.json": { global: { defaultTag: "b" } } }),
    "b:2 b:1",
  ],
  [
    "every part of a file that has no tags",
    FILE,
    filesOf({ a: { tasks: [{ title: "a" }] }, b: { tasks: [{ title: "b" }] } }),
    "a b",
  ],
] as const)("works %s", ([, path, files, expected]) => {
  expect(
    readPlan(path, files)
      .map(({ id }) => id)
      .join(" "),
  ).toBe(expected);
});

test("ticks the task in its own tag", () => {
  const files = filesOf(tags("master", "next"), NEXT);
  expect(tickPlan(".taskmaster", files, "next:2")).toEqual({
    path: FILE,
    text: files.get(FILE).replace('"next b","status":"pending"', '"next b","status":"done"'),
  });
});

test("says which tags are left out", () => {
  expect(planNotice(FILE, filesOf(tags("master", "next")))).toMatch(/only the tag "master" is worked, and not next/);
});

test("does not guess among tags", () => {
  expect(() => readPlan(FILE, filesOf(tags("a", "b")))).toThrow(/There are some in a, b. Choose one/);
});
