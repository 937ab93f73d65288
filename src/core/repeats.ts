// Near-identical attempts, told from evidence and never from what the agent says.
import { essence } from "./cosmetics.ts";
import type { Judged, Measurement, Repeat } from "./events.ts";
import { type Attempt, type State, wasCutShort } from "./state.ts";
import { digest } from "./text.ts";

export const NO_SHAPE = "0";

const DIARY = /(^|\/)(progress|notes?|scratch(pad)?|attempts|work-?log)\.(md|txt|log)$/i;

export interface Edit {
  path: string;
  before?: string;
  after?: string;
  /** The two sides are ids, not text. */
  opaque?: boolean;
}

/**
 * A tree's shape, from its parent's. Exclusive-or makes it independent of the route, so A-B-A comes back to A.
 * Keeping a diary is not work on failures that are `named`. Under a pass-or-fail check, any file may be the work.
 */
export function shapeAfter(parent: string, edits: readonly Edit[], named: boolean): string {
  let shape = BigInt(`0x${parent}`);
  for (const { path, before, after, opaque } of edits.filter((edit) => !(named && DIARY.test(edit.path)))) {
    for (const text of [before, after])
      if (text !== undefined) shape ^= BigInt(`0x${digest(path, opaque ? text : essence(path, text))}`);
  }
  return shape.toString(16);
}

/** The keys under which a later attempt can find this one: the same failures, with the same tree or shape. */
export function sightings({ signature }: Measurement, { tree, shape }: { tree: string; shape: string }): string[] {
  return [`${signature} ${tree}`, `${signature} ${shape}`];
}

export function findRepeat(
  state: State,
  attempt: Attempt,
  { measurement, shape, tree, files }: Pick<Judged, "measurement" | "shape" | "tree" | "files">,
): Repeat | undefined {
  if (!measurement || wasCutShort(attempt)) return undefined;
  const [same, alike] = sightings(measurement, { tree, shape }).map((key) => state.seen.get(key));
  const earlier = same ?? alike;
  if (earlier === undefined) return undefined;
  const cycle = shape !== (state.tip?.judged ?? state.head).shape;
  if (tree === attempt.from.tree) return { of: earlier, kind: "unchanged", cycle };
  if (same !== undefined) return { of: earlier, kind: "same-files", cycle };
  // A rename or a licence header, applied to file after file, is cosmetic and is still work.
  if (files.some((path) => !state.touched.has(path) && !DIARY.test(path))) return undefined;
  return { of: earlier, kind: "cosmetic", cycle };
}

export function describeRepeat({ of, kind }: Repeat): string {
  const earlier = of === 0 ? "the starting point" : `attempt ${of}`;
  if (kind === "unchanged") return "changed nothing that is committed";
  if (kind === "same-files") return `ended with the same files as ${earlier}`;
  return `differs from ${earlier} only in comments, spacing or names`;
}
