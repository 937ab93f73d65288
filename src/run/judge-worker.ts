// From what a worker left to the journal's verdict: put the run's own files back, weigh, and prove a finish.
import type { Judged, LeftOut, Overruled, Repeat } from "../core/attempt-record.ts";
import { hasFinished } from "../core/decide.ts";
import { type Commit, type Frozen, LISTED, MOST_FILES } from "../core/events.ts";
import type { CheckFailure } from "../core/evidence.ts";
import type { Measurement } from "../core/measurement.ts";
import { type Described, describeProgress, label } from "../core/message.ts";
import { describeRepeat, STALLS_BEFORE_A_WORD } from "../core/repeats.ts";
import type { State } from "../core/state.ts";
import { oneLine, some } from "../core/text.ts";
import { asBefore, type Grounds, type Known } from "../judge/lab.ts";
import type { Listed } from "../judge/listed.ts";
import { afterProof } from "../judge/proof.ts";
import { rolesOf } from "../judge/roles.ts";
import { caseOf, unchanged, weigh, type Verdict } from "../judge/verdict.ts";
import { matcher } from "../system/glob.ts";
import { sampleNumbers } from "./branch.ts";
import { coveredChecks, namesOf, stillCovered, withoutChecks } from "./covered.ts";
import { lookAgainAtBaseline } from "./crowding.ts";
import { droppedChecks } from "./dropped-checks.ts";
import { groundsOf } from "./grounds.ts";
import { isLikelyToEnd } from "./hope.ts";
import { changeOf, commitFor, type Left, type Judgement, unmeasured, withoutDetail } from "./judged.ts";
import { filesIn, labFor, type RunLab } from "./lab.ts";
import { evidenceKey, openFailures, summarise } from "./measure.ts";
import { lookForOutage } from "./outage.ts";
import { checksToProve, lookForFlakes, runProof } from "./proof.ts";
import { repeatOf } from "./repeat.ts";
import type { Run } from "./run.ts";

interface Outcome {
  weighed: Verdict;
  /** It was proved, with nothing left to mend in the workspace. */
  clean: boolean;
  proofFailed: boolean;
}

async function withOwnFilesBack(
  run: Run,
  { attempt, returned }: Left,
  { protection, branch }: Grounds,
): Promise<{ own: Commit; undone: LeftOut[] }> {
  const roles = rolesOf(protection);
  const changes = await run.repo.changes(branch.tree, returned.tree);
  const edits = changes.filter(({ path, before }) => roles(path, !before) === "own");
  if (edits.length === 0) return { own: { commit: returned.commit, tree: returned.tree }, undone: [] };
  const tree = await filesIn(run.repo).overlay(returned.tree, edits.map(asBefore));
  const files = changes.filter((change) => !edits.includes(change)).map(({ path }) => path);
  const why = "it belongs to the run, and no attempt can change it";
  return {
    own: await commitFor(run, attempt, tree, { summary: returned.summary, files }),
    undone: edits.map(({ path }) => ({ path, why })),
  };
}

async function weighAndProve(
  run: Run,
  { workspace, attempt, returned }: Left,
  lab: RunLab,
  grounds: Grounds,
  own: Commit,
): Promise<Outcome> {
  const reason = returned.proposes ?? returned.blocked;
  await sampleNumbers(run, workspace);
  const mayEnd =
    ("until" in attempt.goal && attempt.goal.until === "checks") || hasFinished(attempt, true, run.state.settings);
  const isMet = (weighed: Verdict): boolean =>
    mayEnd && "frozen" in weighed && openFailures(run, weighed.evidence) === 0;
  // Ignored source, or a package installed by hand, is still in the workspace, so the workspace cannot speak for the commit.
  const hasMore = returned.leftOut.some(({ kind }) => kind === "ignored" || kind === undefined);
  if (mayEnd && !hasMore && isLikelyToEnd(run.state, attempt))
    await lab.startWithProof(checksToProve(run, grounds, true));
  const at = await caseOf(lab, grounds, own.tree);
  const first = await weigh(at, reason);
  if (!("frozen" in first) || !(isMet(first) || hasMore)) return { weighed: first, clean: false, proofFailed: false };

  const known = { tree: own.tree, evidence: first.evidence };
  const proof = await runProof(run, lab, grounds, known, first.frozen, checksToProve(run, grounds, isMet(first)));
  const weighed = await afterProof(at, first, proof, reason);
  const failed = isMet(first) && !isMet(weighed);
  return {
    weighed,
    clean: isMet(first),
    proofFailed: failed && !(await lookForFlakes(run, workspace, own, proof.evidence)),
  };
}

