// Which of an attempt's files overrule the frozen ones, and how to put them back.
import type { CheckFailure, Evidence } from "../core/evidence.ts";
import { titleOf } from "../core/test-id.ts";
import { hasInlineTests } from "../stacks/files.ts";
import { withFrozenTests } from "../stacks/source.ts";
import { withoutNewSuppressions } from "../stacks/suppressions.ts";
import { compareWith, fewerPass, hiddenIn } from "./comparison.ts";
import { CANNOT_FAIL } from "./definitions.ts";
import { differenceOf, type Edit, isProtected, isSettings, sortChanges } from "./edits.ts";
import type { AgainstFrozen } from "./frozen.ts";
import { asAfter, asBefore, type Case, type Files, pathOf, type Piece, type Tree } from "./lab.ts";
import { referenceOf, restoreManifest } from "./reference.ts";
import type { Protection } from "./roles.ts";

interface ProposedFiles {
  /** What is frozen if the proposal stands. */
  frozen: { tree: Tree; evidence: Evidence };
  /** Puts its files back. */
  pieces: Piece[];
}

/** A manifest keeps its new dependencies, and a source file all but its tests. */
const putBack = (edit: Edit): Piece => (edit.role === "manifest" ? restoreManifest(edit) : asBefore(edit));

/**
 * The fewest files that account for the failures. Only those become the reference, so that a test which was weakened
 * harmlessly beside a proposal is still held to its first text.
 */
export async function overrulingFiles(
  at: Case,
  { reference, difference }: AgainstFrozen,
  failures: readonly CheckFailure[],
): Promise<ProposedFiles> {
  const { lab, grounds } = at;
  const { edits, moves } = await differenceOf(at, reference.tests);
  const successors = new Set([...moves.values(), ...difference.moves.values()]);
  const files = new Set(
    failures.flatMap(({ file, test }) => [file, test?.file]).flatMap((file) => (file ? pathOf(grounds, file) : [])),
  );
  const titles = failures
    .flatMap(({ test }) => (test && !files.has(pathOf(grounds, test.file)) ? titleOf(test) : []))
    .slice(0, 200);
  const holding = edits.filter(({ path, old }) => files.has(path) || titles.some((title) => old?.includes(title)));
  const holders = new Set(holding.flatMap(({ path }) => [path, moves.get(path)]));
  const choices = [
    edits.filter(({ path }) => holders.has(path)),
    edits.filter(isSettings),
    edits.filter((edit) => !isSettings(edit) && (edit.before || successors.has(edit.path))),
    edits.filter((edit) => isSettings(edit) || edit.before || successors.has(edit.path)),
  ].filter((chosen) => chosen.length > 0 && chosen.length < edits.length);
  // No result shows that a check has become unable to fail, so its definition is always among the files.
  const isEnough = (chosen: Edit[]): boolean =>
    !failures.some(({ id }) => id === CANNOT_FAIL) || edits.filter(isSettings).every((edit) => chosen.includes(edit));

  for (const chosen of choices.filter(isEnough)) {
    const tree = await lab.overlay(reference.tests, chosen.map(asAfter));
    const rest = await differenceOf(at, tree);
    const comparisons = await compareWith(at, rest, await referenceOf(at, rest), []);
    if (hiddenIn(comparisons).length > 0 || fewerPass(comparisons)) continue;
    return { frozen: { tree, evidence: comparisons.map(({ evidence }) => evidence) }, pieces: chosen.map(putBack) };
  }
  return { frozen: { tree: at.tree, evidence: [...at.written.values()] }, pieces: edits.map(putBack) };
}

/** `tree` with a rejected proposal's files as they were. What later attempts did to the product in them stays. */
export async function withoutProposal(
  lab: Files,
  protection: Protection,
  tree: Tree,
  proposal: { before: Tree; after: Tree },
): Promise<Tree> {
  const proposed = new Map(
    (await lab.changes(proposal.before, proposal.after)).map(({ path, after }) => [path, after?.oid]),
  );
  const sorted = await sortChanges(lab, protection, proposal.before, tree);
  const edits = await lab.texts(sorted.filter(({ path }) => proposed.has(path)));
  const pieces = edits.map((edit): Piece => {
    const { path, after, old, now } = edit;
    const isText = old !== undefined && now !== undefined && !now.includes("\uFFFD");
    if (isProtected(edit) || !isText || after?.oid === proposed.get(path)) return putBack(edit);
    const text = withoutNewSuppressions(path, old, hasInlineTests(path) ? withFrozenTests(path, old, now) : now);
    return { path, text, mode: after?.mode };
  });
  return lab.overlay(tree, pieces);
}
