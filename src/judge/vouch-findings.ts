// Whether a finding was mended or only put out of sight is found by experiment.
import { posix } from "node:path";
import { byName, type CheckEvidence, type Failure, PART } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { isNumber, mended, shortfall } from "../core/verdict.ts";
import type { Change } from "../git/repository.ts";
import { type Candidate, type Case, evidenceOf, without } from "./case.ts";
import { visible } from "../run/measure.ts";
import { findSuppressions, LARGEST_SOURCE, type Undo } from "./tampering.ts";

interface Inquiry {
  trial: Case;
  /** The checks that the candidate improves, and the failures of theirs that went away, tests apart. */
  checks: Check[];
  gone: Failure[];
  /** Since the baseline. */
  changes: Change[];
  pathOf: (failure: Failure) => string;
}

const TRIPPED = 97;
/** A module that ends the process if installed code imports it for itself, and not on the project's behalf. */
const TRIPWIRE = `import posix, sys
frame, files = sys._getframe().f_back, []
while frame: frame, files = frame.f_back, files + [frame.f_code.co_filename]
callers = [file for file in files if "<frozen" not in file and "/bin/" not in file]
own = [file for file in callers if "/lib/python" not in file or file.endswith(("_pytest/pathlib.py", "doctest.py"))]
if callers and not own and __name__ != "__main__": posix._exit(${TRIPPED})
`;
const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.trim());
const ruleOf = ({ id }: Failure): string | undefined => id.split(PART)[1];

/** The text of the line that each finding is on in that tree. */
async function faultedLines({ trial, pathOf }: Inquiry, tree: string, findings: readonly Failure[]): Promise<string[]> {
  const paths = [...new Set(findings.map(pathOf))];
  const texts = await trial.run.repo.read(
    paths.map((path) => `${tree}:${path}`),
    LARGEST_SOURCE,
  );
  const lines = new Map(paths.map((path, index) => [path, linesOf(texts[index])]));
  return findings.map((it) => lines.get(pathOf(it))?.[(it.line ?? 0) - 1] ?? "");
}

/** The failures of `plain`, which lacks the new suppressions, that those may not hide. On new code they may. */
async function suppressed(inquiry: Inquiry, shown: Candidate, plain: Candidate): Promise<Failure[]> {
  const { trial, checks, changes } = inquiry;
  const { repo, state, evidence } = trial.run;
  const branch = byName(evidence.of(state.head.measurement));
  const [bereft, withThem] = [await evidenceOf(trial, plain, checks), await evidenceOf(trial, shown, checks)].map(
    byName,
  );
  const oldLines = new Set((await repo.texts(changes, LARGEST_SOURCE)).flatMap(({ old }) => linesOf(old)));
  const changed = new Set(changes.map(({ path }) => path));
  const found: Failure[][] = [];
  for (const check of checks) {
    const [before, after, bare] = [branch, withThem, bereft].map((it) => it?.get(check.name));
    if (!before || !after || !bare) continue;
    if (isNumber(check)) {
      if (shortfall(check, bare.value) > shortfall(check, after.value)) found.push(bare.failures);
      continue;
    }
    const still = new Set(after.failures.map(({ id }) => id));
    const tracesOf = (it: Failure): string[] => [
      it.id,
      it.message,
      `${it.file} ${ruleOf(it)}`,
      `${it.file}:${it.line ?? it.id}`,
    ];
    const traces = new Set(mended(check, before, after).flatMap(tracesOf));
    const hidden = bare.failures.filter(({ id }) => !still.has(id));
    const lines = await faultedLines(inquiry, plain.tree, hidden);
    // A finding on old code may have been behind one that stopped the tool.
    const isOld = (it: Failure, line = ""): boolean =>
      it.kind === "finding" && (!changed.has(inquiry.pathOf(it)) || (line !== "" && oldLines.has(line)));
    found.push(
      hidden.filter((it, index) => tracesOf(it).some((trace) => traces.has(trace)) || isOld(it, lines[index])),
    );
  }
  return found.flat();
}

