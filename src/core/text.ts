import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { distance } from "fastest-levenshtein";

/** At most `limit` bytes of UTF-8, keeping both ends and whole characters. */
export function clip(text: string, limit: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= limit) return text;
  const gap = `\n[… ${bytes.length - limit} or more bytes left out …]\n`;
  const half = Math.max(0, Math.floor((limit - Buffer.byteLength(gap)) / 2));
  const head = bytes.subarray(0, half).toString();
  const tail = bytes.subarray(bytes.length - half).toString();
  return head.replace(/\uFFFD$/, "") + gap + tail.replace(/^\uFFFD+/, "");
}

/** The text on one line of at most `limit` characters. */
export function oneLine(text: string, limit: number): string {
  const characters = Array.from(
    text
      .slice(0, limit * 8)
      .replaceAll(/\s+/g, " ")
      .trim(),
  );
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
}

/** "12,345" */
export function grouped(count: number): string {
  // The first use of a locale takes longer than five git commands.
  return count < 1000 ? String(count) : count.toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b, c and 4 more" */
export function some(items: readonly string[], limit = 3): string {
  const more = items.length > limit ? ` and ${items.length - limit} more` : "";
  return items.slice(0, limit).join(", ") + more;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function digest(...parts: readonly string[]): string {
  return createHash("sha256").update(parts.join("\0")).digest("hex").slice(0, 16);
}

/** One word for a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Text that is safe to print: no escape sequences, and no control or direction characters but newline and tab. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "");
}

/** JSON in which a CI runner can find no command. */
export function jsonLine(value: unknown): string {
  return JSON.stringify(value).replaceAll("##[", "#\\u0023[");
}

/** The word that was most likely meant. Letters in the wrong order count for less than wrong letters. */
export function nearest(typed: string, words: readonly string[]): string | undefined {
  const letters = (word: string): string => word.toLowerCase().split("").sort().join("");
  const gap = (word: string): number => distance(typed, word) + distance(letters(typed), letters(word));
  return words.toSorted((a, b) => gap(a) - gap(b))[0];
}

/** A pattern that matches just this text. */
export function literally(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
