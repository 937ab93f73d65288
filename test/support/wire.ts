// How every format of the scripted model server writes its answers.
import type { ServerResponse } from "node:http";

/** After the content and before the final usage: the connection is cut, closed, left silent, or sends an error. */
export type Fault = "drop" | "close" | "stall" | "error";

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Server-sent events, named by their `type` if they have one. A fault comes between `content` and `closing`. */
export function streamEvents(
  response: ServerResponse,
  fault: Fault | undefined,
  events: { content: any[]; closing: any[]; error?: any },
) {
  const text = (list: any[]) =>
    list.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(text(events.content), () => fault === "drop" && response.socket?.end());
  if (fault === "close") response.end();
  else if (fault === "error") response.end(text([events.error]));
  else if (!fault) response.end(text(events.closing));
}
