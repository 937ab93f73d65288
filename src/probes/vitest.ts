import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { begin, describe, write } from "./channel.ts";

interface Task {
  name: string;
  mode: string;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[] };
}

interface Reporter {
  onInit?(vitest: Vitest): unknown;
}

type Server = { config: { test?: { reporters?: unknown } } };
type Load = (path: string) => Promise<{ default: new (options: unknown) => Reporter }>;

/** The parts that are read, across major versions. */
interface Vitest {
  reporters: Reporter[];
  vite?: Server;
  server?: Server;
  import?: Load;
  runner: { executeId: Load };
  state: { getFiles(): (Task & { filepath: string; projectName?: string })[] };
}

/** A `--reporter` flag replaces the reporters of the configuration, so they are put back. */
async function configuredReporters(vitest: Vitest, main: string): Promise<Reporter[]> {
  const dist = (name: string): string => pathToFileURL(join(dirname(main), "dist", name)).href;
  type BuiltIn = { ReportersMap?: Record<string, new (options: unknown) => Reporter> };
  const builtIn =
    ((await import(dist("node.js"))) as BuiltIn).ReportersMap ??
    ((await import(dist("reporters.js"))) as BuiltIn).ReportersMap;
  const load: Load = (path) => vitest.import?.(path) ?? vitest.runner.executeId(path);
  const configured = [(vitest.vite ?? vitest.server)?.config.test?.reporters ?? []].flat();
  return Promise.all(
    (configured.length > 0 ? configured : ["default"]).map(async (entry: unknown) => {
      const [name, options = {}] = [entry].flat();
      if (typeof name !== "string") return name as Reporter;
      return new (builtIn?.[name] ?? (await load(name === "html" ? "@vitest/ui/reporter" : name)).default)(options);
    }),
  );
}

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

/** `reporter` is a module that exports the class left in `globalThis`, since Vitest loads reporters its own way. */
export function probeVitest(main: string, reporter: string): void {
  const args = process.argv.slice(2);
  if (args.some((arg) => /^(bench|list|init|--merge-?reports.*)$/i.test(arg))) return;
  const isChosen = args.some((arg) => /^--reporters?\b/.test(arg));
  process.argv.splice(2 + [...args, "--"].indexOf("--"), 0, `--reporter=${reporter}`);

  class VitestReporter {
    #vitest: Vitest | undefined;

    async onInit(vitest: Vitest): Promise<void> {
      begin("vitest");
      this.#vitest = vitest;
      for (const other of isChosen ? [] : await configuredReporters(vitest, main)) {
        vitest.reporters.push(other);
        await other.onInit?.(vitest);
      }
    }

    onTestRunEnd(): void {
      const files = this.#vitest?.state.getFiles();
      this.#vitest = undefined;
      if (files)
        write({ finished: files.map((file) => report(file, file.filepath, [file.projectName ?? ""])).every(Boolean) });
    }

    /** The same event before Vitest 3. */
    onFinished(): void {
      this.onTestRunEnd();
    }
  }
  Reflect.set(globalThis, Symbol.for("pawl.VitestReporter"), VitestReporter);
}
