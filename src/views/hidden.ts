// A hidden check's output is kept from agents, and from the remote. The person at this machine may read it.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { State } from "../core/state.ts";
import { digest } from "../core/text.ts";
import type { RunFolder } from "../store/folder.ts";
import { readPart } from "./steps.ts";

/** The end of what each hidden check that fails on the branch printed, by name. */
export function hiddenOutput({ hidden }: RunFolder, { plan, branch: { head } }: State): Map<string, string> {
  const logs = existsSync(hidden) ? readdirSync(hidden).filter((it) => it.startsWith(head.tree.slice(0, 10))) : [];
  const failing = plan.checks.filter(
    (check) => check.hidden && head.measurement?.checks.some(({ name, failed }) => name === check.name && failed > 0),
  );
  return new Map(
    failing.flatMap(({ name }) => {
      const log = logs.find((it) => it.endsWith(`-${digest(name).slice(0, 4)}.log`));
      return log ? [[name, readPart(join(hidden, log), -20_000).trim()]] : [];
    }),
  );
}
