// The connection to one MCP server. The client library is large, so this module is loaded only when there is one.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolResult,
  Client,
  deserializeMessage,
  serializeMessage,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/text.ts";
import { proxiedFetch } from "../../system/http.ts";
import { lines } from "../../system/output.ts";
import { learnSecrets, redact } from "../../system/secrets.ts";
import { type Launch, start } from "../../system/spawn.ts";
import type { Connection, McpJob } from "./mcp.ts";
import type { Tool } from "./tools/tool.ts";

const CONNECT_MS = 60_000;
const CALL_MS = 600_000;
const GOODBYE_MS = 300;
const LONGEST_NAME = 64;

/** MCP allows these, and the Messages API refuses every request that has one. The server still checks them. */
const REFUSED_AT_THE_TOP = { $schema: undefined, oneOf: undefined, anyOf: undefined, allOf: undefined };

const expanded = z.string().transform((text) =>
  text.replaceAll(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
    const value = process.env[name] || (fallback ?? process.env[name]);
    if (value === undefined) throw new Error(`it needs the variable ${name}, which is not set`);
    return value;
  }),
);
const values = z.record(z.string(), expanded).default({});
const SERVER = z.union([
  z.object({ command: expanded, args: z.array(expanded).default([]), env: values }),
  z.object({ url: expanded, headers: values }),
]);

/** From the revision of 2026-07-28 on, a server may refuse `initialize`. Some older ones never answer the newer greeting. */
export async function connect(name: string, entry: unknown, job: McpJob): Promise<Connection> {
  try {
    return await connectAs("legacy", name, entry, job);
  } catch (error) {
    if (!/protocol version|method not found|-32022|-32601/i.test(messageOf(error))) throw error;
    return connectAs("auto", name, entry, job);
  }
}

async function connectAs(mode: "legacy" | "auto", name: string, entry: unknown, job: McpJob): Promise<Connection> {
  const { cwd, sandbox, signal } = job;
  const server = SERVER.safeParse(entry).data;
  if (!server) throw new Error('it needs "command" (with "args" and "env") or "url" (with "headers"), all as text');
  for (const [key, value] of Object.entries("url" in server ? server.headers : server.env)) {
    const variable = key.replaceAll("-", "_").replace(/^authorization$/i, "AUTH");
    learnSecrets({ [variable]: value.replace(/^(Bearer|Basic) /, "") });
  }

  let complaints = "";
  const transport =
    "url" in server
      ? new StreamableHTTPClientTransport(new URL(server.url), {
          requestInit: { headers: server.headers },
          fetch: proxiedFetch,
        })
      : overStdio(
          { command: [server.command, ...server.args], cwd, env: { ...job.env, ...server.env }, sandbox, signal },
          (line) => (complaints = `${complaints} ${redact(line)}`.slice(-200)),
        );
  const client = new Client({ name: "pawl", version: "1" }, { versionNegotiation: { mode }, logger: {} });
  const close = async (): Promise<void> => {
    if (transport instanceof StreamableHTTPClientTransport)
      await Promise.race([transport.terminateSession().catch(() => undefined), sleep(GOODBYE_MS)]);
    await transport.close();
  };
  try {
    await client.connect(transport, { signal, timeout: CONNECT_MS });
    const listed = await client.listTools(undefined, { signal, timeout: CONNECT_MS });
    const tools = listed.tools.map(({ name: own, description, inputSchema }): Tool => {
      const tool = toolName(name, own);
      return {
        definition: { name: tool, description, input_schema: { ...inputSchema, ...REFUSED_AT_THE_TOP } },
        prepare(given) {
          const input = z.looseObject({}).parse(given);
          const run = async (): Promise<string> =>
            textIn(await client.callTool({ name: own, arguments: input }, { signal, timeout: CALL_MS }));
          return { tool, input, run };
        },
      };
    });
    return { tools, close };
  } catch (error) {
    await close();
    throw new Error(`${messageOf(error)}${complaints && `. It printed:${complaints}`}`);
  }
}

/** Within what the API allows of a name. */
function toolName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  const plain = name.replaceAll(/[^\w-]/g, "_");
  return plain.length <= LONGEST_NAME ? plain : `${plain.slice(0, LONGEST_NAME - 7)}_${digest(name).slice(0, 6)}`;
}

function textIn({ content, structuredContent, isError }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    return part.type === "resource_link" ? part.uri : `[${part.type} content is not shown]`;
  });
  const text = parts.join("\n") || (JSON.stringify(structuredContent) ?? "");
  if (isError) throw new Error(text);
  return text;
}

/** The library's own transport would start the server outside the sandbox, and let it outlive a crash. */
function overStdio(launch: Launch, onStderr: (line: string) => void): Transport {
  const server = start(launch);
  const transport: Transport = {
    async start() {
      const messages = lines((line) => {
        try {
          transport.onmessage?.(deserializeMessage(line));
        } catch {
          onStderr(line); // Some servers log to stdout.
        }
      });
      const complaints = lines(onStderr);
      server.stdout.on("data", (chunk: Buffer) => messages.write(chunk));
      server.stderr.on("data", (chunk: Buffer) => complaints.write(chunk));
      void server.exit.then(() => transport.onclose?.());
    },
    async send(message) {
      server.stdin.write(serializeMessage(message));
    },
    async close() {
      server.stdin.end();
      await Promise.race([server.exit, sleep(GOODBYE_MS)]);
      server.stop();
      await server.exit;
    },
  };
  return transport;
}
