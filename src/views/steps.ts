// An attempt's transcript, as the live view, the replay and the report show it.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { formatDuration } from "../core/duration.ts";
import type { Attempt } from "../core/state.ts";
import { dollars, plural } from "../core/text.ts";
import type { RunFolder } from "../store/folder.ts";
import { type Entry, transcriptPath } from "../store/transcript.ts";
import { AMOUNTS } from "./account.ts";
import type { Row } from "./screen.ts";
import { inWords, tokenSplit } from "./totals.ts";

export type Step = Required<Pick<Row, "word" | "text" | "tone">> & { at: number };

export const NOT_HERE = "Its briefing and transcript are not here: they stayed on another machine, or were cleaned up.";

/** The text of at most `length` bytes of a file; a negative `from` counts from its end. */
export function readPart(path: string, from: number, length = Infinity): string {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const start = from < 0 ? Math.max(0, size + from) : from;
  if (start >= size) return "";
  const bytes = Buffer.allocUnsafe(Math.min(length, size - start));
  const file = openSync(path, "r");
  const count = readSync(file, bytes, 0, bytes.length, start);
  closeSync(file);
  return bytes.toString("utf8", 0, count);
}

/** The whole entries in that part of a transcript, which may be megabytes long. */
export function entriesIn(folder: RunFolder, n: number, from: number, length?: number): Entry[] {
  return readPart(transcriptPath(folder, n), from, length)
    .split("\n")
    .flatMap((line) => {
      try {
        return line.startsWith("{") ? [JSON.parse(line) as Entry] : [];
      } catch {
        return [];
      }
    });
}

function describeInput(input: unknown): string {
  const text = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  if (typeof input !== "object" || input === null) return text(input);
  return Object.entries(input)
    .map(([name, value]) => (["command", "path", "file_path"].includes(name) ? "" : `${name}: `) + text(value))
    .join("\n");
}

export function stepsOf(entries: readonly Entry[]): Step[] {
  const called = new Map<string, number>();
  const step = (entry: Entry): Omit<Step, "at"> => {
    switch (entry.type) {
      case "text":
        return { word: "says", tone: "dim", text: entry.text };
      case "call":
        called.set(entry.id, entry.at);
        return { word: entry.tool, tone: "strong", text: describeInput(entry.input) };
      case "result": {
        const began = called.get(entry.id);
        const word = `${entry.isError ? "error" : "result"}${began ? ` in ${formatDuration(entry.at - began)}` : ""}`;
        return { word, tone: entry.isError ? "bad" : "good", text: entry.output };
      }
      case "denied":
        return { word: "denied", tone: "bad", text: `${entry.tool}: ${entry.reason}` };
      case "notice":
        return { word: "notice", tone: "warn", text: entry.text };
      case "usage": {
        const { usage, ms } = entry;
        const tokens = tokenSplit(usage).filter(([, count]) => count !== 0);
        const cost = usage.costUsd === null ? "cost unknown" : dollars(usage.costUsd);
        const parts = [usage.model, inWords(tokens, AMOUNTS.tokens) || "no tokens", cost, ms && formatDuration(ms)];
        return { word: "usage", tone: "dim", text: parts.filter(Boolean).join(" · ") };
      }
    }
  };
  return entries.map((entry) => ({ ...step(entry), at: entry.at }));
}

export function describeEffort({ returned, judged, spend }: Attempt): string {
  const parts = [
    returned && `agent ${formatDuration(returned.agentMs)}`,
    judged && `checks ${formatDuration(judged.checksMs)}`,
    spend.tokens > 0 && plural(spend.tokens, "token"),
    spend.priced && !spend.unpriced && dollars(spend.costUsd),
  ];
  return parts.filter(Boolean).join(" · ");
}
