// How JavaScript and TypeScript read.
import { posix } from "node:path";
import { annotationsIn, type Declarations } from "../common/annotations.ts";
import { matchesInCode } from "../common/code.ts";
import { anyOf, inTurn } from "../common/patterns.ts";
import type { Suppressions, Syntax } from "../stack.ts";

const KEYWORDS = `async await break case catch class const continue debugger default delete do else export extends false
  finally for from function if import in instanceof let new null of return static super switch this throw true try
  typeof undefined var void while with yield`;
const TYPE_KEYWORDS = `abstract any as asserts bigint boolean declare enum implements infer interface is keyof namespace
  never number object override private protected public readonly satisfies string symbol type unknown`;

const STRING = /["'][^"'\n]*["']/;
const LOAD = inTurn(/(?:require|await import)\(\s*/, STRING, /\s*\)(?:\.[\w$]+)*/);
const IMPORT = inTurn(
  anyOf(
    inTurn(/import\b(?:[\w$*\s,]|\{[^}]*\})*?/, STRING, /(?:\s*(?:with|assert)\s*\{[^}]*\})?/),
    inTurn(/(?:const|let|var|import)\s*(?:[\w$]+|\{[^}]*\})\s*=\s*/, LOAD),
    LOAD,
    /["']use strict["']/,
  ),
  /[ \t]*(?:;|$)/,
);
const RELATIVE_SPECIFIER = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?(?:\/[^"'?\n]*)?)["'?]/;
const EXTENSIONS = [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".d.ts", ".json"];

/** The files that a specifier may stand for, once it is a path from the repository's root. */
function filesMeantBy(path: string): string[] {
  const compiledFrom = [path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"), path.replace(/\.js$/, ".tsx")];
  const completed = EXTENSIONS.flatMap((extension) => [path + extension, posix.join(path, `index${extension}`)]);
  return [path, ...compiledFrom, ...completed];
}

function importsFile(importer: string, text: string, target: string): boolean {
  return matchesInCode(importer, text, RELATIVE_SPECIFIER).some(([, specifier = ""]) =>
    filesMeantBy(posix.join(posix.dirname(importer), specifier)).includes(target),
  );
}

const DECLARATIONS: Declarations = {
  functions: /(?<![\w$.])(?<name>[\w$]+)\s*(?:=\s*(?:async\s*)?(?:function\s*)?)?(?:<[^()\n]*>)?\(/g,
  result: /^\s*(?:(?<typed>:)|\{|=>)/,
  variables: /\b(?:const|let|var)\s+(?<name>[\w$]+)\s*(?<typed>:)?/g,
};

const javascript: Syntax = {
  files: /\.[cm]?jsx?$/,
  keywords: KEYWORDS,
  imports: IMPORT,
  importsFile,
  mainFile: "index",
  importedAs: ".js",
  holdsOnlyTests: true,
  unreachable: 'if (Date.now() < 0) {\n  throw new Error("never");\n}\n',
  raisesSkip: /\b(t|tb|this|ctx|context)\.[sS]kip(f|Now)?\(/,
};

const typescript: Syntax = {
  ...javascript,
  files: /\.[cm]?tsx?$/,
  keywords: `${KEYWORDS} ${TYPE_KEYWORDS}`,
  loosenings: {
    "as any": /\bas\s+any\b/,
    ": any": /:\s*any\b(?!\s*[(.])/,
    "<any>": /[<,]\s*any(?:\[\])?\s*>|<\s*any\s*,/,
    "as unknown as": /\bas\s+unknown\s+as\b/,
    "as never": /\bas\s+never\b/,
  },
  annotations: (code) => annotationsIn(code, DECLARATIONS),
};

export const syntax = [javascript, typescript, { files: /\.(vue|svelte|astro)$/ }];

export const suppressions: Suppressions = {
  words: anyOf(
    /@ts-(?:ignore|expect-error|nocheck)/,
    /(?:es|ox|style)lint(?:-disable|-env|\s+[\w@/"'{-]+\s*:)/,
    /(?:biome|prettier|oxfmt|deno-lint)-ignore/,
    /(?:istanbul|c8|v8)\s+ignore|node:coverage/,
  ),
  forms: anyOf(
    /\/\*[\s*/]*(?:globals?|exported)\s[\s\S]*?\*\//,
    // TypeScript also heeds the last line of a longer comment.
    /@(?<=^[ \t*/]*@)ts-(?:ignore|expect-error)(?=.*\*\/)/,
  ),
  wide: /nocheck|lint-disable(?!-)/,
  closers: /lint-enable/,
  optIns: /^\/\/ *@ts-check\b/,
};
