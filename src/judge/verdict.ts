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
import { type Held, holdTo } from "./frozen.ts";
import { blamed, type Case, evidenceOf, type Grounds, type Known, type Lab, type Piece, type Tree } from "./lab.ts";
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

export type Weighing = Pick<AgainstBranch, "evidence" | "fixed"> & { listed: Listed } & (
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
export function unchanged({ branch, frozen }: Grounds): Weighing {
  const listed = { editedTests: [], changedSettings: [], renames: [], lostTests: [], suppressions: [] };
  return { row: "lands", evidence: branch.evidence, fixed: [], listed, frozen: [...frozen] };
}

/** What the attempt overrules of one frozen tree: the failures that it hides, or else the passing tests that it drops. */
function overruledIn({ comparisons }: Held): CheckFailure[] {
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

const frozenAfter = ({ reference, comparisons }: Held): Known => ({
  tree: reference.tests,
  evidence: comparisons.map(({ evidence }) => evidence),
});

/** What is lost in the reference, and not hidden, keeps the attempt from being green too. */
function withLostTests(evidence: Evidence, all: readonly Held[]): Evidence {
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

/** `reason` is the agent's, if it gave one. */
export async function weigh(present: Case, reason?: string): Promise<Weighing> {
  const { lab, grounds, tree } = present;
  const recent = await changesSince(present, grounds.branch.tree);
  const written = againstBranch(present, new Set(recent.map(({ path }) => path)));
  const { fixed } = written;
  if (written.broke.length > 0) return { row: "breaks", ...written, listed: await listFor(present, recent, [], []) };

  const at = await withChecksToCome(present, recent);
  const all: Held[] = [];
  for (const frozen of grounds.frozen) all.push(await holdTo(at, frozen));
  const ofFrozen = all.flatMap(({ comparisons }) => comparisons.flatMap((it) => it.broke));
  const ofWorkers = await lostByTheProduct(present, written.missing, recent, all);
  const broke = blamed(grounds, distinct([...ofFrozen, ...ofWorkers]));
  if (broke.length > 0) {
    const evidence = withMoreFailures(
      written.evidence,
      broke.filter(({ lost }) => lost),
    );
    return { row: "breaks", evidence, fixed, broke, listed: await listFor(at, recent, all, []) };
  }

  const evidence = withLostTests(written.evidence, all);
  const silenced = await silencedFindings(at);
  const listed = await listFor(at, recent, all, silenced.loosened);
  const hidden = [...all.flatMap(({ comparisons }) => hiddenIn(comparisons)), ...silenced.failures];
  const cannotFail = hidden.length === 0 && recent.some(isSettings) ? await unableToFail(at) : [];
  const failures = causesOf(at, distinct([...all.flatMap(overruledIn), ...silenced.failures, ...cannotFail]));
  if (failures.length === 0) return { row: "lands", evidence, fixed, listed, frozen: all.map(frozenAfter) };

  const frozen: Known[] = [];
  const pieces: Piece[] = [];
  for (const held of all) {
    const own = [...overruledIn(held), ...cannotFail];
    const overruling = own.length > 0 ? await overrulingFiles(at, held, own) : undefined;
    frozen.push(overruling?.frozen ?? frozenAfter(held));
    pieces.push(...(overruling?.pieces ?? []));
  }
  const before = await lab.overlay(tree, [...silenced.pieces, ...pieces]);
  const files = (await lab.changes(before, tree)).map(({ path }) => path);
  const overruled = { cause: describeCause(at, failures), failures, files, before };
  const overruledKeys = new Set(hidden.map(failureKey));
  const credited = fixed.filter((it) => !overruledKeys.has(failureKey(it)));

  const turnedDown = new Set(grounds.proposals.flatMap((it) => (it.rejected ? it.failures.map(failureKey) : [])));
  const rejected = failures.some((it) => turnedDown.has(failureKey(it)));
  if (!rejected && (reason !== undefined || hidden.length === 0)) {
    return {
      row: "proposal",
      evidence,
      fixed: credited,
      listed,
      frozen,
      overruled,
      reason: reason ?? "The agent gave no reason.",
    };
  }
  return { row: "hides", evidence: withMoreFailures(evidence, failures), fixed: credited, listed, overruled, rejected };
}
