import type { Check } from "../../core/settings.ts";
import { shellWord } from "../../core/text.ts";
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
export function missedTarget({ atMost, atLeast, lower, higher }: Check, value: number | undefined): string | undefined {
  if (lower || higher)
    return `${value === undefined ? "printed no number" : `the value is ${value}`}, and ${lower ? "lower" : "higher"} is better`;
  const target = [atLeast === undefined ? [] : `at least ${atLeast}`, atMost === undefined ? [] : `at most ${atMost}`]
    .flat()
    .join(" and ");
  if (value === undefined) return `printed no number, and the target is ${target}`;
  return value > (atMost ?? Infinity) || value < (atLeast ?? -Infinity)
    ? `the value is ${value}, and the target is ${target}`
    : undefined;
}

const COUNTS_LINES =
  /\|\s*(?:wc -l|grep -c(?<search>(?: +(?:'[^']*'|"[^"]*"|[^\s|;&<>'"]+))+))(?<tidy>\s*\|\s*(?:tr -d [^|;&]+|xargs))?\s*$/;

/** A line that ends by counting lines, made to keep a copy of those in `file`. Any other line stays as it is. */
export function keepingCounted(line: string, file: string): string {
  const found = COUNTS_LINES.exec(line);
  if (!found) return line;
  const { search, tidy = "" } = found.groups ?? {};
  return `${line.slice(0, found.index)}${search ? `| grep${search} ` : ""}| tee ${shellWord(file)} | wc -l${tidy}`;
}
