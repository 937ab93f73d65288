// The history of one conversation. The API binds each thinking block to the messages before it, so text is masked
// once, as it is added, and what has been answered never changes.
import type Anthropic from "@anthropic-ai/sdk";
import { readText, writeWhole } from "../../system/files.ts";
import { redactedJson } from "../../system/secrets.ts";
import { WORDING } from "./wording.ts";

export type Block = Anthropic.ContentBlockParam;

export interface Message {
  role: "user" | "assistant";
  content: Block[];
}

interface Saved {
  system: string;
  /** What survives a compaction word for word: the briefing and the messages heard. */
  brief: Block[];
  messages: Message[];
  turns: number;
  /** The size of the last prompt that was answered, and the API's count of it and its reply. */
  counted?: { bytes: number; tokens: number };
}

export function textOf(content: readonly Block[]): string {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export function callsOf(content: readonly Block[]): Anthropic.ToolUseBlockParam[] {
  return content.filter((block) => block.type === "tool_use");
}

/** Without secrets, and without the lone surrogates for which the API refuses a whole request. */
export function masked<T>(value: T): T {
  return JSON.parse(redactedJson(value), (_, part: unknown) =>
    typeof part === "string" ? Buffer.from(part).toString() : part,
  ) as T;
}

/** The API refuses blank text, and a thinking block that masking has changed. */
function sendable(block: Block): Block[] {
  if (block.type === "text") return block.text.trim() ? [masked({ type: "text", text: block.text })] : [];
  if (block.type === "tool_use")
    return [masked({ type: "tool_use", id: block.id, name: block.name, input: block.input })];
  const signed = block.type === "thinking" || block.type === "redacted_thinking";
  return signed && redactedJson(block) !== JSON.stringify(block) ? [] : [masked(block)];
}

/** The messages with more content. Roles keep alternating, which some servers insist on. */
export function extended(messages: readonly Message[], role: Message["role"], blocks: readonly Block[]): Message[] {
  const content = blocks.flatMap(sendable);
  const last = messages.at(-1);
  if (last?.role === role) return messages.with(-1, { role, content: [...last.content, ...content] });
  return content.length > 0 ? [...messages, { role, content }] : [...messages];
}

function sectionsOf(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block) => textOf([block]).split(/\n\n(?=#)/)).map((section) => section.trim());
}

export class Transcript {
  readonly state: Saved;
  readonly #file?: string;

  /** Goes on from `file` if it exists, and keeps it up to date. */
  constructor(system: string, briefing: string, file?: string) {
    this.#file = file;
    const saved = file && readText(file);
    const brief = sendable({ type: "text", text: briefing });
    this.state = saved
      ? (JSON.parse(saved) as Saved)
      : { system: masked(system), brief, messages: [{ role: "user", content: brief }], turns: 0 };
    if (!saved) return;
    const unanswered = callsOf(this.lastReply()).map(({ id }): Block => {
      return { type: "tool_result", tool_use_id: id, content: WORDING.unfinished, is_error: true };
    });
    this.add("user", [...unanswered, { type: "text", text: WORDING.resumed }]);
    // While the agent was stopped, a person may have sent a message, edited the prompt or raised a ceiling.
    const known = new Set(sectionsOf(this.state.brief));
    const changed = sectionsOf(brief).filter((section) => !known.has(section));
    if (changed.length > 0) this.hear([WORDING.changed, ...changed].join("\n\n"));
  }

  add(role: Message["role"], blocks: readonly Block[]): void {
    this.state.messages = extended(this.state.messages, role, blocks);
    if (this.#file) writeWhole(this.#file, JSON.stringify(this.state));
  }

  tell(text: string): void {
    this.add("user", [{ type: "text", text }]);
  }

  hear(message: string): void {
    const blocks = sendable({ type: "text", text: `${WORDING.heard}\n${message}` });
    this.state.brief = [...this.state.brief, ...blocks];
    this.add("user", blocks);
  }

  /** Replaces the history with the brief and a summary. */
  restart(summary: string): void {
    this.state.messages = [{ role: "user", content: this.state.brief }];
    this.state.counted = undefined;
    this.tell(`${WORDING.summary}\n\n${summary}`);
  }

  /** What the model said, if it spoke last. */
  lastReply(): Block[] {
    const last = this.state.messages.at(-1);
    return last?.role === "assistant" ? last.content : [];
  }
}
