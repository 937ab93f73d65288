// One request to the model: reserved, streamed, metered, and tried again while that may help.
import { setTimeout as sleep } from "node:timers/promises";
import type Anthropic from "@anthropic-ai/sdk";
import type { AgentEnding, Job } from "../../core/agent.ts";
import { formatDuration } from "../../core/duration.ts";
import type { AgentChoice, Price } from "../../core/settings.ts";
import { assumedCost } from "../../core/spend.ts";
import { type CacheLife, costOf, priced, type Tokens } from "../prices.ts";
import { type Failure, failureOf } from "./failures.ts";
import type { Lessons } from "./lessons.ts";
import { thinkingFor, traitsOf } from "./models.ts";
import { type Prompt, tokensOf, withCaching } from "./prompt.ts";
import { reserve } from "./reserve.ts";

export interface Patience {
  tries: number;
  /** In place of `tries`, where there is a conversation to lose and the failures cost no output. */
  freeTries: number;
  /** The longest first wait. It doubles with each try, up to 64 times this. */
  firstDelayMs: number;
  /** How long the server may send nothing. */
  silenceMs: number;
  /** Calls that take this long put a five-minute cache at risk. */
  slowCallMs: number;
}

export interface Endpoint {
  client: Anthropic;
  model: string;
  effort?: AgentChoice["effort"];
  prices: Record<string, Price>;
  patience: Patience;
  cacheLife: CacheLife;
  surplus: Lessons["surplus"];
}

/** `tokens` counts the prompt and the reply together, when the server has said. */
type Reply = { kind: "reply"; message: Anthropic.Message; tokens?: number };
export type Response = Reply | { kind: "overflow" } | AgentEnding;

export async function request(endpoint: Endpoint, prompt: Prompt, job: Job): Promise<Response> {
  const { model, prices, patience, cacheLife, surplus } = endpoint;
  const cost = (tokens: Tokens): number => costOf(tokens, model, prices, cacheLife) ?? assumedCost(tokens);
  const bound = tokensOf(prompt, 1);
  let dearTries = 0;
  for (let tries = 1; ; tries++) {
    const held = await reserve(job, cost, bound + (surplus.get(model) ?? 0), prompt.maxTokens);
    if ("kind" in held) return held;
    const began = performance.now();
    const { outcome, billed } = await send(endpoint, prompt, held.worst, job.signal);
    if (billed)
      job.emit({
        type: "usage",
        usage: priced(billed, model, prices, cacheLife),
        ms: Math.round(performance.now() - began),
      });
    held.release();
    if (outcome.kind === "reply" && outcome.tokens && billed)
      surplus.set(model, Math.max(surplus.get(model) ?? 0, outcome.tokens - billed.outputTokens - bound));
    if (outcome.kind === "reply") return outcome;
    if (job.signal.aborted) return { kind: "finished" };

    const { kind, reason, waitMs } = outcome;
    if (kind === "overflow") return { kind };
    // A fresh attempt would send the same opening again, but not the same history.
    if (kind === "invalid" && prompt.turns > 0) return { kind: "failed", reason };
    if (kind === "invalid" || kind === "broken") return { kind: "broken", reason };

    const isDear = billed?.outputTokens === held.worst.outputTokens;
    if (isDear || prompt.turns === 0) dearTries++;
    const delay = waitMs ?? patience.firstDelayMs * Math.min(64, 2 ** (tries - 1)) * (0.5 + Math.random() / 2);
    if (dearTries >= patience.tries || tries >= patience.freeTries || Date.now() + delay >= job.budget.deadline) {
      return kind === "unanswered" && job.iteration === 1 && prompt.turns === 0
        ? { kind: "broken", reason: `${reason}. Check the network and the base URL.` }
        : { kind: "limited", reason, until: waitMs === undefined ? undefined : Date.now() + waitMs };
    }
    const charge = isDear ? ", and counts as its worst case" : "";
    job.emit({ type: "notice", text: `${reason}${charge}. Trying again in ${formatDuration(delay)}.` });
    await sleep(delay, undefined, { signal: job.signal }).catch(() => undefined);
  }
}

/** Undefined when the server counted nothing, as some that only imitate the API do. */
function tokensIn(usage: Partial<Anthropic.Usage> | undefined): Tokens | undefined {
  const prompt = {
    inputTokens: usage?.input_tokens ?? 0,
    cacheReadTokens: usage?.cache_read_input_tokens ?? 0,
    cacheWriteTokens: usage?.cache_creation_input_tokens ?? 0,
  };
  return Object.values(prompt).some(Boolean) ? { ...prompt, outputTokens: usage?.output_tokens ?? 0 } : undefined;
}

/** Whatever the server may bill but has not reported is taken from `worst`. */
async function send(
  { client, model, effort, cacheLife }: Endpoint,
  prompt: Prompt,
  worst: Tokens,
  signal: AbortSignal,
): Promise<{ outcome: Reply | Failure; billed?: Tokens }> {
  let opening: Anthropic.Usage | undefined;
  let writing = false;
  try {
    const thinking = thinkingFor(traitsOf(model), worst.outputTokens);
    const params = { model, max_tokens: worst.outputTokens, thinking, output_config: effort && { effort } };
    const message = await client.messages
      .stream({ ...params, ...withCaching(prompt, cacheLife) }, { signal })
      .on("streamEvent", ({ type }, snapshot) => {
        opening ??= snapshot.usage;
        writing ||= type === "content_block_start";
      })
      .finalMessage();
    const billed = tokensIn(message.usage);
    const tokens =
      billed && billed.inputTokens + billed.cacheReadTokens + billed.cacheWriteTokens + billed.outputTokens;
    return { outcome: { kind: "reply", message, tokens }, billed: billed ?? worst };
  } catch (error) {
    const outcome = failureOf(error, model, client.baseURL, opening !== undefined);
    // The server itself ended the stream, so what had not begun by then never will.
    if (outcome.endedByServer && !writing) return { outcome, billed: tokensIn(opening) };
    return {
      outcome,
      billed: outcome.maybeBilled ? { ...(tokensIn(opening) ?? worst), outputTokens: worst.outputTokens } : undefined,
    };
  }
}
