const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;

/** Node's timers reach no further than 24.8 days. */
export const LONGEST_MS = 24 * UNITS.d;

/** Milliseconds for "90s", "1h30m" or "1.5h". A number with no unit is not a duration. */
export function parseDuration(text: string): number | undefined {
  const part = /(\d+(?:\.\d+)?) ?(ms|[dhms]) ?/gi;
  if (text.trim() === "" || text.trim().replace(part, "") !== "") return undefined;
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(part)) {
    total += Number(amount) * UNITS[unit.toLowerCase() as keyof typeof UNITS];
  }
  return Math.round(total);
}

/** The two largest units, in a form that `parseDuration` reads. */
export function formatDuration(ms: number): string {
  if (ms < UNITS.s) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 10 * UNITS.s) return `${Number((ms / UNITS.s).toFixed(1))}s`;
  const seconds = Math.round(ms / UNITS.s);
  const pair = (count: number, large: string, small: string): string =>
    `${Math.floor(count / 60)}${large}${count % 60 ? `${count % 60}${small}` : ""}`;
  if (seconds < 60) return `${seconds}s`;
  return seconds < 3600 ? pair(seconds, "m", "s") : pair(Math.round(seconds / 60), "h", "m");
}
