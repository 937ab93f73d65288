// Before an attempt is blamed for a test, the branch is tried: a database may have stopped, or the date changed.
import { MOST_FILES } from "../core/events.ts";
import { type CheckFailure, failureKey } from "../core/evidence.ts";
import { accountFor } from "../core/regressions.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { withoutDetail } from "./judged.ts";
import { measure, visible } from "./measure.ts";
import type { Run } from "./run.ts";

/** Those of the failures that the branch now has too. */
async function onTheBranch(run: Run, workspace: Workspace, failures: readonly CheckFailure[]): Promise<CheckFailure[]> {
  const { head } = run.state.branch;
  // A hidden check never runs where an agent works.
  const checks = visible(run.state.plan.checks).filter(({ name }) => failures.some(({ check }) => check === name));
  const result = await measure(run, workspace, head, { checks, afresh: true, doubt: "none" });
  const known = run.evidence.of(head.measurement ?? head.earlier, true);
  const failing = new Set(
    (result.kind === "measured" ? result.evidence : []).flatMap((now) => {
      const before = known.find(({ name }) => name === now.name);
      const old = new Set(before?.failures.map(({ id }) => id));
      const news = accountFor(before, now).failures.filter(({ id }) => !old.has(id));
      return news.map((it) => failureKey({ ...it, check: now.name }));
    }),
  );
  return failures.filter((it) => failing.has(failureKey(it)));
}

/** Records the failures that have come by themselves. Returns whether there were any. */
export async function lookForOutage(run: Run, workspace: Workspace, broke: readonly CheckFailure[]): Promise<boolean> {
  const { head, learned } = run.state.branch;
  // What a compiler or a count says follows from the files.
  const suspects = broke.filter(({ kind, check }) => kind !== "finding" && !learned.static.has(check));
  const inWorkspace = suspects.length > 0 ? await onTheBranch(run, workspace, suspects) : [];
  if (inWorkspace.length === 0) return false;
  // The attempt may have spoiled the workspace's ignored files.
  const outside = await run.cleanCheckouts.with(head, "usual", (clean) => onTheBranch(run, clean, inWorkspace));
  if (outside.length === 0) return false;
  run.journal.append({ type: "outage", keys: outside.map(failureKey), failures: withoutDetail(outside, MOST_FILES) });
  return true;
}
