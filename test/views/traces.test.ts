import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Happening } from "../../src/core/events.ts";
import type { Run } from "../../src/run/run.ts";
import { runFolder } from "../../src/store/folder.ts";
import { Journal } from "../../src/store/journal.ts";
import { observers } from "../../src/views/live.ts";
import { traces } from "../../src/views/traces.ts";
import { attempt, eventsOf, goal, redStart, type Story } from "../support/journal.ts";
import { QUICK, runWith } from "../support/scripted.ts";
import { serve } from "../support/serve.ts";
import { enter, world } from "../support/test-world.ts";
import type { World } from "../support/world.ts";

async function collector(w: World, status = 200) {
  const requests: { path?: string; headers: any; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(status).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  w.env.OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return requests;
}

const resourcesIn = (requests: { body: Buffer }[]) =>
  requests.flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans);
const spansIn = (requests: { body: Buffer }[]) =>
  resourcesIn(requests).flatMap((it) => it.scopeSpans.flatMap((scope: any) => scope.spans));
const flat = (attributes: any[]) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

test("a run, its attempt, model calls, tool calls and checks make one trace, with no content", async () => {
  const w = world();
  const requests = await collector(w);
  Object.assign(w.env, { OTEL_EXPORTER_OTLP_PROTOCOL: "http/json", OTEL_SERVICE_NAME: "nightly" });
  const usage = { inputTokens: 100, outputTokens: 7, cacheReadTokens: 50, cacheWriteTokens: 5 };
  await serve(w, [{ calls: [{ name: "bash", input: { command: "echo private words; touch fixed" } }], usage }]);
  const model = "claude-haiku-5-5";
  const { code } = await w.pawl(
    "run",
    "--name",
    "r",
    ...QUICK,
    "--agent",
    "anthropic",
    "--model",
    model,
    "--no-sandbox",
  );
  expect(code).toBe(0);

  const [resources, spans] = [resourcesIn(requests), spansIn(requests)];
  const parentOf = (span: any) => spans.find(({ spanId }) => spanId === span.parentSpanId);
  expect(spans.map((span) => `${parentOf(span)?.name} > ${span.name}`).sort()).toEqual([
    `invoke_agent anthropic > chat ${model}`,
    `invoke_agent anthropic > chat ${model}`,
    "invoke_agent anthropic > check test -f fixed",
    "invoke_agent anthropic > execute_tool bash",
    "invoke_workflow pawl > check test -f fixed",
    "invoke_workflow pawl > invoke_agent anthropic",
    "undefined > invoke_workflow pawl",
  ]);
  for (const span of spans) {
    expect([span.traceId, flat(span.attributes)["pawl.run"]]).toEqual([spans[0].traceId, "r"]);
    const parent = parentOf(span) ?? span;
    expect(BigInt(span.startTimeUnixNano)).toBeGreaterThanOrEqual(BigInt(parent.startTimeUnixNano));
    expect(BigInt(span.endTimeUnixNano)).toBeLessThanOrEqual(BigInt(parent.endTimeUnixNano));
  }
  expect(flat(spans.find(({ name }) => name.startsWith("chat")).attributes)).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "anthropic",
    "gen_ai.request.model": model,
    "gen_ai.usage.input_tokens": 155,
    "gen_ai.usage.cache_read.input_tokens": 50,
    "gen_ai.usage.cache_write.input_tokens": 5,
    "gen_ai.usage.cache_creation.input_tokens": 5,
    "gen_ai.usage.output_tokens": 7,
  });
  expect(flat(resources[0].resource.attributes)["service.name"]).toBe("nightly");
  expect(JSON.stringify(resources)).not.toContain("private words");
});

/** Has the exporter follow a journal to its end. Returns the run's notices. */
async function traced(w: World, story: Story) {
  enter(w);
  vi.stubGlobal("PAWL_VERSION", "0");
  onTestFinished(() => void vi.unstubAllGlobals());
  const folder = runFolder({ root: w.repo, gitDir: join(w.repo, ".git") }, "r");
  const [first, ...rest] = eventsOf(story).map(({ at: _at, ms: _ms, ...happening }) => happening as Happening);
  const journal = new Journal(folder.journal, first);
  const companion = await traces({ state: journal.state, journal, folder } as Run);
  for (const happening of rest) journal.append(happening);
  await companion.end({ outcome: "done", reason: "" });
  journal.close();
  return journal.state.people.notices;
}

test("an examiner's span names the examiner, and not the worker", async () => {
  const w = world();
  const requests = await collector(w);
  w.env.OTEL_EXPORTER_OTLP_PROTOCOL = "http/json";
  const examiner = { use: "anthropic", model: "claude-haiku-5-5" } as const;
  await traced(w, [redStart({ examiner }), attempt(1), goal.red(), attempt(2)]);
  const agents = spansIn(requests)
    .filter(({ name }) => name.startsWith("invoke_agent"))
    .map(({ attributes }) => flat(attributes))
    .map((it) => [it["pawl.role"], it["gen_ai.agent.name"], it["gen_ai.request.model"]]);
  expect(agents).toEqual([
    ["work", "command", undefined],
    ["examine", "anthropic", "claude-haiku-5-5"],
  ]);
});

test("protobuf is the default, headers are sent, and a collector that refuses does not fail the run", async () => {
  const w = world({ fixed: "" });
  const requests = await collector(w, 403);
  w.env.OTEL_EXPORTER_OTLP_HEADERS = "x-team=blue";
  const { code, result } = await runWith(w, [""], ...QUICK);
  const headers = { "content-type": "application/x-protobuf", "x-team": "blue" };
  expect(requests[0]).toMatchObject({ path: "/v1/traces", headers });
  expect([code, result.notices]).toEqual([0, [expect.stringContaining("traces were not sent")]]);
});

test("nothing is sent over gRPC, and a notice says so", async () => {
  const w = world();
  const requests = await collector(w);
  w.env.OTEL_EXPORTER_OTLP_PROTOCOL = "grpc";
  expect([await traced(w, redStart()), requests]).toEqual([[expect.stringContaining("No traces are sent")], []]);
});

test.each([
  [{}, true],
  [{ OTEL_SDK_DISABLED: "true" }, false],
  [{ OTEL_TRACES_EXPORTER: "none" }, false],
])("whether a run with an endpoint and %o is traced", async (env, isTraced) => {
  const w = world();
  Object.assign(w.env, env, { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:9" });
  enter(w);
  expect((await observers({ json: false })).includes(traces)).toBe(isTraced);
});
