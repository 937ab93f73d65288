// OpenAI's Responses API and Gemini's generateContent, as far as Codex and Gemini CLI need them.
import type { Format, Reply } from "./model-server.ts";
import { sendJson, streamEvents } from "./wire.ts";

/** Of a reply's output tokens, this many are reported as reasoning. */
const THOUGHTS = 10;

const billedFor = (reply: Reply) => ({
  inputTokens: 1000,
  outputTokens: 50,
  cacheReadTokens: 0,
  ...reply.usage,
  cacheWriteTokens: 0,
});
const textOf = (parts: any) =>
  typeof parts === "string" ? parts : (parts ?? []).map((part: any) => part.text ?? "").join("\n");

/** `step` counts the calls answered so far, so script one call a reply. An error's `code` is its reset in epoch seconds. */
export const responsesFormat: Format = {
  api: "openai",
  matches: (path) => path.endsWith("/responses"),
  error: ({ type = "invalid_request_error", message = type, code }) => ({
    error: { type, code: type, message, resets_at: code && Number(code) },
  }),

  read({ model, input, tools = [] }) {
    const said = input.filter((item: any) => item.role === "user").map((item: any) => textOf(item.content));
    const outputs = input.filter((item: any) => item.type?.endsWith("_call_output"));
    return {
      model,
      step: outputs.length,
      tools: tools.map((tool: any) => tool.name ?? tool.type),
      first: said.join("\n"),
      last: said.at(-1) ?? "",
      results: outputs.slice(-1).map((item: any) => ({ text: textOf(item.output), isError: false })),
    };
  },

  send(response, reply, { hit, model }) {
    const billed = billedFor(reply);
    const content = [{ type: "output_text", text: reply.text, annotations: [] }];
    const output = [
      ...(reply.text ? [{ type: "message", id: `msg_${hit}`, role: "assistant", content }] : []),
      ...(reply.calls ?? []).map(({ input, ...call }, n) => ({
        ...call,
        id: `fc_${hit}_${n}`,
        call_id: `call_${hit}_${n}`,
        ...(typeof input === "string"
          ? { type: "custom_tool_call", input }
          : { type: "function_call", arguments: JSON.stringify(input) }),
      })),
    ];
    const prompt = billed.inputTokens + billed.cacheReadTokens;
    const usage = {
      input_tokens: prompt,
      input_tokens_details: { cached_tokens: billed.cacheReadTokens },
      output_tokens: billed.outputTokens,
      output_tokens_details: { reasoning_tokens: THOUGHTS },
      total_tokens: prompt + billed.outputTokens,
    };
    const head = { id: `resp_${hit}`, object: "response", model };
    streamEvents(response, reply.fault, {
      content: [
        { type: "response.created", response: head },
        ...output.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
      ],
      closing: [{ type: "response.completed", response: { ...head, status: "completed", output, usage } }],
    });
    return billed;
  },
};

/** An error's `code` is the delay that it asks for, such as "600s". */
export const geminiFormat: Format = {
  api: "gemini",
  matches: (path) => /:(streamG|g)enerateContent$/.test(path),
  error: ({ status, type, message = type, code }) => ({
    error: {
      code: status,
      status: type,
      message,
      details: code ? [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: code }] : [],
    },
  }),

  read({ contents, tools = [] }, path) {
    const fromUser = contents.filter((turn: any) => turn.role === "user");
    const answers = (turn: any) => turn.parts.flatMap((part: any) => part.functionResponse?.response ?? []);
    return {
      model: /models\/([^:]+)/.exec(path)![1],
      step: fromUser.flatMap(answers).length,
      tools: tools.flatMap((tool: any) => tool.functionDeclarations ?? []).map((tool: any) => tool.name),
      first: fromUser.map((turn: any) => textOf(turn.parts)).join("\n"),
      last: textOf(fromUser.at(-1).parts),
      results: answers(fromUser.at(-1)).map((each: any) => ({
        text: each.output ?? each.error,
        isError: !!each.error,
      })),
    };
  },

  send(response, reply, { hit, model, path }) {
    const billed = billedFor(reply);
    const parts = [
      ...(reply.text ? [{ text: reply.text }] : []),
      ...(reply.calls ?? []).map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    const prompt = billed.inputTokens + billed.cacheReadTokens;
    const answer = {
      responseId: `response_${hit}`,
      modelVersion: model,
      candidates: [{ index: 0, finishReason: "STOP", content: { role: "model", parts } }],
      usageMetadata: {
        promptTokenCount: prompt,
        cachedContentTokenCount: billed.cacheReadTokens,
        candidatesTokenCount: billed.outputTokens - THOUGHTS,
        thoughtsTokenCount: THOUGHTS,
        totalTokenCount: prompt + billed.outputTokens,
      },
    };
    if (path.includes(":stream")) streamEvents(response, reply.fault, { content: [], closing: [answer] });
    else sendJson(response, 200, answer);
    return billed;
  },
};
