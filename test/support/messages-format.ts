// The Messages API, as the scripted model server speaks it: its checks, its prompt cache and its stream.
import { NO_TOKENS } from "../../src/agents/prices.ts";
import { digest } from "../../src/core/text.ts";
import type { Format, Reply, ServerOptions } from "./model-server.ts";
import { sendJson, streamEvents } from "./wire.ts";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};
/** The API adds a system prompt of its own to a request that offers tools. */
const TOOL_PROMPT_TOKENS = 350;

const blocks = (content: any): any[] => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const ofType = (message: any, type: string) => blocks(message?.content ?? []).filter((block) => block.type === type);
const textOf = (message: any) =>
  ofType(message, "text")
    .map((block) => block.text)
    .join("\n");
/** Cache marks and the two spellings of plain text make no difference to what the model reads. */
const canonical = (value: unknown) =>
  JSON.stringify(value, (key, part) => (key === "cache_control" ? undefined : key === "content" ? blocks(part) : part));
const signature = (before: any[], thinking: string) => digest(canonical(before), thinking);

function historyFault(messages: any[]): string | undefined {
  if (messages[0]?.role !== "user") return "messages: the first message must use the user role";
  if (messages.at(-1).role === "assistant" && ofType(messages.at(-1), "tool_use").length > 0) {
    return "messages: `tool_use` ids were found without `tool_result` blocks immediately after";
  }
  for (const [n, message] of messages.entries()) {
    const content = blocks(message.content);
    const calls = ofType(messages[n - 1], "tool_use").map((block) => block.id);
    const answered = ofType(message, "tool_result").map((block) => block.tool_use_id);
    if (content.length === 0) return `messages.${n}: all messages must have non-empty content`;
    if (ofType(message, "text").some((block) => !block.text.trim())) return `messages.${n}: text must be non-empty`;
    if (answered.some((id) => !calls.includes(id))) return `messages.${n}: unexpected \`tool_use_id\``;
    if (calls.some((id, k) => !answered.includes(id) || content[k].type !== "tool_result")) {
      return `messages.${n - 1}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`;
    }
    if (ofType(message, "thinking").some((b) => b.signature !== signature(messages.slice(0, n), b.thinking))) {
      return `messages.${n}: the messages before a \`thinking\` block have changed`;
    }
  }
  return undefined;
}

/** Written from the API guide's tables, apart from pawl's own. Models that are not named take anything. */
const BUDGETED = /claude-(haiku|sonnet|opus)-4-5/;
const ADAPTIVE = /claude-((opus|sonnet)-4-[6-8]|[a-z]+-5)/;

function settingsFault({ model, max_tokens, thinking, output_config }: any): string | undefined {
  const most = BUDGETED.test(model) ? 64_000 : ADAPTIVE.test(model) ? 128_000 : Infinity;
  if (max_tokens > most) return `max_tokens: ${max_tokens} > ${most}, which is the maximum for ${model}`;
  if (BUDGETED.test(model) && thinking?.type === "adaptive") return "adaptive thinking is not supported on this model";
  if (/(haiku|sonnet)-4-5/.test(model) && output_config?.effort) return "this model does not support effort";
  if (thinking?.type !== "enabled") return undefined;
  if (ADAPTIVE.test(model) && !model.includes("-4-6")) return "thinking.type: enabled is not supported on this model";
  if (thinking.budget_tokens < 1024) return "thinking.budget_tokens: must be at least 1024";
  return thinking.budget_tokens >= max_tokens ? "max_tokens must be greater than thinking.budget_tokens" : undefined;
}

