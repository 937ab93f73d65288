// What the specification asks of a client, against servers written from its text and not with its SDK.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { attempt, call } from "./harness.ts";

const serverInfo = { name: "test", version: "1" };
const capabilities = { tools: {} };
const initialize = { result: { protocolVersion: "2025-11-25", capabilities, serverInfo } };
const listing = (name: string, schema = {}, more = {}) => ({
  result: { tools: [{ name, inputSchema: { type: "object", ...schema } }], ...more },
});

/** Runs an attempt that calls the tool `a`. */
async function against(answer: (method: string, params: any) => object, isForgotten = () => false) {
  const deleted: unknown[] = [];
  const http = createServer(async (request, response) => {
    if (request.method === "DELETE") deleted.push(request.headers["mcp-session-id"]);
    if (request.method !== "POST") return void response.writeHead(405).end();
    const { id, method, params } = JSON.parse(await text(request));
    if (id === undefined) return void response.writeHead(202).end();
    if (method === "tools/call" && isForgotten()) return void response.writeHead(404).end();
    const reply =
      method === "tools/call"
        ? { result: { resultType: "complete", content: [{ type: "text", text: "Called." }] } }
        : answer(method, params);
    const headers = { "content-type": "application/json", "mcp-session-id": "one" };
    response.writeHead("error" in reply ? 400 : 200, headers).end(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });
  await new Promise<void>((resolve) => http.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void http.close());
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  return { deleted, ...(await attempt([call("mcp__s__a")], { settings: { mcp: { s: { url } } } })) };
}

test("every page of tools is read, and the session is ended", async () => {
  const t = await against((method, params) =>
    method === "initialize" ? initialize : params?.cursor ? listing("a") : listing("b", {}, { nextCursor: "2" }),
  );
  expect([t.requests[0].tools.slice(-2), t.deleted]).toEqual([["mcp__s__b", "mcp__s__a"], ["one"]]);
});

test("a schema that the Messages API would refuse does not end the run", async () => {
  const t = await against((method) =>
    method === "initialize" ? initialize : listing("a", { anyOf: [{ required: ["x"] }] }),
  );
  expect(t.results()).toEqual([{ text: "Called.", isError: false }]);
});

test("a session that the server has forgotten is begun again", async () => {
  let sessions = 0;
  const t = await against(
    (method) => (method === "initialize" ? (sessions++, initialize) : listing("a")),
    () => sessions === 1,
  );
  expect([sessions, t.results()]).toEqual([2, [{ text: "Called.", isError: false }]]);
});

test("tools whose names differ only by a dot are both offered", async () => {
  const t = await against((method, params) =>
    method === "initialize" ? initialize : params?.cursor ? listing("a_b") : listing("a.b", {}, { nextCursor: "2" }),
  );
  expect(t.requests[0].tools.slice(-2)).toEqual([expect.stringMatching(/^mcp__s__a_b_\w{6}$/), "mcp__s__a_b"]);
});

test.each([
  {
    code: -32_022,
    message: "Unsupported protocol version",
    data: { supported: ["2026-07-28"], requested: "2025-11-25" },
  },
  { code: -32_020, message: "Header mismatch" },
])("a server of the 2026-07-28 revision alone is used, when it refuses with $message", async (error) => {
  const supported = ["2026-07-28"];
  const modern = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  const t = await against((method) => {
    if (method === "initialize") return { error };
    return method === "server/discover"
      ? { result: { ...modern, supportedVersions: supported, capabilities, serverInfo } }
      : listing("a", {}, modern);
  });
  expect([t.notices(), t.results()]).toEqual([[], [{ text: "Called.", isError: false }]]);
});

test("a server on stdio has its input closed before it is stopped", async () => {
  const server = `const lines = require("readline").createInterface({ input: process.stdin });
    lines.on("close", () => fs.writeFileSync("closed", "")).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      const reply = method === "initialize" ? ${JSON.stringify(initialize)} : ${JSON.stringify(listing("a"))};
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
    });
    process.on("SIGTERM", () => undefined);`;
  const { w } = await attempt([], { settings: { mcp: { s: { command: "node", args: ["-e", server] } } } });
  expect(w.exists("closed")).toBe(true);
});

/** A server on stdio of the 2026-07-28 revision alone, which exits at its first call. */
const CRASHING = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (method === "tools/call" && !fs.existsSync("crashed")) process.exit(fs.writeFileSync("crashed", ""));
  const result = { resultType: "complete", ttlMs: 0, cacheScope: "private", ...{
    "server/discover": ${JSON.stringify({ supportedVersions: ["2026-07-28"], capabilities, serverInfo })},
    "tools/list": ${JSON.stringify(listing("a").result)},
    "tools/call": { content: [{ type: "text", text: "Called." }] },
  }[method] };
  const reply = method === "initialize" ? { error: { code: -32602, message: "Invalid params" } } : { result };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});`;

test("a server on stdio that has crashed is started again, and the call that it lost is not repeated", async () => {
  const mcp = { s: { command: "node", args: ["-e", CRASHING] } };
  const t = await attempt([call("mcp__s__a"), call("mcp__s__a")], { settings: { mcp } });
  expect(t.results()).toMatchObject([{ isError: true }, { text: "Called.", isError: false }]);
});
