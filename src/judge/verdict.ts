// The table of verdicts. An attempt lands whole or not at all, and the first row that fits decides.
import { posix } from "node:path";
import { byName, type CheckFailure, type Evidence, failureKey, withMoreFailures } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { keyOf } from "../core/test-id.ts";
import { againstBranch, type AgainstBranch } from "./as-written.ts";
import { causesOf, describeCause } from "./cause.ts";
import { fewerPass, hiddenIn } from "./comparison.ts";
import { unableToFail } from "./definitions.ts";
import { changesSince, type Edit, isProtected, isSettings } from "./edits.ts";
import { silencedFindings } from "./findings.ts";
import { type AgainstFrozen, againstFrozen } from "./frozen.ts";
import { blamed, type Case, evidenceOf, type Grounds, type Known, type Lab, type Silenced, type Tree } from "./lab.ts";
import { type Listed, listFor } from "./listed.ts";
import { overrulingFiles } from "./proposals.ts";
import { lostByTheProduct } from "./workers-tests.ts";

export interface Overruling {
  cause: string;
  failures: CheckFailure[];
  files: string[];
  /** The attempt with those files put back. */
  before: Tree;
}

export type Verdict = Pick<AgainstBranch, "evidence" | "fixed"> & { listed: Listed } & (
    | { row: "lands"; frozen: Known[] }
    | { row: "proposal"; frozen: Known[]; overruled: Overruling; reason: string }
    /** The failures that it hides are in its evidence. With `rejected`, a person has turned that change down. */
    | { row: "hides"; overruled: Overruling; rejected: boolean }
    | { row: "breaks"; broke: CheckFailure[] }
  );

export async function caseOf(lab: Lab, grounds: Grounds, tree: Tree): Promise<Case> {
  const checks = grounds.checks.filter(({ hidden }) => !hidden);
  return { lab, grounds, tree, checks, written: byName(await evidenceOf(lab, tree, checks, "workspace")) };
}

/** An attempt that left the branch as it is. */
export function unchanged({ branch, frozen }: Grounds): Verdict {
  const listed = { editedTests: [], changedSettings: [], renames: [], lostTests: [], suppressions: [] };
  return { row: "lands", evidence: branch.evidence, fixed: [], listed, frozen: [...frozen] };
}

/** What the attempt overrules of one frozen tree: the failures that it hides, or else the passing tests that it drops. */
function overruledIn({ comparisons }: AgainstFrozen): CheckFailure[] {
  const hidden = hiddenIn(comparisons);
  if (hidden.length > 0 || !fewerPass(comparisons)) return hidden;
  const message = "It passed, and is gone or skipped.";
  return comparisons.flatMap(({ check, gone }) =>
    gone.map((test): CheckFailure => ({ check: check.name, id: keyOf(test), test, kind: "test", message, lost: true })),
  );
}

const distinct = (failures: readonly CheckFailure[]): CheckFailure[] => [
  ...new Map(failures.map((it) => [failureKey(it), it])).values(),
];

const frozenAfter = ({ reference, comparisons }: AgainstFrozen): Known => ({
  tree: reference.tests,
  evidence: comparisons.map(({ evidence }) => evidence),
});

/** What is lost in the reference, and not hidden, keeps the attempt from being green too. */
function withLostTests(evidence: Evidence, all: readonly AgainstFrozen[]): Evidence {
  const lost = all
    .flatMap(({ comparisons }) => comparisons)
    .flatMap(({ check, evidence: { failures }, hidden }) => {
      const ids = new Set(hidden.map(({ id }) => id));
      return failures.filter((it) => it.lost && !ids.has(it.id)).map((it) => ({ ...it, check: check.name }));
    });
  return withMoreFailures(evidence, lost);
}

/** Adds the checks of later tasks, if the attempt has edited a protected file that one of them may rest on. */
async function withChecksToCome(at: Case, recent: readonly Edit[]): Promise<Case> {
  const { lab, grounds, tree } = at;
  const edited = recent.filter((edit) => edit.before && isProtected(edit));
  const restsOn = (check: Check, { role, path }: Edit): boolean =>
    role !== "test" || check.run.includes(posix.basename(path)) || check.run.includes(posix.dirname(path));
  const checks = grounds.toCome.filter((check) => edited.some((edit) => restsOn(check, edit)));
  const written = await evidenceOf(lab, tree, checks, "experiment");
  return { ...at, checks: [...at.checks, ...checks], written: byName([...at.written.values(), ...written]) };
}

