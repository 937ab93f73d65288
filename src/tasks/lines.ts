// The parser says what is code or a heading. Boxes are then read line by line, because people also write them where
// Markdown sees no list item: with no bullet, in a heading, or right below <details>.
import markdownIt from "markdown-it";
import { Refusal } from "../core/errors.ts";

/** Captures what leads up to the mark, the mark, Kiro's star for an optional task, and the words. */
export const BOX =
  /^([\s>]*(?:(?:[-*+•]|\d+[.)]|#{1,6})\s*)?\[)( ?[xX✓] ?|\p{Extended_Pictographic}\uFE0F?|[\s~/>!?-]?)\](?![([:])(\*(?!\S))?\s*(.*)$/u;

export interface Line {
  text: string;
  offset: number;
  code?: boolean;
  /** A heading's depth. */
  depth?: number;
}

/** The lines, with comments blanked out. Unless `lenient`, refuses a code block or comment that is never closed. */
export function linesOf(path: string, source: string, { lenient = false } = {}): Line[] {
  let offset = 0;
  const lines = source.split(/(?<=\n|\r(?!\n))/).map((text): Line => {
    offset += text.length;
    return { text: text.trimEnd(), offset: offset - text.length };
  });
  const unclosed = (what: string, index: number): Refusal =>
    new Refusal(`${path}:${index + 1}: this ${what} is never closed, so the file looks half written. Close it.`);
  const parser = markdownIt({ html: true }).disable("inline");
  for (const { type, tag, map, markup } of parser.parse(source, {})) {
    const [start, end] = map ?? [0, 0];
    const first = lines[start];
    // A box above a rule of dashes is not a heading, whatever Markdown makes of it.
    if (type === "heading_open" && first && (markup.startsWith("#") || !BOX.test(first.text)))
      first.depth = Number(tag[1]);
    if (type !== "fence" && type !== "code_block") continue;
    for (const line of lines.slice(start, end)) line.code = true;
    const closed = end - start > 1 && lines[end - 1]?.text.endsWith(markup);
    if (type === "fence" && !closed && end >= lines.length && !lenient) throw unclosed("code block", start);
  }
  let opened: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.code && opened === undefined) continue;
    const carried = opened === undefined ? "" : "<!--";
    const blanked = (carried + line.text).replaceAll(/`[^`]*`|<!--[^]*?(?:-->|$)/g, (part, at: number) => {
      const mentioned =
        !part.endsWith("-->") &&
        line.text.slice(0, at).trim() &&
        !lines.slice(index, index + 20).some(({ text }) => text.includes("-->"));
      if (part.startsWith("`") || mentioned) return part;
      opened = part.endsWith("-->") ? undefined : carried && at === 0 ? opened : index;
      return " ".repeat(part.length);
    });
    line.text = blanked.slice(carried.length).trimEnd();
  }
  if (opened !== undefined && !lenient) throw unclosed("comment", opened);
  return lines;
}
