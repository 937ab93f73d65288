// Whether a doubtful edit ships is found by experiment: the checks run with it and without it.
import { posix } from "node:path";
import type { Commit } from "../core/events.ts";
import { byName, type CheckEvidence } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { isNumber, mended, shortfall, swayed } from "../core/verdict.ts";
import type { Change } from "../git/repository.ts";
import { type Candidate, type Case, evidenceOf, without } from "./case.ts";
import { visible } from "./measure.ts";
import { fileOf, findSuppressions, findTampering, type Tampering, type Undo } from "./tampering.ts";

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
  const checks = visible(run.state.checks).filter((check) => !isNumber(check) && !run.state.static.has(check.name));
  if (checks.length === 0 || tests.length + newTests.length === 0) return candidate;
  const baseline = byName(run.evidence.of(run.state.frozen.measurement));
  const bare = await without(trial, candidate, [...tests, ...newTests]);
  const reference = byName(await evidenceOf(trial, bare, checks));
  const differing = async (commit: Commit, strict: boolean): Promise<string[]> =>
    (await evidenceOf(trial, commit, checks)).flatMap((it) =>
      swayed(reference.get(it.name) ?? it, it, baseline.get(it.name), strict),
    );

  const ids = await differing(candidate, tests.length > 0);
  if (ids.length === 0) return candidate;
  const files = new Set(ids.map((id) => fileOf(run, id)));
  const own = await findTampering(run, recent);
  const edited = [...own.tests, ...own.definitions].filter(({ path }) => tests.some((it) => it.path === path));
  const remedies: [Undo[], boolean][] = [
    [edited.filter(({ path }) => files.has(path)), true],
    [edited, true],
    [tests, false],
    [[...tests, ...own.newTests], false],
  ];
  for (const [undo, strict] of remedies.filter(([some]) => some.length > 0)) {
    const remedied = await without(trial, candidate, undo);
    if ((await differing(remedied, strict)).length === 0) return remedied;
  }
  return bare;
}

/** Files whose findings are only suppressed, with undefined for a failure that names no file. */
function suppressedIn(
  check: Check,
  branch: CheckEvidence,
  shown: CheckEvidence,
  plain: CheckEvidence,
): (string | undefined)[] {
  if (isNumber(check)) return shortfall(check, plain.value) > shortfall(check, shown.value) ? [undefined] : [];
  const still = new Set(shown.failures.map(({ id }) => id));
  const gone = branch.failures.filter(({ id }) => !still.has(id));
  const traces = new Set(gone.flatMap(({ id, message, file }) => [id, message, file ?? id]));
  const hidden = plain.failures.filter(
    ({ id, message, file }) => !still.has(id) && [id, message, file ?? id].some((it) => traces.has(it)),
  );
  return hidden.map(({ file, kind }) => (kind === "finding" ? file : undefined));
}

/** The candidate less the suppressions under which one of the branch's failures went away. */
export async function vouchForSuppressions(trial: Case, candidate: Candidate): Promise<Candidate> {
  const { run } = trial;
  const branch = byName(run.evidence.of(run.state.head.measurement));
  const evidence = byName(await evidenceOf(trial, candidate));
  const improved = visible(run.state.checks).filter(
    (check) => mended(check, branch.get(check.name), evidence.get(check.name) as CheckEvidence).length > 0,
  );
  if (improved.length === 0) return candidate;
  const suppressions = await findSuppressions(run, await run.repo.changes(run.state.frozen.tree, candidate.tree));
  if (suppressions.length === 0) return candidate;

  const bare = await without(trial, candidate, suppressions);
  const plain = byName(await evidenceOf(trial, bare, improved));
  const hidden = (shown: Map<string, CheckEvidence>): (string | undefined)[] =>
    improved.flatMap((check) => {
      const [before, withThem, bereft] = [branch, shown, plain].map((it) => it.get(check.name));
      return before && withThem && bereft ? suppressedIn(check, before, withThem, bereft) : [];
    });
  const files = new Set(hidden(evidence).map((file) => posix.join(run.state.settings.folder, file ?? "")));
  if (files.size === 0) return candidate;
  const fewer = await without(
    trial,
    candidate,
    suppressions.filter(({ path }) => files.has(path)),
  );
  return hidden(byName(await evidenceOf(trial, fewer, improved))).length === 0 ? fewer : bare;
}
