// Listens to node:test's event stream inside the process that runs a test file. A reporter would not do: its flags
// clash with the user's, and the parent process takes a file that exits early for a test that passed.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { begin, describe, hasBegun, overhear, write, type Thrown } from "./channel.ts";

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  skip?: unknown;
  todo?: unknown;
  message?: string;
  details?: { type?: string; error?: Thrown & { failureType?: string } };
}

function importsNodeTest(path: string): boolean {
  try {
    return /(from|require\(|import\(?)\s*["']node:test["']/.test(readFileSync(path, "utf8"));
  } catch {
    return false;
  }
}

/** Returns what to do at exit. `caller` is the stack frame that called `process.exit`, if one did. */
export function probeNodeTest(main: string): (code: number, caller: string | undefined) => void {
  const isChild = process.env.NODE_TEST_CONTEXT !== undefined;
  const cwd = process.cwd();
  const names: string[] = [];
  const count = { queued: 0, reported: 0, failed: 0 };
  let thrown: unknown;
  let active = false;
  const activate = (): void => {
    active = true;
    begin("node:test");
    if (main) write({ at: main });
  };
  if (isChild) activate();
  process.on("uncaughtExceptionMonitor", (error) => (thrown ??= error));

  overhear(Readable.prototype, (type, event: TestEvent) => {
    if (!type.startsWith("test:") || typeof event?.nesting !== "number") return;
    if (!hasBegun()) activate();
    if (!active) return;
    if (type === "test:enqueue") count.queued++;
    if (type === "test:start") names[event.nesting] = event.name;
    if (type !== "test:pass" && type !== "test:fail") return;
    count.reported++;
    const own = event.file?.startsWith("file:") ? fileURLToPath(event.file) : event.file;
    const file = isChild ? main : (own ?? main);
    const isFile = event.nesting === 0 && resolve(cwd, event.name) === file;
    const isGroup = isFile || event.details?.type === "suite";
    const result = { file, names: isFile ? [] : [...names.slice(0, event.nesting), event.name] };
    const error = event.details?.error;
    if (event.skip || event.todo) write({ ...result, status: "skipped" });
    else if (type === "test:pass") {
      if (!isGroup) write({ ...result, status: "passed" });
    } else if (!isGroup || error?.failureType !== "subtestsFailed") {
      count.failed++;
      write({
        ...result,
        ...describe(error?.cause ?? error),
        status: "failed",
        kind: isGroup ? "load" : "test",
        line: event.line,
      });
    }
  });

  return (code, caller) => {
    if (!hasBegun() && code === 0 && caller !== undefined && importsNodeTest(main)) activate();
    if (!active) return;
    const whole = { file: main, names: [] };
    // --test-force-exit ends the process from within Node. A file may also end itself once all its tests are over.
    const isOver = count.reported > 0 ? count.reported >= count.queued : count.queued === 0 && !importsNodeTest(main);
    const isOwn = caller?.includes(main) || caller?.includes(encodeURI(main));
    const isEarly = caller !== undefined && !caller.includes("node:internal/test_runner") && !(isOwn && isOver);
    if (code !== 0 && count.failed === 0) {
      if (isChild || thrown)
        write({ ...whole, ...describe(thrown ?? `exited with status ${code}`), status: "failed", kind: "load" });
    } else if (isEarly) return;
    else if (count.reported === 0 && !importsNodeTest(main)) write({ ...whole, status: "passed" });
    write({ finished: true });
  };
}
