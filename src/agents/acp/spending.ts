// What an ACP agent says that it has spent. Dollars and tokens are both optional in the protocol.
import type { SessionUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Usage } from "../../core/agent.ts";
import type { Price } from "../../core/settings.ts";
import { costOf, NO_TOKENS, type Tokens } from "../prices.ts";

const count = z.number().nonnegative().catch(0);
/** Not yet a stable part of the protocol. Some agents count cached tokens inside the input, as their total shows. */
const answer = z.object({
  usage: z
    .object({
      totalTokens: count,
      inputTokens: count,
      outputTokens: count,
      cachedReadTokens: count,
      cachedWriteTokens: count,
    })
    .transform(({ totalTokens, inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens }): Tokens => {
      const cached = cachedReadTokens + cachedWriteTokens;
      const isInside = inputTokens >= cached && totalTokens < inputTokens + outputTokens + cached;
      const uncached = isInside ? inputTokens - cached : inputTokens;
      return {
        inputTokens: uncached,
        outputTokens: Math.max(outputTokens, totalTokens - uncached - cached),
        cacheReadTokens: cachedReadTokens,
        cacheWriteTokens: cachedWriteTokens,
      };
    }),
});

export interface Spending {
  update(update: SessionUpdate): void;
  /** Takes the answer to the prompt. */
  end(response: unknown): void;
}

export function spending(
  model: string | undefined,
  prices: Record<string, Price>,
  spend: (usage: Usage) => void,
): Spending {
  let dollars = 0;
  let countsRequests = false;
  const meter = (report: unknown): boolean => {
    const tokens = answer.safeParse(report).data?.usage;
    if (!tokens || !Object.values(tokens).some(Boolean)) return false;
    // Usage that names a model counts toward the default ceiling, even without a price.
    spend({ ...tokens, model: model ?? "The agent's model", costUsd: dollars > 0 ? 0 : costOf(tokens, model, prices) });
    return true;
  };
  return {
    update(update) {
      // Qwen Code gives each request's tokens here.
      if (update.sessionUpdate === "agent_message_chunk" && meter(update["_meta"])) countsRequests = true;
      const cost = update.sessionUpdate === "usage_update" ? update.cost : undefined;
      if (cost?.currency !== "USD" || cost.amount <= dollars) return;
      const costUsd = cost.amount - dollars;
      dollars = cost.amount;
      spend({ ...NO_TOKENS, model, costUsd });
    },
    end(response) {
      if (!countsRequests) meter(response);
    },
  };
}
