// A number may wobble by itself, as a timing does. A step inside the wobble is neither credited nor blamed.
import type { CheckEvidence } from "../core/evidence.ts";
import type { State } from "../core/state.ts";

/** A few samples understate how far a number can stray. */
const MARGIN = 1.5;
const SAMPLES = { ofASteadyOne: 2, atFirst: 4 };

export function noiseOf({ branch }: State, check: string): number {
  return (branch.noise.get(check)?.spread ?? 0) * MARGIN;
}

/**
 * How often to measure the branch again before an attempt is set against it. A number that wobbles is sampled each
 * time, since a machine's speed drifts over a night. A count of what a search finds never is.
 */
export function samplesWanted({ branch }: State, check: string): number {
  const { samples = 0, spread = 0 } = branch.noise.get(check) ?? {};
  if (branch.learned.searches.has(check)) return 0;
  if (spread === 0) return samples < SAMPLES.ofASteadyOne ? SAMPLES.ofASteadyOne : 0;
  return samples < SAMPLES.atFirst ? SAMPLES.atFirst : 1;
}

/** The evidence that counts for a number that wobbles by `noise`. `again` runs the check once more. */
export async function steadied(
  first: CheckEvidence,
  before: CheckEvidence | undefined,
  noise: number,
  again: () => Promise<CheckEvidence | undefined>,
): Promise<CheckEvidence> {
  const isInside = ({ value = Infinity }: CheckEvidence): boolean => Math.abs(value - (before?.value ?? NaN)) <= noise;
  const runs = isInside(first) ? [first] : [first, (await again()) ?? first, (await again()) ?? first];
  const median = runs.toSorted((a, b) => (a.value ?? Infinity) - (b.value ?? Infinity))[runs.length >> 1] ?? first;
  // The branch's value stands, so that small steps in one direction add up until they show.
  return { ...(before && before.status !== "passed" && isInside(median) ? before : median), noise };
}
