// Against the protocol's reference server, and against servers made with its official SDK.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { contextCost } from "../../../src/agents/anthropic/context-cost.ts";
import { alive, ROOT } from "../../support/world.ts";
import { attempt, call, NO_RULES, prepare, settingsWith } from "./harness.ts";

const EVERYTHING = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");

/** An HTTP server whose tools answer with their name and the Authorization header. */
async function httpServer(names: string[]) {
  const authorizations: unknown[] = [];
  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    authorizations.push(request.headers.authorization);
    const server = new McpServer({ name: "test", version: "1" });
    for (const name of names) {
      server.registerTool(name, { description: `Does the work called ${name}.` }, () => ({
        content: [{ type: "text", text: `${name} ${request.headers.authorization}` }],
      }));
    }
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await new Promise<void>((resolve) => http.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void http.close());
  return { url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`, authorizations };
}

test("the reference server works over stdio, from .mcp.json at the baseline, and ends with the attempt", async () => {
  const use = (name: string, input?: unknown) => call("call_tool", { name: `mcp__all__${name}`, input });
  const all = {
    command: "sh",
    args: ["-c", 'echo $$ > pid; exec node "$0" stdio', EVERYTHING],
    env: { A: "${UNSET:-b}" },
  };
  const script = [
    call("find_tool", { query: "sum of two numbers" }),
    use("get-sum", { a: 2, b: 3 }),
    use("get-sum", { a: "two" }),
    use("get-env"),
    use("get-tiny-image"),
    use("echo", { message: "hi" }),
    use("nothing"),
  ];
  const t = await prepare(script, {
    files: { ".mcp.json": JSON.stringify({ mcpServers: { all } }) },
    settings: { permissions: { ...NO_RULES, deny: ["mcp__all__echo"] } },
  });
  t.w.write({ ".mcp.json": "{}" });
  await t.run();
  const [found, sum, mistake, env, image, denied, unknown] = t.results();
  expect(t.requests[0].tools.slice(-2)).toEqual(["find_tool", "call_tool"]);
  expect(JSON.parse(found.text.split("\n")[0])).toMatchObject({
    name: "mcp__all__get-sum",
    input_schema: { required: ["a", "b"] },
  });
  expect(sum).toEqual({ text: "The sum of 2 and 3 is 5.", isError: false });
  expect(mistake).toEqual({ text: expect.stringContaining("expected number"), isError: true });
  expect([JSON.parse(env.text).A, env.text.includes("ANTHROPIC_API_KEY")]).toEqual(["b", false]);
  expect(image.text).toContain("[image content is not shown]");
  expect([denied.text, unknown.text]).toEqual([
    expect.stringContaining("denies"),
    expect.stringContaining("find_tool"),
  ]);
  expect(alive(Number(t.w.read("pid")))).toBe(false);
});

test("a few tools over HTTP are offered directly, under names that the API accepts", async () => {
  const { url, authorizations } = await httpServer(["a.b", "x".repeat(100)]);
  const mcp = { web: { url, headers: { Authorization: "Bearer ${WEB}" } } };
  const t = await prepare(({ step, tools }) => (step < 2 ? call(tools.at(step - 2)!) : {}), { settings: { mcp } });
  vi.stubEnv("WEB", "open-sesame-1234");
  await t.run();
  expect(t.requests[0].tools.slice(-2)).toEqual(["mcp__web__a_b", expect.stringMatching(/^mcp__web__\w{54}$/)]);
  expect(authorizations[0]).toBe("Bearer open-sesame-1234");
  expect(t.results().map(({ text }) => text)).toEqual(["a.b Bearer [secret AUTH]", expect.stringMatching(/^x{100} /)]);
});

test("200 tools add under 1 kB to a request", async () => {
  const { url } = await httpServer(Array.from({ length: 200 }, (_, n) => `job${n}`));
  const settings = { mcp: { many: { url } } };
  const script = [call("find_tool", { query: "work job137" }), call("call_tool", { name: "mcp__many__job137" })];
  const [plain, t] = [await attempt([]), await attempt(script, { settings })];
  expect(t.requests[0].bytes - plain.requests[0].bytes).toBeLessThan(1000);
  expect(t.results().map(({ text }) => text.slice(0, 27))).toEqual(['{"name":"mcp__many__job137"', "job137 undefined"]);
  expect(await contextCost(settingsWith(settings), t.w.repo, "")).toContainEqual({
    part: "tool find_tool",
    bytes: expect.any(Number),
  });
});

test("measuring the context starts no server outside a sandbox that is wanted", async () => {
  const { w } = await prepare([]);
  const sandbox = { network: true, write: [], hide: [] };
  const settings = settingsWith({ sandbox, mcp: { own: { command: "touch", args: ["started"] } } });
  const parts = await contextCost(settings, w.repo, "");
  expect([parts.at(-1), w.exists("started")]).toEqual([{ part: expect.stringContaining("left out"), bytes: 0 }, false]);
});

test("a server that cannot start is reported, and the attempt goes on", async () => {
  const mcp = { gone: { command: "no-such-server" }, unset: { url: "${UNSET}" }, odd: {} as any };
  const { ending, notices } = await attempt([], { settings: { mcp }, files: { ".mcp.json": "{" } });
  expect(ending.kind).toBe("finished");
  expect(notices().sort()).toEqual([
    expect.stringMatching(/^\.mcp\.json is left out/),
    expect.stringMatching(/"gone" is left out.*no-such-server.*not found/),
    expect.stringMatching(/"odd" is left out.*"command"/),
    expect.stringMatching(/"unset" is left out.*UNSET/),
  ]);
});
