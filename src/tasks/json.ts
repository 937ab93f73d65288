// JSON read with its offsets, so that one value can be changed and the rest left as it is.
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { Refusal } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import type { Edit } from "./entry.ts";

/** `firstLine` is where `source` starts in its file. */
export function jsonTree(path: string, source: string, firstLine = 1): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(source, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (tree && !error) return tree;
  const line = firstLine - 1 + source.slice(0, error?.offset).split("\n").length;
  const what = printParseErrorCode(error?.error ?? 4)
    .replaceAll(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const found = oneLine(source.slice(error?.offset), 20);
  throw new Refusal(
    `${path}:${line}: not valid JSON (${what} at ${found ? `"${found}"` : "the end"}). If the file is half written, finish it.`,
  );
}

/** The edit that gives `record` this value for `key`, adding the key if it has none. */
export function setJsonField(source: string, record: Node, key: string, value: string | number | boolean): Edit {
  const fields = record.children ?? [];
  const old = fields.findLast((field) => field.children?.[0]?.value === key)?.children?.[1];
  const { offset, length } = old ?? fields.at(-1) ?? record;
  if (old) return { start: offset, end: offset + length, replacement: JSON.stringify(value) };
  const gap = source.slice(source.slice(0, offset).trimEnd().length, offset) || " ";
  return { start: offset + length, end: offset + length, replacement: `,${gap}"${key}": ${JSON.stringify(value)}` };
}
