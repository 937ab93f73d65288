// What shows that work has achieved something: a test or check that fails on the code as it was, and passes now.
import { byName, type CheckFailure, type Evidence, testsOf } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { keyOf, scopeOf } from "../core/test-id.ts";
import { hasInlineTests } from "../stacks/files.ts";
import { withFrozenTests } from "../stacks/source.ts";
import { type Edit, sortChanges } from "./edits.ts";
import { asAfter, asBefore, type Grounds, type Known, type Lab, type Piece, type Tree } from "./lab.ts";
import { looksLikeTest } from "./roles.ts";

/** The failures of `before` that are passes in `now`. A test that has only gone away is none. */
function turned(before: Evidence, now: Evidence): CheckFailure[] {
  const after = byName(now);
  return before.flatMap(({ name, failures }) => {
    const { passed = [], status } = after.get(name) ?? {};
    const passing = new Set([...passed.map(keyOf), ...passed.map(scopeOf)]);
    return failures
      .filter(({ id, test }) => (test ? passing.has(id) : status === "passed"))
      .map((it) => ({ ...it, check: name }));
  });
}

/** A file or package that did not load on the old code stands for the tests that are new in it. */
function byNewTests(failures: readonly CheckFailure[], before: Evidence, now: Evidence): CheckFailure[] {
  const old = new Set(before.flatMap(testsOf).map(keyOf));
  return failures.flatMap((failure) => {
    const passed = failure.kind === "load" ? (byName(now).get(failure.check)?.passed ?? []) : [];
    const tests = passed.filter((test) => scopeOf(test) === failure.id && !old.has(keyOf(test)));
    return tests.length > 0 ? tests.map((test) => ({ ...failure, kind: "test", id: keyOf(test), test })) : [failure];
  });
}

/** A set-up that fails shows nothing about the code. */
async function evidenceIfSetUp(lab: Lab, tree: Tree, checks: readonly Check[]): Promise<Evidence> {
  const result = checks.length > 0 ? await lab.measure(tree, checks, "experiment") : undefined;
  return result?.kind === "measured" ? result.evidence : [];
}

/** The branch's tests and settings, with the product as it was. */
async function withOldProduct(lab: Lab, { protection, branch }: Grounds, edits: readonly Edit[]): Promise<Tree> {
  const product = edits.filter(
    ({ role, path }) => role === "product" || (role === "unprotected" && !looksLikeTest(protection, path)),
  );
  const inline = await lab.texts(product.filter(({ path, before, after }) => before && after && hasInlineTests(path)));
  const pieces = inline.map(({ path, old = "", now = "" }): Piece => ({ path, text: withFrozenTests(path, now, old) }));
  return lab.overlay(branch.tree, [...product.map(asBefore), ...pieces]);
}

export interface Achievement {
  provedBy: CheckFailure[];
  /** Those of the `lines` that fail before and pass now. */
  proving: Check[];
}

/** `lines` are the checks of `CHECK:` lines, and `scripts` the files on the branch that those execute. */
export async function achievementSince(
  lab: Lab,
  grounds: Grounds,
  before: Known,
  lines: readonly Check[],
  scripts: ReadonlySet<string>,
): Promise<Achievement> {
  const { branch, protection } = grounds;
  if (before.tree === branch.tree) return { provedBy: [], proving: [] };
  const edits = await sortChanges(lab, protection, before.tree, branch.tree, grounds.start.tree);

  // A line may be about tests or settings, so it gets the old tree with nothing new but its own script.
  const withScripts = await lab.overlay(
    before.tree,
    edits.filter(({ path, role, before: old }) => scripts.has(path) && (!old || role === "test")).map(asAfter),
  );
  const started = (await evidenceIfSetUp(lab, withScripts, lines)).filter(({ exitCode }) => exitCode !== null);
  const ofLines = turned(started, await evidenceIfSetUp(lab, branch.tree, lines));
  const proving = lines.filter(({ name }) => ofLines.some(({ check }) => check === name));

  const tree = await withOldProduct(lab, grounds, edits);
  const suite = grounds.checks.filter((check) => !check.hidden && !check.agentWritten);
  const isNew = tree !== branch.tree && tree !== before.tree;
  const ofNewTests = isNew ? turned(await evidenceIfSetUp(lab, tree, suite), branch.evidence) : [];
  const all = [
    ...byNewTests(ofNewTests, before.evidence ?? [], branch.evidence),
    ...turned(before.evidence ?? [], branch.evidence),
    ...ofLines,
  ];
  return { provedBy: all, proving };
}
