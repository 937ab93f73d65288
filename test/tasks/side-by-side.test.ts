import { expect, test } from "vitest";
import { readyAmong } from "../../src/core/task.ts";
import { readTasks } from "./one-file.ts";

/** The tasks in the rounds in which endless lanes would work them. */
function rounds(text: string, path = "plan.md") {
  const all: string[] = [];
  for (let left = readTasks(path, text).filter(({ done }) => !done); left.length > 0;) {
    const ready = readyAmong(left);
    expect(ready).toContain(left[0]);
    all.push(ready.map(({ id }) => id).join(" "));
    left = left.filter((task) => !ready.includes(task));
  }
  return all;
}

const box = (words: string) => `- [ ] ${words}\n`;
const boxes = (...all: string[]) => all.map(box).join("");

test.each([
  ["a plain list", boxes("T1 Add a", "T2 Add b", "T3 Add c"), ["T1 T2 T3"]],
  ["a dependency", boxes("T1 Add a", "T2 Add b (depends on T1)", "T3 Add c"), ["T1 T3", "T2"]],
  ["headings that are no phases", `## API\n${box("T1 Add a")}## Pages\n${box("T2 Add b")}`, ["T1 T2"]],
  [
    "phases",
    `## Phase 1: Base\n${boxes("T1 Add a", "T2 Add b")}## Phase 2\n${box("T3 Add c")}## Final Phase\n${box("T4 Add d")}`,
    ["T1 T2", "T3", "T4"],
  ],
  [
    "spec-kit's marks",
    boxes("T1 Add a", "T2 [P] Add b", "T3 [P] [US1] Add c", "T4 Add d", "T5 Add e", "T6 [P] Add f"),
    ["T1", "T2 T3", "T4", "T5", "T6"],
  ],
  ["marks in two phases", `## Phase 1\n${box("T1 [P] Add a")}## Phase 2\n${box("T2 [P] Add b")}`, ["T1", "T2"]],
  ["a [P] in a task's words", boxes("T1 Add a", "T2 Make the parser accept [P] too"), ["T1 T2"]],
  [
    "the steps of two tasks",
    `### Task 1: Read\n${boxes("T1 Add a", "T2 Add b")}### Task 2: Write\n${boxes("T3 Add c", "T4 Add d")}`,
    ["T1 T3", "T2 T4"],
  ],
  ["subtasks", `${box("T1 Store")}  ${box("T2 Add a")}  ${box("T3 Add b")}${box("T4 Add c")}`, ["T2 T4", "T3", "T1"]],
])("%s", (_, plan, expected) => {
  expect(rounds(plan)).toEqual(expected);
});

test("groups and phases in YAML and JSON", () => {
  const task = (id: string, more = {}) => ({ id, title: "Add it", passes: false, ...more });
  const groups = [task("a", { parallel_group: 1 }), task("b", { parallel_group: 1 }), task("c", { parallel_group: 2 })];
  expect(rounds(JSON.stringify({ tasks: groups }), "tasks.yaml")).toEqual(["a b", "c"]);
  const phases = [
    { name: "Base", tasks: [task("a"), task("b")] },
    { name: "Rest", tasks: [task("c")] },
  ];
  expect(rounds(JSON.stringify({ phases }), "plan.json").slice(0, 1)).toEqual(["a b"]);
});
