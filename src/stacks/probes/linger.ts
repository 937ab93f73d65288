// A test that fails often skips its own clean-up. Its server then keeps Mocha or Jest alive until the check times out.
import { writeSync } from "node:fs";
import type { Entry } from "../report.ts";

// Tests may replace these.
const { setTimeout, clearTimeout } = globalThis;
const exit = process.exit.bind(process);

let hasFailed = false;
let timer: NodeJS.Timeout | undefined;

function end(): void {
  try {
    writeSync(2, "\nThe tests have finished and some failed, but the runner did not exit. pawl has ended it.\n");
  } finally {
    exit(1);
  }
}

/** Is given all that the runner reports. One whose tests all pass is left alone, since only its own exit makes it green. */
export function endIfItLingers(entry: Entry, lingerMs: number): void {
  if ("status" in entry) hasFailed ||= entry.status === "failed";
  clearTimeout(timer);
  if (hasFailed && "finished" in entry && entry.finished) timer = setTimeout(end, lingerMs).unref();
}
