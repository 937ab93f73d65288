// Joins Vitest's reporters when a built-in one starts. `--reporter` would replace the project's own.
import Module from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { begin, describe, hasBegun, write } from "./channel.ts";

interface Task {
  name: string;
  mode: string;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[] };
}

interface Vitest {
  reporters: object[];
  state: { getFiles(): (Task & { filepath: string; projectName?: string })[] };
}

type Reporters = Record<string, { prototype: { onInit?: (this: unknown, vitest: Vitest) => unknown } }>;

/** Returns whether every test came to an end. */
function report({ tasks, result, mode }: Task, file: string, names: string[]): boolean {
  const failure = { status: "failed", file, names, ...describe(result?.errors?.[0]) } as const;
  if (tasks) {
    if (result?.errors?.length) write({ ...failure, kind: "load" });
    return tasks.map((task) => report(task, file, [...names, task.name])).every(Boolean);
  }
  const state = result?.state ?? mode;
  if (state === "fail") write(failure);
  else if (state === "pass" || state === "skip" || state === "todo")
    write({ status: state === "pass" ? "passed" : "skipped", file, names });
  else return false;
  return true;
}

function attach(vitest: Vitest): void {
  begin("vitest");
  let isOver = false;
  const end = (): void => {
    if (isOver) return;
    isOver = true;
    const ended = vitest.state.getFiles().map((file) => report(file, file.filepath, [file.projectName ?? ""]));
    write({ finished: ended.every(Boolean) });
  };
  // Vitest 3 renamed the event.
  vitest.reporters.push({ onFinished: end, onTestRunEnd: end });
}

async function extendReporters(folder: string): Promise<void> {
  const from = async (name: string): Promise<Reporters | undefined> =>
    ((await import(pathToFileURL(join(folder, "dist", name)).href)) as { ReportersMap?: Reporters }).ReportersMap;
  for (const { prototype } of Object.values((await from("node.js")) ?? (await from("reporters.js")) ?? {})) {
    const { onInit } = prototype;
    prototype.onInit = function (vitest) {
      if (!hasBegun()) attach(vitest);
      return onInit?.call(this, vitest);
    };
  }
}

export function probeVitest(folder: string): void {
  if (process.argv.some((arg) => /^(bench|list|init|--merge-?reports.*)$/i.test(arg))) return;
  // Vitest is an ES module, so its start has to wait for the import.
  const runMain = Module.runMain.bind(Module);
  Module.runMain = (...args) => {
    const start = (): void => runMain(...args);
    extendReporters(folder).then(start, start);
  };
}
