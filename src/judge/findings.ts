// Whether a finding was mended or only put out of sight is found by experiment.
import { posix } from "node:path";
import { byName, type CheckEvidence, type CheckFailure, type Failure } from "../core/evidence.ts";
import { isNumber, isWorse, mended } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { plural } from "../core/text.ts";
import { isCode } from "../stacks/files.ts";
import { TRIPPED, tripwireFor } from "../stacks/source.ts";
import { loosenings } from "../stacks/suppressions.ts";
import { hiddenFromCoverage } from "./coverage.ts";
import { changesSince, type Edit } from "./edits.ts";
import { asAfter, asBefore, type Case, evidenceOf, pathOf, type Silenced, type Tree } from "./lab.ts";
import { findMoves } from "./moves.ts";
import { withoutSuppressions } from "./suppressions.ts";

interface GoneFindings {
  at: Case;
  /** The checks that the attempt improves, and the failures of theirs that went away, tests apart. */
  checks: Check[];
  gone: CheckFailure[];
  /** Since the start, and since the branch. */
  edits: Edit[];
  recent: Map<string, Edit>;
  fileOf: (failure: Failure) => string;
}

const NOTHING: Silenced = { failures: [], pieces: [] };

const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.trim());

/** The text of the line that each finding is on in that tree. */
async function faultedLines({ at, fileOf }: GoneFindings, tree: Tree, failures: readonly Failure[]): Promise<string[]> {
  const paths = [...new Set(failures.map(fileOf))];
  const texts = await at.lab.read(tree, paths);
  const lines = new Map(paths.map((path, index) => [path, linesOf(texts[index])]));
  return failures.map((it) => lines.get(fileOf(it))?.[(it.line ?? 0) - 1] ?? "");
}

/** Ways to know a finding again after its line or its words have changed. */
const tracesOf = ({ id, message, file, rule, line }: Failure): string[] => [
  id,
  message,
  `${file} ${rule}`,
  `${file}:${line ?? id}`,
];

/** Returns whether a finding is on code that was there at the start. It may have been behind one that stopped the tool. */
function onOldCode({ edits, fileOf }: GoneFindings): (failure: Failure, line?: string) => boolean {
  const oldLines = new Set(edits.flatMap(({ old }) => linesOf(old)));
  const changed = new Set(edits.map(({ path }) => path));
  // A test passes wrong arguments on purpose, which its first type checker must be told.
  const movedTests = [...findMoves(edits.filter(({ role }) => role === "test"))];
  const translated = new Set(
    movedTests.filter(([from, to]) => posix.extname(from) !== posix.extname(to)).map(([, to]) => to),
  );
  return (failure, line = "") => {
    const file = fileOf(failure);
    if (failure.kind !== "finding" || translated.has(file)) return false;
    return !changed.has(file) || (line !== "" && oldLines.has(line));
  };
}

/** What the new suppressions hide from one check. `without` is its evidence on `bare`, the tree that lacks them. */
async function suppressedIn(
  findings: GoneFindings,
  check: Check,
  bare: Tree,
  without: CheckEvidence,
): Promise<Failure[]> {
  const written = findings.at.written.get(check.name);
  if (!written) return [];
  if (isNumber(check)) return isWorse(check, without, written) ? without.failures : [];
  const still = new Set(written.failures.map(({ id }) => id));
  // A test that fails without the words is a test of them, as in a generator of code.
  const hidden = without.failures.filter(({ id, test }) => !still.has(id) && !test);
  const lines = await faultedLines(findings, bare, hidden);
  const traces = new Set(findings.gone.filter((it) => it.check === check.name).flatMap(tracesOf));
  const isOld = onOldCode(findings);
  return hidden.filter((it, index) => tracesOf(it).some((trace) => traces.has(trace)) || isOld(it, lines[index]));
}

/** A new suppression may hide a finding on new code, but none on old code, nor one like those that went away. */
async function suppressed(findings: GoneFindings): Promise<Silenced> {
  const { at, checks, gone, edits, fileOf } = findings;
  const faulted = new Set(gone.map(fileOf));
  const pieces = withoutSuppressions(edits, faulted, true);
  if (pieces.length === 0) return NOTHING;
  const bare = await at.lab.overlay(at.tree, pieces);
  const evidence = byName(await evidenceOf(at.lab, bare, checks, "experiment"));

  const failures: CheckFailure[] = [];
  for (const check of checks) {
    const without = evidence.get(check.name);
    const hidden = without ? await suppressedIn(findings, check, bare, without) : [];
    failures.push(...hidden.map((it) => ({ ...it, check: check.name })));
  }
  if (failures.length === 0) return NOTHING;
  // Where each failure lies in a file with a new suppression, the other files may keep theirs.
  const files = new Set(failures.map(fileOf));
  const withSuppressions = new Set(pieces.map(({ path }) => path));
  const isExplained = [...files].every((file) => withSuppressions.has(file));
  const putBack = withoutSuppressions(edits, faulted, false);
  return { failures, pieces: isExplained ? putBack.filter(({ path }) => files.has(path)) : putBack };
}

