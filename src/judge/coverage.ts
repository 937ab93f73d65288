// Coverage rises when the tool stops counting untested code: its file is no longer loaded, or the code has moved to a
// name that the tool leaves out. Code that is deleted, or moves to a file that counts, is no concern here.
import { byName, type CheckFailure, type CountedFile } from "../core/evidence.ts";
import { addTo, groupBy } from "../core/lists.ts";
import type { Check } from "../core/settings.ts";
import { isCode } from "../stacks/files.ts";
import { codeOf, withoutImports, withUnreachableCode } from "../stacks/source.ts";
import { changesSince, type Edit } from "./edits.ts";
import { asBefore, type Case, evidenceOfOne, type Piece, type Silenced, type Tree } from "./lab.ts";
import { stemOf } from "./moves.ts";
import { pathsNamedBy } from "./reported-paths.ts";

/** Untested lines of the file `from`, which now lie in `to`. The two are one if the code has not moved. */
interface Untested {
  from: string;
  to: string;
}

/** A test may share a line such as `return null` with the product by chance. */
const LEAST_LINES_MOVED = 2;

/** Each line as its words, so that new spacing or quotes do not disguise it. A comment or a lone `else` has none. */
function wordsByLine(path: string, text = ""): string[] {
  const code = codeOf(path, text).split("\n");
  return text.split("\n").map((line, index) => {
    const words = code[index]?.trim() ? (line.match(/\w+/g) ?? []) : [];
    return words.length > 1 ? words.join(" ") : "";
  });
}

const linesIn = (path: string, text?: string): Set<string> => new Set(wordsByLine(path, text).filter(Boolean));

/** `ranges` reads like "3-7, 12". Where a tool gives no numbers, any line may be meant. */
function linesAmong(path: string, text: string, ranges: string): string[] {
  const lines = wordsByLine(path, text);
  const spans = Array.from(ranges.matchAll(/(\d+)(?:-(\d+))?/g), ([, first, last = first]) =>
    lines.slice(Number(first) - 1, Number(last)),
  );
  return (spans.length > 0 ? spans.flat() : lines).filter(Boolean);
}

/** By path, the lines of each counted file that no test runs. */
async function byPath({ lab }: Case, tree: Tree, counted: readonly CountedFile[]): Promise<Map<string, string>> {
  const paths = pathsNamedBy(
    counted.map(({ file }) => file),
    await lab.files(tree),
  );
  return new Map(counted.flatMap(({ file, lines }) => (paths.has(file) ? [[paths.get(file) ?? file, lines]] : [])));
}

/** The lines that an attempt has put in. */
interface Arrivals {
  inCountedFiles: Set<string>;
  /** From each line to the uncounted files that took it. */
  elsewhere: Map<string, string[]>;
}

function arrivalsOf(edits: readonly Edit[], counted: ReadonlyMap<string, string>): Arrivals {
  const arrivals: Arrivals = { inCountedFiles: new Set(), elsewhere: new Map() };
  for (const { path, old, now = "" } of edits) {
    const known = linesIn(path, old);
    const added = [...linesIn(path, withoutImports(path, now))].filter((line) => !known.has(line));
    for (const line of added) {
      if (counted.has(path)) arrivals.inCountedFiles.add(line);
      else addTo(arrivals.elsewhere, line, path);
    }
  }
  return arrivals;
}

/** The uncounted files that have taken in most of the untested lines which an edit took out. */
function destinationsOf({ path, old, now }: Edit, untested: readonly string[], arrivals: Arrivals): string[] {
  const kept = linesIn(path, now);
  const takersOf = (line: string): string[] => arrivals.elsewhere.get(line) ?? [];
  const departed = [...linesIn(path, old)].filter((line) => !kept.has(line));
  const shares = groupBy(departed.flatMap(takersOf), (to) => to);
  const tookEnough = (to: string): boolean => (shares.get(to)?.length ?? 0) >= LEAST_LINES_MOVED;

  const lost = untested.filter((line) => !kept.has(line) && !arrivals.inCountedFiles.has(line));
  const taken = lost.map((line) => takersOf(line).filter(tookEnough)).filter((takers) => takers.length > 0);
  return taken.length > lost.length / 2 ? [...new Set(taken.flat())] : [];
}

