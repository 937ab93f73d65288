import type { Cache } from "../system/sandbox/caches.ts";
import { gather } from "./list.ts";

/** The package caches that a sandbox opens. */
export function packageCaches(): Cache[] {
  return gather((stack) => stack.caches?.(process.env));
}
