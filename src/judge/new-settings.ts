// Where the frozen configuration cannot load the attempt's product, the reference takes the attempt's.
import { type Evidence, isObstacle, resultsOf } from "../core/evidence.ts";
import { isNumber } from "../core/regressions.ts";
import { affectsSetUp, isCode } from "../stacks/files.ts";
import { dependenciesOf } from "../stacks/manifests.ts";
import { type Comparison, compareWith } from "./comparison.ts";
import { wasUnconfigured } from "./definitions.ts";
import { type Difference, holdsTests } from "./edits.ts";
import { type Case, evidenceOfOne, pathOf } from "./lab.ts";
import { type Recipe, type Reference, referenceOf } from "./reference.ts";
import { rolesOf } from "./roles.ts";

const NO_LANGUAGE = ")( } = ; ] \\\n";
const MOST_PLANTED = 20;

/** A new language, a new version of a tool, or another list of sources: what old settings may be unable to load. */
function outgrewSettings({ edits }: Difference): boolean {
  return edits.some(({ path, role, before, after, old = "", now = "" }) =>
    affectsSetUp(path)
      ? dependenciesOf(path, old) !== dependenciesOf(path, now)
      : role !== "definition" && isCode(path) && !(before && after),
  );
}

/** The frozen tests could not be reached, or a tool could not get through the code, where on the branch they could. */
function cannotLoad({ check, ofFrozen, hidden, evidence }: Comparison, runsTests: boolean): boolean {
  const old = new Set(ofFrozen?.failures.map(({ id }) => id));
  const news = hidden.filter(({ id }) => !old.has(id));
  if (isNumber(check)) return hidden.length > 0 && evidence.value === undefined && ofFrozen?.value !== undefined;
  return news.some((failure) => failure.lost || (isObstacle(failure) && !(runsTests && failure.kind === "check")));
}

/** On the branch an earlier part of the check may have failed first, so the reference can be the first to show it. */
function hadNoSettings({ ofFrozen, evidence }: Comparison): boolean {
  return wasUnconfigured(ofFrozen) || (ofFrozen?.status === "failed" && wasUnconfigured(evidence));
}

/** Whether the check, with its new settings, objects to nonsense in the files that the old ones could not get through. */
async function stillLooks(at: Case, { edits }: Difference, { check, hidden }: Comparison): Promise<boolean> {
  const { lab, grounds, tree } = at;
  const roles = rolesOf(grounds.protection);
  const code = (await lab.files(tree)).filter((path) => isCode(path) && roles(path, false) !== "definition");
  const among = (paths: string[]): string[] => {
    const wanted = new Set(paths);
    return code.filter((path) => wanted.has(path));
  };
  const faulted = among(hidden.filter(({ kind }) => kind === "finding").map(({ file }) => pathOf(grounds, file)));
  const changed = among(edits.filter((edit) => edit.role === "product").map(({ path }) => path));
  const [planted = []] = [faulted, changed, code].filter((paths) => paths.length > 0);
  const spoiled = await lab.overlay(
    tree,
    planted.slice(0, MOST_PLANTED).map((path) => ({ path, text: NO_LANGUAGE })),
  );
  const { failures } = await evidenceOfOne(lab, spoiled, check, "experiment");
  const known = new Set(at.written.get(check.name)?.failures.map(({ id }) => id));
  // Nonsense stops the tests too, and that does not show that a type checker is still in the chain.
  return failures.some(({ id, kind }) => !known.has(id) && (kind === "finding" || grounds.kindOf(check) !== "tests"));
}

async function counts(at: Case, difference: Difference, old: Comparison): Promise<boolean> {
  const { check, ofFrozen, hidden } = old;
  if (hadNoSettings(old) || isNumber(check)) return true;
  if (at.grounds.kindOf(check) !== "tests") return stillLooks(at, difference, old);
  // With no names, nothing shows that the new settings still run the tests.
  const hasNames = ofFrozen !== undefined && resultsOf(ofFrozen).size > 0;
  return hasNames && (!hidden.some(({ kind }) => kind === "finding") || stillLooks(at, difference, old));
}

export interface Compared {
  /** The one that is frozen if the attempt lands. A check that it cannot serve has its own. */
  reference: Reference;
  comparisons: Comparison[];
}

/** Only the checks that could not load are asked again. A frozen test that then does not run is still a failure. */
export async function withNewSettings(
  at: Case,
  difference: Difference,
  recipe: Recipe,
  ofFrozen: Evidence,
  first: Compared,
): Promise<Compared> {
  if (first.reference.static === at.tree) return first;
  const stuck: Comparison[] = [];
  for (const old of first.comparisons.filter(({ hidden }) => hidden.length > 0)) {
    const hasCause =
      hadNoSettings(old) || (outgrewSettings(difference) && cannotLoad(old, at.grounds.kindOf(old.check) === "tests"));
    if (hasCause && (await counts(at, difference, old))) stuck.push(old);
  }
  if (stuck.length === 0) return first;

  // The settings may name a set-up file that is new among the tests.
  const named = difference.edits
    .flatMap((edit) => (holdsTests(edit) || edit.role === "product" ? [] : (edit.now ?? [])))
    .join("\n");
  const keeps: Recipe["keeps"] = (edit) =>
    recipe.keeps?.(edit) === true || named.includes(edit.path.replace(/.*\//, ""));
  const reference = await referenceOf(at, difference, { ...recipe, newSettings: true, keeps });
  const again = await compareWith({ ...at, checks: stuck.map(({ check }) => check) }, difference, reference, ofFrozen);
  // The old runner may still run the frozen tests, where the new one cannot. Then the old settings stay frozen.
  const others = at.checks.filter((check) => !stuck.some((it) => it.check === check));
  const ofOthers = await compareWith({ ...at, checks: others }, difference, reference, ofFrozen, "experiment");
  const servesAll = !ofOthers.some(({ hidden }) => hidden.some((it) => it.lost || isObstacle(it)));
  return {
    reference: servesAll ? reference : first.reference,
    comparisons: first.comparisons.map((old) => again.find(({ check }) => check === old.check) ?? old),
  };
}
