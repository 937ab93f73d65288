import type { Usage } from "./agent.ts";

export interface Spend {
  /** The dollars that are known. */
  costUsd: number;
  /** All four kinds below. */
  tokens: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** Some usage came with a price, and some without. */
  priced: boolean;
  unpriced: boolean;
  estimated: boolean;
}

const KINDS = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"] as const;

export function noSpend(): Spend {
  const tokens = { tokens: 0, inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { costUsd: 0, ...tokens, priced: false, unpriced: false, estimated: false };
}

export function addUsage(spend: Spend, usage: Usage): void {
  for (const kind of KINDS) {
    spend[kind] += usage[kind];
    spend.tokens += usage[kind];
  }
  // Rounded, so that ten dimes reach a ceiling of one dollar.
  spend.costUsd = Number((spend.costUsd + (usage.costUsd ?? 0)).toFixed(10));
  spend.priced ||= usage.costUsd !== null;
  spend.unpriced ||= usage.costUsd === null;
  spend.estimated ||= usage.estimated === true;
}
