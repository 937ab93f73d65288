// From what an agent left to a verdict: undo what it may not change, measure, compare, and prove a finish.
import { posix } from "node:path";
import { matcher } from "../checks/protection.ts";
import { compare, type Comparison, describeProgress } from "../core/compare.ts";
import { LISTED, MOST_FILES } from "../core/events.ts";
import type { Evidence } from "../core/evidence.ts";
import { commitMessage, label } from "../core/message.ts";
import { describeRepeat, findRepeat } from "../core/repeats.ts";
import { oneLine, some } from "../core/text.ts";
import type { Change } from "../git/repository.ts";
import { asLeft, type Candidate, type Case, evidenceOf, type Ruling, without } from "./case.ts";
import { withEvasions } from "./evasions.ts";
import { excuses } from "./excuses.ts";
import { openFailures, summarise } from "../run/measure.ts";
import { lookForFlakes, prove } from "./proof.ts";
import { survey } from "./survey.ts";
import { findTampering, rolesIn, type Tampering } from "./tampering.ts";
import { vouchForFindings } from "./vouch-findings.ts";
import { vouchForTests } from "./vouch.ts";

/** A candidate, with how it differs from the branch in files and in evidence. */
interface Weighed extends Comparison, Pick<Ruling, "shape" | "suppressions"> {
  candidate: Candidate;
  changes: Change[];
  /** It breaks nothing, and leaves no failure that stands before the goal. */
  met: boolean;
}

async function weigh(trial: Case, tampering: Tampering, candidate: Candidate, proof?: Evidence): Promise<Weighed> {
  const { run } = trial;
  const { head, checks } = run.state;
  const branch = run.evidence.of(head.measurement);
  const changes = await run.repo.changes(head.tree, candidate.tree);
  const restored = tampering.tests.some((undo) => candidate.undone.includes(undo));
  const [raw, facts, excuse] = await Promise.all([
    proof ?? (changes.length === 0 ? branch : evidenceOf(trial, candidate)),
    survey(run, changes),
    excuses(run, changes, restored),
  ]);
  const paths = new Set(changes.map(({ path }) => path));
  const touched = (file?: string): boolean => !file || paths.has(posix.join(run.state.settings.folder, file));
  const comparison = compare(checks, branch, await withEvasions(run, candidate.tree, raw), excuse, touched);
  const met = comparison.broke.length === 0 && openFailures(run, comparison.evidence) === 0;
  return { ...comparison, ...facts, candidate, changes, met };
}

/** The attempt less every edit that the verdict may not rest on. */
async function vouched(trial: Case, tampering: Tampering): Promise<Weighed> {
  const first = await weigh(trial, tampering, await without(trial, asLeft(trial), tampering.definitions));
  if (first.changes.length === 0) return first;
  const { tests } = tampering;
  // By themselves, new test files can only matter to a test that has just turned green, or to the finish.
  const newTests = tests.length > 0 || first.fixed.length > 0 || first.met ? tampering.newTests : [];
  const honest = await vouchForTests(trial, first.candidate, { tests, newTests }, first.changes);
  const candidate =
    honest === first.candidate && first.fixed.length === 0 ? honest : await vouchForFindings(trial, honest);
  return candidate === first.candidate ? first : weigh(trial, tampering, candidate);
}

/** Gives a commit that mends something a message that says what. */
async function retitled({ run, attempt, returned }: Case, weighed: Weighed): Promise<Candidate> {
  const { candidate, changes, fixed, broke, met } = weighed;
  if (fixed.length === 0 || broke.length > 0) return candidate;
  const files = changes.map(({ path }) => path);
  const result = met ? undefined : describeProgress(weighed);
  const message = commitMessage(run.state, attempt, { summary: returned.summary, files, fixed, result });
  return { ...candidate, ...(await run.repo.commit(candidate.tree, run.state.head.commit, message)) };
}

export async function judge(trial: Case): Promise<Ruling> {
  const { run, workspace, attempt, returned } = trial;
  const { state } = run;
  const { head, frozen, goal, settings } = state;
  const tampering = await findTampering(run, await run.repo.changes(frozen.tree, returned.tree));
  const inWorkspace = await vouched(trial, tampering);
  const candidate = await retitled(trial, inWorkspace);
  const { commit, tree, undone } = candidate;
  const changed = tree !== head.tree;

  // What was left out of the commit is still in the workspace, so the workspace cannot speak for the commit.
  const proving = changed && (inWorkspace.met || (returned.leftOut.length > 0 && inWorkspace.broke.length === 0));
  const proof = proving ? await prove(run, candidate, inWorkspace.met && !goal.tolerates) : undefined;
  const weighed = proof ? await weigh(trial, tampering, candidate, proof) : inWorkspace;
  const proofFailed = proving && inWorkspace.met && !weighed.met;
  const flaked = proofFailed && (await lookForFlakes(run, workspace, candidate, weighed.evidence));

  const { broke, fixed, shape, suppressions } = weighed;
  const measurement = (!changed && head.measurement) || summarise(run, weighed.evidence, proving && inWorkspace.met);
  const files = weighed.changes.map(({ path }) => path);
  const repeat = findRepeat(state, attempt, { measurement, tree, files, shape });
  const verdict = broke.length > 0 ? "regressed" : repeat ? "repeat" : changed ? "accepted" : "unchanged";
  const reasons = [
    broke.length > 0 && `Broke ${some(broke.map((it) => oneLine(label(it), 60)))}.`,
    repeat && `It ${describeRepeat(repeat)}.`,
    verdict === "accepted" && describeProgress(weighed),
    verdict === "unchanged" && "It left the branch as it was.",
    proofFailed && "The proof on a clean checkout failed.",
    undone.length > 0 && `Undid its edits to ${some([...new Set(undone.map(({ path }) => path))])}.`,
    returned.stop.reason,
  ];
  const roles = rolesIn(run);
  const edited = new Set(
    tampering.tests.map(({ path }) => path).filter((path) => !undone.some((it) => it.path === path)),
  );
  const editedTests = weighed.changes.filter(
    ({ path, before }) => edited.has(path) || (before && roles(path, false) === "unprotected"),
  );
  const guarded = files.filter(matcher(settings.approve.paths, settings.folder));
  return {
    commit,
    tree,
    verdict,
    reason: reasons.filter(Boolean).join(" "),
    measurement,
    broke: broke.slice(0, LISTED).map((it) => ({ ...it, detail: undefined })),
    brokeCount: broke.length,
    fixedCount: fixed.length,
    files: files.slice(0, MOST_FILES),
    fileCount: files.length,
    undone: undone.slice(0, LISTED).map(({ path, why }) => ({ path, why })),
    editedTests: editedTests.slice(0, MOST_FILES).map(({ path }) => path),
    suppressions,
    proofFailed: (changed ? proofFailed && !flaked : state.last?.judged.proofFailed) || undefined,
    shape,
    repeat,
    needs: verdict === "accepted" && guarded.length > 0 ? `it changes ${some(guarded)}.` : undefined,
  };
}
