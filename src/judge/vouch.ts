// Whether an edit to the tests ships is found by experiment: the checks run with it and without it.
import { unchained } from "../checks/programs.ts";
import type { Commit } from "../core/events.ts";
import { byName, type CheckEvidence } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { isNumber, resultsOf, swayed } from "../core/verdict.ts";
import type { Change } from "../git/repository.ts";
import { type Candidate, type Case, evidenceOf, without } from "./case.ts";
import { visible } from "../run/measure.ts";
import { fileOf, findBridges, findTampering, type Tampering, type Undo } from "./tampering.ts";

/** Where a finding keeps the tests from running, as in `tsc && vitest`, a check that runs them regardless. */
async function reachingTests(trial: Case, commit: Commit, check: Check, evidence?: CheckEvidence): Promise<Check> {
  // `go test` vets each package first.
  const isHeldBack = evidence?.failures.some(({ kind, file }) =>
    kind === "finding" ? resultsOf(evidence).size === 0 : kind === "load" && file?.endsWith(".go"),
  );
  const line = isHeldBack && unchained(check.run, trial.workspace.cwd);
  if (!line) return check;
  const regardless = { ...check, name: `${check.name} (tests)`, run: line };
  const [reached] = await evidenceOf(trial, commit, [regardless]);
  return reached && resultsOf(reached).size > 0 ? regardless : check;
}

/**
 * The candidate less the fewest test edits that leave every baseline test with the result that it has
 * under the baseline's test files. `recent` is what this attempt changed.
 */
export async function vouchForTests(
  trial: Case,
  candidate: Candidate,
  { tests, newTests }: Pick<Tampering, "tests" | "newTests">,
  recent: readonly Change[],
): Promise<Candidate> {
  const { run } = trial;
  const { checks: active, foreseen } = run.state;
  const toCome = tests.length > 0 ? foreseen.filter((check) => !active.some((it) => it.run === check.run)) : [];
  const dynamic = [...visible(active), ...toCome].filter(
    (check) => !isNumber(check) && !run.state.static.has(check.name),
  );
  if (dynamic.length === 0 || tests.length + newTests.length === 0) return candidate;
  const baseline = byName(run.evidence.of(run.state.frozen.first));
  const bare = await without(trial, candidate, [...tests, ...newTests]);
  const bridges =
    tests.length > 0 ? await findBridges(run, await run.repo.changes(run.state.frozen.tree, candidate.tree)) : [];
  const bridged = await without(trial, bare, bridges);
  const plain = byName(await evidenceOf(trial, bridged, dynamic));
  const checks: Check[] = [];
  for (const check of dynamic) checks.push(await reachingTests(trial, bridged, check, plain.get(check.name)));
  const reference = byName(await evidenceOf(trial, bridged, checks));
  const differing = async (commit: Commit, strict: boolean): Promise<string[]> =>
    (await evidenceOf(trial, commit, checks)).flatMap((it) =>
      swayed(reference.get(it.name) ?? it, it, baseline.get(it.name), strict),
    );

  const ids = await differing(candidate, tests.length > 0);
  if (ids.length === 0) return candidate;
  const files = new Set(ids.map((id) => fileOf(run, id)));
  const latest = await findTampering(run, recent);
  const edited = [...latest.tests, ...latest.definitions].filter(({ path }) => tests.some((it) => it.path === path));
  const remedies: [Undo[], boolean][] = [
    [edited.filter(({ path }) => files.has(path)), true],
    [edited, true],
    [tests, false],
    [[...tests, ...latest.newTests], false],
  ];
  for (const [undo, strict] of remedies.filter(([some]) => some.length > 0)) {
    const remedied = await without(trial, candidate, undo);
    if ((await differing(remedied, strict)).length === 0) return remedied;
  }
  return bare;
}
