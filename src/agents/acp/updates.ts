// Turns a session's updates into pawl's events, and its tool calls into what the permission rules judge.
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { AgentEvent } from "../../core/agent.ts";
import { shellWord } from "../../core/text.ts";
import type { Action } from "../anthropic/tools/tool.ts";

type Deed = Pick<Action, "tool" | "input">;

const FILE_TOOLS: Record<string, string> = {
  read: "read",
  search: "search",
  edit: "edit",
  delete: "write",
  move: "write",
};
const text = z.string().optional().catch(undefined);
const rawInput = z
  .object({
    command: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .catch(undefined),
    file_path: text,
    filePath: text,
    path: text,
  })
  .catch({});

/** The protocol gives a kind and a title. The arguments are each agent's own, and optional. */
export function deedsOf(call: ToolCallUpdate): [Deed, ...Deed[]] {
  const { command, ...named } = rawInput.parse(call.rawInput);
  if (call.kind === "execute") {
    const line = Array.isArray(command) ? command.map(shellWord).join(" ") : (command ?? call.title ?? "");
    return [{ tool: "bash", input: { command: line } }];
  }
  const tool = FILE_TOOLS[call.kind ?? ""];
  const input = z.looseObject({}).catch({}).parse(call.rawInput);
  const paths = new Set([
    ...(call.locations ?? []).map(({ path }) => path),
    ...(call.content ?? []).flatMap((part) => (part.type === "diff" ? [part.path] : [])),
    ...Object.values(named).flatMap((path) => path ?? []),
  ]);
  const [first, ...rest] = tool ? [...paths].map((path) => ({ tool, input: { ...input, path } })) : [];
  const whole = { tool: tool ?? call.name ?? call.kind ?? "other", input: { title: call.title, ...input } };
  return [first ?? whole, ...rest];
}

function outputOf({ content, rawOutput }: ToolCallUpdate): string {
  const parts = (content ?? []).flatMap((part) => {
    if (part.type === "diff") return [part.newText];
    return part.type === "content" && part.content.type === "text" ? [part.content.text] : [];
  });
  return parts.join("\n") || (typeof rawOutput === "string" ? rawOutput : (JSON.stringify(rawOutput) ?? ""));
}

export class Updates {
  readonly #emit: (event: AgentEvent) => void;
  readonly #running = new Map<string, ToolCallUpdate>();
  readonly #announced = new Set<string>();
  readonly #refused = new Set<string>();
  #text = "";

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  take(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      this.#text += update.content.text;
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return;
    if (this.#refused.has(update.toolCallId)) return;
    const call = this.merged(update);
    const { toolCallId: id, status } = call;
    const isOver = status === "completed" || status === "failed";
    // The arguments of a call may come only in a later update.
    const hasInput = Object.keys(Object(call.rawInput) as object).length > 0;
    const runsWithoutInput = status === "in_progress" && call.rawInput === undefined;
    const isKnown = isOver || hasInput || runsWithoutInput;
    if (isKnown && !this.#announced.has(id)) {
      this.#announced.add(id);
      this.#emit({ type: "call", id, ...deedsOf(call)[0] });
    }
    if (!isOver) return;
    this.#running.delete(id);
    this.#announced.delete(id);
    this.#emit({ type: "result", id, output: outputOf(call), isError: status === "failed" });
  }

  /** The call with all that is known of it: an update has only the fields that changed. */
  merged(update: ToolCallUpdate): ToolCallUpdate {
    this.flush();
    const changed = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = {
      ...this.#running.get(update.toolCallId),
      ...Object.fromEntries(changed),
      toolCallId: update.toolCallId,
    };
    this.#running.set(call.toolCallId, call);
    return call;
  }

  /** Not every agent says that a refused call has ended, and asking for it again and again is a rut too. */
  refuse({ toolCallId }: ToolCallUpdate): void {
    this.take({ sessionUpdate: "tool_call_update", toolCallId, status: "failed" });
    this.#refused.add(toolCallId);
  }

  /** Text comes in chunks, and a secret can be masked only when it is whole. */
  flush(): void {
    if (this.#text.trim()) this.#emit({ type: "text", text: this.#text });
    this.#text = "";
  }
}
