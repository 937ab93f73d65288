// From what an agent left to a verdict.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { matcher } from "../checks/protection.ts";
import { withoutNewSuppressions } from "../checks/suppressions.ts";
import type { Commit, Judged, Returned } from "../core/events.ts";
import type { Evidence } from "../core/evidence.ts";
import { commitMessage, label, type Named } from "../core/message.ts";
import { describeRepeat, findRepeat, shapeAfter } from "../core/repeats.ts";
import type { Attempt } from "../core/state.ts";
import { oneLine, plural, some } from "../core/text.ts";
import { accountFor, broken, isNumber, mended } from "../core/verdict.ts";
import type { Change } from "../git/repository.ts";
import { excuses } from "./excuses.ts";
import { byName, measure, summarise, visible } from "./measure.ts";
import { prove } from "./proof.ts";
import type { Run } from "./run.ts";
import { findTampering, rolesIn } from "./tampering.ts";
import { type Bench, type Candidate, vouchForSuppressions, vouchForTests } from "./vouch.ts";
import type { Workspace } from "./workspace.ts";

/** The journal lists this many of anything; the stored evidence and git have the rest. */
export const LISTED = 50;
const LARGEST_COMPARED = 256 * 1024;
const MOST_COMPARED = 200;

export interface Case {
  run: Run;
  workspace: Workspace;
  attempt: Attempt;
  returned: Returned;
  signal: AbortSignal;
}

export type Ruling = Omit<Judged, "checksMs">;

/** A ruling on a commit that no check has seen. */
export function unmeasured(
  { run, returned: { commit, tree } }: Case,
  verdict: Judged["verdict"],
  reason: string,
): Ruling {
  const none = {
    broke: [],
    brokeCount: 0,
    fixedCount: 0,
    files: [],
    fileCount: 0,
    undone: [],
    editedTests: [],
    suppressions: [],
  };
  return { commit, tree, verdict, reason, shape: run.state.head.shape, ...none };
}

export function benchFor({ run, workspace, attempt, returned, signal }: Case): Bench {
  const { repo, state } = run;
  return {
    run,
    checks: visible(state.checks),
    measure: (commit, checks) => measure(run, workspace, commit, { checks, signal }),
    async without(candidate, undo) {
      const tree = await repo.patch(candidate.tree, undo);
      if (tree === candidate.tree) return candidate;
      const files = (await repo.changes(state.head.tree, tree)).map(({ path }) => path);
      const message = commitMessage(state, attempt, { summary: returned.summary, files });
      const { commit } = tree === state.head.tree ? state.head : await repo.commit(tree, state.head.commit, message);
      return { commit, tree, undone: [...candidate.undone, ...undo] };
    },
  };
}

/** What can be said of a change without running anything. */
async function survey(
  { run, workspace }: Case,
  changes: readonly Change[],
): Promise<Pick<Judged, "shape" | "suppressions">> {
  const isSmall = ({ path, after }: Change): boolean => {
    try {
      return !after || lstatSync(join(workspace.root, path)).size < LARGEST_COMPARED;
    } catch {
      return true;
    }
  };
  const small = new Set(changes.filter(isSmall).slice(0, MOST_COMPARED));
  const texts = await run.repo.texts([...small]);
  const edits = [
    ...texts.map(({ path, old, now, before, after }) => {
      const isText = !`${old}${now}`.includes("\uFFFD") && !`${old}${now}`.includes("\0") && old !== now;
      const side = (entry: Change["before"]): string | undefined => entry && `${entry.mode} ${entry.oid}`;
      return isText
        ? { path, before: old, after: now }
        : { path, before: side(before), after: side(after), opaque: true };
    }),
    ...changes
      .filter((it) => !small.has(it))
      .map(({ path, before, after }) => ({ path, before: before?.oid, after: after?.oid, opaque: true })),
  ];
  const suppressions = texts.flatMap(({ path, old = "", now = "" }) =>
    /\.(md|txt)$/.test(path)
      ? []
      : withoutNewSuppressions(old, now).found.map((comment) => oneLine(`${path}: ${comment}`, 200)),
  );
  return { shape: shapeAfter(run.state.head.shape, edits), suppressions: suppressions.slice(0, LISTED) };
}

interface Comparison {
  evidence: Evidence;
  broke: Named[];
  fixed: Named[];
}

/** The evidence with every lost test counted as a failure, and how it differs from the branch's. */
async function compare(run: Run, raw: Evidence, changes: readonly Change[], restored: boolean): Promise<Comparison> {
  const branch = byName(run.evidence.of(run.state.head.measurement));
  const excuse = await excuses(run, changes, restored);
  const checks = new Map(run.state.checks.map((check) => [check.name, check]));
  const comparison: Comparison = { evidence: [], broke: [], fixed: [] };
  for (const each of raw) {
    const [check, before] = [checks.get(each.name), branch.get(each.name)];
    const after = accountFor(before, each, excuse(each.name));
    comparison.evidence.push(after);
    if (!check) continue;
    const now = new Set(isNumber(check) ? [] : after.failures.map(({ id }) => id));
    const fixed = mended(check, before, after) > 0 ? (before?.failures.filter(({ id }) => !now.has(id)) ?? []) : [];
    for (const failure of broken(check, before, after)) comparison.broke.push({ ...failure, check: check.name });
    for (const failure of fixed) comparison.fixed.push({ ...failure, check: check.name });
  }
  return comparison;
}

