// Chooses, from the long output of a command that failed, the lines that say why.
import { anyOf } from "../stacks/common/patterns.ts";

/** How runners mark a test that passed, whatever its title says. */
const PASSING = anyOf(
  /:PASS$/,
  /^\s*(ok\b|[✓✔√]|\(pass\)|\[\s*(OK|RUN|PASS(ED)?)\s*\]|(--- )?PASS(ED)?\b|Passed\b|=== RUN|# Subtest)/,
  /(\.\.\.? ?|[:=] |\s)(ok|OK|PASS(ED)?|[Pp]assed)(\s+[[(]?\s*[\d.]+ ?(%|m?s|sec)?[\])]?)?\s*$/,
  /[:=]\s+\.(:? \([\d.]+\))?$/,
);
/** A failure as runners, compilers and interpreters announce it. */
const ANNOUNCED = anyOf(
  /^\W*(FAIL(ED|URES?)?|Fail(ed|ures?)|ERROR|Error|Traceback|not ok)\b/,
  /^\s*([✕✖✗✘×●]|\(fail\)|\d+\) \S|E {3})/,
  /\b(FAIL(ED)?|ERROR)\s*$|\*\*\*Failed|:FAIL(ED)?:/,
  /(^|: |^\s+)(fatal( error)?|error|panic|[\w.:]*(Error|Exception|Failure))(\[\w+\])?:/,
  /Segmentation fault|panicked at/,
);
/** A word of trouble that stands alone, and not within a name such as `test_gives_error`. */
const MENTIONED =
  /(?<![\w-])(errors?|fail(s|ed|ures?)?|fatal|panic|exception|assert(ion)?|expected|wanted|cannot|denied|not found|missing)(?![\w-])/i;
/** A summary such as `1 failed, 9 passed` ends as a passing test does. */
const COUNTS = /(^|\s)\d+ passed\s*$/;
const NONE_FAILED = /^\W*(0|no) (errors?|fail\w*)|^\W*(errors?|fail\w*)\W+0\W*$/i;

const LAST_LINES = 4;
/** Of a failure's explanation. */
const LINES_AFTER = 10;

/** A script's lines of progress start alike, as in `checking that …`, and its complaint does not. */
function withoutProgress(places: readonly number[], lines: readonly string[]): number[] {
  const startOf = (line = ""): string => /^\P{L}*(\p{L}*)/u.exec(line)?.[1] ?? "";
  const uses = new Map<string, number>();
  for (const start of lines.map(startOf)) uses.set(start, (uses.get(start) ?? 0) + 1);
  const isCommon = (at: number): boolean => (uses.get(startOf(lines[at])) ?? 0) > lines.length / 2;
  const rare = places.filter((at) => !isCommon(at));
  return rare.length > 0 ? rare : [...places];
}

export function excerptOf(all: readonly string[], bytes: number): string[] {
  if (all.join("\n").length <= bytes) return [...all];
  const lines = all.filter((line) => ANNOUNCED.test(line.slice(0, 12)) || !PASSING.test(line) || COUNTS.test(line));
  const placesOf = (pattern: RegExp): number[] =>
    lines.flatMap((line, at) => (pattern.test(line) && !NONE_FAILED.test(line) ? [at] : []));
  const [announced, mentioned] = [placesOf(ANNOUNCED), placesOf(MENTIONED)];
  if (announced.length + mentioned.length === 0) return (lines.length > 0 ? lines : all).slice(-20);

  const chosen = new Set<number>();
  let room = bytes;
  const take = (from: number, to: number): void => {
    for (let at = Math.max(0, from); at <= Math.min(to, lines.length - 1); at++) {
      const size = chosen.has(at) ? 0 : Buffer.byteLength(lines[at] ?? "") + 1;
      if (size > room) return;
      room -= size;
      chosen.add(at);
    }
  };
  // Unmarked titles mention trouble all through a run, and the failures are told at its end.
  const places = announced.length > 0 ? announced : withoutProgress(mentioned.reverse(), lines);
  const [first = 0] = places;
  take(first, first + 1);
  take(lines.length - LAST_LINES, lines.length - 1);
  // A runner may mark each failure as it goes and explain them later, so a line that has an explanation comes first.
  const isPlace = new Set(places);
  const indentOf = (at: number): number => lines[at]?.search(/\S/) ?? 0;
  const isExplained = (at: number): boolean => isPlace.has(at + 1) || indentOf(at + 1) > indentOf(at);
  for (const at of [...places.filter(isExplained), ...places]) {
    take(at, at + (announced.length > 0 ? LINES_AFTER : 2));
    take(at - 1, at);
  }
  return lines.filter((_, at) => chosen.has(at));
}
