import type { Check } from "../../core/settings.ts";
import { anyStack } from "../../stacks/list.ts";

/** Not a part of a word, path, version, date or time. A unit may follow. */
const NUMBER =
  /(?<![\w.@]|[a-z][/-]|\d[:-])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[+-]?\d+)?(?!\d|[.:-]\d)/gi;
/** What a launcher prints around the command that it runs. */
const LAUNCHER = anyStack(({ output }) => output?.launcherLines);

export function lastNumberIn(line: string): number | undefined {
  const last = LAUNCHER.test(line) ? undefined : line.match(NUMBER)?.at(-1);
  const value = Number(last?.replaceAll(",", ""));
  return Number.isFinite(value) ? value : undefined;
}

/** Undefined when the value meets the check's target. */
export function missedTarget({ atMost, atLeast }: Check, value: number | undefined): string | undefined {
  const target = [atLeast === undefined ? [] : `at least ${atLeast}`, atMost === undefined ? [] : `at most ${atMost}`]
    .flat()
    .join(" and ");
  if (value === undefined) return `printed no number, and the target is ${target}`;
  return value > (atMost ?? Infinity) || value < (atLeast ?? -Infinity)
    ? `the value is ${value}, and the target is ${target}`
    : undefined;
}
