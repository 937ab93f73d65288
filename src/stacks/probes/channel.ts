// Probes run inside a check's own programs. Each writes one file of JSON lines, at once, so that a sudden exit loses nothing.
import * as fs from "node:fs";
import { LINGER_MS, PROBE_FOLDER, type Entry } from "../report.ts";
import { endIfItLingers } from "./linger.ts";

// Tests may replace these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;
// Deno heeds NODE_OPTIONS too, and throws when a variable is read without permission.
const { [PROBE_FOLDER]: folder, [LINGER_MS]: lingerMs }: NodeJS.ProcessEnv = "Deno" in globalThis ? {} : process.env;
const name = `${process.hrtime.bigint().toString().padStart(20, "0")}-${process.pid}.jsonl`;
const LONGEST_TEXT = 8000;

let file: number | undefined;

export const isWanted = folder !== undefined && fs.existsSync(folder);
export const hasBegun = (): boolean => file !== undefined;

export function write(entry: Entry): void {
  const shorten = (_: string, value: unknown): unknown =>
    typeof value === "string" && value.length > LONGEST_TEXT
      ? `${value.slice(0, LONGEST_TEXT / 2)}\n…\n${value.slice(-LONGEST_TEXT / 2)}`
      : value;
  if (file === undefined) return;
  writeSync(file, `${stringify(entry, shorten)}\n`);
  endIfItLingers(entry, Number(lingerMs));
}

/** Starts this process's report. */
export function begin(tool: string): void {
  if (file !== undefined) return write({ finished: false });
  file = openSync(`${folder}/${name}`, "a");
  write({ tool });
  stopProbing();
}

/** What this process starts from now on is under test. */
export function stopProbing(): void {
  delete process.env[PROBE_FOLDER];
  const options = process.env.NODE_OPTIONS?.replace(process.env.PAWL_NODE_OPTION ?? "", "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
}

export interface Thrown {
  name?: string;
  message?: string;
  stack?: string;
  diff?: string;
  cause?: unknown;
}

/** Anything at all may be thrown. */
export function describe(error: unknown): { message: string; detail: string } {
  const { message = typeof error === "string" ? error : "", stack = "", diff }: Thrown = Object(error);
  const [text, trace] = [String(message), String(stack)];
  return { message: text, detail: [trace.includes(text) ? "" : text, diff, trace].filter(Boolean).join("\n") };
}

/** Calls `listener` with every event of every emitter that inherits from `prototype`. */
export function overhear(prototype: NodeJS.EventEmitter, listener: (type: string, ...args: never[]) => void): void {
  const parent = Object.getPrototypeOf(prototype) as NodeJS.EventEmitter;
  Object.defineProperty(prototype, "emit", {
    configurable: true,
    writable: true,
    value(this: NodeJS.EventEmitter, type: string | symbol, ...args: never[]): boolean {
      if (typeof type === "string") listener(type, ...args);
      return parent.emit.call(this, type, ...args);
    },
  });
}
