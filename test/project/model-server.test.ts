import Anthropic from "@anthropic-ai/sdk";
import { expect, test } from "vitest";
import type { Script, ServerOptions } from "../support/model-server.ts";
import { serve } from "../support/serve.ts";
import { enter, world } from "../support/test-world.ts";

async function connect(script: Script, options?: ServerOptions) {
  const w = world({}, { commit: false });
  const server = await serve(w, script, options);
  enter(w);
  const client = new Anthropic({ maxRetries: 0 });
  const send = (messages: any[], more = {}) =>
    client.messages.stream({ model: "m", max_tokens: 100, messages, ...more }).finalMessage();
  return { server, send };
}

const hello = { role: "user", content: "hello" };
const result = (id: string) => ({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content: "ok" }] });

test("refuses the histories that the real API refuses", async () => {
  const { send } = await connect([{ thinking: "hm", calls: [{ name: "t", input: {} }] }], { contextTokens: 500 });
  const reply = { role: "assistant", content: (await send([hello])).content };
  await expect(send([hello, reply, result("toolu_0_0")])).resolves.toMatchObject({ stop_reason: "end_turn" });
  await expect(send([hello, reply, hello])).rejects.toThrow("without `tool_result`");
  await expect(send([hello, reply, result("other")])).rejects.toThrow("unexpected `tool_use_id`");
  await expect(send([{ ...hello, content: "hi" }, reply, result("toolu_0_0")])).rejects.toThrow("have changed");
  await expect(send([{ ...hello, content: "x".repeat(4000) }])).rejects.toThrow("prompt is too long");
});

test("cuts a reply off at max_tokens, and reads a repeated prefix from the cache", async () => {
  const { send, server } = await connect(() => ({ text: "x".repeat(4000) }));
  const cached = { cache_control: { type: "ephemeral" } };
  expect(await send([hello], cached)).toMatchObject({ stop_reason: "max_tokens", usage: { output_tokens: 100 } });
  await send([hello, { role: "assistant", content: "x" }, hello], cached);
  const [first, second] = server.requests.map((request) => request.billed!);
  expect(first.cacheWriteTokens).toBeGreaterThan(0);
  expect(second.cacheReadTokens).toBe(first.cacheWriteTokens);
});

test.each(["drop", "close", "error"] as const)("a stream with the fault %s fails, and is billed", async (fault) => {
  const { send, server } = await connect([{ text: "half", fault }]);
  await expect(send([hello])).rejects.toThrow();
  expect(server.requests[0].billed?.outputTokens).toBeGreaterThan(0);
});
