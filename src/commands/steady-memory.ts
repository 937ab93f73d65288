// A run keeps only 3 kB for each attempt. Left alone, V8 would hold ten times that in garbage and in room for more.
// `npm run bench -- flat` shows it.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Companion } from "../run/run.ts";

const ATTEMPTS_BETWEEN_COLLECTIONS = 10;

// The young generation would otherwise grow to 32 MiB within a hundred attempts.
setFlagsFromString("--semi-space-growth-factor=1");

function collector(): () => void {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc") as () => void;
}

export const steadyMemory: Companion = async ({ journal }) => {
  let collect: (() => void) | undefined;
  const stop = journal.subscribe((event) => {
    if (event.type === "launched" && event.n % ATTEMPTS_BETWEEN_COLLECTIONS === 0) (collect ??= collector())();
  });
  return { end: stop };
};
