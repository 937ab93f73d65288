// What becomes of a program's output. Memory stays bounded however much it prints.
import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { redact } from "./secrets.ts";

const NEWLINE = 10;
const KEPT_AT_EACH_END = 1 << 20;
const LONGEST_LINE = 8 << 20;

const COLLECT_EVERY = 4 << 20;
let collect: ((options: { type: "minor" }) => void) | undefined;

/** Node reads each chunk into new memory, and left to itself lets tens of MiB of those pile up. */
function freeChunks(): void {
  if (!collect) setFlagsFromString("--expose-gc");
  (collect ??= runInNewContext("gc") as NonNullable<typeof collect>)({ type: "minor" });
}

export interface Sink<T = void> {
  write(chunk: Buffer): void;
  end(): T;
}

/** Calls `onLine` with each line. One longer than 8 MiB is passed over. */
export function lines(onLine: (line: string) => void): Sink {
  let held: Buffer[] = [];
  let length = 0;
  const hold = (part: Buffer): void => {
    length += part.length;
    if (length > LONGEST_LINE) held = [];
    else held.push(part);
  };
  const flush = (last: Buffer): void => {
    const all = Buffer.concat([...held, last])
      .toString()
      .replace(/\r$/, "")
      .split(/\r?\n/);
    const tooLong = length > LONGEST_LINE;
    [held, length] = [[], 0];
    for (const line of tooLong ? all.slice(1) : all) onLine(line);
  };
  return {
    write(chunk) {
      const end = chunk.lastIndexOf(NEWLINE);
      if (end >= 0) flush(chunk.subarray(0, end));
      hold(chunk.subarray(end + 1));
    },
    end: () => (length > 0 ? flush(Buffer.alloc(0)) : undefined),
  };
}

/** Keeps the first and last MiB without colour and with secrets masked, and returns them. The first reaches `path` as it comes. */
export function boundedLog(path?: string): Sink<string> {
  if (path) mkdirSync(dirname(path), { recursive: true });
  const file = path ? openSync(path, "w") : undefined;
  const held: Buffer[] = [];
  let text = "";
  let written = 0;
  let heldBytes = 0;
  let dropped = 0;
  const keep = (part: string): void => {
    const masked = redact(stripVTControlCharacters(part));
    text += masked;
    if (file !== undefined) writeSync(file, masked);
  };
  return {
    write(chunk) {
      // Only whole lines are written, so that a secret is never split between two writes.
      const whole = written + heldBytes < KEPT_AT_EACH_END && dropped === 0 ? chunk.lastIndexOf(NEWLINE) + 1 : 0;
      if (whole > 0) {
        keep(Buffer.concat([...held.splice(0), chunk.subarray(0, whole)]).toString());
        written += heldBytes + whole;
        heldBytes = 0;
      }
      held.push(chunk.subarray(whole));
      heldBytes += chunk.length - whole;
      while (heldBytes - (held[0]?.length ?? 0) > KEPT_AT_EACH_END) {
        const { length } = held.shift() as Buffer;
        heldBytes -= length;
        dropped += length;
        if (dropped % COLLECT_EVERY < length) freeChunks();
      }
    },
    end() {
      try {
        const tail = Buffer.concat(held).toString();
        keep(dropped > 0 ? `[… ${dropped} bytes left out …]\n${tail.replace(/^\S{0,400}/, "")}` : tail);
        return text;
      } finally {
        if (file !== undefined) closeSync(file);
      }
    },
  };
}
