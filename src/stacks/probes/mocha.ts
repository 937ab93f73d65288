// Mocha takes only one reporter, so the probe listens to the runner's events itself.
import { createRequire } from "node:module";
import { inspect } from "node:util";
import { begin, describe, overhear, write } from "./channel.ts";

interface Runnable {
  type?: string;
  file?: string;
  title: string;
  parent?: Runnable;
  root?: boolean;
  /** Since Mocha 4. */
  titlePath?(): string[];
}

function namesOf(test: Runnable): string[] {
  if (test.titlePath) return test.titlePath();
  return test.root ? [] : [...(test.parent ? namesOf(test.parent) : []), test.title];
}

type Emitter = { prototype: NodeJS.EventEmitter };

export function probeMocha(folder: string): void {
  const { Runner, Suite } = createRequire(folder)(folder) as { Runner: Emitter; Suite: Emitter };
  overhear(Suite.prototype, (type, _: unknown, file: string) => {
    if (type === "pre-require" && file) begin("mocha");
    if (type === "pre-require" || type === "post-require") write({ at: type === "pre-require" ? file : "" });
  });
  overhear(
    Runner.prototype,
    (type, test: Runnable, error?: { showDiff?: boolean; actual?: unknown; expected?: unknown }) => {
      if (type === "start") begin("mocha");
      else if (type === "end") write({ finished: true });
      else if (type === "pass" || type === "pending")
        write({ status: type === "pass" ? "passed" : "skipped", file: test.file, names: namesOf(test) });
      else if (type === "fail") {
        const { message, detail } = describe(error);
        const values = error?.showDiff
          ? `actual: ${inspect(error.actual)}\nexpected: ${inspect(error.expected)}\n`
          : "";
        // A hook that fails stands for the tests that it keeps from running. Outside any file, the exit status tells.
        const isHook = test.type === "hook";
        if (isHook && !test.file) return;
        const names = namesOf(test);
        write({
          status: "failed",
          kind: isHook ? "load" : "test",
          file: test.file,
          names,
          message,
          detail: values + detail,
        });
      }
    },
  );
}
