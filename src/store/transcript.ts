import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { AgentEvent } from "../core/agent.ts";
import { clip } from "../core/text.ts";
import { readText } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import type { RunFolder } from "./folder.ts";

/** `at` is in epoch milliseconds. */
export type Entry = AgentEvent & { at: number };

const LONGEST_TEXT = 20_000;
const LARGEST_TRANSCRIPT = 16 * 2 ** 20;

export const transcriptPath = (folder: RunFolder, n: number): string => join(folder.attempt(n), "transcript.jsonl");

/** Records an attempt's events, masked and bounded. */
export function transcriptWriter(folder: RunFolder, n: number): (event: AgentEvent) => void {
  mkdirSync(folder.attempt(n), { recursive: true });
  let size = 0;
  const write = (event: AgentEvent): void => {
    const line = JSON.stringify({ ...event, at: Date.now() }, (_, part: unknown) =>
      typeof part === "string" ? clip(redact(part), LONGEST_TEXT) : part,
    );
    appendFileSync(transcriptPath(folder, n), `${line}\n`);
    size += line.length;
  };
  return (event) => {
    if (size > LARGEST_TRANSCRIPT) return;
    write(event);
    if (size > LARGEST_TRANSCRIPT) write({ type: "notice", text: "The transcript is full; the rest is not recorded." });
  };
}

/** Lines that a crash tore are passed over. */
export function readTranscript(folder: RunFolder, n: number): Entry[] {
  return (readText(transcriptPath(folder, n)) ?? "").split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line) as Entry];
    } catch {
      return [];
    }
  });
}
