import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { clip, plural } from "../../../core/text.ts";
import { redact } from "../../../system/secrets.ts";
import { reach } from "./bounds.ts";
import { tool } from "./tool.ts";

export const PAGE_BYTES = 16_000;
const LARGEST_FILE = 20 << 20;
const MASK = /\[secret[ \]]/;
const MASK_ADVICE = "[secret] is a mask, not the file's text. Use edit on the text around it.";

function bytesAt(real: string, path: string): Buffer {
  const stats = statSync(real, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${path} does not exist. Use search with a glob to find a file.`);
  if (!stats.isFile()) throw new Error(`${path} is not a regular file.`);
  if (stats.size > LARGEST_FILE) throw new Error(`${path} has ${stats.size} bytes, too many to load. Use bash.`);
  return readFileSync(real);
}

function listing(folder: string): string {
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).join("\n");
}

/** The first lines that fit on a page, and at least one. */
function pageOf(lines: string[]): string[] {
  let bytes = 0;
  for (const [index, line] of lines.entries()) {
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > PAGE_BYTES) return lines.slice(0, Math.max(1, index));
  }
  return lines;
}

export const read = tool(
  "read",
  { path: z.string(), offset: z.number().optional(), limit: z.number().min(1).optional() },
  ({ path, offset = 1, limit = Infinity }, { job }) => {
    const real = reach(job, path, "read");
    const isFolder = statSync(real, { throwIfNoEntry: false })?.isDirectory();
    const text = isFolder ? listing(real) : new TextDecoder().decode(bytesAt(real, path));
    if (text.includes("\0")) throw new Error(`${path} is not UTF-8 text. Inspect it with bash.`);
    const lines = redact(text).replace(/\n$/, "").split("\n");
    const start = Math.max(0, Math.floor(offset) - 1);
    if (start >= lines.length) throw new Error(`offset is ${offset}, but ${path} has ${plural(lines.length, "line")}.`);
    const page = pageOf(lines.slice(start, start + limit));
    const end = start + page.length;
    const more =
      end < lines.length ? `\n[Lines ${start + 1}-${end} of ${lines.length}. Go on with offset ${end + 1}.]` : "";
    return clip(page.join("\n"), PAGE_BYTES) + more;
  },
  { reads: true },
);

export const write = tool("write", { path: z.string(), content: z.string() }, ({ path, content }, { job }) => {
  const real = reach(job, path, "write");
  const stats = statSync(real, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error(`${path} is not a regular file.`);
  const before = stats && MASK.test(content) ? bytesAt(real, path).toString() : "";
  if (redact(before) !== before) throw new Error(MASK_ADVICE);
  mkdirSync(dirname(real), { recursive: true });
  writeFileSync(real, content);
  return `Wrote ${path}.`;
});

export const edit = tool(
  "edit",
  { path: z.string(), old: z.string().min(1), new: z.string(), all: z.boolean().optional() },
  ({ path, old, new: replacement, all }, { job }) => {
    reach(job, path, "read");
    const real = reach(job, path, "write");
    // As latin1 each byte is one character, so the rest of the file stays as it is whatever its encoding.
    const text = bytesAt(real, path).toString("latin1");
    const raw = (part: string): string => Buffer.from(part).toString("latin1");
    const withCrlf = (part: string): string => raw(part).replaceAll(/\r?\n/g, "\r\n");
    const asInFile = text.includes("\r\n") && text.includes(withCrlf(old)) ? withCrlf : raw;
    const parts = text.split(asInFile(old));
    const found = parts.length - 1;
    if (found === 0) {
      const advice = MASK.test(old)
        ? MASK_ADVICE
        : "Read the file again and copy the text exactly, with its whitespace.";
      throw new Error(`old does not occur in ${path}. ${advice}`);
    }
    if (found > 1 && !all) {
      throw new Error(`old occurs ${found} times in ${path}. Include more of the lines around it, or set all to true.`);
    }
    writeFileSync(real, parts.join(asInFile(replacement)), "latin1");
    return `Edited ${plural(found, "place")} in ${path}.`;
  },
);