/** It is weighed again if some of what it seemed to break fails on the branch too. */
async function weighFairly(run: Run, left: Left, lab: RunLab, grounds: Grounds, own: Commit): Promise<Outcome> {
  const outcome = await weighAndProve(run, left, lab, grounds, own);
  if (outcome.weighed.row !== "breaks" || !(await lookForOutage(run, left.workspace, outcome.weighed.broke)))
    return outcome;
  return weighAndProve(run, left, lab, { ...grounds, inOutage: run.state.branch.outage?.keys }, own);
}

/** Leaves out the checks of finished tasks that the suite answers for, unless its answer is no. */
async function weighWhatIsNeeded(run: Run, left: Left, lab: RunLab, grounds: Grounds, own: Commit): Promise<Outcome> {
  const covered = coveredChecks(run.state, grounds, left.workspace.cwd);
  const outcome = await weighFairly(run, left, lab, withoutChecks(grounds, namesOf(covered)), own);
  const { weighed } = outcome;
  if (stillCovered(covered, weighed.evidence).length < covered.length) return weighFairly(run, left, lab, grounds, own);
  for (const { check, evidence } of covered) run.judged.set(evidenceKey(own.tree, check), run.evidence.save(evidence));
  const evidence = [...weighed.evidence, ...covered.map((it) => it.evidence)];
  return { ...outcome, weighed: { ...weighed, evidence } };
}

function reasonFor(weighed: Verdict, { unready }: Measurement): string {
  switch (weighed.row) {
    case "lands":
    case "proposal":
      return describeProgress(weighed, unready);
    case "hides":
      return `${weighed.overruled.cause} ${weighed.rejected ? "A person has rejected that." : "It gave no reason."}`;
    case "breaks":
      return `Broke ${some(weighed.broke.map((it) => oneLine(label(it), 60)))}.`;
  }
}

async function overruledOf(lab: RunLab, weighed: Verdict): Promise<Overruled | undefined> {
  if (!("overruled" in weighed)) return undefined;
  const { cause, failures, files, before } = weighed.overruled;
  const reason = weighed.row === "proposal" ? weighed.reason : undefined;
  return {
    cause,
    reason,
    failures: withoutDetail(failures, MOST_FILES),
    files: files.slice(0, MOST_FILES),
    before: await lab.commitOf(before),
  };
}

/** One that is the attempt itself has the attempt's measurement, which is not written twice. */
async function frozenOf(run: Run, lab: RunLab, landing: Commit, { tree, evidence }: Known): Promise<Frozen> {
  if (tree === landing.tree) return landing;
  return { ...(await lab.commitOf(tree)), measurement: evidence && summarise(run, evidence, false) };
}

function brokenBy(weighed: Verdict): CheckFailure[] {
  if (weighed.row === "breaks") return weighed.broke;
  return weighed.row === "hides" ? weighed.overruled.failures : [];
}

function verdictFor(broke: readonly CheckFailure[], repeat: Repeat | undefined, changed: boolean): Judged["verdict"] {
  if (broke.length > 0) return "regressed";
  if (repeat) return "repeat";
  return changed ? "accepted" : "unchanged";
}

/** An attempt that fixes or proposes something gets a commit whose message says so. */
async function landingOf(
  run: Run,
  { attempt, returned }: Left,
  own: Commit,
  described: Pick<Described, "files" | "result" | "proposal"> & { fixed: readonly CheckFailure[] },
): Promise<Commit> {
  if (described.fixed.length === 0 && !described.proposal) return own;
  const { tip } = run.state.work;
  // An agent that only adds a reason to the files before it keeps their subject.
  const summary = returned.summary ?? (tip?.judged.tree === own.tree ? tip.returned.summary : undefined);
  return commitFor(run, attempt, own.tree, { ...described, summary });
}

