// The list of a run's checks, from all its sources.
import { Refusal } from "../core/errors.ts";
import type { Check } from "../core/settings.ts";
import { nearest } from "../core/text.ts";
import type { Detection } from "./detect.ts";
import { stillUnrun, type Unrun } from "./detect/unrun-tests.ts";
import { type Layers, strongest } from "./layers.ts";

export interface ChosenChecks {
  checks: Check[];
  /** The names of those that only `also` brings. */
  added: string[];
  /** The names of those that the run can do without, if they cannot start. */
  optional: string[];
  /** None is listed, and none is detected. */
  isUndetected: boolean;
  /** The checks that would have run but for `--check`. */
  leftOut: Check[];
  /** What detection passed over, if it chose the checks. */
  notices: string[];
  unrun: Unrun;
}

function withoutCopies(checks: readonly Check[]): Check[] {
  return [...new Map(checks.map((check) => [JSON.stringify(check), check])).values()];
}

/** A second check named `test`, in third place, becomes `test (3)`. */
function withUniqueNames(checks: readonly Check[]): Check[] {
  const taken = new Set<string>();
  return checks.map((check, index) => {
    const name = taken.has(check.name) ? `${check.name} (${index + 1})` : check.name;
    taken.add(name);
    return { ...check, name };
  });
}

/** `trail` has the names of the checks that wait for this one. */
function refuseImpossibleOrder(check: Check, all: readonly Check[], trail: readonly string[] = []): void {
  if (trail.includes(check.name))
    throw new Refusal(`These checks wait for each other: ${[...trail, check.name].join(" → ")}.`);
  const names = all.map(({ name }) => name);
  for (const name of check.after ?? []) {
    const earlier = all.find((it) => it.name === name);
    if (!earlier)
      throw new Refusal(
        `Check "${check.name}" comes after "${name}", which is no check. Did you mean "${nearest(name, names)}"?`,
      );
    if (earlier.hidden && !check.hidden)
      throw new Refusal(`Check "${check.name}" cannot come after "${name}", which is hidden.`);
    refuseImpossibleOrder(earlier, all, [...trail, check.name]);
  }
}

function checkListOf(given: readonly Check[]): Check[] {
  const checks = withUniqueNames(withoutCopies(given));
  for (const check of checks) refuseImpossibleOrder(check, checks);
  return checks;
}

/** `dir` is the run's folder. */
export function chooseChecks(layers: Layers, found: () => Detection, dir: string): ChosenChecks {
  const [file, job, flags] = layers;
  const listed = strongest(layers).checks;
  const detected = listed ? undefined : found();
  const usual = listed ?? found().checks;
  const also = layers.flatMap((layer) => layer.also ?? []);
  const checks = checkListOf([...usual, ...also]);
  const replaced = flags.checks ? (job.checks ?? file.checks ?? found().checks) : [];
  return {
    checks,
    added: checks.filter((check) => !usual.some(({ run }) => run === check.run)).map(({ name }) => name),
    optional: detected?.optional ?? [],
    isUndetected: detected?.checks.length === 0,
    leftOut: replaced.filter(({ run }) => !checks.some((check) => check.run.includes(run))),
    notices: [...(detected?.notices ?? [])],
    unrun: { files: detected ? stillUnrun(detected.unrun, also, dir) : [], given: also, dir },
  };
}
