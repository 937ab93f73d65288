// Running the tests of a check whose linter or compiler objects to them first.
import { type CheckEvidence, type Evidence, isObstacle, resultsOf } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { evidenceOf, evidenceOfOne, type Lab, type Tree, type Where } from "./lab.ts";

function mayBeHeldBack(evidence: CheckEvidence): boolean {
  const { failures } = evidence;
  // A package that its own vetting objects to does not load, and the failure is placed in one of its files.
  const isVetted = failures.some(({ kind, test, file }) => kind === "load" && file && !test?.file);
  const ranNone = resultsOf(evidence).size === 0 && failures.some((it) => it.kind === "finding" || isObstacle(it));
  return isVetted || ranNone;
}

/** What the tests say with the rest of the chain out of the way, if that reaches more of them; or else `plain`. */
export async function reached(
  lab: Lab,
  tree: Tree,
  check: Check,
  plain: CheckEvidence,
  where: Where,
): Promise<CheckEvidence> {
  const run = mayBeHeldBack(plain) && lab.unchained(check);
  if (!run) return plain;
  const regardless = await evidenceOfOne(lab, tree, { ...check, name: `${check.name} (tests)`, run }, where);
  const ran = (evidence: CheckEvidence): number =>
    evidence.passed.length + evidence.failures.filter(({ kind }) => kind === "test").length;
  return ran(regardless) > ran(plain) ? { ...regardless, name: check.name } : plain;
}

export async function reachTests(lab: Lab, tree: Tree, checks: readonly Check[], where: Where): Promise<Evidence> {
  const plain = await evidenceOf(lab, tree, checks, where);
  const evidence: Evidence = [];
  for (const [index, check] of checks.entries()) {
    evidence.push(await reached(lab, tree, check, plain[index] as CheckEvidence, where));
  }
  return evidence;
}
