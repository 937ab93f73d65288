// The built-in agent against a real llama.cpp server. It tests the wire, and says nothing about a model's skill.
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { type Options, prepare } from "../agents/built-in/harness.ts";
import { world } from "../support/test-world.ts";
import { createWorld, until } from "../support/world.ts";

vi.setConfig({ testTimeout: 600_000 });

const { PAWL_LLAMA_SERVER: program, PAWL_LLAMA_MODEL: gguf } = process.env;
if (!program || !gguf)
  throw new Error("Set PAWL_LLAMA_SERVER to llama-server's path, and PAWL_LLAMA_MODEL to a GGUF file.");

const prices = { local: { input: 1, output: 1 } };
const host = createWorld();
let url = "";

beforeAll(async () => {
  const flags = "--host 127.0.0.1 --port 0 --threads 1 --parallel 1 --ctx-size 2048 --temp 0 --metrics --jinja".split(
    " ",
  );
  const template = ["--chat-template-file", join(import.meta.dirname, "tools.jinja")];
  const { seen } = host.spawn([program, "--model", gguf, ...flags, ...template]);
  url = await until(() => /listening on (http:\S+)/.exec(seen.stderr + seen.stdout)?.[1], "llama-server");
  await until(async () => (await fetch(`${url}/health`)).ok, "the model to load");
});
afterAll(() => host.remove());

async function metric(name: string): Promise<number> {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Number(new RegExp(`^llamacpp:${name} (\\S+)`, "m").exec(text)?.[1]);
}

/** So small a model calls no tool unless it must, and may never stop. This changes requests, and never a reply. */
async function steering(change: (body: any, hit: number) => object) {
  const statuses: number[] = [];
  const relay = createServer(async (incoming, response) => {
    const body: any = await json(incoming);
    const onward = request(`${url}${incoming.url}`, { method: "POST" }, (answer) => {
      statuses.push(answer.statusCode!);
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    });
    onward.on("error", () => response.destroy()).end(JSON.stringify({ ...body, ...change(body, statuses.length) }));
    response.on("close", () => onward.destroy());
  });
  await new Promise<void>((resolve) => relay.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void relay.close());
  return { baseUrl: `http://127.0.0.1:${(relay.address() as AddressInfo).port}`, statuses };
}

const example = (id: string) => [
  { role: "assistant", content: [{ type: "tool_use", id, name: "checks", input: {} }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: "Again." }] },
];
const callChecks = (body: any) => ({
  tools: body.tools.filter(({ name }: any) => name === "checks"),
  tool_choice: { type: "any" },
  messages: [{ role: "user", content: "Again." }, ...["a", "b", "c"].flatMap(example)],
  max_tokens: 60,
});
const oneSentence = { stop_sequences: ["."], max_tokens: 100 };

const against = (baseUrl: string, job: Options["job"]) =>
  prepare([], {
    choice: { model: "local", baseUrl, maxTurns: 3 },
    settings: { prices },
    patience: { silenceMs: 500_000 },
    job,
  });

test("a streamed reply is read, and its tokens are the server's own count", async () => {
  const counted = async () => (await metric("prompt_tokens_total")) + (await metric("tokens_predicted_total"));
  const before = await counted();
  const t = await against(url, { briefing: "What is the capital of France?" });
  expect(await t.run()).toEqual({ kind: "finished" });
  expect(t.events).toContainEqual({ type: "text", text: expect.stringMatching(/\w/) });
  expect(t.spent.tokens).toBe((await counted()) - before);
});

test("a call that the server streams is run, and it takes the result back", async () => {
  const { baseUrl, statuses } = await steering((body, hit) => (hit === 0 ? callChecks(body) : oneSentence));
  const t = await against(baseUrl, {});
  await t.run();
  expect(t.events).toContainEqual(expect.objectContaining({ type: "result", output: "1 failure: sum adds" }));
  expect(statuses.slice(0, 2)).toEqual([200, 200]);
});

test("a briefing that overflows the context is known for that, and costs nothing", async () => {
  const t = await against(url, { briefing: "one two three ".repeat(2000) });
  expect([await t.run(), t.spent.tokens]).toEqual([{ kind: "broken", reason: expect.stringContaining("no room") }, 0]);
});

test("a result that overflows the context in mid-conversation is summed up, and the attempt goes on", async () => {
  const { baseUrl, statuses } = await steering((body, hit) => (hit === 0 ? callChecks(body) : oneSentence));
  const t = await against(baseUrl, { runChecks: async () => "1 2 3 ".repeat(500) });
  expect(await t.run()).toEqual({ kind: "finished" });
  expect(statuses.join(" ")).toMatch(/^200 (400 )+200 200/);
  expect(t.notices()).toEqual([expect.stringContaining("Compacted")]);
});

test("an interrupt ends the attempt, and frees the server", async () => {
  const t = await against(url, { briefing: "Count on: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, ".repeat(5) });
  const running = t.run();
  await until(async () => (await metric("requests_processing")) > 0, "the request");
  t.stop.abort();
  expect([await running, t.held.size]).toEqual([{ kind: "finished" }, 0]);
  await until(async () => (await metric("requests_processing")) === 0, "the server to be idle");
});

test("a whole run through the command ends at its ceiling, with the tokens counted", async () => {
  const { baseUrl, statuses } = await steering(() => oneSentence);
  const w = world({ "pawl.yaml": JSON.stringify({ agent: { use: "anthropic", model: "local", baseUrl }, prices }) });
  const { json: result } = await w.pawl("run", "--json", "--no-sandbox", "--check", "false", "--max-iterations", "1");
  expect(result).toMatchObject({ outcome: "ceiling", iterations: 1 });
  expect([statuses[0], result.tokens > 300 && result.tokens < 3 * 2048]).toEqual([200, true]);
});
