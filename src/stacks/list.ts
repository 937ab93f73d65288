import { c } from "./c/index.ts";
import { anyOf } from "./common/patterns.ts";
import { deno } from "./deno/index.ts";
import { dotnet } from "./dotnet/index.ts";
import { elixir } from "./elixir/index.ts";
import { go } from "./go/index.ts";
import { jvm } from "./jvm/index.ts";
import { make } from "./make/index.ts";
import { node } from "./node/index.ts";
import { others } from "./others.ts";
import { php } from "./php/index.ts";
import { python } from "./python/index.ts";
import { ruby } from "./ruby/index.ts";
import { rust } from "./rust/index.ts";
import { shell } from "./shell.ts";
import type { Stack } from "./stack.ts";

/** Checks are detected in this order. Make comes after the languages, since it only fills in for them. */
export const STACKS: readonly Stack[] = [
  node,
  deno,
  python,
  go,
  rust,
  jvm,
  dotnet,
  ruby,
  php,
  elixir,
  c,
  shell,
  others,
  make,
];

/** One part of every stack that has it, in one list. */
export function gather<T>(part: (stack: Stack) => T | readonly T[] | undefined): T[] {
  return STACKS.flatMap((stack) => part(stack) ?? []);
}

/** A pattern that matches whatever that of any stack does. */
export function anyStack(part: (stack: Stack) => RegExp | undefined, flags = ""): RegExp {
  return new RegExp(anyOf(...gather(part)), flags);
}

/** The same, for patterns that must match a whole name. */
export function anyStackWhole(part: (stack: Stack) => RegExp | undefined): RegExp {
  return new RegExp(`^(?:${anyStack(part).source})$`);
}

/** One table of every stack that has it, in one. */
export function merged<T>(part: (stack: Stack) => Record<string, T> | undefined): Map<string, T> {
  return new Map(gather((stack) => Object.entries(part(stack) ?? {})));
}
