// A check whose definition has changed must still fail on the starting product, if it did before.
import { byName, type CheckEvidence, type CheckFailure } from "../core/evidence.ts";
import { keyOf } from "../core/test-id.ts";
import { isUnconfigured } from "../stacks/manifests.ts";
import { changesSince, differenceOf, type Edit, isSettings } from "./edits.ts";
import { asBefore, type Case, evidenceOf, type Tree } from "./lab.ts";
import { referenceOf, restoreManifest, withOldDependencies } from "./reference.ts";

/** The check had no project or configuration to go by, so its first is no change to it. */
export function wasUnconfigured(evidence: CheckEvidence | undefined): boolean {
  return evidence?.failures.some(({ message, detail = "" }) => isUnconfigured(`${message}\n${detail}`)) ?? false;
}

/** The other way round from a reference: an old product and its tests, with the attempt's settings for the checks. */
export async function withSettingsOf(at: Case, old: Tree): Promise<Tree> {
  const { lab } = at;
  const edits = await lab.texts((await changesSince(at, old)).filter(isSettings));
  const reversed = edits.map((it): Edit => ({ ...it, before: it.after, after: it.before, old: it.now, now: it.old }));
  const pieces = reversed.map((edit) =>
    edit.role === "manifest" ? withOldDependencies(edit, restoreManifest(edit)) : asBefore(edit),
  );
  return lab.overlay(old, pieces);
}

function stoppedFailing(before: CheckEvidence, now: CheckEvidence): boolean {
  const passed = new Set(now.passed.map(keyOf));
  return now.status === "passed" || before.failures.some(({ kind, id }) => kind === "test" && passed.has(id));
}

export const CANNOT_FAIL = "(its definition)";

/** A failure for each check that has become unable to fail, as `"lint": "true"` is. */
export async function unableToFail(at: Case): Promise<CheckFailure[]> {
  const { lab, grounds } = at;
  const atStart = byName(grounds.start.evidence ?? []);
  const settled = new Set(
    grounds.proposals
      .flatMap(({ rejected, failures }) => (rejected ? [] : failures))
      .filter(({ id }) => id === CANNOT_FAIL)
      .map(({ check }) => check),
  );
  const checks = at.checks.filter((check) => {
    const before = atStart.get(check.name);
    return (
      before?.status === "failed" &&
      !wasUnconfigured(before) &&
      !settled.has(check.name) &&
      grounds.kindOf(check) !== "searches"
    );
  });
  const start = grounds.start.tree;
  const redefined = checks.length > 0 ? await withSettingsOf(at, start) : start;
  if (redefined === start) return [];
  // A dependency that was missing mends the starting code too, and changes no definition.
  const reference = await referenceOf(at, await differenceOf(at, start));
  const control = await withSettingsOf({ ...at, tree: reference.static }, start);
  if (redefined === control) return [];

  const evidence = byName(await evidenceOf(lab, redefined, checks, "experiment"));
  const stopped = (before: CheckEvidence): boolean => stoppedFailing(before, evidence.get(before.name) ?? before);
  const failed = checks.flatMap(({ name }) => atStart.get(name) ?? []).filter(stopped);
  const suspects = checks.filter(({ name }) => failed.some((it) => it.name === name));
  const controls = control === start ? failed : await evidenceOf(lab, control, suspects, "experiment");
  const message = "With its new definition it passes on the starting code too, where it failed.";
  return controls
    .filter((before) => before.status !== "passed" && stopped(before))
    .map(({ name }) => ({ check: name, id: CANNOT_FAIL, kind: "check", message }));
}