/** The branch's untested code that is still there, in files that the attempt's report does not name. */
async function unreported(
  at: Case,
  recent: readonly Edit[],
  before: readonly CountedFile[],
  now: readonly CountedFile[],
): Promise<Untested[]> {
  const branch = at.grounds.branch.tree;
  const counted = await byPath(at, at.tree, now);
  const edits = new Map(recent.map((edit) => [edit.path, edit]));
  const arrivals = arrivalsOf(recent, counted);
  const wanting = [...(await byPath(at, branch, before))].filter(([, ranges]) => ranges !== "");
  return wanting.flatMap(([from, ranges]): Untested[] => {
    const edit = edits.get(from);
    if (!edit) return counted.has(from) ? [] : [{ from, to: from }];
    const untested = linesAmong(from, edit.old ?? "", ranges);
    const kept = linesIn(from, edit.now);
    const stays = !counted.has(from) && untested.some((line) => kept.has(line));
    return [...(stays ? [from] : []), ...destinationsOf(edit, untested, arrivals)].map((to) => ({ from, to }));
  });
}

/**
 * A report may leave out the files that are fully covered, or cut a name short. So each file gets code that never
 * runs, and is uncounted only if the report still has nothing to say of it.
 */
async function uncounted(
  at: Case,
  check: Check,
  paths: readonly string[],
  reported: readonly CountedFile[],
): Promise<Set<string>> {
  const { lab } = at;
  const texts = await lab.read(at.tree, paths);
  const pieces = paths.flatMap((path, index) => {
    const text = texts[index] && withUnreachableCode(path, texts[index]);
    return text ? [{ path, text }] : [];
  });
  if (pieces.length === 0) return new Set();
  const tree = await lab.overlay(at.tree, pieces);
  const { counted } = await evidenceOfOne(lab, tree, check, "experiment");
  if (!counted) return new Set();

  const named = pathsNamedBy(
    counted.map(({ file }) => file),
    await lab.files(tree),
  );
  const rowOf = ({ file, lines }: CountedFile): string => `${file} ${lines}`;
  const oldRows = new Set(reported.map(rowOf));
  const isInDoubt = counted.some((it) => !named.has(it.file) && !oldRows.has(rowOf(it)));
  const seen = new Set(named.values());
  return new Set(isInDoubt ? [] : pieces.map(({ path }) => path).filter((path) => !seen.has(path)));
}

/** Puts back the code's two places, and the files that named the first. If none did, any edit may have unloaded it. */
function piecesFor({ from, to }: Untested, recent: readonly Edit[]): Piece[] {
  const importers = recent.filter(({ path, old }) => path !== from && old?.includes(stemOf(from)));
  const causes = importers.length > 0 ? importers : recent.filter(({ before }) => before);
  return [...recent.filter(({ path }) => path === from || path === to), ...causes].map(asBefore);
}

function failureFor({ name }: Check, { from, to }: Untested): CheckFailure {
  const message =
    from === to
      ? "no test loads this file now, so coverage does not count its untested code. Test it, or delete it if it is dead."
      : `its untested code only went to ${to}, which coverage does not count.`;
  return { check: name, id: `${from} > (uncounted)`, kind: "finding", file: from, message };
}

/** Only a check that is short of its target is asked: beside a green one, a refactor may leave a file unloaded. */
export async function hiddenFromCoverage(at: Case): Promise<Silenced> {
  const { lab, grounds } = at;
  const branch = byName(grounds.branch.evidence);
  const silenced: Silenced = { failures: [], pieces: [] };
  for (const check of at.checks) {
    const [before, now] = [branch.get(check.name), at.written.get(check.name)?.counted];
    if (before?.status !== "failed" || !before.counted || !now) continue;
    const changes = await changesSince(at, grounds.branch.tree);
    const recent = await lab.texts(changes.filter(({ path }) => isCode(path)));
    const suspects = await unreported(at, recent, before.counted, now);
    const outOfSight = await uncounted(at, check, [...new Set(suspects.map(({ to }) => to))], now);
    for (const untested of suspects.filter(({ to }) => outOfSight.has(to))) {
      silenced.failures.push(failureFor(check, untested));
      silenced.pieces.push(...piecesFor(untested, recent));
    }
  }
  return silenced;
}
