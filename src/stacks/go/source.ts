// How Go reads.
import { posix } from "node:path";
import { matchesInCode } from "../common/code.ts";
import { anyOf } from "../common/patterns.ts";
import type { Suppressions, Syntax } from "../stack.ts";

const IMPORT = /\bimport\s*(?:\([^)]*\)|(?:[\w.]+\s*)?"[^"\n]*");?/;

const isPackageFile = (path: string): boolean => path.endsWith(".go") && !path.endsWith("_test.go");

/** The module's name is unknown here, but its top is one of the folders above both files. */
function importsFile(importer: string, text: string, target: string): boolean {
  if (!isPackageFile(importer) || !isPackageFile(target)) return false;
  const [own, folders] = [posix.dirname(importer).split("/"), posix.dirname(target).split("/")];
  const endings = folders
    .map((_, depth) => depth)
    .filter((depth) => folders.slice(0, depth).every((name, at) => name === own[at]))
    .map((depth) => `/${folders.slice(depth).join("/")}"`);
  return matchesInCode(importer, text, IMPORT).some(([statement]) => endings.some((end) => statement.includes(end)));
}

export const syntax: Syntax = {
  files: /\.go$/,
  keywords: `break case chan const continue default defer else fallthrough false for func go goto if import interface
    map nil package range return select struct switch true type var`,
  imports: anyOf(IMPORT, /package[ \t]+\w+;?/),
  importsFile,
  unreachable: 'func init() {\n\tif len("") > 0 {\n\t\tpanic("never")\n\t}\n}\n',
  raisesSkip: /\b(t|tb|this|ctx|context)\.[sS]kip(f|Now)?\(/,
};

export const suppressions: Suppressions = {
  words: /nolint|lint:(?:file-)?ignore|nosec/,
  buildTag: /^\/\/go:build .*\n/,
};
