// Where nothing can run the frozen tests, those that passed need successors by name as written.
import { byName, type CheckEvidence, type Failure } from "../core/evidence.ts";
import { namesakes, scopeOf } from "../core/test-id.ts";
import { countOf } from "../stacks/common/patterns.ts";
import { ASSERTION, ESCAPE, valuesIn } from "../stacks/common/test-words.ts";
import { isCode } from "../stacks/files.ts";
import { codeOf, inlineTestsOf, withoutImports } from "../stacks/source.ts";
import type { Comparison } from "./comparison.ts";
import { withSettingsOf } from "./definitions.ts";
import { type Difference, holdsTests } from "./edits.ts";
import type { Case } from "./lab.ts";
import { reachTests } from "./reach.ts";
import { renamerFor, type Renames } from "./renames.ts";

/** The tests that the attempt changed, less their imports. */
interface Text {
  all: string;
  code: string;
}

function textsOf({ edits }: Difference, renames: Renames): [frozen: Text, written: Text] {
  const rename = renamerFor(edits, renames);
  const tests = edits.filter((edit) => holdsTests(edit) && isCode(edit.path));
  const side = (texts: string[]): Text => {
    const parts = tests.map(({ path, role }, index) => {
      const text = texts[index] ?? "";
      return { path, text: withoutImports(path, role === "test" ? text : inlineTestsOf(path, text)) };
    });
    return {
      all: parts.map(({ text }) => text).join("\n"),
      code: parts.map(({ path, text }) => codeOf(path, text)).join("\n"),
    };
  };
  return [side(tests.map((edit) => rename(edit, edit.old ?? ""))), side(tests.map(({ now = "" }) => now))];
}

/** Whether each item is there at least as often. */
function includesAll(have: readonly string[], wanted: readonly string[]): boolean {
  const left = new Map<string, number>();
  for (const item of have) left.set(item, (left.get(item) ?? 0) + 1);
  for (const item of wanted) left.set(item, (left.get(item) ?? 0) - 1);
  return [...left.values()].every((count) => count >= 0);
}

/** The tests have moved, as with the private function that they try out, and no line of theirs has changed. */
function onlyMoved(frozen: Text, written: Text): boolean {
  const linesOf = ({ all }: Text): string[] =>
    all
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const known = new Set(linesOf(frozen));
  return (
    known.size > 0 &&
    includesAll(linesOf(written), linesOf(frozen)) &&
    linesOf(written).every((line) => known.has(line))
  );
}

/** In another language or for another runner, they still hold the same values and ask as much. */
function expectAsMuch(frozen: Text, written: Text): boolean {
  return (
    includesAll(valuesIn(written.all, written.code), valuesIn(frozen.all, frozen.code)) &&
    countOf(ASSERTION, written.code) >= countOf(ASSERTION, frozen.code) &&
    countOf(ESCAPE, written.code) <= countOf(ESCAPE, frozen.code)
  );
}

/** A failure that stood on the branch is never settled by a successor: only the reference can earn that credit. */
function haveSuccessors({ written }: Case, { check, ofFrozen, hidden }: Comparison): boolean {
  const failedBefore = new Set(ofFrozen?.failures.map(({ id }) => id));
  if (!ofFrozen || ofFrozen.passed.length === 0 || hidden.some(({ id }) => failedBefore.has(id))) return false;
  const scopes = new Set(hidden.flatMap(({ test }) => (test ? scopeOf(test) : [])));
  const orphans = ofFrozen.passed.filter((test) => scopes.has(scopeOf(test)));
  return orphans.length > 0 && namesakes(orphans, written.get(check.name)?.passed ?? []).size === orphans.length;
}

/** Whether none of the tests passes in `there`, and each that ran and failed does so in the same words. */
function failAlike(failures: readonly Failure[], there: CheckEvidence): boolean {
  const messages = new Set(there.failures.map(({ message }) => message));
  const tests = failures.flatMap(({ test }) => test ?? []);
  return (
    namesakes(tests, there.passed).size === 0 &&
    failures.every(({ kind, lost, message }) => kind !== "test" || lost || messages.has(message))
  );
}

/** The new settings cannot run those tests on the frozen product either, so it is not the product that they object to. */
async function settingsAreTheCause(
  at: Case,
  { frozen }: Difference,
  comparisons: readonly Comparison[],
): Promise<boolean> {
  const tree = await withSettingsOf(at, frozen);
  if (tree === frozen) return false;
  const checks = comparisons.map(({ check }) => check);
  const evidence = byName(await reachTests(at.lab, tree, checks, "experiment"));
  return comparisons.every(({ check, hidden }) => {
    const there = evidence.get(check.name);
    return there !== undefined && failAlike(hidden, there);
  });
}

export async function successorsStandIn(
  at: Case,
  difference: Difference,
  renames: Renames,
  comparisons: readonly Comparison[],
): Promise<boolean> {
  const failing = comparisons.filter(({ hidden }) => hidden.length > 0);
  if (!failing.every((comparison) => haveSuccessors(at, comparison))) return false;
  const [frozen, written] = textsOf(difference, renames);
  const didNotRun = failing.every(({ hidden }) => hidden.every(({ kind, lost }) => kind !== "test" || lost));
  if (didNotRun && onlyMoved(frozen, written)) return true;
  return expectAsMuch(frozen, written) && settingsAreTheCause(at, difference, failing);
}