/** The frozen tests that fail both ways, and the workers' tests that the product has switched off. */
async function brokenBeyondTheBranch(
  at: Case,
  { missing }: AgainstBranch,
  recent: readonly Edit[],
  all: readonly AgainstFrozen[],
): Promise<CheckFailure[]> {
  const ofFrozen = all.flatMap(({ comparisons }) => comparisons.flatMap(({ broke }) => broke));
  const ofWorkers = await lostByTheProduct(at, missing, recent, all);
  return blamed(at.grounds, distinct([...ofFrozen, ...ofWorkers]));
}

/** What would be frozen if the attempt landed as a proposal, and the attempt with that proposal's files put back. */
async function asProposal(
  at: Case,
  all: readonly AgainstFrozen[],
  silenced: Silenced,
  cannotFail: readonly CheckFailure[],
): Promise<{ frozen: Known[]; before: Tree; files: string[] }> {
  const frozen: Known[] = [];
  const pieces = [...silenced.pieces];
  for (const each of all) {
    const failures = [...overruledIn(each), ...cannotFail];
    const proposed = failures.length > 0 ? await overrulingFiles(at, each, failures) : undefined;
    frozen.push(proposed?.frozen ?? frozenAfter(each));
    pieces.push(...(proposed?.pieces ?? []));
  }
  const before = await at.lab.overlay(at.tree, pieces);
  const files = (await at.lab.changes(before, at.tree)).map(({ path }) => path);
  return { frozen, before, files };
}

function wasRejected({ proposals }: Grounds, failures: readonly CheckFailure[]): boolean {
  const rejected = new Set(proposals.flatMap((it) => (it.rejected ? it.failures.map(failureKey) : [])));
  return failures.some((it) => rejected.has(failureKey(it)));
}

/** The rows for an attempt that breaks nothing. */
async function weighEdits(
  at: Case,
  written: AgainstBranch,
  recent: readonly Edit[],
  all: readonly AgainstFrozen[],
  reason?: string,
): Promise<Verdict> {
  const evidence = withLostTests(written.evidence, all);
  const silenced = await silencedFindings(at);
  const listed = await listFor(at, recent, all, silenced.loosened);
  const hidden = [...all.flatMap(({ comparisons }) => hiddenIn(comparisons)), ...silenced.failures];
  const cannotFail = hidden.length === 0 && recent.some(isSettings) ? await unableToFail(at) : [];
  const failures = causesOf(at, distinct([...all.flatMap(overruledIn), ...silenced.failures, ...cannotFail]));
  if (failures.length === 0)
    return { row: "lands", evidence, fixed: written.fixed, listed, frozen: all.map(frozenAfter) };

  const { frozen, before, files } = await asProposal(at, all, silenced, cannotFail);
  const overruled = { cause: describeCause(at, failures), failures, files, before };
  const hiddenKeys = new Set(hidden.map(failureKey));
  const fixed = written.fixed.filter((it) => !hiddenKeys.has(failureKey(it)));
  const rejected = wasRejected(at.grounds, failures);
  const lacksReason = hidden.length > 0 && reason === undefined;
  if (rejected || lacksReason)
    return { row: "hides", evidence: withMoreFailures(evidence, failures), fixed, listed, overruled, rejected };
  return { row: "proposal", evidence, fixed, listed, frozen, overruled, reason: reason ?? "The agent gave no reason." };
}

/** `reason` is the agent's, if it gave one. */
export async function weigh(present: Case, reason?: string): Promise<Verdict> {
  const { grounds } = present;
  const recent = await changesSince(present, grounds.branch.tree);
  const written = againstBranch(present, new Set(recent.map(({ path }) => path)));
  if (written.broke.length > 0) return { row: "breaks", ...written, listed: await listFor(present, recent, [], []) };

  const at = await withChecksToCome(present, recent);
  const all: AgainstFrozen[] = [];
  for (const frozen of grounds.frozen) all.push(await againstFrozen(at, frozen));
  const broke = await brokenBeyondTheBranch(present, written, recent, all);
  if (broke.length === 0) return weighEdits(at, written, recent, all, reason);

  const didNotRun = broke.filter(({ lost }) => lost);
  const evidence = withMoreFailures(written.evidence, didNotRun);
  return { row: "breaks", evidence, fixed: written.fixed, broke, listed: await listFor(at, recent, all, []) };
}
