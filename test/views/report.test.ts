import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import {
  attempt,
  ended,
  launched,
  PROVED,
  redStart,
  settled,
  type Story,
  unsettled,
  used,
} from "../support/journal.ts";
import { append, BREAK_NEGATE, CALC, FIX_ADD, FIX_ALL, GREEN, NO_NPM, replace, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { record, viewsOf } from "../support/views.ts";

const TESTS = "test/calc.test.mjs";

const part = (page: string, id: string) => new RegExp(`<section id="${id}">[^]*?</section>`).exec(page)?.[0] ?? "";

test("an edited test comes first and whole, a rename is one, and a lock file is folded", async () => {
  const w = world({ ...CALC, "old.txt": "some words\n".repeat(9) });
  const work = () => {
    const lines = Array.from({ length: 40_000 }, (_, at) => `// ${at + 1}\n`).join("");
    w.write({ [TESTS]: CALC[TESTS] + lines, "src/calc.mjs": GREEN["src/calc.mjs"], "a.lock": lines });
    w.git("mv", "old.txt", "new.txt");
  };
  const views = record(w, [redStart(), attempt(1, { ...PROVED, editedTests: [TESTS] }), ended("done")], [work]);
  const [page, markdown] = [await views.page(), await views.markdown()];
  const change = part(page, "the-change");
  expect(Array.from(change.matchAll(/href="#file-\d">(.*?)</g), (it) => it[1])).toEqual([
    TESTS,
    "old.txt → new.txt",
    "src/calc.mjs",
    "a.lock",
  ]);
  expect(change).toContain("+// 40000");
  expect(change).toMatch(/<details class="changed"><summary><span>a\.lock[^]*Cut short/);
  expect(markdown).toContain("old.txt → new.txt (+0 −0)");
});

test("a proposal has old beside new, and once it is rejected no view lists its edit", async () => {
  const w = world({ ...CALC, ...NO_NPM });
  await runWith(w, [
    `${FIX_ADD}; ${replace(TESTS, "(2), 4", "(2), 6")}; ${append("STATUS.md", "PROPOSE: it triples")}`,
  ]);
  const before = await viewsOf(w).all();
  expect(part(before.page, "proposals")).toMatch(/it triples[^]*"removed">.*\(2\), 4.*"added">.*\(2\), 6/);
  for (const view of Object.values(before)) expect(view).toMatch(/Not yet[^]*decide on proposal p1/);
  for (const view of Object.values(before)) expect(view).toContain("Edited tests");
  await w.pawl("reject", "it doubles");
  for (const view of Object.values(await viewsOf(w).all())) {
    expect(view).toContain("rejected by you");
    expect(view).not.toContain("Edited tests");
  }
});

test("an attempt whose work a repair brought onto the branch says so, and a removed suppression is not listed", async () => {
  const w = world({ ...CALC, ...NO_NPM });
  const steps = [
    `${FIX_ADD}; echo '// @ts-ignore' | tee src/a.mjs > src/b.mjs; echo 1 >> src/a.mjs`,
    `${BREAK_NEGATE}; echo 1 > src/a.mjs`,
    `${FIX_ALL}; ${replace("src/calc.mjs", "=> +a", "=> -a")}`,
  ];
  await runWith(w, steps);
  const markdown = await viewsOf(w).markdown();
  expect(markdown).toMatch(/\| 1 \| landed \|.*\n\| 2 \| landed with a later repair \|.*\n\| 3 \| landed \|/);
  expect(markdown.match(/src\/\w\.mjs(?=: )/g)).toEqual(["src/b.mjs"]);
});

test("an attempt that was good and was not taken lost the race", async () => {
  const both = [launched(1), launched(2, { iteration: 1 }), [1, 2].map((n) => (unsettled(n) as Story[]).slice(1))];
  const views = record(world(), [redStart(), both, settled(1, true), ended("ceiling")]);
  expect(await views.markdown()).toMatch(/\| 1 \| landed \|.*\n\| 2 \| lost the race \|/);
});

test("a stuck task shows its own failure and its own attempts", async () => {
  const plan = "- [ ] T1 Make a\n  - check: `echo a is missing; false`\n- [ ] T2 Make b\n  - check: `test -f b`\n";
  const w = world({ "plan.md": plan });
  await runWith(w, ['[ "$PAWL_TASK" = T1 ] || touch b'], "--tasks=plan.md", "--check=true");
  const { page, markdown, summary } = await viewsOf(w).all();
  expect(part(page, "tasks")).toMatch(/set-aside.*T1.*#attempt-3[^]*a is missing[^]*done.*T2.*#attempt-4.*<code>\w{8}/);
  expect(part(page, "tried-last")).not.toContain("attempt-4");
  expect(markdown).toMatch(/Still failing\n\n- task T1: /);
  expect(summary).toMatch(/Still fails +task T1: [^]*pawl replay r --attempt 3/);
});

test("a hidden check's output is for the person, and not for the pull request", async () => {
  const w = world({
    "pawl.yaml": 'checks: [test -f fixed, { name: held, run: "echo MAGIC | tr A-Z a-z; false", hidden: true }]',
  });
  await runWith(w, ["touch fixed"], "--max-iterations=1");
  const { page, markdown, summary } = await viewsOf(w).all();
  expect([page, summary, markdown].map((it) => it.includes("magic"))).toEqual([true, true, false]);
});

test("the part of the cost that is known is shown", async () => {
  const unpriced = [launched(2), used(2, null), (unsettled(2, PROVED) as Story[]).slice(1), settled(2, true)];
  const views = record(world(), [redStart(), attempt(1, { cost: 7.5 }), unpriced, ended("done")]);
  for (const view of Object.values(await views.all())) expect(view).toMatch(/at least \$7\.50/i);
});

test("the page is written among the run's records, and not into the checkout", async () => {
  const w = world();
  record(w, [redStart(), ended("ceiling")]);
  const { stdout } = await w.pawl("report", "--html");
  expect(readFileSync(fileURLToPath(/file:\S+/.exec(stdout)![0]), "utf8")).toContain("<title>Ceiling: r");
  expect(w.git("status", "--short")).toBe("");
});
