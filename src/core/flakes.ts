// Telling a flake from a failure, by running a check again on the same tree.
import { type CheckEvidence, type Failure, testsOf, withFailures } from "./evidence.ts";
import { accountFor, broken, isNumber, shortfall, WHOLE_CHECK } from "./regressions.ts";
import type { Check } from "./settings.ts";
import { keyOf } from "./test-id.ts";

const RERUNS = 2;
const RERUNS_OF_A_KNOWN_FLAKE = 4;
/** What a check says when another one holds its port, lock or build output. It only ever earns a rerun. */
const CONTENTION = /EADDRINUSE|already in use|EBUSY|ETXTBSY|EEXIST|File exists|\bbusy\b|\block(ed|file)?\b/i;

/** What it says when another one takes the processor from it, or clears a folder that it reads. */
const DISTURBANCE = /\btimed out\b|\btimeout of\b|\bENOENT\b|\bENOMEM\b|\bECONN(REFUSED|RESET)\b/i;
export const lostItsPort = ({ failures }: CheckEvidence): boolean =>
  failures.some(({ message, detail = "" }) => /EADDRINUSE|already in use/i.test(`${message} ${detail}`));

const flakeKey = ({ kind, id }: Failure): string => (kind === "check" ? WHOLE_CHECK : id);
export const failing = ({ failures }: CheckEvidence): Set<string> => new Set(failures.map(flakeKey));

export interface Doubt {
  check: Check;
  /** On the branch. Absent when this is the first evidence. */
  before?: CheckEvidence;
  known: ReadonlySet<string>;
  /** The first run was beside other checks. */
  crowded: boolean;
  /** Every failure gets a second look, not only new ones, and the first run gives way to the later. */
  doubtAll: boolean;
}

function flips(runs: readonly CheckEvidence[]): string[] {
  const sets = runs.map(failing);
  const ever = new Set(sets.flatMap((set) => [...set]));
  return [...ever].filter((key) => !sets.every((set) => set.has(key)));
}

/** Whether one more run could change the blame or the credit. */
export function needsRerun(
  { check, before, known, crowded, doubtAll }: Doubt,
  runs: readonly CheckEvidence[],
): boolean {
  const [first] = runs;
  if (!first || first.status === "unrun" || (first.timedOut && runs.length > 1)) return false;
  const old = new Set(before?.failures.map(({ detail, message }) => detail ?? message));
  const news = first.failures.map(({ message, detail = message }) => detail).filter((text) => !old.has(text));
  const isDisturbed = !before && (first.timedOut === true || news.some((text) => DISTURBANCE.test(text)));
  const contended = isDisturbed || news.some((text) => CONTENTION.test(text));
  if (runs.length === 1 && first.failures.length > 0 && (doubtAll || (crowded && contended))) return true;
  if (!before) return false;

  // A test that was retitled is missing every time. One that a crash cut off comes with a failure of its file.
  const blamed = runs.map((run) => new Set(broken(check, before, run).map(flakeKey)));
  const always = [...(blamed[0] ?? [])].filter((key) => blamed.every((set) => set.has(key)));
  // A finding or a number comes out the same every time, unless another check disturbed it.
  const steady = isNumber(check) || first.failures.some(({ kind }) => kind === "finding");
  const allowed = steady ? Number(crowded) : always.every((key) => known.has(key)) ? RERUNS_OF_A_KNOWN_FLAKE : RERUNS;
  if (always.length > 0) return runs.length <= allowed;

  const doubtful = new Set([...known, ...flips(runs)]);
  const sets = counted({ crowded, doubtAll }, runs).map(failing);
  const credited = [...failing(before)].some((key) => doubtful.has(key) && !sets.some((set) => set.has(key)));
  return credited && sets.length <= RERUNS;
}

/** A run beside other checks gives way to the runs made alone. */
function counted(
  { crowded, doubtAll }: Pick<Doubt, "crowded" | "doubtAll">,
  runs: readonly CheckEvidence[],
): readonly CheckEvidence[] {
  return (crowded || doubtAll) && runs.length > 1 ? runs.slice(1) : runs;
}

/**
 * One result from several runs. A test that flipped keeps the result that it has on the branch,
 * so a flake neither breaks anything nor mends anything.
 */
export function reconcile(doubt: Doubt, runs: readonly [CheckEvidence, ...CheckEvidence[]]): [CheckEvidence, string[]] {
  const { check, before } = doubt;
  if (runs.length === 1) return [runs[0], []];
  const fair = counted(doubt, runs);
  const badness = (run: CheckEvidence): number =>
    isNumber(check) ? shortfall(check, run.value) : accountFor(before, run).failures.length;
  const best = fair.reduce((a, b) => (badness(b) <= badness(a) ? b : a));
  const flipped = flips(runs);
  if (isNumber(check)) return [best, flipped];

  const failedBefore = before ? failing(before) : new Set<string>();
  const passedOnce = new Set(runs.flatMap(({ passed }) => passed.map(keyOf)));
  const failures = new Map(best.failures.filter(({ id }) => !passedOnce.has(id)).map((it) => [it.id, it]));
  for (const failure of fair.flatMap((run) => run.failures)) {
    if (failedBefore.has(flakeKey(failure))) failures.set(failure.id, failure);
  }
  const passed = testsOf(best).filter((test) => passedOnce.has(keyOf(test)));
  return [withFailures({ ...best, passed }, [...failures.values()]), flipped];
}
