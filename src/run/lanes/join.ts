// A lane's work meets the branch as it is by then. The result is one commit on top of it, judged like any attempt.
import type { Judged } from "../../core/attempt-record.ts";
import { type Goal, LISTED } from "../../core/events.ts";
import type { CheckFailure } from "../../core/evidence.ts";
import { commitMessage } from "../../core/message.ts";
import { withNewLines } from "../../core/notes.ts";
import type { Check } from "../../core/settings.ts";
import { some } from "../../core/text.ts";
import { mergeTrees } from "../../git/merge.ts";
import { MARKER, withTheirOwnFiles } from "../conflicts.ts";
import { stillFails } from "../covered.ts";
import { handOnHeld } from "../held.ts";
import { changeOf, type Judgement, type Left, unmeasured } from "../judged.ts";
import { evidenceKey } from "../measure.ts";
import type { Run } from "../run.ts";

/** Spares the branch a run of the task's check, if what that said to its lane is known to hold still. */
export function carryFromLane(run: Run, goal: Goal, check: Check): void {
  const { state, judged, evidence } = run;
  const { head } = state.branch;
  const attempt = state.work.ahead.find((it) => it.goal.id === goal.id);
  const earlier = attempt && judged.get(evidenceKey(attempt.head.tree, check));
  if (!earlier || judged.has(evidenceKey(head.tree, check))) return;
  const onBranch = evidence.of(head.measurement, true);
  if (stillFails(state, check, evidence.load(earlier), onBranch, run.workspace(0).cwd))
    judged.set(evidenceKey(head.tree, check), earlier);
}

export async function join(run: Run, n: number): Promise<void> {
  const { state, repo, journal } = run;
  const attempt = state.attempts[n - 1];
  if (!attempt?.returned) throw new Error(`Attempt ${n} has not returned.`);
  const { from, returned, goal } = attempt;
  const { head } = state.branch;
  // A repair brings the work that it was given too.
  const base = state.work.postponed.get(goal.id)?.tip?.head ?? from;
  const merged = await mergeTrees(repo, base.tree, head.tree, returned.tree);
  const { tree, conflicts } = await withTheirOwnFiles(run, merged, head);
  const files = (await repo.changes(head.tree, tree)).map(({ path }) => path);
  const message = commitMessage(state, attempt, { summary: returned.summary, files });
  const { commit } = tree === head.tree ? head : await repo.commit(tree, head.commit, message);
  const notes = returned.notes && withNewLines(state.work.notes, returned.notes);
  const leftOut = [...returned.leftOut, ...handOnHeld(run, attempt)];
  journal.append({ type: "joined", n, commit, tree, conflicts, notes, leftOut });
}

async function stillMarked({ repo }: Run, tree: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const where = paths.map((path) => `:(top,literal)${path}`);
  const { stdout } = await repo.git.try(["grep", "-z", "-l", "-E", MARKER, tree, "--", ...where]);
  const found = stdout.toString().split("\0");
  return paths.filter((path) => found.includes(`${tree}:${path}`));
}

/** Work with a conflict in it goes back to a worker, and costs no run of the checks. */
export async function inConflict(run: Run, { attempt, returned }: Left): Promise<Judgement | undefined> {
  const earlier = run.state.work.tip?.judged.conflicts ?? [];
  const conflicts = [
    ...new Set([...(attempt.lane?.conflicts ?? []), ...(await stillMarked(run, returned.tree, earlier))]),
  ];
  if (conflicts.length === 0) return undefined;
  const broke: Judged["broke"] = conflicts
    .slice(0, LISTED)
    .map((file): CheckFailure => ({ check: "merge", id: file, file, kind: "finding", message: "It has a conflict." }));
  const { files, fileCount, shape } = await changeOf(run, returned.tree, []);
  const reason = `It conflicts with the branch in ${some(conflicts)}.`;
  const lists = { files, fileCount, shape, broke, brokeCount: conflicts.length, conflicts };
  return { ...unmeasured(run, returned, "regressed", reason), ...lists };
}