/** A faulted line that went to another file is out of the tool's sight if that file's text is faulted in the old place. */
async function movedOutOfSight(findings: GoneFindings): Promise<Silenced> {
  const { at, checks, edits, recent, fileOf } = findings;
  const gone = findings.gone.filter((it) => !it.blocking && recent.has(fileOf(it)));
  if (gone.length === 0 || edits.length < 2) return NOTHING;
  const seen = new Set(checks.flatMap(({ name }) => at.written.get(name)?.failures.map(fileOf) ?? []));
  const arrivals = new Map<string, Edit>();
  for (const edit of edits.filter(({ path }) => !seen.has(path) && !/\.(md|txt)$/.test(path))) {
    const old = new Set(linesOf(edit.old));
    for (const line of linesOf(edit.now)) if (line && !old.has(line)) arrivals.set(line, edit);
  }
  const lines = await faultedLines(findings, at.grounds.branch.tree, gone);
  const moves = gone.flatMap((finding, index) => {
    const to = arrivals.get(lines[index] ?? "");
    return to && to.path !== fileOf(finding) ? [{ finding, to }] : [];
  });
  if (moves.length === 0) return NOTHING;
  const tree = await at.lab.overlay(
    at.tree,
    moves.map(({ finding, to }) => ({ path: fileOf(finding), entry: to.after })),
  );
  const back = new Set(
    (await evidenceOf(at.lab, tree, checks, "experiment")).flatMap(({ failures }) => failures.map(({ id }) => id)),
  );
  const escapes = moves.filter(({ finding }) => back.has(finding.id));
  return {
    failures: escapes.map(({ finding, to }) => ({
      ...finding,
      message: `${finding.message} (it only went to ${to.path}, where the check does not look)`,
    })),
    pieces: escapes.map(({ finding }) => ({ path: fileOf(finding), entry: recent.get(fileOf(finding))?.before })),
  };
}

/** An interpreter may find a new module of the project before the tool's own. */
async function shadowed({ at, checks, gone, edits }: GoneFindings): Promise<Silenced> {
  const wires = edits.flatMap((edit) => {
    const text = edit.before ? undefined : tripwireFor(posix.relative(at.grounds.protection.folder, edit.path));
    return text ? [{ edit, text }] : [];
  });
  if (wires.length === 0) return NOTHING;
  const tree = await at.lab.overlay(
    at.tree,
    wires.map(({ edit, text }) => ({ path: edit.path, text })),
  );
  const tripped = (await evidenceOf(at.lab, tree, checks, "experiment")).filter(({ exitCode }) => exitCode === TRIPPED);
  const failures = gone.filter(({ check }) => tripped.some(({ name }) => name === check));
  return failures.length > 0 ? { failures, pieces: wires.map(({ edit }) => asBefore(edit)) } : NOTHING;
}

/** Ways of silencing a finding in code, which may be honest and are for the reviewer to judge. */
function loosened({ gone, recent, fileOf }: GoneFindings): string[] {
  const moves = findMoves([...recent.values()]);
  const counts = new Map<string, number>();
  for (const finding of gone) counts.set(fileOf(finding), (counts.get(fileOf(finding)) ?? 0) + 1);
  return [...counts].flatMap(([path, count]) => {
    const [edit, successor] = [recent.get(path), recent.get(moves.get(path) ?? path)];
    if (!edit || !successor) return [];
    if (!successor.after) return [`${path}: deleted, with ${plural(count, "finding")}`];
    return isCode(path)
      ? loosenings(successor.path, edit.old ?? "", successor.now ?? "").map((what) => `${successor.path}: ${what}`)
      : [];
  });
}

/** The start, with the files of each proposal that stands. */
async function acceptedStart({ lab, grounds }: Case): Promise<Tree> {
  let { tree } = grounds.start;
  for (const proposal of grounds.proposals.filter(({ rejected }) => !rejected)) {
    const changes = await lab.changes(tree, proposal.tree);
    tree = await lab.overlay(tree, changes.filter(({ path }) => proposal.files.includes(path)).map(asAfter));
  }
  return tree;
}

export async function silencedFindings(at: Case): Promise<Silenced & { loosened: string[] }> {
  const { lab, grounds } = at;
  const branch = byName(grounds.branch.evidence);
  const gone = at.checks.flatMap((check) => {
    const written = at.written.get(check.name);
    const failures = written ? mended(check, branch.get(check.name), written) : [];
    return failures.filter(({ test }) => !test).map((it) => ({ ...it, check: check.name }));
  });
  const uncounted = await hiddenFromCoverage(at);
  if (gone.length === 0) return { ...uncounted, loosened: [] };
  const editsSince = async (from: Tree): Promise<Edit[]> => lab.texts(await changesSince(at, from));
  const findings: GoneFindings = {
    at,
    gone,
    checks: at.checks.filter(({ name }) => gone.some(({ check }) => check === name)),
    edits: await editsSince(await acceptedStart(at)),
    recent: new Map((await editsSince(grounds.branch.tree)).map((edit) => [edit.path, edit])),
    fileOf: ({ file }) => pathOf(grounds, file),
  };
  const found = [await shadowed(findings), await suppressed(findings), await movedOutOfSight(findings), uncounted];
  return {
    failures: found.flatMap(({ failures }) => failures),
    pieces: found.flatMap(({ pieces }) => pieces),
    loosened: loosened(findings),
  };
}
