// How Rust reads.
import { posix } from "node:path";
import { matchesInCode } from "../common/code.ts";
import { anyOf } from "../common/patterns.ts";
import type { Suppressions, Syntax } from "../stack.ts";
import { inlineTests, withoutTests } from "./inline-tests.ts";

const MODULE = /(?:#\[path\s*=\s*"(?<path>[^"]+)"\]\s*)?(?:pub(?:\([^)]*\))?\s+)?\bmod\s+(?<name>\w+)\s*;/;
/** The modules of these files lie beside them. Those of `cart.rs` lie in `cart/`. */
const OWNS_ITS_FOLDER = /(^|\/)(lib|main|mod|build|(bin|examples|benches)\/[^/]+)\.rs$/;

function importsFile(importer: string, text: string, target: string): boolean {
  if (/^#!\[cfg\(test\)\]/m.test(text)) return false;
  const beside = posix.dirname(importer);
  const folder = OWNS_ITS_FOLDER.test(importer) ? beside : importer.replace(/\.rs$/, "");
  return matchesInCode(importer, withoutTests(text), MODULE).some(({ groups: { path, name } = {} }) => {
    const files = path ? [`${beside}/${path}`] : [`${folder}/${name}.rs`, `${folder}/${name}/mod.rs`];
    return files.some((file) => posix.normalize(file) === target);
  });
}

export const syntax: Syntax = {
  files: /\.rs$/,
  keywords: `Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match
    mod move mut pub ref return self static struct super trait true type unsafe use where while`,
  imports: /(?:pub(?:\([^)]*\))?\s+)?(?:use|extern\s+crate)\s[^;]*;/,
  importsFile,
  mainFile: "mod",
  inlineTests,
};

export const suppressions: Suppressions = {
  forms: anyOf(/#\s*!?\s*\[\s*(?:cfg_attr\s*\([^\]]*)?(?:allow|expect|warn)\s*\([^\]]*\]/, /#\[rustfmt::skip\]/),
  wide: /^#!/,
  optIns: /^#!\[(?:deny|forbid|warn)\([^\]]*\]/,
};
