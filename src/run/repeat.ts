// Whether a worker's attempt counts toward a rut: it repeats earlier work, or leaves named failures just as they were.
import type { Judged } from "../core/attempt-record.ts";
import type { Evidence } from "../core/evidence.ts";
import type { Measurement } from "../core/measurement.ts";
import { findRepeat, namesAFailure, sameFailures } from "../core/repeats.ts";
import { type Attempt, type State, wasCutShort } from "../core/state.ts";
import type { Change } from "./judged.ts";

export interface Effect {
  change: Pick<Change, "tree" | "shape" | "paths" | "onlyAdds">;
  measurement: Measurement;
  /** Of the branch, and of the attempt. */
  before: Evidence;
  after: Evidence;
}

const countPassing = (evidence: Evidence): number => evidence.reduce((sum, { passed }) => sum + passed.length, 0);

/** `countOpen` leaves out the failures that the goal tolerates. */
export function repeatOf(
  state: State,
  attempt: Attempt,
  { change, measurement, before: ofAllChecks, after }: Effect,
  countOpen: (evidence: Evidence) => number,
): Pick<Judged, "repeat" | "stalled"> {
  if (wasCutShort(attempt)) return {};
  const before = ofAllChecks.filter(({ name }) => after.some((it) => it.name === name));
  const stalled = countOpen(before.filter(namesAFailure)) > 0 && sameFailures(before, after);
  const repeat = findRepeat(state, attempt, { ...change, files: change.paths, measurement });
  const onlyAddsScratchFiles = stalled && change.onlyAdds && countPassing(before) === countPassing(after);
  return {
    stalled: stalled || undefined,
    repeat: repeat ?? (onlyAddsScratchFiles ? { of: 0, kind: "only-new-files", cycle: false } : undefined),
  };
}
