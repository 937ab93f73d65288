// What each model takes, after Anthropic's API guide of 2026-12-10. A newer Claude is treated like the newest here.
import type Anthropic from "@anthropic-ai/sdk";
import type { AgentChoice, Price } from "../../core/settings.ts";

export const DEFAULT_MODEL = "claude-sonnet-5-6";

const ALIASES = new Map([
  ["sonnet", DEFAULT_MODEL],
  ["opus", "claude-opus-5-6"],
  ["haiku", "claude-haiku-5-5"],
  ["fable", "claude-fable-5-2"],
]);
const THINKING_BUDGET = { least: 1024, most: 16_000 };

export interface Traits {
  /** `max_tokens`: at first, and once a reply has been cut off. Thinking counts toward it. */
  room: { usual: number; most: number };
  thinking?: "adaptive" | "budgeted";
  effort?: AgentChoice["effort"];
  /** How many tokens its context holds. */
  window?: number;
}

/** A name that the user has priced is their server's own, and no alias. */
export function modelId(name: string, prices: Record<string, Price>): string {
  return Object.hasOwn(prices, name) ? name : (ALIASES.get(name) ?? name);
}

export function traitsOf(model: string): Traits {
  const [, family, major, minor = 0] = /claude-([a-z]+)-(\d{1,2})(?:[-.](\d)\b)?/.exec(model) ?? [];
  const version = Number(major) * 10 + Number(minor);
  if (!family || version < 45) return { room: { usual: 16_000, most: 64_000 } };
  if (version === 45) return { room: { usual: 64_000, most: 64_000 }, thinking: "budgeted", window: 200_000 };
  // The guide starts agentic coding at `medium` on these, and at the model's own `high` or above on the others.
  const isMedium = version >= 55 || (family === "sonnet" && version === 46);
  return {
    room: { usual: family === "opus" && version >= 56 ? 128_000 : 64_000, most: 128_000 },
    thinking: "adaptive",
    effort: isMedium ? "medium" : undefined,
    window: 1_000_000,
  };
}

/** A budget must be below `max_tokens`, which a ceiling may have shrunk. */
export function thinkingFor({ thinking }: Traits, maxTokens: number): Anthropic.ThinkingConfigParam | undefined {
  if (thinking !== "budgeted") return thinking && { type: "adaptive" };
  const budget_tokens = Math.min(THINKING_BUDGET.most, Math.floor(maxTokens / 2));
  return budget_tokens >= THINKING_BUDGET.least ? { type: "enabled", budget_tokens } : undefined;
}