/** The sentences that follow from the verdict's parts. */
function explain(
  { rut }: State,
  weighed: Verdict,
  judged: Pick<Judged, "verdict" | "overruled" | "repeat" | "stalled" | "proofFailed"> & { measurement: Measurement },
): string[] {
  const { verdict, overruled, repeat, stalled, proofFailed, measurement } = judged;
  const stalls = stalled && !repeat ? rut.stalls + 1 : 0;
  return [
    verdict === "accepted" && overruled && `${overruled.cause} That is a proposal, for a person to review.`,
    (verdict === "accepted" || verdict === "regressed") && reasonFor(weighed, measurement),
    repeat && `It ${describeRepeat(repeat)}.`,
    stalls >= STALLS_BEFORE_A_WORD && `That makes ${stalls} attempts in a row that changed nothing about the failures.`,
    verdict === "unchanged" && "It left the branch as it was.",
    proofFailed && "The proof on a clean checkout failed.",
  ].flatMap((sentence) => sentence || []);
}

/** Why the `approve` setting holds a change to these paths, if it does. */
function whyHeld({ settings }: State, paths: readonly string[]): string | undefined {
  const guarded = paths.filter(matcher(settings.approve.paths, settings.folder));
  return guarded.length > 0 ? `it changes ${some(guarded)}.` : undefined;
}

const firstFewOf = (listed: Listed): Partial<Listed> =>
  Object.fromEntries(Object.entries(listed).map(([name, items]) => [name, items.slice(0, MOST_FILES)]));

export async function judgeWorker(run: Run, left: Left): Promise<Judgement> {
  const { attempt, returned, workspace } = left;
  const { state } = run;
  const { head } = state.branch;
  const dropped = droppedChecks(state, returned);
  const dropsChecks = dropped.names.length > 0;
  const grounds = withoutChecks(groundsOf(state, run.evidence), dropped.names);
  const { own, undone } = await withOwnFilesBack(run, left, grounds);
  const lab = labFor(run, grounds.protection, workspace, own);
  const changed = own.tree !== head.tree || dropsChecks;
  const { weighed, clean, proofFailed }: Outcome = changed
    ? await weighWhatIsNeeded(run, left, lab, grounds, own)
    : { weighed: unchanged(grounds), clean: false, proofFailed: state.work.last?.judged.proofFailed === true };
  const { fixed, evidence } = weighed;
  const landsUnfinished = changed && "frozen" in weighed && openFailures(run, evidence) > 0;
  if (landsUnfinished && (await lookAgainAtBaseline(run, workspace))) return judgeWorker(run, left);

  const change = await changeOf(run, own.tree, undone);
  const { paths, onlyAdds: _, ...recorded } = change;
  const measurement = (!changed && head.measurement) || summarise(run, evidence, clean);
  const effect = { change, measurement, before: grounds.branch.evidence, after: evidence };
  // Giving a reason for the same files is a step forward.
  const proposes = dropsChecks || weighed.row === "proposal";
  const { repeat, stalled } = proposes ? {} : repeatOf(state, attempt, effect, (it) => openFailures(run, it));
  const broke = brokenBy(weighed);
  const verdict = verdictFor(broke, repeat, changed);
  const lands = verdict === "accepted";

  const inFiles = await overruledOf(lab, weighed);
  const overruled = lands ? dropped.joinedTo(inFiles, own) : inFiles;
  const result = measurement.open > 0 ? describeProgress(weighed) : undefined;
  const landing = lands ? await landingOf(run, left, own, { files: paths, fixed, result, proposal: overruled }) : own;
  const frozen: Frozen[] = [];
  if (lands && "frozen" in weighed) {
    for (const known of weighed.frozen) frozen.push(await frozenOf(run, lab, landing, known));
  }

  const parts = { verdict, measurement, overruled, repeat, stalled };
  const reasons = [
    ...explain(state, weighed, { ...parts, proofFailed: changed && proofFailed }),
    undone.length > 0 && `Put back ${some(undone.map(({ path }) => path))}.`,
    returned.stop.reason,
  ];
  return {
    ...unmeasured(run, landing, verdict, reasons.filter(Boolean).join(" ")),
    ...recorded,
    ...firstFewOf(weighed.listed),
    ...landing,
    ...parts,
    broke: withoutDetail(broke, LISTED),
    brokeCount: broke.length,
    fixedCount: fixed.length,
    drops: dropsChecks ? dropped.names : undefined,
    frozen: frozen.length > 0 ? frozen : undefined,
    proofFailed: proofFailed || undefined,
    needs: lands ? whyHeld(state, paths) : undefined,
  };
}
