// What open and rejected proposals mean for a run.
import type { Commit, Ending, Frozen } from "../core/events.ts";
import { byName, resultsOf } from "../core/evidence.ts";
import type { State } from "../core/state.ts";
import type { Proposal } from "../core/state/people.ts";
import { plural, some } from "../core/text.ts";
import { doubtsOf } from "../core/waiting.ts";
import { withoutProposal } from "../judge/proposals.ts";
import type { EvidenceStore } from "../store/evidence.ts";
import { protectionOf } from "./grounds.ts";
import { heldBack } from "./held.ts";
import { filesIn } from "./lab.ts";
import type { Run } from "./run.ts";

/** Commits the frozen files of the rejected proposals back onto the branch, and freezes them again. */
export async function restoreRejected({
  repo,
  state,
  journal,
  evidence,
}: Pick<Run, "repo" | "state" | "journal" | "evidence">): Promise<void> {
  const rejected = state.people.proposals.filter(({ status, restored }) => status === "rejected" && !restored);
  const protection = protectionOf(state, evidence);
  const reasons = rejected.map(({ id, why }) => `Proposal ${id} was rejected: ${why}`).join("\n");
  const files = rejected.flatMap((it) => it.files);
  const message = `Put back ${some(files, 2) || "the tests"}\n\n${reasons}\n\nPawl-Run: ${state.run}\n`;
  const restored = async ({ commit, tree: from }: Commit): Promise<Commit> => {
    let tree = from;
    // The latest goes first, so that a file which two of them changed ends as it was before both.
    for (const { before, after } of rejected.toReversed()) {
      tree = await withoutProposal(filesIn(repo), protection, tree, { before: before.tree, after: after.tree });
    }
    return tree === from ? { commit, tree } : repo.commit(tree, commit, message);
  };
  const { head } = state.branch;
  const to = await restored(head);
  const frozen: Frozen[] = [];
  for (const it of state.branch.frozen) frozen.push(it.tree === head.tree ? { ...to } : await restored(it));
  journal.append({ type: "moved", why: "rejection", to, frozen });
}

/** Whether what a rejected proposal overruled has yet to pass on the branch. */
export function isUnmended({ branch }: State, store: EvidenceStore, { failures, restored }: Proposal): boolean {
  if (!restored || !branch.head.measurement) return true;
  const evidence = byName(store.of(branch.head.measurement, true));
  return failures.some(({ check, id, kind }) => {
    const now = evidence.get(check);
    if (!now || now.status === "passed") return false;
    return kind === "test"
      ? resultsOf(now).get(id)?.[1] !== "passed"
      : kind === "check" || now.failures.some((it) => it.id === id);
  });
}

/** The ending, or `needs-person` in its place while a test of the user's stands overruled, or work is unproved. */
export function awaitingPerson(state: State, store: EvidenceStore, ending: Ending): Ending {
  const { outcome, reason, ceiling, holds } = ending;
  if (!["done", "ceiling", "stuck", "needs-person"].includes(outcome) || holds) return ending;
  const { proposals } = state.people;
  const open = proposals.filter(({ status }) => status === "open").map(({ id }) => id);
  const unmended = proposals
    .filter((it) => it.status === "rejected" && isUnmended(state, store, it))
    .map(({ id }) => id);
  const { tasks, goal } = outcome === "done" ? doubtsOf(state) : { tasks: [] };
  const waiting = [
    open.length > 0 &&
      `${open.length === 1 ? "A proposal waits" : `${open.length} proposals wait`} for your review: ${some(open, 8)}.`,
    unmended.length > 0 && `The tests that you kept by rejecting ${some(unmended, 8)} do not pass yet.`,
    tasks.length > 0 && `${plural(tasks.length, "task")} could not be proved: ${some(tasks, 8)}.`,
    goal,
    (outcome === "done" || outcome === "stuck") && heldBack(state),
  ].filter(Boolean);
  if (waiting.length === 0) return ending;
  const rest = outcome === "done" && unmended.length > 0 ? [] : [reason];
  return {
    outcome: "needs-person",
    reason: [...waiting, ...rest].join(" "),
    ceiling,
    otherwise: { outcome, reason, ceiling },
  };
}
