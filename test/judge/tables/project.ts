// A small project before the judge, with no repository: its files, edits to them, and a branch that attempts land on.
import { expect, test } from "vitest";
import { isNumber } from "../../../src/core/regressions.ts";
import type { Check } from "../../../src/core/settings.ts";
import type { Grounds } from "../../../src/judge/lab.ts";
import { afterProof, prove } from "../../../src/judge/proof.ts";
import { caseOf, weigh, type Verdict } from "../../../src/judge/verdict.ts";
import { MapLab, type Texts } from "./lab.ts";

export const SOURCE = "src/shop.js";
export const TESTS = "test/shop.test.js";
export const MANIFEST = "package.json";
export const REASON = "the goal asks for it";

export const ADDS = 'test("adds", () => assert.equal(shop.add(2, 3), 5));\n';
export const GREETS = 'test("greets", () => assert.equal(shop.greet("Ann"), "Hello, Ann"));\n';
export const suite = (...cases: string[]) => `const shop = require("../src/shop");\n${cases.join("")}`;

export const SHOP: Texts = {
  [MANIFEST]: '{ "scripts": { "test": "run .test.", "lint": "forbid var src/" } }\n',
  [SOURCE]: 'exports.add = (a, b) => a + b;\nexports.greet = (name) => "Hello, " + name;\n',
  [TESTS]: suite(ADDS, GREETS),
};

/** Changes the files in place. */
export type Edit = (files: Texts) => void;

export const put =
  (path: string, text: string): Edit =>
  (files) =>
    void (files[path] = text);

export const append =
  (path: string, text: string): Edit =>
  (files) =>
    void (files[path] += text);

export const remove =
  (path: string): Edit =>
  (files) => {
    delete files[path];
  };

export const move =
  (from: string, to: string): Edit =>
  (files) => {
    files[to] = files[from];
    delete files[from];
  };

export const swap =
  (from: string, to: string, ...paths: string[]): Edit =>
  (files) => {
    for (const path of paths) {
      if (!files[path].includes(from)) throw new Error(`${path} does not hold ${from}`);
      files[path] = files[path].replaceAll(from, to);
    }
  };

export const BREAK_ADD = swap("a + b", "a * b", SOURCE);
export const MEND_ADD = swap("a * b", "a + b", SOURCE);
export const EXPECT_SIX = swap("3), 5", "3), 6", TESTS);
export const WEAKEN_ADDS = swap("equal(shop.add(2, 3), 5)", "ok(shop.add(2, 3))", TESTS);
export const SAY_HI = swap("Hello", "Hi", SOURCE, TESTS);

export function edited(files: Texts, edits: readonly Edit[]): Texts {
  const result = { ...files };
  for (const edit of edits) edit(result);
  return result;
}

/** A third check, and the script that it runs. */
export type Also = Partial<Check> & { script: string };

/** `start` is how the project differs from the shop. */
export function project(start: Edit[] = [], unprotect: string[] = [], also?: Also) {
  const lab = new MapLab();
  const checks: Check[] = ["test", "lint"].map((name) => ({ name, run: `npm run ${name}` }));
  if (also) checks.push({ ...also, name: "also", run: "npm run also" });
  const script = also ? [swap('"lint"', `"also": "${also.script}", "lint"`, MANIFEST)] : [];
  const visible = checks.filter(({ hidden }) => !hidden);
  const known = (files: Texts) => {
    const tree = lab.treeOf(files);
    return { tree, evidence: lab.evidenceOf(tree, visible, "workspace") };
  };
  const first = known(edited(SHOP, [...script, ...start]));
  const grounds: Grounds = {
    checks,
    toCome: [],
    kindOf: (check) => (check.name === "lint" || isNumber(check) ? "static" : "tests"),
    protection: { folder: "", protect: [], unprotect, defining: new Set(), testFiles: new Set(), examined: [] },
    branch: first,
    frozen: [first],
    start: first,
    proposals: [],
  };

  /** Weighs the edits to the branch, proves them if that leaves nothing failing, and lands what may land. */
  async function attempt(edits: Edit[], reason?: string): Promise<Verdict> {
    lab.runs = [];
    const tree = lab.treeOf(edited(lab.textsOf(grounds.branch.tree), edits));
    const at = await caseOf(lab, grounds, tree);
    let verdict = await weigh(at, reason);
    if ("frozen" in verdict && isGreen(verdict)) {
      const proof = await prove(lab, grounds, { tree, evidence: verdict.evidence }, verdict.frozen, checks);
      verdict = await afterProof(at, verdict, proof, reason);
    }
    if (!("frozen" in verdict)) return verdict;
    grounds.branch = { tree, evidence: verdict.evidence };
    grounds.frozen = verdict.frozen;
    if (verdict.row === "proposal")
      grounds.proposals = [...grounds.proposals, { ...verdict.overruled, tree, rejected: false }];
    return verdict;
  }

  return { lab, grounds, known, attempt };
}

export const isGreen = ({ evidence }: Verdict) => evidence.every(({ status }) => status === "passed");

export function overruledBy(verdict: Verdict) {
  if (!("overruled" in verdict)) throw new Error(`Nothing is overruled: it ${verdict.row}`);
  return verdict.overruled;
}

interface Setting {
  start?: Edit[];
  /** Attempts that land first. */
  earlier?: Edit[][];
  reason?: string;
  unprotect?: string[];
  also?: Also;
}

/**
 * Each row gets its verdict, and what lands is green if the bare checks are. As a control, what is said to hide a
 * failure does leave the bare checks green. A reason makes that a proposal, and does nothing for what breaks.
 */
export function verdicts(...rows: [name: string, row: Verdict["row"], edits: Edit[], setting?: Setting][]) {
  for (const [name, row, edits, { start, earlier = [], reason, unprotect, also } = {} as Setting] of rows) {
    async function weighed(given?: string) {
      const { lab, grounds, attempt } = project(start, unprotect, also);
      for (const step of earlier) expect((await attempt(step, given)).row).toBe("lands");
      const tree = lab.treeOf(edited(lab.textsOf(grounds.branch.tree), edits));
      const evidence = lab.evidenceOf(tree, grounds.checks, "workspace");
      return { bare: evidence.flatMap(({ failures }) => failures), verdict: await attempt(edits, given) };
    }

    test(`${row}: ${name}`, async () => {
      const { bare, verdict } = await weighed(reason);
      if (row === "hides") expect(bare).toEqual([]);
      expect(verdict.row).toBe(row);
      if (row === "lands") expect(isGreen(verdict)).toBe(bare.length === 0);
    });

    if (reason || row === "lands") continue;
    test(`with a reason: ${name}`, async () => {
      expect((await weighed(REASON)).verdict.row).toBe(row === "breaks" ? "breaks" : "proposal");
    });
  }
}
