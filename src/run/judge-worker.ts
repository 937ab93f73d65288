// From what a worker left to the journal's verdict: put the run's own files back, weigh, and prove a finish.
import { matcher } from "../system/glob.ts";
import { type Commit, type Frozen, LISTED, type LeftOut, MOST_FILES, type Overruled } from "../core/events.ts";
import type { CheckFailure } from "../core/evidence.ts";
import { describeProgress, label } from "../core/message.ts";
import { describeRepeat, findRepeat } from "../core/repeats.ts";
import { oneLine, some } from "../core/text.ts";
import { asBefore, type Grounds, type Known } from "../judge/lab.ts";
import { afterProof } from "../judge/proof.ts";
import { rolesOf } from "../judge/roles.ts";
import { caseOf, unchanged, weigh, type Weighing } from "../judge/verdict.ts";
import { groundsOf } from "./grounds.ts";
import { changeOf, commitFor, type Left, type Ruling, unmeasured } from "./judged.ts";
import { filesIn, labFor, type RunLab } from "./lab.ts";
import { openFailures, summarise } from "./measure.ts";
import { checksToProve, lookForFlakes, runProof } from "./proof.ts";
import type { Run } from "./run.ts";

interface Outcome {
  weighing: Weighing;
  /** It was proved, with nothing left to mend in the workspace. */
  clean: boolean;
  proofFailed: boolean;
}

const withoutDetail = (failures: readonly CheckFailure[], limit: number): CheckFailure[] =>
  failures.slice(0, limit).map((it) => ({ ...it, detail: undefined }));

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
  { workspace, returned }: Left,
  lab: RunLab,
  grounds: Grounds,
  own: Commit,
): Promise<Outcome> {
  const reason = returned.proposes ?? returned.blocked;
  const at = await caseOf(lab, grounds, own.tree);
  const first = await weigh(at, reason);
  const isMet = (weighing: Weighing): boolean => "frozen" in weighing && openFailures(run, weighing.evidence) === 0;
  // What was left out of the commit is still in the workspace, so the workspace cannot speak for the commit.
  if (!("frozen" in first) || !(isMet(first) || returned.leftOut.length > 0))
    return { weighing: first, clean: false, proofFailed: false };

  const known = { tree: own.tree, evidence: first.evidence };
  const proof = await runProof(run, lab, grounds, known, first.frozen, checksToProve(run, isMet(first)));
  const weighing = await afterProof(at, first, proof, reason);
  const failed = isMet(first) && !isMet(weighing);
  return {
    weighing,
    clean: isMet(first),
    proofFailed: failed && !(await lookForFlakes(run, workspace, own, proof.evidence)),
  };
}

function reasonFor(weighing: Weighing): string {
  switch (weighing.row) {
    case "lands":
      return describeProgress(weighing);
    case "proposal":
      return `${weighing.overruled.cause} That is a proposal, for a person to review. ${describeProgress(weighing)}`;
    case "hides":
      return `${weighing.overruled.cause} ${weighing.rejected ? "A person has rejected that." : "It gave no reason."}`;
    case "breaks":
      return `Broke ${some(weighing.broke.map((it) => oneLine(label(it), 60)))}.`;
  }
}

async function overruledOf(lab: RunLab, weighing: Weighing): Promise<Overruled | undefined> {
  if (!("overruled" in weighing)) return undefined;
  const { cause, failures, files, before } = weighing.overruled;
  const reason = weighing.row === "proposal" ? weighing.reason : undefined;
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

export async function judgeWorker(run: Run, left: Left): Promise<Ruling> {
  const { attempt, returned, workspace } = left;
  const { state } = run;
  const { head } = state.branch;
  const { tip, last } = state.work;
  const grounds = groundsOf(state, run.evidence);
  const { own, undone } = await withOwnFilesBack(run, left, grounds);
  const lab = labFor(run, grounds.protection, workspace, own);
  const changed = own.tree !== head.tree;
  const { weighing, clean, proofFailed }: Outcome = changed
    ? await weighAndProve(run, left, lab, grounds, own)
    : { weighing: unchanged(grounds), clean: false, proofFailed: last?.judged.proofFailed === true };

  const { row, fixed, evidence, listed } = weighing;
  const { paths, ...change } = await changeOf(run, own.tree, undone);
  const measurement = (!changed && head.measurement) || summarise(run, evidence, clean);
  const broke = row === "breaks" ? weighing.broke : row === "hides" ? weighing.overruled.failures : [];
  // Giving a reason for the same files is a step forward.
  const repeat =
    row === "proposal"
      ? undefined
      : findRepeat(state, attempt, { ...change, files: paths, measurement, tree: own.tree });
  const verdict = broke.length > 0 ? "regressed" : repeat ? "repeat" : changed ? "accepted" : "unchanged";
  const overruled = await overruledOf(lab, weighing);

  const isNews = verdict === "accepted" && (fixed.length > 0 || overruled !== undefined);
  const summary = returned.summary ?? (tip?.judged.tree === own.tree ? tip.returned.summary : undefined);
  const result = measurement.open > 0 ? describeProgress(weighing) : undefined;
  const landing = isNews
    ? await commitFor(run, attempt, own.tree, { summary, files: paths, fixed, result, proposal: overruled })
    : own;
  const frozen: Frozen[] = [];
  for (const known of verdict === "accepted" && "frozen" in weighing ? weighing.frozen : [])
    frozen.push(await frozenOf(run, lab, landing, known));

  const reasons = [
    (verdict === "accepted" || verdict === "regressed") && reasonFor(weighing),
    repeat && `It ${describeRepeat(repeat)}.`,
    verdict === "unchanged" && "It left the branch as it was.",
    changed && proofFailed && "The proof on a clean checkout failed.",
    undone.length > 0 && `Put back ${some(undone.map(({ path }) => path))}.`,
    returned.stop.reason,
  ];
  const guarded = paths.filter(matcher(state.settings.approve.paths, state.settings.folder));
  const firstFew = Object.fromEntries(
    Object.entries(listed).map(([name, items]) => [name, items.slice(0, MOST_FILES)]),
  );
  return {
    ...unmeasured(run, landing, verdict, reasons.filter(Boolean).join(" ")),
    ...change,
    ...firstFew,
    measurement,
    broke: withoutDetail(broke, LISTED),
    brokeCount: broke.length,
    fixedCount: fixed.length,
    overruled,
    frozen: frozen.length > 0 ? frozen : undefined,
    proofFailed: proofFailed || undefined,
    repeat,
    needs: verdict === "accepted" && guarded.length > 0 ? `it changes ${some(guarded)}.` : undefined,
  };
}
