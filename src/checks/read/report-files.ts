// Report files: those that a check's `report:` names, and those that tools leave in known places.
import { rmSync, statSync } from "node:fs";
import { relative } from "node:path";
import { messageOf } from "../../core/errors.ts";
import type { ReportPlace } from "../../stacks/output.ts";
import type { Report, Result, TapPoint } from "../../stacks/report.ts";
import { toolNamed } from "../../stacks/tools.ts";
import { readText } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";

export const LARGEST_REPORT = 64 << 20;

export interface ReportFiles {
  results: Result[];
  /** They are a test runner's, and not a linter's. */
  ofTests?: boolean;
  /** Why the files cannot be taken as the whole story. */
  problem?: string;
}

/** The format is told by how the text starts. Throws when the text is malformed. */
export async function parseReport(
  text: string,
  commandFailed: boolean,
  fromTap?: (points: TapPoint[]) => Result[] | undefined,
): Promise<Report> {
  if (/^\s*(<\?xml[^>]*>\s*)?<TestRun\b/.test(text)) return (await import("./trx.ts")).readTrx(text);
  if (/^\s*</.test(text))
    return { tool: "JUnit", finished: true, results: (await import("./junit.ts")).readJunit(text) };
  if (/^\s*\{/.test(text)) return (await import("./sarif.ts")).readSarif(text, commandFailed);
  return (await import("./tap.ts")).readTap(text, fromTap);
}

/** Call it before the command runs, and its result after. `fresh` has the files that were written in between. */
export function watchFiles(pattern: string, cwd: string): () => { all: string[]; fresh: string[] } {
  const stamp = (path: string): string => {
    const { ino, ctimeNs, size } = statSync(path, { bigint: true });
    return `${path} ${ino} ${ctimeNs} ${size}`;
  };
  const files = (): string[] => glob(cwd, pattern).filter(isFile);
  const before = new Set(files().map(stamp));
  return () => {
    const all = files();
    return { all, fresh: all.filter((path) => !before.has(stamp(path))) };
  };
}

/** For the reports that a tool leaves of itself. One that is cut short or malformed is unfinished. */
export function watchPlace(place: ReportPlace): (commandFailed: boolean) => Promise<Report[]> {
  const { tool, pattern, folder = "/", read, refine } = place;
  if (place.isCache) for (const path of glob(folder, pattern).filter(isFile)) rmSync(path, { force: true });
  const written = watchFiles(pattern, folder);
  const fromTap = (points: TapPoint[]): Result[] | undefined =>
    toolNamed(tool).fromTap?.(points, { cwd: folder, heading: "" });
  const reportIn = async (path: string, commandFailed: boolean): Promise<Report> => {
    try {
      const text = readText(path, LARGEST_REPORT) ?? "";
      const report = read ? { results: read(text), finished: true } : await parseReport(text, commandFailed, fromTap);
      return { ...report, tool, results: refine ? report.results.map(refine) : report.results };
    } catch {
      return { tool, results: [], finished: false };
    }
  };
  return (commandFailed) => Promise.all(written().fresh.map((path) => reportIn(path, commandFailed)));
}

export function whyNoneWritten(pattern: string, all: readonly string[]): string {
  return `the report ${pattern} is ${all.length > 0 ? "stale: this run did not write it" : "missing"}`;
}

/** For the reports that the user named, which must be there. */
export function watchReports(pattern: string, cwd: string): (commandFailed: boolean) => Promise<ReportFiles> {
  const written = watchFiles(pattern, cwd);
  return async (commandFailed) => {
    const { all, fresh } = written();
    if (fresh.length === 0) return { results: [], problem: whyNoneWritten(pattern, all) };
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
