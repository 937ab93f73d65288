// What is left of a file without its style, so that an attempt which only rewords an earlier one is known as a repeat.
import { languageOf } from "./languages.ts";
import { withLocalsNumbered } from "./locals.ts";
import { tokensOf } from "./tokens.ts";

/** Nobody edits a longer file for style. */
const LONGEST = 2_000_000;
const PROSE = /\.(?:md|mdx|markdown|rst|adoc|txt|html?)$/i;
const DATA = /\.(?:csv|tsv|snap|golden|diff|patch)$/i;

/**
 * Equal for two versions of a file that differ only in comments, spacing, quote style, optional punctuation or the
 * names of locals. Where the language leaves doubt, the versions count as different.
 */
export function essence(path: string, text: string): string {
  if (text.length > LONGEST || text.includes("\0")) return text;
  const source = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const language = languageOf(path);
  if (language) return withLocalsNumbered(tokensOf(source, language), language).join("\0");
  if (DATA.test(path)) return source.trimEnd();
  return source.trim().replaceAll(/\s+/g, (gap) => (gap.includes("\n") && !PROSE.test(path) ? "\n" : " "));
}
