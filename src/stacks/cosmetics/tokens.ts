// Source text as tokens, with one spelling for whatever is only style. The end of a statement is always ";".
import type { Language } from "./languages.ts";

export const INDENT = "\x01";
const DEDENT = "\x02";
export const OPENERS = new Set(["(", "[", "{", "${", INDENT]);
export const CLOSERS = new Set([")", "]", "}", DEDENT]);
export const isName = (token = ""): boolean => /^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(token);

const OTHER = /[\p{L}\p{N}_$]+|\.\.\.|[=!]==|\+\+|--|&&|\|\||\*\*|\?[.?]|::|[-=]>|<[<-]|[-+*/%&|^<>=!:]=|[^]/u;
/** Comments that a compiler, a linter or a test runner acts on. */
const DIRECTIVE =
  /^#!|^\/\/(?:go:|export |line )|^\/\/\/ *<reference|^\W{1,9}(?:\+build|@ts-|@jsx|@flow|@(?:jest|vitest)-environment|[@#]__PURE__|(?:es|ox)lint-|eslint |(?:biome|prettier|deno-lint)-ignore|(?:istanbul|[cv]8) ignore|webpack[A-Z]|noqa|nosec|nolint|NOLINT|shellcheck |syntax=|(?:type|pragma|pylint|pyright|mypy|ruff|fmt|rubocop|frozen_string_literal|(?:en)?coding):)|#include|#cgo/;
