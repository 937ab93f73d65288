// Rust keeps unit tests in the source file.
import { onlyCode, replaceSpans, type Span, spanOf } from "../common/code.ts";
import type { InlineTests } from "../stack.ts";

const ATTRIBUTE = String.raw`#\[(?:(?!#\[).)*\]\s*`;
const TEST_ATTRIBUTE = String.raw`#\[(?:cfg\((?:all\((?:\w+, *)*)?test\b|(?:\w+::)*(?:rs)?test\b)(?:(?!#\[).)*\]\s*`;
/** An item ends on its first line, or at the next brace that is indented as it is. */
const BODY = String.raw`(?:\s*;|.*\}(?=[ \t]*$)|[\s\S]*?^\k<indent>\})`;

interface Item extends Span {
  /** Such as `mod tests` or `fn adds`. */
  head: string;
  text: string;
}

/** The modules or functions that have the attribute and the head, each with all of its attributes. */
function itemsIn(source: string, attribute: string, head: string): Item[] {
  const attributes = `(?:${ATTRIBUTE})*?${attribute}(?:${ATTRIBUTE})*`;
  const item = String.raw`^(?<indent>[ \t]*)${attributes}(?:pub\S* )?(?:async )?(?<head>${head})\b${BODY}`;
  return Array.from(onlyCode(".rs", source).matchAll(new RegExp(item, "gm")), (match) => {
    const { start, end } = spanOf(match);
    return { start, end, head: match.groups?.head ?? "", text: source.slice(start, end) };
  });
}

function testsIn(source: string): Item[] {
  return source.includes("test") ? itemsIn(source, TEST_ATTRIBUTE, String.raw`mod \w+|fn \w+`) : [];
}

/** An item with its line's end, and the comments and blank lines above it. A doc comment may not be left dangling. */
function withSurroundings(source: string, { start, end }: Span): Span {
  const above = source.slice(0, start).split(/(?<=\n)/);
  while (/^\s*\/\/(?!!)/.test(above.at(-1) ?? "")) above.pop();
  while (above.at(-1)?.trim() === "") above.pop();
  const lineEnd = /^[ \t]*\r?\n/.exec(source.slice(end))?.[0] ?? "";
  return { start: above.join("").length, end: end + lineEnd.length };
}

function without(source: string, items: readonly Item[]): string {
  const spans = items.map((item) => withSurroundings(source, item));
  return replaceSpans(source, spans);
}

/** `now` with its items of that head as they are in `frozen`. Those that it lacks go at the end. */
function withFrozenItems(frozen: string, now: string, head: string): string {
  // A second module of the same name would stand in for an original that has been switched off.
  const attribute = head.startsWith("mod") ? "" : TEST_ATTRIBUTE;
  const originals = itemsIn(frozen, attribute, head).map(({ text }) => text);
  const restored = replaceSpans(now, itemsIn(now, attribute, head), () => originals.shift() ?? "");
  return originals.length > 0 ? `${restored.trimEnd()}\n\n${originals.join("\n\n")}\n` : restored;
}

export function withoutTests(source: string): string {
  return without(source, testsIn(source));
}

export const inlineTests: InlineTests = {
  textOf: (source) =>
    testsIn(source)
      .map(({ text }) => text)
      .join("\n\n"),

  withFrozen(frozen, now) {
    const heads = new Set(testsIn(frozen).map(({ head }) => head));
    const added = testsIn(now).filter(({ head }) => !heads.has(head));
    return [...heads].reduce((text, head) => withFrozenItems(frozen, text, head), without(now, added));
  },

  names(source) {
    // Under another condition, or in a block comment, a test may rightly not run.
    if (/cfg\((?!test\))|\/\*/.test(source)) return [];
    return Array.from(source.matchAll(/^[ \t]*#\[test\]\s*fn (\w+)/gm), ([, name = ""]) => name);
  },

  runsAll: /\bcargo test( (-q|--(workspace|all\S*|no-fail-fast|quiet|release|offline|locked)))* *($|&&)/,
};
