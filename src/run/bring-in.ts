// Bringing other work into the branch, such as a base that has moved: merge it, prove it, have it mended if need be.
import type { Commit, Ending, Frozen, Goal } from "../core/events.ts";
import type { Check } from "../core/settings.ts";
import { branchOf } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { shellWord } from "../core/text.ts";
import { descends } from "../git/ancestry.ts";
import { combine } from "../git/combine.ts";
import { PROOF } from "../workspace/workspace.ts";
import { MARKER, taking, withTheirOwnFiles } from "./conflicts.ts";
import { groundsOf } from "./grounds.ts";
import { labFor } from "./lab.ts";
import { loop } from "./loop.ts";
import { summarise } from "./measure.ts";
import { checksToProve, runProof } from "./proof.ts";
import type { Run } from "./run.ts";
import { tickFinished } from "./task-file.ts";

export interface Other extends Commit {
  /** As a person knows it, such as "main". */
  name: string;
}

/** The other side's tests are frozen with the rest. The workers' own are not, so they can be made to suit. */
async function frozenWith(run: Run, other: Commit, tip: Commit, merged: Commit): Promise<Frozen[]> {
  const { repo, state } = run;
  const all: Frozen[] = [];
  for (const it of (state.branch.merging ?? state.branch).frozen) {
    const together = it.tree === tip.tree ? undefined : await combine(repo, state, it, other);
    const tree = together ? await taking(run, together.tree, together.conflicts, merged) : merged.tree;
    all.push(
      tree === merged.tree ? merged : await repo.commit(tree, merged.commit, `A reference of run ${state.run}\n`),
    );
  }
  return all;
}

async function mergeCommit({ repo, state }: Run, tree: string, other: Pick<Other, "name" | "commit">): Promise<Commit> {
  const { commit } = tipOf(state);
  const message = `Merge ${other.name} into ${branchOf(state.run)}\n\nPawl-Run: ${state.run}\n`;
  return repo.commit(tree, [commit, other.commit], message);
}

/** No other check may read the file that conflicts, as with a README. */
function noMarkersIn(paths: readonly string[]): Check {
  const where = paths.map((path) => shellWord(`:(top,literal)${path}`)).join(" ");
  return { name: "no conflict markers", run: `! git grep -nE '${MARKER}' -- ${where}` };
}

/** Makes the two together the run's head, and mending that its goal. What fails on the branch already may go on failing. */
export async function bringIn(run: Run, other: Other): Promise<void> {
  const { repo, state, journal } = run;
  const { branch, settings } = state;
  const tip = branch.merging?.tip ?? branch.head;
  const { tree, conflicts } = await withTheirOwnFiles(run, await combine(repo, state, tip, other), other);
  const isHeld = await descends(repo, other.commit, tip.commit);
  const to = isHeld ? { commit: tip.commit, tree } : await mergeCommit(run, tree, other);
  // Where no agent had a hand in `other`, the judge can still tell the workers' tests from the user's.
  const start = (await descends(repo, branch.start.commit, other.commit)) ? other : to;
  const failing = tip.measurement?.checks.filter(({ failed }) => failed > 0).map(({ evidence }) => evidence) ?? [];
  const goal: Goal = {
    id: `merge of ${other.commit.slice(0, 8)}`,
    kind: "work",
    // A file that one side deleted has no markers, so only a worker can say that it is settled.
    until: conflicts.length > 0 ? "goal" : "checks",
    adds: conflicts.length > 0 ? [noMarkersIn(conflicts)] : [],
    tolerates: failing.length > 0 ? failing : undefined,
  };
  const incoming = { name: other.name, commit: other.commit, conflicts };
  journal.append({
    type: "moved",
    why: "merging",
    to,
    start: { commit: start.commit, tree: start.tree },
    frozen: await frozenWith(run, other, tip, to),
    incoming,
    goal,
  });
  if (settings.tasksFile) await tickFinished(run, settings.tasksFile);
}

/** The branch gets the result as one merge commit, so none of its commits holds conflict markers. */
async function seal(run: Run): Promise<void> {
  const { merging, head } = run.state.branch;
  if (!merging) return;
  const isHeld = await descends(run.repo, merging.commit, merging.tip.commit);
  const to = isHeld ? { commit: head.commit, tree: head.tree } : await mergeCommit(run, head.tree, merging);
  const { goal } = run.state.plan;
  run.journal.append({ type: "moved", why: "merged", to, isGreen: goal.kind === "work" && !goal.tolerates });
  await run.refs.sync();
}

/** Calls no agent. Returns whether the result passed on a clean checkout, and so is on the branch. */
export async function proveMerge(run: Run): Promise<boolean> {
  const { state, journal } = run;
  const { head, merging } = state.branch;
  if (merging?.conflicts.length) return false;
  const grounds = groundsOf(state, run.evidence);
  const lab = labFor(run, grounds.protection, run.workspace(PROOF), head);
  const { evidence } = await runProof(run, lab, grounds, { tree: head.tree }, [], checksToProve(run, grounds, true));
  const measurement = summarise(run, evidence, true);
  const learned = { defining: [], static: [], rewritten: [] };
  journal.append({ type: "measured", commit: head.commit, measurement, learned, again: false });
  if (measurement.open === 0) await seal(run);
  return measurement.open === 0;
}

/** Workers mend the result, if it needs that, under the same judge as any work. */
export async function mendMerge(run: Run): Promise<Ending> {
  const ending = await loop(run);
  if (ending.outcome === "done") await seal(run);
  return ending;
}
