// Near-identical attempts, told from evidence and never from what the agent says.
import type { Judged, Repeat } from "./events.ts";
import { DIARY, sightings } from "./shape.ts";
import { type Attempt, type State, wasCutShort } from "./state.ts";

export function findRepeat(
  state: State,
  attempt: Attempt,
  { measurement, shape, tree, files }: Pick<Judged, "measurement" | "shape" | "tree" | "files">,
): Repeat | undefined {
  if (!measurement || wasCutShort(attempt)) return undefined;
  const [same, alike] = sightings(measurement, { tree, shape }).map((key) => state.rut.seen.get(key));
  const earlier = same ?? alike;
  if (earlier === undefined) return undefined;
  const cycle = shape !== (state.work.tip?.judged ?? state.branch.head).shape;
  if (tree === attempt.from.tree) return { of: earlier, kind: "unchanged", cycle };
  if (same !== undefined) return { of: earlier, kind: "same-files", cycle };
  // A rename or a licence header, applied to file after file, is cosmetic and is still work.
  if (files.some((path) => !state.rut.touched.has(path) && !DIARY.test(path))) return undefined;
  return { of: earlier, kind: "cosmetic", cycle };
}

export function describeRepeat({ of, kind }: Repeat): string {
  const earlier = of === 0 ? "the starting point" : `attempt ${of}`;
  if (kind === "unchanged") return "changed nothing that is committed";
  if (kind === "same-files") return `ended with the same files as ${earlier}`;
  return `differs from ${earlier} only in comments, spacing or names`;
}
