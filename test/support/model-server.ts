// A scripted model on loopback. It knows no wire format itself: each is a `Format`, such as ./messages-format.ts.
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import type { Tokens } from "../../src/agents/prices.ts";
import { messagesFormat } from "./messages-format.ts";
import { type Fault, sendJson } from "./wire.ts";

/** What a format reads from a request. */
export interface Conversation {
  model: string;
  /** How many replies the history holds already, so a retry gets the same step. */
  step: number;
  /** Names of the tools on offer. */
  tools: string[];
  /** Text of the first user message, and of the last one. */
  first: string;
  last: string;
  /** Results of the calls in the previous reply. */
  results: { text: string; isError: boolean }[];
}

export interface ModelRequest extends Conversation {
  api: string;
  path: string;
  /** Counts every model request from 0, retries included. */
  hit: number;
  headers: IncomingHttpHeaders;
  body: any;
  bytes: number;
  /** What the request cost, whether or not the client saw the figures. Absent when it got an error status. */
  billed?: Tokens;
  /** Why the server turned it away without asking the script. */
  refused?: string;
}

export interface Reply {
  thinking?: string;
  text?: string;
  calls?: { name: string; input: unknown; [more: string]: unknown }[];
  /** Replaces the stop reason that the content implies. */
  stop?: string;
  /** Replaces counts that would follow from the sizes. Output past the request's limit is still cut off. */
  usage?: Partial<Tokens>;
  /** An HTTP error in place of a reply. */
  error?: { status: number; type?: string; message?: string; code?: string; headers?: Record<string, string> };
  fault?: Fault;
  /** HTTP 200 and then an overload: as the first event, or straight after `message_start`. Messages API only. */
  overload?: "at once" | "after the start";
  /** Accepts the request and never answers. */
  hang?: boolean;
}

/** A list is indexed by `step`, and answers "Finished." past its end. */
export type Script = Reply[] | ((request: ModelRequest) => Reply | Promise<Reply>);

export interface ServerOptions {
  /** Tried before the Messages API. */
  formats?: Format[];
  contextTokens?: number;
  bytesPerToken?: number;
}

export interface Format {
  api: string;
  /** Whether a POST to this path asks for a reply. */
  matches(path: string): boolean;
  read(body: any, path: string): Conversation;
  /** Why the real API would answer 400, if it would. */
  refuses?(request: ModelRequest): string | undefined;
  /** The body of an HTTP error. */
  error(error: NonNullable<Reply["error"]>): unknown;
  /** Answers, and returns what was billed. `streamEvents` of ./wire.ts plays the reply's fault. */
  send(response: ServerResponse, reply: Reply, request: ModelRequest): Tokens;
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;

/** Tests use `serve` from ./serve.ts, which points a world at the server and closes it afterwards. */
export async function startModelServer(script: Script, options: ServerOptions = {}) {
  const formats = [...(options.formats ?? []), messagesFormat(options)];
  const requests: ModelRequest[] = [];

  const server = createServer(async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => undefined);
    if (!raw) return;
    const path = new URL(incoming.url ?? "", "http://127.0.0.1").pathname;
    if (/count_?tokens/i.test(path)) return sendJson(response, 200, { input_tokens: 100, totalTokens: 100 });
    const format = incoming.method === "POST" ? formats.find((each) => each.matches(path)) : undefined;
    if (!format) return sendJson(response, 404, {});

    const { headers } = incoming;
    const plain = headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw;
    const body = JSON.parse(plain.toString());
    const seen = { api: format.api, path, hit: requests.length, headers, body, bytes: plain.length };
    const request: ModelRequest = { ...format.read(body, path), ...seen };
    requests.push(request);

    request.refused = format.refuses?.(request);
    const reply: Reply = request.refused
      ? { error: { status: 400, message: request.refused } }
      : typeof script === "function"
        ? await script(request)
        : (script[request.step] ?? { text: "Finished." });
    if (reply.error) sendJson(response, reply.error.status, format.error(reply.error), reply.error.headers);
    else if (!reply.hang) request.billed = format.send(response, reply, request);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
