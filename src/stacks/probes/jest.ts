// Adds a reporter to Jest's resolved settings. `--reporters` would replace the project's own.
import Module from "node:module";
import { begin, write } from "./channel.ts";

interface Settings {
  globalConfig: { reporters?: unknown[] };
}

/** Older versions do not wait for a promise. */
type Reader = (...args: unknown[]) => Settings | Promise<Settings>;

interface FileResult {
  testFilePath: string;
  displayName?: { name: string };
  failureMessage?: string | null;
  testExecError?: { message?: string };
  testResults: { ancestorTitles: string[]; title: string; status: string; failureMessages: string[] }[];
}

class JestReporter {
  onRunStart(): void {
    begin("jest");
  }

  onTestResult(
    _: unknown,
    { testFilePath: file, displayName, testExecError, failureMessage, testResults }: FileResult,
  ): void {
    if (testExecError) {
      const detail = (failureMessage ?? "").replace(/.*Test suite failed to run.*\s*/, "");
      write({ status: "failed", kind: "load", file, names: [], message: testExecError.message || detail, detail });
    }
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const names = [displayName?.name ?? "", ...ancestorTitles, title];
      write({
        status: status === "passed" || status === "failed" ? status : "skipped",
        file,
        names,
        detail: failureMessages.join("\n"),
      });
    }
  }

  onRunComplete(): void {
    write({ finished: true });
  }
}

function withReporter(settings: Settings, reporter: string): Settings {
  const reporters = [...(settings.globalConfig.reporters ?? [["default", {}]]), [reporter, {}]];
  return { ...settings, globalConfig: Object.freeze({ ...settings.globalConfig, reporters }) };
}

/** Works wherever Jest is started from, react-scripts and the like included. `reporter` is the path by which Jest will ask for JestReporter. */
export function probeJest(reporter: string): void {
  const loader = Module as unknown as { _load(request: string, ...rest: unknown[]): unknown };
  const load = loader._load.bind(loader);
  loader._load = (request, ...rest) => {
    if (request === reporter) return JestReporter;
    const loaded = load(request, ...rest);
    if (request !== "jest-config") return loaded;
    const original = loaded as Record<"readConfig" | "readConfigs", Reader>;
    // Before Jest 24, each project's settings were read by themselves.
    const name = "readConfigs" in original ? "readConfigs" : "readConfig";
    const read: Reader = (...args) => {
      const settings = original[name](...args);
      return "then" in settings ? settings.then((it) => withReporter(it, reporter)) : withReporter(settings, reporter);
    };
    return Object.create(original, { [name]: { value: read, enumerable: true } }) as unknown;
  };
}
