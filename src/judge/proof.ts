// The final proof: the attempt as written and its references, each on a clean checkout.
import { byName, type CheckFailure, type Evidence, failureKey } from "../core/evidence.ts";
import { accountFor } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { againstBranch } from "./as-written.ts";
import { compareWith, hiddenIn } from "./comparison.ts";
import { differenceOf } from "./edits.ts";
import { againstFrozen } from "./frozen.ts";
import { type Case, evidenceOf, type Grounds, type Known, type Lab } from "./lab.ts";
import { type Reference, referenceOf } from "./reference.ts";
import { weigh, type Verdict } from "./verdict.ts";

export interface Proof {
  checks: readonly Check[];
  /** As written. A test that ran only in the workspace is a failure. */
  evidence: Evidence;
  /** What only a reference fails. */
  hidden: CheckFailure[];
}

/** Finding out which settings each check needs takes experiments, so that is done in the workspace. */
async function hiddenOnCleanCheckout(at: Case, frozen: Known): Promise<CheckFailure[]> {
  const difference = await differenceOf(at, frozen.tree);
  const plain = await referenceOf(at, difference);
  const visible = at.checks.filter(({ hidden }) => !hidden);
  const mayFollowRenames = plain.tests !== at.tree && difference.edits.some(({ role }) => role === "product");
  const settled =
    plain.static === at.tree && !mayFollowRenames ? undefined : await againstFrozen({ ...at, checks: visible }, frozen);
  // A hidden check takes no part in the experiments, and gets the renames and settings that the others settled on.
  const referenceFor = (check: Check): Reference =>
    settled?.comparisons.find((it) => it.check === check)?.reference ?? settled?.reference ?? plain;

  const hidden: CheckFailure[] = [];
  for (const reference of new Set(at.checks.map(referenceFor))) {
    const checks = at.checks.filter((check) => referenceFor(check) === reference);
    const comparisons = await compareWith({ ...at, checks }, difference, reference, frozen.evidence ?? [], "fresh");
    hidden.push(...hiddenIn(comparisons));
  }
  return hidden;
}

/** `known` is the tree with what the workspace said of it, and `frozen` are the trees that count once it has landed. */
export async function prove(
  lab: Lab,
  grounds: Grounds,
  known: Known,
  frozen: readonly Known[],
  checks: readonly Check[],
): Promise<Proof> {
  const { tree } = known;
  const earlier = byName(known.evidence ?? []);
  const written = await evidenceOf(lab, tree, checks, "fresh");
  const at: Case = { lab, grounds, tree, checks, written: byName(written) };
  const hidden: CheckFailure[] = [];
  for (const each of frozen) hidden.push(...(await hiddenOnCleanCheckout(at, each)));
  return { checks, hidden, evidence: written.map((now) => accountFor(earlier.get(now.name), now)) };
}

/** The verdict once the proof has had its say. */
export async function afterProof(
  at: Case,
  verdict: Verdict,
  { checks, evidence, hidden }: Proof,
  reason?: string,
): Promise<Verdict> {
  const proved: Case = { ...at, checks, written: byName(evidence) };
  // Something in the workspace made a reference pass, such as a fix in an ignored file. So all is weighed anew without it.
  if (hidden.length > 0) {
    const lab: Lab = { ...at.lab, measure: (tree, asked) => at.lab.measure(tree, asked, "fresh") };
    return weigh({ ...proved, lab }, reason);
  }
  const changed = await at.lab.changes(at.grounds.branch.tree, at.tree);
  const { broke, fixed } = againstBranch(proved, new Set(changed.map(({ path }) => path)));
  if (broke.length > 0) return { row: "breaks", evidence, fixed, broke, listed: verdict.listed };
  const stillFixed = new Set(fixed.map(failureKey));
  return { ...verdict, evidence, fixed: verdict.fixed.filter((it) => stillFixed.has(failureKey(it))) };
}
