// What both kinds of verdict work with.
import type { Commit, Judged, Returned } from "../core/events.ts";
import type { Evidence } from "../core/evidence.ts";
import { commitMessage } from "../core/message.ts";
import type { Check } from "../core/settings.ts";
import type { Attempt } from "../core/state.ts";
import { measure, visible } from "../run/measure.ts";
import type { Run } from "../run/run.ts";
import type { Undo } from "./tampering.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** An attempt that waits for its verdict. */
export interface Case {
  run: Run;
  workspace: Workspace;
  attempt: Attempt;
  returned: Returned;
}

/** A commit on its way to a verdict, and what has been taken out of it so far. */
export interface Candidate extends Commit {
  undone: Undo[];
}

export type Ruling = Omit<Judged, "checksMs">;

export function asLeft({ returned: { commit, tree } }: Case): Candidate {
  return { commit, tree, undone: [] };
}

export async function without(
  { run, attempt, returned }: Case,
  candidate: Candidate,
  undo: readonly Undo[],
): Promise<Candidate> {
  const { repo, state } = run;
  const tree = await repo.patch(candidate.tree, undo);
  if (tree === candidate.tree) return candidate;
  const files = (await repo.changes(state.head.tree, tree)).map(({ path }) => path);
  const message = commitMessage(state, attempt, { summary: returned.summary, files });
  const { commit } = tree === state.head.tree ? state.head : await repo.commit(tree, state.head.commit, message);
  return { commit, tree, undone: [...candidate.undone, ...undo] };
}

export function evidenceOf(
  { run, workspace }: Case,
  commit: Commit,
  checks: readonly Check[] = visible(run.state.checks),
): Promise<Evidence> {
  return measure(run, workspace, commit, { checks });
}

/** A ruling on a commit that no check has seen. */
export function unmeasured(
  { run, returned: { commit, tree } }: Case,
  verdict: Judged["verdict"],
  reason: string,
): Ruling {
  const counts = { brokeCount: 0, fixedCount: 0, fileCount: 0 };
  const lists = { broke: [], files: [], undone: [], editedTests: [], suppressions: [] };
  return { commit, tree, verdict, reason, shape: run.state.head.shape, ...counts, ...lists };
}
