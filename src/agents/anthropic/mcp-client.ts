// The connection to one MCP server. The client library is large, so this module is loaded only when there is one.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolResult,
  Client,
  deserializeMessage,
  type ListToolsResult,
  ProtocolError,
  SdkHttpError,
  serializeMessage,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import * as z from "zod";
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

type Server = z.infer<typeof SERVER>;

/** One greeting's worth of a server: a process on stdio, or a session over HTTP. */
interface Session {
  client: Client;
  listed: ListToolsResult["tools"];
  close(): Promise<void>;
}

function serverIn(entry: unknown): Server {
  const server = SERVER.safeParse(entry).data;
  if (!server) throw new Error('it needs "command" (with "args" and "env") or "url" (with "headers"), all as text');
  for (const [key, value] of Object.entries("url" in server ? server.headers : server.env)) {
    const variable = key.replaceAll("-", "_").replace(/^authorization$/i, "AUTH");
    learnSecrets({ [variable]: value.replace(/^(Bearer|Basic) /, "") });
  }
  return server;
}

export async function connect(name: string, entry: unknown, job: McpJob): Promise<Connection> {
  const server = serverIn(entry);
  let session = await open(server, job);

  async function call(request: { name: string; arguments: Record<string, unknown> }): Promise<CallToolResult> {
    const send = (): Promise<CallToolResult> =>
      session.client.callTool(request, { signal: job.signal, timeout: CALL_MS });
    const again = async (): Promise<CallToolResult> => {
      await session.close();
      session = await open(server, job);
      return send();
    };
    const { transport } = session.client;
    if (!transport) return again(); // The server has exited since the last call.
    // A server that has forgotten the session answers 404, and has run nothing.
    return send().catch((error: unknown) =>
      error instanceof SdkHttpError && error.status === 404 && transport.sessionId ? again() : Promise.reject(error),
    );
  }

  const all = session.listed.map((each) => each.name);
  const tools = session.listed.map(({ name: own, description, inputSchema }): Tool => {
    const tool = toolName(name, own, all);
    return {
      definition: { name: tool, description, input_schema: { ...inputSchema, ...REFUSED_AT_THE_TOP } },
      prepare(given) {
        const input = z.looseObject({}).parse(given);
        return { tool, input, run: async () => textIn(await call({ name: own, arguments: input })) };
      },
    };
  });
  return { tools, close: () => session.close() };
}

/**
 * From the revision of 2026-07-28 on, a server may refuse `initialize`, with any code. That greeting still goes first,
 * because some older servers never answer the newer one.
 */
async function open(server: Server, job: McpJob): Promise<Session> {
  try {
    return await openAs("legacy", server, job);
  } catch (error) {
    const { cause } = error as Error;
    if (!(cause instanceof ProtocolError || (cause instanceof SdkHttpError && cause.status === 400))) throw error;
    return openAs("auto", server, job);
  }
}

async function openAs(mode: "legacy" | "auto", server: Server, job: McpJob): Promise<Session> {
  const { cwd, sandbox, signal } = job;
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
    const { tools } = await client.listTools(undefined, { signal, timeout: CONNECT_MS });
    return { client, listed: tools, close };
  } catch (error) {
    await close();
    throw new Error(`${messageOf(error)}${complaints && `. It printed:${complaints}`}`, { cause: error });
  }
}

const plainly = (name: string): string => name.replaceAll(/[^\w-]/g, "_");

/** Within what the API allows of a name. MCP allows dots too, so `a.b` must be told from an `a_b` among `all`. */
function toolName(server: string, tool: string, all: string[]): string {
  const name = `mcp__${server}__${tool}`;
  const plain = plainly(name);
  const isShared = tool !== plainly(tool) && all.some((other) => other !== tool && plainly(other) === plainly(tool));
  if (plain.length <= LONGEST_NAME && !isShared) return plain;
  return `${plain.slice(0, LONGEST_NAME - 7)}_${digest(name).slice(0, 6)}`;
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
