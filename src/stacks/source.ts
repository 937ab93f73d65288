// Questions about source code, each answered by the stack whose language the file is in.
import { posix } from "node:path";
import { matchesInCode, onlyCode, replaceSpans, spanOf } from "./common/code.ts";
import { countOf, inTurn } from "./common/patterns.ts";
import { languageOf } from "./cosmetics/languages.ts";
import { gather } from "./list.ts";
import type { Syntax } from "./stack.ts";

/** The exit status of a tripwire. */
export const TRIPPED = 97;

const SYNTAXES = gather((stack) => stack.syntax);
const KEYWORDS = new Map(SYNTAXES.map((syntax) => [syntax, new Set(syntax.keywords?.split(/\s+/))]));
const MAIN_FILES = new Set(SYNTAXES.flatMap(({ mainFile }) => mainFile ?? []));
const STATEMENT_START = /(?:^\uFEFF?|(?<=;))[ \t]*/;
const EMPTY_REST_OF_LINE = /(?:[ \t]*\r?\n)?/;

export function syntaxOf(path: string): Syntax | undefined {
  return SYNTAXES.find(({ files }) => files.test(path));
}

/** `now` with the inline tests of `frozen` and no others. `frozen` is empty for a new file. */
export function withFrozenTests(path: string, frozen: string, now: string): string {
  return syntaxOf(path)?.inlineTests?.withFrozen(frozen, now) ?? now;
}

export function inlineTestsOf(path: string, text: string): string {
  return syntaxOf(path)?.inlineTests?.textOf(text) ?? "";
}

/** The inline tests that must run if `runsEveryInlineTest` holds. None are named where that is in doubt. */
export function inlineTestNames(path: string, text: string): string[] {
  return syntaxOf(path)?.inlineTests?.names(text) ?? [];
}

/** Whether a check's line runs inline tests, with no filter. */
export function runsEveryInlineTest(line: string): boolean {
  return SYNTAXES.some(({ inlineTests }) => inlineTests?.runsAll.test(line));
}

/** Whether code in `text`, its tests apart, imports the file `target`. */
export function importsFile(importer: string, text: string, target: string): boolean {
  return syntaxOf(importer)?.importsFile?.(importer, text, target) ?? false;
}

/** The path by which code imports the file: it has no extension, and a folder's main file goes by the folder's name. */
export function moduleOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return dir !== "" && MAIN_FILES.has(name) ? dir : posix.join(dir, name);
}

/** The text less the statements that import something or name its package. */
export function withoutImports(path: string, text: string): string {
  const imports = syntaxOf(path)?.imports;
  if (!imports) return text;
  const statements = matchesInCode(path, text, inTurn(STATEMENT_START, imports, EMPTY_REST_OF_LINE));
  return replaceSpans(text, statements.map(spanOf));
}

/** The text with spaces for its comments and the insides of its strings. Empty if the language is unknown. */
export function codeOf(path: string, text: string): string {
  return languageOf(path) ? onlyCode(path, text) : "";
}

export function isKeyword(path: string, word: string): boolean {
  const syntax = syntaxOf(path);
  return syntax !== undefined && KEYWORDS.get(syntax)?.has(word) === true;
}

/** How many places in the text can make a running test count as skipped. */
export function raisedSkips(path: string, text: string): number {
  const pattern = syntaxOf(path)?.raisesSkip;
  return pattern ? countOf(pattern, text) : 0;
}

/** The text with a line added that no test can run, if its stack knows of one. */
export function withUnreachableCode(path: string, text: string): string | undefined {
  const lines = syntaxOf(path)?.unreachable;
  return lines && `${text}\n${lines}`;
}

/** For a new module that a tool could import in place of its own: a text that exits with TRIPPED if one does. */
export function tripwireFor(pathFromTheChecksFolder: string): string | undefined {
  return syntaxOf(pathFromTheChecksFolder)?.tripwireFor?.(pathFromTheChecksFolder, TRIPPED);
}