function progress({ fixed, evidence }: Comparison): string {
  const failing = evidence.reduce((count, { failures }) => count + failures.length, 0);
  const numbers = evidence.flatMap(({ name, value }) => (value === undefined ? [] : [`${name} is at ${value}`]));
  const left = failing === 0 ? "every check passes" : `${plural(failing, "failure")} left`;
  const mendedCount = fixed.filter(
    ({ check }) => !evidence.some((it) => it.name === check && it.value !== undefined && it.failures.length > 0),
  ).length;
  const did =
    mendedCount > 0 ? `Fixed ${mendedCount}` : fixed.length > 0 ? "Came closer" : "Fixed nothing and broke nothing";
  return `${[did, left, ...numbers].join("; ")}.`;
}

export async function judge(trial: Case): Promise<Ruling> {
  const { run, attempt, returned, signal } = trial;
  const { state, repo } = run;
  const { head, frozen, goal, settings } = state;
  const bench = benchFor(trial);
  const own = repo.changes(head.tree, returned.tree);
  const [sinceFrozen] = await Promise.all([
    frozen.commit === head.commit ? own : repo.changes(frozen.commit, returned.tree),
    own,
  ]);
  const tampering = await findTampering(run, sinceFrozen);
  const changesOf = ({ tree }: Commit): Promise<Change[]> =>
    tree === returned.tree ? own : repo.changes(head.tree, tree);
  const weigh = async (it: Candidate, raw?: Evidence): Promise<Comparison> => {
    const evidence =
      raw ?? (it.tree === head.tree ? run.evidence.of(head.measurement) : await bench.measure(it, bench.checks));
    const restored = tampering.tests.some((undo) => it.undone.includes(undo));
    return compare(run, evidence, await changesOf(it), restored);
  };
  const isMet = ({ evidence, broke }: Comparison): boolean =>
    broke.length === 0 && summarise(run, evidence, false).open === 0;

  let candidate = await bench.without(
    { commit: returned.commit, tree: returned.tree, undone: [] },
    tampering.definitions,
  );
  const surveyed = candidate;
  let [comparison, facts] = await Promise.all([
    weigh(candidate),
    changesOf(candidate).then((changes) => survey(trial, changes)),
  ]);
  if (candidate.tree !== head.tree) {
    // New test files can only matter to a test that has just turned green, or to the finish.
    const newTests =
      tampering.tests.length > 0 || comparison.fixed.length > 0 || isMet(comparison) ? tampering.newTests : [];
    candidate = await vouchForTests(bench, candidate, { tests: tampering.tests, newTests }, await changesOf(candidate));
    candidate = await vouchForSuppressions(bench, candidate);
    if (candidate !== surveyed)
      [comparison, facts] = [await weigh(candidate), await survey(trial, await changesOf(candidate))];
  }
  const files = (await changesOf(candidate)).map(({ path }) => path);
  const changed = candidate.tree !== head.tree;
  if (changed && comparison.fixed.length > 0 && comparison.broke.length === 0) {
    const result = isMet(comparison) ? undefined : progress(comparison);
    const message = commitMessage(state, attempt, {
      summary: returned.summary,
      files,
      fixed: comparison.fixed,
      result,
    });
    candidate = { ...candidate, ...(await repo.commit(candidate.tree, head.commit, message)) };
  }

  // What was left out of the commit is still in the workspace, so the workspace cannot speak for the commit.
  const met = isMet(comparison);
  const proving = changed && (met || (returned.leftOut.length > 0 && comparison.broke.length === 0));
  if (proving) comparison = await weigh(candidate, await prove(run, candidate, signal, met && !goal.tolerates));
  const measurement =
    changed || !head.measurement ? summarise(run, comparison.evidence, proving && met) : head.measurement;

  const { commit, tree, undone } = candidate;
  const { broke, fixed } = comparison;
  const repeat = findRepeat(state, attempt, { measurement, tree, files, shape: facts.shape });
  const verdict = broke.length > 0 ? "regressed" : repeat ? "repeat" : changed ? "accepted" : "unchanged";
  const reason = [
    broke.length > 0 && `Broke ${some(broke.map((it) => oneLine(label(it), 60)))}.`,
    repeat && `It ${describeRepeat(repeat)}.`,
    verdict === "accepted" && progress(comparison),
    verdict === "unchanged" && "It left the branch as it was.",
    proving && met && measurement.open > 0 && "The proof on a clean checkout failed.",
    undone.length > 0 && `Undid its edits to ${some(undone.map(({ path }) => path))}.`,
    returned.stop.reason,
  ];
  const guarded = files.filter(matcher(settings.approve.paths, settings.folder));
  const roles = rolesIn(run);
  const wasThere = new Set(sinceFrozen.filter(({ before }) => before).map(({ path }) => path));
  const isEditedTest = (path: string): boolean =>
    tampering.tests.some((it) => it.path === path)
      ? !undone.some((it) => it.path === path)
      : wasThere.has(path) && roles(path, false) === "unprotected";
  return {
    commit,
    tree,
    verdict,
    measurement,
    repeat,
    ...facts,
    reason: reason.filter(Boolean).join(" "),
    broke: broke.slice(0, LISTED).map((it) => ({
      ...it,
      detail: undefined,
    })),
    brokeCount: broke.length,
    fixedCount: fixed.length,
    files: files.slice(0, MOST_COMPARED),
    fileCount: files.length,
    undone: undone.slice(0, LISTED).map(({ path, why }) => ({
      path,
      why,
    })),
    editedTests: files.filter(isEditedTest).slice(0, MOST_COMPARED),
    proofFailed: (proving && met && measurement.open > 0) || (!changed && state.last?.judged.proofFailed) || undefined,
    needs: verdict === "accepted" && guarded.length > 0 ? `it changes ${some(guarded)}.` : undefined,
  };
}