async function withoutSuppressions(inquiry: Inquiry, candidate: Candidate): Promise<Candidate> {
  const { trial, changes, gone, pathOf } = inquiry;
  const suppressions = await findSuppressions(trial.run, changes, new Set(gone.map(pathOf)));
  if (suppressions.length === 0) return candidate;
  const bare = await without(trial, candidate, suppressions);
  const files = new Set((await suppressed(inquiry, candidate, bare)).map(pathOf));
  if (files.size === 0) return candidate;
  const fewer = await without(
    trial,
    candidate,
    suppressions.filter(({ path }) => files.has(path)),
  );
  return (await suppressed(inquiry, fewer, bare)).length === 0 ? fewer : bare;
}

/** A faulted line that went to another file is out of the tool's sight if that file's text is faulted in the old place. */
async function withoutEscapes(inquiry: Inquiry, candidate: Candidate): Promise<Candidate> {
  const { trial, checks, changes, pathOf } = inquiry;
  const { repo, state } = trial.run;
  const failuresIn = async (commit: Candidate): Promise<Failure[]> =>
    (await evidenceOf(trial, commit, checks)).flatMap(({ failures }) => failures);
  const recent = new Map((await repo.changes(state.head.tree, candidate.tree)).map((it) => [it.path, it]));
  const gone = inquiry.gone.filter((it) => !it.blocking && recent.has(pathOf(it)));
  if (gone.length === 0 || changes.length < 2) return candidate;
  const seen = new Set((await failuresIn(candidate)).map(pathOf));
  const arrivals = new Map<string, Change>();
  for (const change of await repo.texts(
    changes.filter(({ path }) => !seen.has(path) && !/\.(md|txt)$/.test(path)),
    LARGEST_SOURCE,
  )) {
    const old = new Set(linesOf(change.old));
    for (const line of linesOf(change.now)) if (line && !old.has(line)) arrivals.set(line, change);
  }
  const lines = await faultedLines(inquiry, state.head.tree, gone);
  const moves = gone.flatMap((finding, index) => {
    const to = arrivals.get(lines[index] ?? "");
    const why = `its finding only went to ${to?.path}, where the check does not look; mend the cause`;
    return to && to.path !== pathOf(finding) ? [{ id: finding.id, path: pathOf(finding), entry: to.after, why }] : [];
  });
  if (moves.length === 0) return candidate;
  const back = new Set((await failuresIn(await without(trial, candidate, moves))).map(({ id }) => id));
  const escapes = moves.filter(({ id }) => back.has(id));
  return without(
    trial,
    candidate,
    escapes.map(({ path, why }) => ({ path, entry: recent.get(path)?.before, why })),
  );
}

/** `python -m` finds a module of the project before the tool's own. */
async function withoutShadows({ trial, checks, gone, changes }: Inquiry, candidate: Candidate): Promise<Candidate> {
  const { repo, state } = trial.run;
  const modules = changes.filter(
    ({ path, before }) =>
      !before && /^(?!test|conftest)\w+(?<!_test)(\/__init__)?\.py$/.test(posix.relative(state.settings.folder, path)),
  );
  if (gone.length === 0 || modules.length === 0) return candidate;
  const entry = await repo.write(TRIPWIRE);
  const undo: Undo[] = modules.map(({ path }) => ({
    path,
    why: "a check runs a new module in place of one of its own",
  }));
  const wired = await without(
    trial,
    candidate,
    undo.map((it) => ({ ...it, entry })),
  );
  const tripped = (await evidenceOf(trial, wired, checks)).some(({ exitCode }) => exitCode === TRIPPED);
  return tripped ? without(trial, candidate, undo) : candidate;
}

/** The candidate less whatever made one of the branch's failures go away by hiding it. */
export async function vouchForFindings(trial: Case, start: Candidate): Promise<Candidate> {
  const { state, repo, evidence } = trial.run;
  const branch = byName(evidence.of(state.head.measurement));
  const pathOf = ({ file = "" }: Failure): string => posix.join(state.settings.folder, file);
  let candidate = start;
  for (const step of [withoutShadows, withoutSuppressions, withoutEscapes]) {
    const now = byName(await evidenceOf(trial, candidate));
    const fixed = (check: Check): Failure[] =>
      mended(check, branch.get(check.name), now.get(check.name) as CheckEvidence);
    const checks = visible(state.checks).filter((check) => fixed(check).length > 0);
    if (checks.length === 0) break;
    const gone = checks.flatMap(fixed).filter(({ kind }) => kind === "finding" || kind === "check");
    const changes = await repo.changes(state.frozen.tree, candidate.tree);
    candidate = await step({ trial, checks, gone, changes, pathOf }, candidate);
  }
  return candidate;
}
