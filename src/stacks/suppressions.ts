// Comments, attributes and code that tell a tool to look away.
import { replaceSpans, type Span, spanOf, withEmptyStrings } from "./common/code.ts";
import { anyOf, countOf, inTurn } from "./common/patterns.ts";
import { anyStack, gather } from "./list.ts";
import { codeOf, syntaxOf, withoutImports } from "./source.ts";
import type { Annotation } from "./stack.ts";

const WORDS = anyStack(({ suppressions }) => suppressions?.words);
const BLOCK_COMMENT = inTurn(/\/\*[\s*/]*/, WORDS, /[\s\S]*?\*\//);
const LINE_COMMENT = inTurn(/(?:\/\/+|#)[^\S\r\n]*/, WORDS, /.*/);
const OTHER_FORMS = anyStack(({ suppressions }) => suppressions?.forms);
const SUPPRESSION = new RegExp(anyOf(BLOCK_COMMENT, LINE_COMMENT, OTHER_FORMS), "gim");
const ANY_WORD = new RegExp(anyOf(WORDS, OTHER_FORMS), "gim");
const WIDE = anyStack(({ suppressions }) => suppressions?.wide);
const CLOSER = anyStack(({ suppressions }) => suppressions?.closers);
const OPT_IN = anyStack(({ suppressions }) => suppressions?.optIns, "gm");
const BUILD_TAG = anyStack(({ suppressions }) => suppressions?.buildTag, "m");
/** Stands where a suppression was, until the space or the line that it leaves has been removed too. */
const MARK = "\uFFFF";

interface Suppression extends Span {
  text: string;
  isWide: boolean;
  /** Its words and the code that it guards, so that moving it to another line counts as adding one. */
  spot: string;
}

function suppressionsIn(source: string): Suppression[] {
  return Array.from(source.matchAll(SUPPRESSION), (match) => {
    const { start, end } = spanOf(match);
    const text = match[0].trim();
    const before = source.slice(source.lastIndexOf("\n", start) + 1, start).trim();
    const after = /\S.*/.exec(source.slice(end, end + 500))?.[0].trim();
    const isWide = !before && WIDE.test(text);
    return { start, end, text, isWide, spot: isWide ? text : `${text} ${before || after}` };
  });
}

/** Whether a wide suppression has lost its end, and so reaches further than it did. */
function isWidened(old: string, now: string): boolean {
  const unclosed = (text: string): number =>
    suppressionsIn(text).filter(({ isWide }) => isWide).length - countOf(CLOSER, text);
  return countOf(CLOSER, now) < countOf(CLOSER, old) && unclosed(now) > unclosed(old);
}

function addedSuppressions(old: string, now: string, moved?: ReadonlySet<string>): Suppression[] {
  const widened = isWidened(old, now);
  const unmatched = suppressionsIn(old).flatMap(({ isWide, spot }) => (widened && isWide ? [] : [spot]));
  return suppressionsIn(now).filter(({ spot }) => {
    const index = unmatched.indexOf(spot);
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0 && !moved?.has(spot);
  });
}

function lostOptIns(old: string, now: string): string[] {
  if (!now) return [];
  const kept = new Set(now.match(OPT_IN));
  return (old.match(OPT_IN) ?? []).filter((line) => !kept.has(line));
}

/** The suppressions of single lines that have left their files. They are not new in the file that their line moved to. */
export function departedSpots(edits: readonly { old?: string; now?: string }[]): Set<string> {
  const departed = edits.flatMap(({ old = "", now = "" }) => {
    const kept = new Set(suppressionsIn(now).map(({ spot }) => spot));
    return suppressionsIn(old).filter(({ isWide, spot }) => !isWide && !kept.has(spot));
  });
  return new Set(departed.map(({ spot }) => spot));
}

export interface Removal {
  /** Spots that are not new, as their lines came from another file. */
  moved?: ReadonlySet<string>;
  /**
   * Cutting words out of a string would break the code, so they are left. Only a parser knows a string for sure, so
   * for an experiment they are misspelt instead.
   */
  misspell?: boolean;
}

/** `now` without the suppressions that `old` does not have in the same spot. */
export function withoutNewSuppressions(
  path: string,
  old: string,
  now: string,
  { moved, misspell }: Removal = {},
): string {
  const [added, lost] = [addedSuppressions(old, now, moved), lostOptIns(old, now)];
  const unquoted = added.length > 0 ? withEmptyStrings(path, now) : now;
  const removed = ({ start, end }: Span): string => {
    if (unquoted[start] !== " ") return MARK;
    const words = now.slice(start, end);
    return misspell ? words.replaceAll(ANY_WORD, (word) => word.replace(/[a-z]/i, "z")) : words;
  };
  const marked = replaceSpans(now, added, removed);
  const bare = added.length > 0 ? marked.replaceAll(/^[ \t]*\uFFFF\r?\n|[ \t]*\uFFFF/gm, "") : now;
  return bare.replace(/^(#!\/.*\n)?/, (shebang) => shebang + lost.map((line) => `${line}\n`).join(""));
}

/** The new suppressions to list for a reviewer. Text in a string only looks like one. */
export function newSuppressions(path: string, old: string, now: string): string[] {
  const unquoted = withEmptyStrings(path, now);
  // In `a = "# noqa"  # noqa`, one match starts in the string and runs on over the real comment.
  const isReal = ({ start, end }: Span): boolean =>
    unquoted[start] !== " " || unquoted.slice(start, end).search(SUPPRESSION) >= 0;
  const added = addedSuppressions(old, now).filter(isReal);
  return [...added.map(({ text }) => text), ...lostOptIns(old, now).map((line) => `no more ${line}`)];
}

/** `now` with the line that can leave it out of the build as `old` has it, or without one if `old` has none. */
export function withFrozenBuildTag(old: string, now: string): string {
  return now.replace(BUILD_TAG, () => BUILD_TAG.exec(old)?.[0] ?? "");
}

/** The module in whose place a type checker would read this file. */
export function stubbedModule(path: string): string | undefined {
  return gather(({ suppressions }) => suppressions?.stubbedModule?.(path))[0];
}

/** Whether some place that had a type is still there, and has none. */
function dropsAnnotation(old: readonly Annotation[], now: readonly Annotation[]): boolean {
  const count = (all: readonly Annotation[], place: string, isTyped: boolean): number =>
    all.filter((it) => it.place === place && it.isTyped === isTyped).length;
  const typed = new Set(old.filter(({ isTyped }) => isTyped).map(({ place }) => place));
  return [...typed].some(
    (place) => count(now, place, true) < count(old, place, true) && count(now, place, false) > count(old, place, false),
  );
}

/** Short descriptions of the ways in which the code of `now` newly silences a type checker. */
export function loosenings(path: string, old: string, now: string): string[] {
  const syntax = syntaxOf(path);
  if (!syntax?.loosenings) return [];
  const [before = "", after = ""] = [old, now].map((text) => codeOf(path, withoutImports(path, text)));
  const found = Object.entries(syntax.loosenings)
    .filter(([, pattern]) => countOf(pattern, after) > countOf(pattern, before))
    .map(([description]) => description);
  const isDropped = syntax.annotations && dropsAnnotation(syntax.annotations(before), syntax.annotations(after));
  return isDropped ? [...found, "a dropped annotation"] : found;
}
