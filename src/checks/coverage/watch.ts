// Listening to one run of a check whose number may be coverage.
import { isAbsolute, relative, resolve } from "node:path";
import type { Env } from "../../core/agent.ts";
import { messageOf } from "../../core/errors.ts";
import type { CountedFile } from "../../core/evidence.ts";
import type { Check } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { isSureToTest } from "../../stacks/commands.ts";
import { gather } from "../../stacks/list.ts";
import type { ProbePlace } from "../../stacks/output.ts";
import type { Program } from "../../stacks/stack.ts";
import { programsOf } from "../programs.ts";
import { watchFiles, whyNoneWritten } from "../read/report-files.ts";
import { type Choice, choose, type Circumstances } from "./choose.ts";
import { type Covered, readCoverage } from "./files.ts";
import { type Printed, printedReader } from "./printed.ts";

export type Reading =
  | ({ kind: "total" } & Covered)
  | Extract<Choice, { kind: "ambiguous" | "last-number" }>
  /** There is no number that counts. */
  | { kind: "void"; why: string };

export interface CoverageWatch {
  /** The check's line and variables, changed so that its tools list the uncovered lines. */
  line: string;
  env: Env;
  onLine(text: string, stream: "stdout" | "stderr"): void;
  read(exitCode: number): Reading;
}

/** These print no number of their own. */
const SILENT = /^(tee|cat|tail|head|e?grep|true|:|exit|rm|rimraf|cp|mv)$/;
const SPEAKS_OF_COVERAGE = /(?<![a-z])cov(er(age)?)?(?![a-z])/i;

const asksForCoverage = (program: Program): boolean =>
  gather(({ coverage }) => coverage?.isAskedBy?.(program)).includes(true);

function circumstancesOf({ name, run }: Check, programs: readonly Program[]): Circumstances {
  const last = programs.findLast((program) => !SILENT.test(program.name));
  return {
    isAsked: SPEAKS_OF_COVERAGE.test(`${name} ${run}`) || programs.some(asksForCoverage),
    endsWithTool: last !== undefined && (isSureToTest(last) || asksForCoverage(last)),
    isFiltered: last?.consumed === true,
  };
}

function whyTestsFailed(printed: Printed, exitCode: number, programs: readonly Program[]): string | undefined {
  const last = programs.at(-1);
  if (exitCode === 0 && last && isSureToTest(last)) return undefined;
  if (printed.testsFailed) return `tests failed (${oneLine(printed.testsFailed, 80)})`;
  return exitCode === 0 || printed.isBelowThreshold ? undefined : `it exited with status ${exitCode}`;
}

function countedIn({ files }: Printed): CountedFile[] {
  const rows = files.toSorted((one, other) => one.percent - other.percent);
  const distinct = new Map(rows.map((row) => [`${row.file} ${row.uncovered}`, row]));
  return Array.from(distinct.values(), ({ file, uncovered }) => ({ file, lines: uncovered }));
}

/** The usual files that this run wrote, if all of them can be read. */
function watchUsualFiles(programs: readonly Program[], added: readonly string[]): () => Covered | undefined {
  const pathsOf = (program: Program): string[] =>
    gather(({ coverage }) => coverage?.files?.(program)).map((name) => resolve(program.cwd, name));
  const watched = [...new Set([...added, ...programs.flatMap(pathsOf)])].map((path) => watchFiles(path, "/"));
  return () => {
    try {
      return readCoverage(watched.flatMap((written) => written().fresh));
    } catch {
      return undefined;
    }
  };
}

function watchNamedFiles(pattern: string, cwd: string): () => Reading {
  const written = watchFiles(pattern, cwd);
  return () => {
    const { all, fresh } = written();
    if (fresh.length === 0) return { kind: "void", why: whyNoneWritten(pattern, all) };
    try {
      return { kind: "total", ...readCoverage(fresh) };
    } catch (error) {
      return { kind: "void", why: `the report ${pattern} cannot be read: ${messageOf(error).split("\n")[0]}` };
    }
  };
}

/** Call it before the command runs. */
export function watchCoverage(check: Check, place: ProbePlace): CoverageWatch {
  const programs = programsOf(check.run, place.cwd);
  const prepared = gather(({ coverage }) => coverage?.prepare?.(check.run, programs, place));
  const readNamed = check.report === undefined ? undefined : watchNamedFiles(check.report, place.cwd);
  const added = prepared.flatMap(({ file }) => file ?? []);
  const readUsual = watchUsualFiles(programs, added);
  const readers = printedReader();

  const readOutput = (printed: Printed): Reading => {
    const left = readUsual();
    const choice = choose(printed, left, circumstancesOf(check, programs));
    if (choice.kind === "none") return { kind: "void", why: "printed no coverage total, and left no coverage file" };
    return choice.kind === "total" ? { ...choice, counted: left?.counted ?? countedIn(printed) } : choice;
  };

  const fromTheChecksFolder = ({ file, lines }: CountedFile): CountedFile => ({
    file: isAbsolute(file) ? relative(place.cwd, file) : file,
    lines,
  });

  return {
    line: prepared.find(({ line }) => line)?.line ?? check.run,
    env: Object.assign({ ...place.env }, ...prepared.map(({ env }) => env)) as Env,
    onLine: (text, stream) => readers[stream].line(text),
    read(exitCode) {
      const printed = readers.stdout.end();
      const reading = readNamed?.() ?? readOutput(printed);
      const failed = reading.kind !== "last-number" && whyTestsFailed(printed, exitCode, programs);
      if (failed) return { kind: "void", why: `${failed}, so its coverage does not count` };
      return reading.kind === "total" ? { ...reading, counted: reading.counted.map(fromTheChecksFolder) } : reading;
    },
  };
}
