// Amounts as people type them. Each error says what was expected and what was received.
import { LONGEST_MS, parseDuration } from "../core/duration.ts";

export function toDuration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new Error(`expected a duration with a unit, such as 90s, 30m or 8h, and got "${text}"`);
  if (ms <= 0 || ms > LONGEST_MS)
    throw new Error(`expected a duration above zero and of at most 24d, and got "${text}"`);
  return ms;
}

export function toDollars(text: string): number {
  const amount = /^\$?(\d+\.?\d*|\.\d+)$/.exec(text.trim())?.[1];
  if (!Number(amount)) throw new Error(`expected dollars above zero, such as 20 or 0.50, and got "${text}"`);
  return Number(amount);
}

export function toCount(text: string): number {
  const [, digits = "", unit = ""] = /^(\d{1,3}(?:[,_]\d{3})+|\d+|\d+\.\d+(?=[kM]))([kM]?)$/.exec(text.trim()) ?? [];
  const count = Math.round(Number(digits.replaceAll(/[,_]/g, "")) * ({ k: 1e3, M: 1e6 }[unit] ?? 1));
  if (count < 1 || !Number.isSafeInteger(count))
    throw new Error(`expected a whole number above zero, and got "${text}"`);
  return count;
}