function contentOf(reply: Reply, messages: any[], hit: number): any[] {
  const { thinking, text, calls = [] } = reply;
  return [
    ...(thinking ? [{ type: "thinking", thinking, signature: signature(messages, thinking) }] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map(({ name, input }, k) => ({ type: "tool_use", id: `toolu_${hit}_${k}`, name, input })),
  ];
}

function eventsOf(block: any, index: number, cutOff: boolean): any[] {
  const json = JSON.stringify(block.input);
  const [empty, ...deltas] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : block.type === "thinking"
        ? [
            { thinking: "", signature: "" },
            { type: "thinking_delta", thinking: block.thinking },
            { type: "signature_delta", signature: block.signature },
          ]
        : [{ input: {} }, { type: "input_json_delta", partial_json: cutOff ? json.slice(0, -2) : json }];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

export function messagesFormat({ contextTokens = 1_000_000, bytesPerToken = 4 }: ServerOptions): Format {
  const cache = new Set<string>();
  const count = (text: string) => Math.ceil(Buffer.byteLength(text) / bytesPerToken);

  /** The prompt up to the end of each message. */
  function prefixes(body: any) {
    const head = canonical([body.tools, body.system]);
    let key = digest(body.model, head);
    let tokens = count(head) + (body.tools?.length ? TOOL_PROMPT_TOKENS : 0);
    return (body.messages as any[])
      .map(canonical)
      .map((text) => ({ key: (key = digest(key, text)), tokens: (tokens += count(text)) }));
  }

  function promptTokens(body: any) {
    const all = prefixes(body);
    const whole = all.at(-1)!;
    if (!JSON.stringify(body).includes('"cache_control":')) {
      return { inputTokens: whole.tokens, cacheReadTokens: 0, cacheWriteTokens: 0 };
    }
    const cacheReadTokens = all.findLast(({ key }) => cache.has(key))?.tokens ?? 0;
    cache.add(whole.key);
    return { inputTokens: 0, cacheReadTokens, cacheWriteTokens: whole.tokens - cacheReadTokens };
  }

  const error: Format["error"] = ({ status, type = ERROR_TYPES[status] ?? "api_error", message = type, code }) => ({
    type: "error",
    error: { type, message, details: code && { error_code: code } },
  });

  return {
    api: "anthropic",
    matches: (path) => path.endsWith("/messages"),
    error,

    read({ model, messages, tools = [] }) {
      const fromUser = messages.filter((message: any) => message.role === "user");
      return {
        model,
        step: messages.filter((message: any) => message.role === "assistant").length,
        tools: tools.map((tool: any) => tool.name),
        first: textOf(fromUser[0]),
        last: textOf(fromUser.at(-1)),
        results: ofType(fromUser.at(-1), "tool_result").map((b) => ({ text: textOf(b), isError: Boolean(b.is_error) })),
      };
    },

    refuses({ body, tools }) {
      if (!Number.isInteger(body.max_tokens) || body.max_tokens < 1) return "max_tokens: must be a positive integer";
      if (tools.some((name) => !/^[\w-]{1,128}$/.test(name))) return "tools: names must match ^[a-zA-Z0-9_-]{1,128}$";
      if (new Set(tools).size < tools.length) return "tools: names must be unique";
      if (body.tools?.some(({ input_schema: schema }: any) => schema?.oneOf ?? schema?.allOf ?? schema?.anyOf))
        return "tools: input_schema does not support oneOf, allOf, or anyOf at the top level";
      const tokens = prefixes(body).at(-1)?.tokens ?? 0;
      if (tokens > contextTokens) return `prompt is too long: ${tokens} tokens > ${contextTokens} maximum`;
      return settingsFault(body) ?? historyFault(body.messages);
    },

    send(response, reply, { body, hit }) {
      const content = contentOf(reply, body.messages, hit);
      const wanted = { ...promptTokens(body), outputTokens: count(JSON.stringify(content)), ...reply.usage };
      const cutOff = wanted.outputTokens > body.max_tokens;
      const billed = { ...wanted, outputTokens: Math.min(wanted.outputTokens, body.max_tokens) };
      const stop_reason = cutOff ? "max_tokens" : (reply.stop ?? (reply.calls?.length ? "tool_use" : "end_turn"));
      const usage = {
        input_tokens: billed.inputTokens,
        cache_read_input_tokens: billed.cacheReadTokens,
        cache_creation_input_tokens: billed.cacheWriteTokens,
        output_tokens: billed.outputTokens,
      };
      const message = { id: `msg_${hit}`, type: "message", role: "assistant", model: body.model, stop_sequence: null };
      if (!body.stream) {
        sendJson(response, 200, { ...message, content, stop_reason, usage });
        return billed;
      }
      const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
      if (reply.overload) {
        const begun = reply.overload === "at once" ? [] : [{ type: "message_start", message: opening }];
        streamEvents(response, "error", { content: begun, closing: [], error: error({ status: 529 }) });
        return begun.length > 0 ? { ...billed, outputTokens: 1 } : NO_TOKENS;
      }
      streamEvents(response, reply.fault, {
        content: [
          { type: "message_start", message: opening },
          ...content.flatMap((block, n) => eventsOf(block, n, cutOff && n === content.length - 1)),
        ],
        closing: [
          {
            type: "message_delta",
            delta: { stop_reason, stop_sequence: null },
            usage: { output_tokens: billed.outputTokens },
          },
          { type: "message_stop" },
        ],
        error: error({ status: 529 }),
      });
      return billed;
    },
  };
}
