// Which attempts are repeats, and how soon they end a run. The real rules decide each step of a journal that is made up here.
import { expect, test } from "vitest";
import { warnings } from "../../../src/core/briefing-history.ts";
import type { Happening } from "../../../src/core/events.ts";
import type { CheckEvidence } from "../../../src/core/evidence.ts";
import { fold } from "../../../src/core/fold.ts";
import { shapeAfter } from "../../../src/core/shape.ts";
import { repeatOf } from "../../../src/run/repeat.ts";
import { essence } from "../../../src/stacks/cosmetics/index.ts";
import * as journal from "../../support/journal.ts";
import type { Texts } from "./lab.ts";
import { append, type Edit, edited, put, swap } from "./project.ts";

const CODE: Texts = {
  "a.js": `${"// TODO\n".repeat(6)}function f(x) { return x + 1; }\n`,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`f${n}.js`, "let a;\n"])),
};

type Tool = (files: Texts) => CheckEvidence;

const passOrFail: Tool = () => journal.ran([], [journal.failure.check("It fails.")]);
const failingTest: Tool = () => journal.ran([], ["a"]);
const todos: Tool = (files) => ({ ...passOrFail(files), value: files["a.js"].split("TODO").length });

const treeOf = (files: Texts) => (JSON.stringify(files) === JSON.stringify(CODE) ? "tree-0" : JSON.stringify(files));
const filesOf = (tree: string): Texts => (tree === "tree-0" ? CODE : JSON.parse(tree));

/** Gives the agent six attempts. `told` is what it was warned of before the last. */
function pursue(work: (call: number) => Edit, tool: Tool) {
  const story = [journal.started({ limits: { iterations: 6 } }), journal.goal.green()];
  const stateNow = () => fold(journal.eventsOf(story));
  const { measurement: red } = journal.measured() as Extract<Happening, { type: "measured" }>;
  const measure = (files: Texts) => ({ ...red, signature: String(tool(files).value) });
  let told = "";

  function attempt(n: number) {
    const { branch, work: state } = stateNow();
    const { commit, tree: from } = state.tip?.judged ?? branch.head;
    told = warnings(stateNow());
    const [old, files] = [filesOf(branch.head.tree), edited(filesOf(from), [work(n)])];
    const [launched, returned, judged] = journal.eventsOf(journal.unsettled(n));
    story.push({ ...launched, from: { commit, tree: from } } as Happening, returned);

    const paths = Object.keys(files).filter((path) => files[path] !== old[path]);
    const edits = paths.map((path) => ({
      path,
      before: old[path] && essence(path, old[path]),
      after: essence(path, files[path]),
    }));
    const onlyAdds = paths.length > 0 && paths.every((path) => !(path in old));
    const change = { tree: treeOf(files), shape: shapeAfter(branch.head.shape, edits), paths, onlyAdds };
    const effect = { change, measurement: measure(files), before: [tool(old)], after: [tool(files)] };
    const found = repeatOf(stateNow(), stateNow().attempts[n - 1], effect, (evidence) => evidence.length);
    const verdict = found.repeat ? "repeat" : "accepted";
    story.push({ ...judged, ...change, ...found, files: paths, measurement: measure(files), verdict } as Happening);
  }

  for (;;) {
    const step = journal.nextStep(story);
    const { attempts, branch } = stateNow();
    if (step.do === "stop") return { ...step.ending, told, verdicts: attempts.map(({ judged }) => judged?.verdict) };
    if (step.do === "record") story.push(step.happening);
    else if (step.do === "attempt") attempt(attempts.length + 1);
    else if (step.do !== "measure") throw new Error(`No table has a step to ${step.do}`);
    else {
      const measurement = measure(filesOf(branch.head.tree));
      story.push({ ...journal.measured({ again: step.again }), commit: branch.head.commit, measurement } as Happening);
    }
  }
}

test.each<[string, (call: number) => Edit, Tool, number, string]>([
  ["no change", () => () => {}, passOrFail, 3, "changed nothing"],
  ["comments", (n) => append("a.js", `// try ${n}\n`), passOrFail, 4, "only in comments, spacing or names"],
  [
    "names",
    (n) => put("a.js", `function f(v${n}){return v${n}+2}`),
    passOrFail,
    4,
    "only in comments, spacing or names",
  ],
  [
    "A-B-A",
    (n) => put("a.js", `function f(x) { return x + ${(n % 2) + 2}; }`),
    passOrFail,
    4,
    "same files as attempt 1",
  ],
  ["a diary beside failing tests", (n) => put("NOTES.md", `attempt ${n}`), failingTest, 3, "only added files"],
])("a rut of %s is named, and ends as stuck", (_, work, tool, calls, words) => {
  const { outcome, reason, verdicts, told } = pursue(work, tool);
  expect([outcome, verdicts.length]).toEqual(["stuck", calls]);
  expect(reason).toContain("Still failing: test");
  expect(told).toContain("You are repeating yourself");
  expect(told).toContain(words);
});

test.each<[string, (call: number) => Edit, Tool]>([
  ["new work under a pass-or-fail check", (n) => append("a.js", `export const n${n} = ${n};\n`), passOrFail],
  ["a diary under a pass-or-fail check", (n) => put("progress.txt", `step ${n}`), passOrFail],
  ["one mechanical edit in file after file", (n) => append(`f${n}.js`, "// licence\n"), passOrFail],
  [
    "a cosmetic change that brings a number down",
    (n) => swap("// TODO\n".repeat(7 - n), "// TODO\n".repeat(6 - n), "a.js"),
    todos,
  ],
])("%s raises no alarm", (_, work, tool) => {
  expect(pursue(work, tool).verdicts).toEqual(Array(6).fill("accepted"));
});
