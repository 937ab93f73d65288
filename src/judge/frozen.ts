// Finding the reference that is fairest to an attempt, for one frozen tree.
import { type Evidence, withFailures } from "../core/evidence.ts";
import { SET_UP } from "../core/regressions.ts";
import { isActiveAmongTests } from "../stacks/files.ts";
import { type Comparison, compareWith, hiddenIn } from "./comparison.ts";
import { type Difference, differenceOf, type Edit } from "./edits.ts";
import { type Case, evidenceOf, type Known } from "./lab.ts";
import { type Compared, withNewSettings } from "./new-settings.ts";
import { type Recipe, referenceOf } from "./reference.ts";
import { confirmedRenames } from "./rename-trials.ts";
import { findRenames } from "./renames.ts";
import { successorsStandIn } from "./successors.ts";
import { unreachedTests } from "./unreached.ts";

export interface AgainstFrozen extends Compared {
  difference: Difference;
}

async function tryRecipe(at: Case, difference: Difference, recipe: Recipe, ofFrozen: Evidence): Promise<Compared> {
  const tryKeeping = async (keeps?: Recipe["keeps"]): Promise<Compared> => {
    const reference = await referenceOf(at, difference, { ...recipe, keeps });
    return { reference, comparisons: await compareWith(at, difference, reference, ofFrozen) };
  };
  let compared = await tryKeeping();
  if (!recipe.ownDependencies && hiddenIn(compared.comparisons).some(({ id }) => id === SET_UP))
    return tryRecipe(at, difference, { ...recipe, ownDependencies: true }, ofFrozen);
  // A test may have been failing for want of its input.
  const isData = ({ role, before, path }: Edit): boolean => role === "test" && !before && !isActiveAmongTests(path);
  if (hiddenIn(compared.comparisons).length > 0 && difference.edits.some(isData)) {
    const withData = await tryKeeping(isData);
    if (hiddenIn(withData.comparisons).length < hiddenIn(compared.comparisons).length) compared = withData;
  }
  return withNewSettings(at, difference, recipe, ofFrozen, compared);
}

/** The attempt is its own reference. */
async function asItsOwn(at: Case): Promise<AgainstFrozen> {
  const difference: Difference = { frozen: at.tree, edits: [], moves: new Map(), atStart: new Map() };
  const reference = await referenceOf(at, difference);
  return { difference, reference, comparisons: await compareWith(at, difference, reference, []) };
}

export async function againstFrozen(at: Case, frozen: Known): Promise<AgainstFrozen> {
  const difference = await differenceOf(at, frozen.tree);
  const ofFrozen = frozen.evidence ?? (await evidenceOf(at.lab, frozen.tree, at.checks, "experiment"));
  const renames = await confirmedRenames(at, difference, findRenames(difference));
  const { reference, comparisons } = await tryRecipe(at, difference, { renames }, ofFrozen);
  if (hiddenIn(comparisons).length > 0 && (await successorsStandIn(at, difference, reference.renames, comparisons))) {
    const own = await asItsOwn(at);
    return { ...own, reference: { ...own.reference, renames: reference.renames } };
  }
  const withUnreached = async (comparison: Comparison): Promise<Comparison> => {
    const failures = await unreachedTests(at, difference, comparison);
    const evidence = withFailures(comparison.evidence, [...comparison.evidence.failures, ...failures]);
    return failures.length > 0 ? { ...comparison, evidence, hidden: [...comparison.hidden, ...failures] } : comparison;
  };
  return { difference, reference, comparisons: await Promise.all(comparisons.map(withUnreached)) };
}
