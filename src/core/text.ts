import { createHash } from "node:crypto";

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

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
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
