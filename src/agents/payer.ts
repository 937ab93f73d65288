import type { Account } from "./cli/preset.ts";

/** For the start of a run, and for `pawl doctor`. */
export function whoPays({ payer, toSubscribe }: Account): string {
  return `paid for by ${payer}${toSubscribe ? `, and NOT by your subscription. To use that, ${toSubscribe}` : ""}`;
}
