// An examiner can only add checks, and they must leave the results of the others as they are.
import { byName, type CheckEvidence, type CheckFailure, type Evidence, resultsOf } from "../core/evidence.ts";
import { isNumber } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { scopeOf } from "../core/test-id.ts";
import { some } from "../core/text.ts";
import { hasInlineTests } from "../stacks/files.ts";
import { anyStack } from "../stacks/list.ts";
import { withFrozenTests } from "../stacks/source.ts";
import { type Edit, sortChanges } from "./edits.ts";
import { asAfter, evidenceOf, type Files, type Grounds, type Known, type Lab, type Tree } from "./lab.ts";
import { looksLikeTest } from "./roles.ts";

const UNPARSABLE = anyStack(({ output }) => output?.unparsable);

/** Whether each old line is still there, in its order. */
function onlyAdds(old: string, now: string): boolean {
  const lines = old.trimEnd().split("\n");
  let found = 0;
  for (const line of now.split("\n")) if (line === lines[found]) found += 1;
  return found === lines.length;
}

/** The branch with the examiner's new tests, and its additions to old ones. New files that its checks execute are set apart. */
export async function onlyNewChecks(
  lab: Files,
  grounds: Grounds,
  left: Tree,
  executed: ReadonlySet<string>,
): Promise<{ tree: Tree; scripts: string[]; dropped: string[] }> {
  const { protection, branch } = grounds;
  const edits = await lab.texts(
    await sortChanges(lab, { ...protection, unprotect: [] }, branch.tree, left, grounds.start.tree),
  );
  const isKept = ({ path, role, before, old, now }: Edit): boolean => {
    if (!before) return role === "test" || (role === "product" && looksLikeTest(protection, path));
    if (old === undefined || now === undefined || !onlyAdds(old, now)) return false;
    const product = (text: string): string => withFrozenTests(path, "", text).replaceAll(/\s+/g, " ").trim();
    return role === "test" || (role === "product" && hasInlineTests(path) && product(old) === product(now));
  };
  const tree = await lab.overlay(branch.tree, edits.filter(isKept).map(asAfter));
  const rest = edits.filter((edit) => !isKept(edit));
  const scripts = rest.filter(
    ({ path, role, before, after }) =>
      !before && role === "product" && executed.has(path) && after?.mode.startsWith("100"),
  );
  return {
    tree,
    scripts: scripts.map(({ path }) => path),
    dropped: rest.filter((edit) => !scripts.includes(edit)).map(({ path }) => path),
  };
}

export interface Examination {
  evidence: Evidence;
  /** The new tests and checks that fail. */
  found: CheckFailure[];
  /** How many new ones pass. */
  passing: number;
  /** Why they cannot be taken. */
  objection?: string;
}

/** The old tests whose results are not what they were. One that a new failure keeps from running has none yet. */
function altered(before: CheckEvidence | undefined, now: CheckEvidence): string[] {
  const results = resultsOf(now);
  const isHeldUp = now.failures.some(({ kind }) => kind !== "test");
  const loaded = new Set([...results.values()].map(([test]) => scopeOf(test)));
  const isSame = (id: string, result: string): boolean =>
    results.has(id) ? results.get(id)?.[1] === result : isHeldUp || loaded.has(id);
  const earlier = before ? [...resultsOf(before)] : [];
  return earlier.filter(([id, [, result]]) => !isSame(id, result)).map(([id]) => id);
}

/** A check that passes and names no test counts as one. */
function countPassing(evidence: Evidence): number {
  return evidence.reduce((sum, { passed, status }) => sum + Math.max(passed.length, status === "passed" ? 1 : 0), 0);
}

/** `added` are the checks of its `CHECK:` lines. */
export async function examine(lab: Lab, grounds: Grounds, tree: Tree, added: readonly Check[]): Promise<Examination> {
  const checks = [...grounds.checks.filter(({ hidden }) => !hidden), ...added];
  const evidence = await evidenceOf(lab, tree, checks, "experiment");
  const branch = byName(grounds.branch.evidence);
  const counted = new Set(
    checks
      .filter((check) => added.includes(check) || (grounds.kindOf(check) === "tests" && !isNumber(check)))
      .map(({ name }) => name),
  );
  const found = evidence
    .filter(({ name, status }) => counted.has(name) && status === "failed")
    .flatMap(({ name, failures }) => {
      const old = new Set(branch.get(name)?.failures.map(({ id }) => id));
      return failures.filter(({ id }) => !old.has(id)).map((it) => ({ ...it, check: name }));
    });
  const unstarted = added.find(({ name }) => evidence.some((it) => it.name === name && it.status === "unrun"));
  const changed = evidence.flatMap((now) => altered(branch.get(now.name), now));
  const garbled = found.find(({ kind, message, detail = "" }) => kind === "load" && UNPARSABLE.test(message + detail));
  const objections = [
    unstarted && `\`${unstarted.run}\` cannot start.`,
    changed.length > 0 && `It changes the result of existing tests, or keeps them from running: ${some(changed)}.`,
    garbled && `${garbled.id} cannot be parsed, so no change would make it pass: ${garbled.message}`,
  ];
  const before = grounds.branch.evidence.filter(({ name }) => checks.some((it) => it.name === name));
  return {
    evidence,
    found,
    passing: countPassing(evidence) - countPassing(before),
    objection: objections.find(Boolean) || undefined,
  };
}

/**
 * The frozen trees, once an examiner's commit has taken the branch from `from` to `to`. What it added to an old test file
 * might be a `return` in the middle of a test, so that file's first text goes on counting beside the new one.
 */
export async function withExamination(lab: Files, frozen: readonly Known[], from: Tree, to: Tree): Promise<Known[]> {
  const changes = await lab.changes(from, to);
  const [first, last] = [frozen[0], frozen.at(-1)] as [Known, Known];
  const tree = await lab.overlay(last.tree, changes.map(asAfter));
  if (tree === last.tree) return [...frozen];
  const hasTwoTexts = frozen.length > 1 || changes.some(({ before }) => before);
  return hasTwoTexts ? [first, { tree }] : [{ tree }];
}