/** In a Go example, the comments from here on are what the test expects. */
const EXAMPLE_OUTPUT = /^\/\/ *(?:Unordered o|O)utput:/;
const QUOTED = /^([a-z]{0,2})("""|'''|["'`])([^]*)\2$/i;
const CONTROL = new Set(["if", "for", "while"]);
const GOES_ON = /^(?:else|do|in|of|as|new|await|typeof|extends|implements|instanceof|const|let|var|export|default|=>)$/;
const CONTINUES = /^(?:else|catch|finally|in|of|as|satisfies|extends|implements|instanceof)$/;
const BEFORE_A_TUPLE = /^(?:return|yield|in|is|not|and|or|if|else|for|assert|let|match)$/;

const scanners = new WeakMap<Language, RegExp>();

function scannerFor(language: Language): RegExp {
  const any = (patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|") || "(?!)";
  const { comments, strings } = language;
  const source = `(?<comment>${any(comments)})|(?<string>${any(strings)})|(?<space>\\n|[^\\S\\n]+|\\\\\\n)|${OTHER.source}`;
  const scanner = scanners.get(language) ?? new RegExp(source, "gu");
  scanners.set(language, scanner);
  return scanner;
}

/** A string in one kind of quote, with the code that it interpolates as tokens of its own. */
function stringTokens(text: string, language: Language): string[] {
  const [, prefix = "", quote, body = ""] = QUOTED.exec(text) ?? [];
  if (!quote || !language.quotes || (language.quotes !== "alike" && /[\\$#`]/.test(body)))
    return [`'${text.trimEnd() || text}`];
  const plain = (part: string): string =>
    `"${prefix.replace(/f/i, "")}"${/r/i.test(prefix) ? part : part.replaceAll(/\\(["'`])|\\[^]/g, (all, bare?: string) => bare ?? all)}`;
  const holes = quote === "`" ? /(?<!\\)\$\{([^{}`]*)\}/ : /f/i.test(prefix) && /(?<!\{)\{([^{}!:=#]*)\}/;
  if (!holes) return [plain(body)];
  return body.split(holes).flatMap((part, index) => {
    if (index % 2 === 1) return ["${", ...tokensOf(part, { ...language, indents: false }), "}"];
    return [(part.includes("{") ? quote + prefix : "") + plain(part)];
  });
}

interface Bracket {
  opener: string;
  before: string;
  commas: number;
}

export function tokensOf(source: string, language: Language): string[] {
  const { lineEnds, spaceIsFreeBeside: free, trailingCommas } = language;
  const tokens: string[] = [];
  const brackets: Bracket[] = [];
  const indents = [0];
  let closed: Bracket | undefined;
  let gap = "";
  let lineStart = 0;
  let expected = false;
  let afterColon = false;

  const last = (): string => tokens.at(-1) ?? ";";
  const afterHeader = (): boolean => last() === ")" && CONTROL.has(closed?.before ?? "");
  const endStatement = (): void => {
    const ended = [";", "{", INDENT, DEDENT].includes(last()) || (last() === "}" && !language.indents);
    // After ">" a line break cannot be told from a wrapped comparison, so no statement is marked as ending there.
    if (!ended && (last() !== ">" || lineEnds === "always")) tokens.push(";");
  };
  const breaksBefore = (next: string): boolean => {
    if (lineEnds === "always" && free !== undefined) return true;
    const inside = brackets.at(-1)?.opener;
    if (inside && (inside !== "{" || language.indents)) return false;
    if (lineEnds === "always") return last() !== "," && !/^(?:\??\.|\{)$/.test(next);
    const complete = /^(?:[\p{L}\p{N}_$"'`)\]]|\+\+|--)/u.test(last()) && !GOES_ON.test(last()) && !afterHeader();
    const fresh = /^(?:[\p{L}\p{N}_$"'@#]|\+\+|--|\/[/*])/u.test(next) && !CONTINUES.test(next);
    return last() === "return" || (last() === "const" && tokens.at(-2) === "as") || (complete && fresh);
  };
  const indentTo = (column: number): void => {
    for (; column < (indents.at(-1) ?? 0); indents.pop()) tokens.push(DEDENT);
    if (column === indents.at(-1)) return;
    if (last() === ";") tokens.pop();
    indents.push(column);
    tokens.push(INDENT);
  };
  const close = (closer: string): void => {
    closed = brackets.pop();
    const called = /[\w)\]>!]$/.test(closed?.before ?? "") && !BEFORE_A_TUPLE.test(closed?.before ?? "");
    const tuple = trailingCommas !== "free" && closed?.commas === 1 && closer === (called ? "]" : ")");
    const optionalComma = trailingCommas && last() === "," && !tuple && !/^[,[]$/.test(tokens.at(-2) ?? "");
    if (optionalComma || (closer === "}" && last() === ";" && (lineEnds || free))) tokens.pop();
  };

  for (const { 0: text, index, groups = {} } of source.matchAll(scannerFor(language))) {
    if (!groups.space) expected = groups.comment !== undefined && (expected || EXAMPLE_OUTPUT.test(text));
    if (groups.space || (groups.comment && !expected && !DIRECTIVE.test(text))) {
      if (text === "\n") [gap, lineStart] = ["\n", index + 1];
      else gap ||= " ";
      continue;
    }
    const newLine = gap === "\n" && lineEnds !== undefined && breaksBefore(text);
    if (newLine) endStatement();
    afterColon = (afterColon && !newLine) || (text === ":" && brackets.length === 0);
    if (language.indents && (newLine || tokens.length === 0)) indentTo(index - lineStart);
    const spaced = gap && !newLine && free !== undefined && tokens.length > 0;
    if (spaced && !free.includes(last()) && (!free.includes(text) || text === ":")) tokens.push(" ");
    gap = "";

    if (groups.comment) tokens.push(`'${text.trim().replaceAll(/\s+/g, " ")}`);
    else if (groups.string) {
      const docstring = language.locals === "assigned" && language.indents && /^r?("""|''')(?![^]*>>>)/.test(text);
      if (docstring && (tokens.length === 0 || last() === INDENT)) continue;
      for (const token of stringTokens(text, language)) tokens.push(token);
    } else if (text === ";" && lineEnds && free === undefined && brackets.at(-1)?.opener !== "(") {
      // In Python's `if a: b; c`, c is inside the block, so only a semicolon that ends its line is style.
      if (language.indents && afterColon && /^;[ \t]*[^\s#]/.test(source.slice(index, index + 80))) tokens.push(";;");
      else if (afterHeader() && !language.indents) tokens.push("{", "}");
      else endStatement();
    } else {
      const inside = brackets.at(-1);
      if (text === "," && inside) inside.commas++;
      if (text === "else" && last() === ";" && lineEnds === "when complete") tokens.pop();
      if (text === "|" && language.locals === "javascript" && /^[=:(<]$/.test(last())) continue;
      const bareParameter = text === "=>" && last() === ")" && tokens.at(-3) === "(" && isName(tokens.at(-2));
      if (bareParameter) tokens.splice(-3, 3, tokens.at(-2) ?? "");
      if (OPENERS.has(text)) brackets.push({ opener: text, before: last(), commas: 0 });
      if (CLOSERS.has(text)) close(text);
      tokens.push(text);
    }
  }
  if (lineEnds && language.indents) endStatement();
  else if (lineEnds && last() === ";") tokens.pop();
  indentTo(0);
  return tokens;
}
