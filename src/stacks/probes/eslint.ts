// Reads the results on their way to the formatter, after `--quiet` and the suppressions file have had their say.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { begin, write } from "./channel.ts";

interface FileResult {
  filePath: string;
  warningCount: number;
  messages: { ruleId: string | null; severity: number; message: string; line?: number; fatal?: boolean }[];
}

interface Formatter {
  format(results: FileResult[], meta?: unknown): unknown;
}

type Linter = { prototype: { loadFormatter: (this: unknown, ...args: unknown[]) => Promise<Formatter> } };

export function probeEslint(folder: string): void {
  const load = (path: string): Record<string, Linter | undefined> =>
    existsSync(join(folder, path)) ? (createRequire(folder)(join(folder, path)) as never) : {};
  const [, mostWarnings = Infinity] = /--max-warnings[= ](\d+)/.exec(process.argv.join(" ")) ?? [];
  const { FlatESLint, LegacyESLint } = load("lib/unsupported-api.js");
  for (const linter of new Set([load("lib/api.js").ESLint, FlatESLint, LegacyESLint])) {
    if (!linter) continue;
    const { loadFormatter } = linter.prototype;
    linter.prototype.loadFormatter = async function (...args) {
      const formatter = await loadFormatter.apply(this, args);
      return {
        format(results, meta) {
          begin("eslint");
          const warnings = results.reduce((sum, { warningCount }) => sum + warningCount, 0);
          for (const { filePath: file, messages } of results) {
            for (const { ruleId, severity, message, line, fatal } of messages) {
              if (severity < 2 && warnings <= Number(mostWarnings)) continue;
              write({ status: "failed", kind: "finding", file, names: [ruleId ?? ""], message, line, blocking: fatal });
            }
          }
          write({ finished: true });
          return formatter.format(results, meta);
        },
      };
    };
  }
}
