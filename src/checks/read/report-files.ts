// The files that a check's `report:` names.
import { statSync } from "node:fs";
import { relative } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { readText } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";
import type { Report, Result } from "../../stacks/report.ts";

const LARGEST_REPORT = 64 << 20;

export interface ReportFiles {
  results: Result[];
  /** They are a test runner's, and not a linter's. */
  ofTests?: boolean;
  /** Why the files cannot be taken as the whole story. */
  problem?: string;
}

/** The format is told by the first character. Throws when the text is malformed. */
export async function parseReport(text: string, commandFailed: boolean): Promise<Report> {
  if (/^\s*</.test(text))
    return { tool: "JUnit", finished: true, results: (await import("./junit.ts")).readJunit(text) };
  if (/^\s*\{/.test(text)) return (await import("./sarif.ts")).readSarif(text, commandFailed);
  return (await import("./tap.ts")).readTap(text);
}

/** Call it before the command runs, and its result after: only the files written in between are read. */
export function watchReports(pattern: string, cwd: string): (commandFailed: boolean) => Promise<ReportFiles> {
  const stamp = (path: string): string => {
    const { ino, ctimeNs, size } = statSync(path, { bigint: true });
    return `${path} ${ino} ${ctimeNs} ${size}`;
  };
  const files = (): string[] => glob(cwd, pattern).filter(isFile);
  const before = new Set(files().map(stamp));

  return async (commandFailed) => {
    const all = files();
    const fresh = all.filter((path) => !before.has(stamp(path)));
    if (fresh.length === 0) {
      return {
        results: [],
        problem: `the report ${pattern} is ${all.length > 0 ? "stale: this run did not write it" : "missing"}`,
      };
    }
    const parts: Result[][] = [];
    let problem: string | undefined;
    let ofTests = true;
    for (const path of fresh) {
      try {
        const { tool, results, finished } = await parseReport(readText(path, LARGEST_REPORT) ?? "", commandFailed);
        parts.push(results);
        ofTests &&= tool !== "SARIF";
        if (!finished) problem ??= `the report ${relative(cwd, path)} is cut short, or is not JUnit XML, TAP or SARIF`;
      } catch (error) {
        problem ??= `the report ${relative(cwd, path)} is cut short or cannot be read: ${messageOf(error).split("\n")[0]}`;
      }
    }
    return { results: parts.flat(), ofTests, problem };
  };
}
