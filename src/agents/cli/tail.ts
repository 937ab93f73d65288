import { closeSync, constants, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import { lines, type Sink } from "../../system/output.ts";

/** Each call of the result passes on the lines that the .jsonl files below `folder` have gained. */
export function tail(folder: string, onLine: (line: string) => void): () => void {
  const files = new Map<string, { offset: number; sink: Sink }>();
  const buffer = Buffer.alloc(1 << 16);
  return () => {
    for (const path of transcriptsIn(folder)) {
      const file = files.get(path) ?? { offset: 0, sink: lines(onLine) };
      files.set(path, file);
      const handle = unlessGone(() => openSync(path, constants.O_NOFOLLOW | constants.O_NONBLOCK));
      if (handle === undefined) continue;
      try {
        for (let size; (size = readSync(handle, buffer, 0, buffer.length, file.offset)) > 0;) {
          file.offset += size;
          file.sink.write(Buffer.from(buffer.subarray(0, size)));
        }
      } finally {
        closeSync(handle);
      }
    }
  };
}

function transcriptsIn(folder: string): string[] {
  return (unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? transcriptsIn(path) : entry.isFile() && path.endsWith(".jsonl") ? [path] : [];
  });
}

/** The CLI makes and removes files while they are being read. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
