// What one request sends, and how large that is.
import type Anthropic from "@anthropic-ai/sdk";
import type { CacheLife } from "../prices.ts";
import type { Message } from "./transcript.ts";

export interface Prompt {
  system: string;
  tools: Anthropic.Tool[];
  messages: Message[];
  /** An earlier prompt that this one extends: its size, and the API's count of it and its reply. */
  counted?: { bytes: number; tokens: number };
  /** How many replies the conversation has had. */
  turns: number;
  /** The most output that is wanted. The ceilings may allow less. */
  maxTokens: number;
}

/** The API puts a preamble of its own, some hundreds of tokens long, before a prompt with tools. */
const PREAMBLE_TOKENS = 1000;

export function bytesOf({ system, tools, messages }: Prompt): number {
  return Buffer.byteLength(JSON.stringify([tools, system, messages]));
}

/** The prompt's tokens. No token is shorter than a byte, so with `bytesPerToken` 1 this is an upper bound. */
export function tokensOf(prompt: Prompt, bytesPerToken: number): number {
  const { bytes, tokens } = prompt.counted ?? { bytes: 0, tokens: PREAMBLE_TOKENS };
  return tokens + Math.ceil(Math.max(0, bytesOf(prompt) - bytes) / bytesPerToken);
}

/** Caches up to the system prompt for later attempts, and up to the last block for the next turn. */
export function withCaching(
  { system, tools, messages }: Prompt,
  life: CacheLife,
): Pick<Anthropic.MessageCreateParams, "system" | "tools" | "messages"> {
  const cached = { cache_control: { type: "ephemeral", ttl: life === "1h" ? life : undefined } } as const;
  const marked = ({ role, content }: Message): Message => ({
    role,
    content: content.map((block, n) => (n === content.length - 1 ? { ...block, ...cached } : block)),
  });
  return {
    system: [{ type: "text", text: system, ...cached }],
    tools: tools.length > 0 ? tools : undefined,
    messages: messages.map((each, n) => (n === messages.length - 1 && each.role === "user" ? marked(each) : each)),
  };
}
