// A tree's shape is the same for trees that differ only in cosmetics.
import type { Measurement } from "./measurement.ts";
import { digest } from "./text.ts";

export const NO_SHAPE = "0";

/** Each side is the same for two versions of the file that differ only in cosmetics. */
export interface Edit {
  path: string;
  before?: string;
  after?: string;
}

/** A tree's shape, from its parent's. Exclusive-or makes it independent of the route, so A-B-A comes back to A. */
export function shapeAfter(parent: string, edits: readonly Edit[]): string {
  let shape = BigInt(`0x${parent}`);
  for (const { path, before, after } of edits) {
    for (const text of [before, after]) if (text !== undefined) shape ^= BigInt(`0x${digest(path, text)}`);
  }
  return shape.toString(16);
}

/** The keys under which a later attempt can find this one: the same failures, with the same tree or shape. */
export function sightings({ signature }: Measurement, { tree, shape }: { tree: string; shape: string }): string[] {
  return [`${signature} ${tree}`, `${signature} ${shape}`];
}
