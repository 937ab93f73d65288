// Tells code from comments and strings. What is blanked turns into spaces, so that lines and offsets stay as they were.
import { languageOf } from "../cosmetics/languages.ts";
import { anyOf } from "./patterns.ts";

const WORD = /[\p{L}\p{N}_$]+/u;
const QUOTED = /^(?<opener>[a-z@]{0,2}#*(?<quote>"""|'''|["'`/]))(?<inside>[^]*?)(?<closer>\k<quote>#*)?$/i;
/** The language table reads these as strings: Rust's lifetimes, a recipe's tab, an escape, the start of a hole. */
const NOT_A_STRING = /^(?:'\w+|\t|\\[^\\]|#\{)$/;
const TEMPLATE_HOLE = /(?<=(?<!\\)\$\{)([^{}]*)(?=\})/;
const F_STRING_HOLE = /(?<=(?<!\{)\{)([^{}]*)(?=\})/;

const spaces = (text: string): string => text.replaceAll(/[^\r\n]/g, " ");

function holesIn(path: string, opener: string): RegExp | undefined {
  if (opener === "`" && languageOf(path)?.locals === "javascript") return TEMPLATE_HOLE;
  return /^r?fr?["']/i.test(opener) ? F_STRING_HOLE : undefined;
}

function emptied(path: string, literal: string): string {
  if (NOT_A_STRING.test(literal)) return literal;
  // A preprocessor's line is code, with strings of its own.
  if (literal.startsWith("#")) return literal.replaceAll(/"[^"\n]*"/g, (inner) => emptied(path, inner));
  const { opener, inside = "", closer = "" } = QUOTED.exec(literal)?.groups ?? {};
  if (!opener) return spaces(literal);
  const holes = holesIn(path, opener);
  const parts = holes ? inside.split(holes) : [inside];
  return opener + parts.map((part, at) => (at % 2 === 1 ? onlyCode(path, part) : spaces(part))).join("") + closer;
}

function blanked(path: string, text: string, blank: { comments: boolean; strings: boolean }): string {
  const language = languageOf(path);
  if (!language) return text;
  const [comments, strings] = [anyOf(...language.comments).source, anyOf(...language.strings).source];
  const scanner = new RegExp(`(?<comment>${comments})|(?<string>${strings})|${WORD.source}`, "gu");
  const parts: string[] = [];
  let done = 0;
  for (const { index, groups: { comment, string } = {} } of text.matchAll(scanner)) {
    const blanks = (blank.comments && comment && spaces(comment)) || (blank.strings && string && emptied(path, string));
    if (!blanks) continue;
    parts.push(text.slice(done, index), blanks);
    done = index + blanks.length;
  }
  return parts.join("") + text.slice(done);
}

/** Strings keep their quotes, and the code in their holes. Text in an unknown language comes back as it is. */
export function onlyCode(path: string, text: string): string {
  return blanked(path, text, { comments: true, strings: true });
}

export function withEmptyStrings(path: string, text: string): string {
  return blanked(path, text, { comments: false, strings: true });
}

/** The matches that start in code. The pattern sees strings, and no comments; `^` and `$` stand for a line's ends. */
export function matchesInCode(path: string, text: string, pattern: RegExp): RegExpExecArray[] {
  const code = onlyCode(path, text);
  const uncommented = blanked(path, text, { comments: true, strings: false });
  const startsInCode = (match: RegExpExecArray): boolean => code[match.index + match[0].search(/\S/)] !== " ";
  return [...uncommented.matchAll(new RegExp(pattern, "gm"))].filter(startsInCode);
}

export interface Span {
  start: number;
  end: number;
}

export function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length };
}

/** The text with each span replaced. The spans are in order, and do not overlap. */
export function replaceSpans(
  text: string,
  spans: readonly Span[],
  replacement: (span: Span) => string = () => "",
): string {
  const kept = spans.map((span, at) => text.slice(spans[at - 1]?.end ?? 0, span.start) + replacement(span));
  return kept.join("") + text.slice(spans.at(-1)?.end ?? 0);
}
