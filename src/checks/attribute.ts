// Ties what was reported to the programs of the check's line, and decides which of it counts.
import { isAbsolute, relative, resolve } from "node:path";
import { operands } from "../stacks/common/options.ts";
import { anyStack, anyStackWhole, gather } from "../stacks/list.ts";
import type { Finding, Report, Result } from "../stacks/report.ts";
import type { Program } from "../stacks/stack.ts";
import { isRunOf, toolNamed, TOOLS } from "../stacks/tools.ts";
import { isWithin, readText } from "../system/files.ts";
import { isFile } from "../system/glob.ts";
import { definesCheck } from "./expand/role.ts";

const SCRIPT_HOST = anyStackWhole(({ output }) => output?.scriptHosts);
const DEFINES_TESTS = anyStack(({ output }) => output?.definesTests);

export const isOfTests = ({ tool }: Report): boolean => !toolNamed(tool).isLinter;

/**
 * Tests fail whatever the exit status, which the code under test can set. The exception is a command that succeeds
 * after looking at the runner's result itself: it retries, say, or expects a failure.
 */
export function testResults(reports: readonly Report[], programs: readonly Program[], succeeded: boolean): Result[] {
  const latest = new Map<string, Report>();
  const keyOf = ({ file, names }: Result): string => [file, ...names].join("\0");
  const isJudged = ({ tool, at }: Report): boolean => {
    const runs = programs.filter((program) => isRunOf(tool, program, at));
    if (runs.length > 0) return runs.some(({ tolerated, consumed }) => tolerated || consumed);
    return programs.some(({ name }) => SCRIPT_HOST.test(name));
  };
  const runs = reports.filter(isOfTests);
  const judged = new Set(runs.filter(isJudged));
  for (const report of judged) for (const result of report.results) latest.set(keyOf(result), report);
  return runs.flatMap((report) =>
    judged.has(report)
      ? report.results.filter(
          (result) => latest.get(keyOf(result)) === report && !(succeeded && result.status === "failed"),
        )
      : report.results,
  );
}

/** Leaves out scripts that were ended by another file, unless the product ended a test script: that one is unfinished. */
export function withoutOwnExits(reports: readonly Report[], cwd: string): Report[] {
  const isCheck = (path: string, inScript: boolean): boolean =>
    definesCheck(path, cwd, { consumed: true, fed: true, inScript });
  return reports.flatMap((report) => {
    const { tool, endedBy } = report;
    if (!endedBy) return [report];
    const isCutShort =
      isCheck(tool, true) && !isCheck(endedBy, false) && /assert|throw |exit\(|exitCode/.test(readText(tool) ?? "");
    return isCutShort ? [{ ...report, tool: `${relative(cwd, tool)}, ended by ${relative(cwd, endedBy)},` }] : [];
  });
}

/**
 * A load failure promises tests under its id once it is mended. Some runners also load folders and
 * files of helpers, which have none to give.
 */
export function asFindingIfTestless(result: Result, reports: readonly Report[]): Result {
  const { kind, status, file } = result;
  if (kind !== "load" || status !== "failed" || !file || !isAbsolute(file)) return result;
  if (!reports.some(({ tool }) => toolNamed(tool).loadsHelpers)) return result;
  const hasTests = DEFINES_TESTS.test(readText(file) ?? "");
  return hasTests ? result : { ...result, kind: "finding", blocking: true };
}

/** The findings that linters' probes reported. The nth start of a linter is its nth run in the line. */
function probedFindings(reports: readonly Report[], programs: readonly Program[]): Result[] {
  return TOOLS.filter(({ isLinter }) => isLinter).flatMap(({ name }) => {
    const stages = programs.flatMap((program, stage) => (isRunOf(name, program) ? [stage] : []));
    const starts = reports.filter(({ tool }) => tool === name);
    return starts.flatMap(({ results }, nth) => results.map((result) => ({ ...result, stage: stages[nth] })));
  });
}

/** One tool's part in a check. */
interface Runs {
  all: Program[];
  /** Those that may have printed a finding, the likeliest first. */
  suspects: Program[];
  /** Whether a probe saw it start. */
  wasSeen: boolean;
  /** Those that the warnings made fail. */
  strict: Program[];
}

function runsOf(name: string, reports: readonly Report[], programs: readonly Program[], warnings: number): Runs {
  const tool = toolNamed(name);
  const all = programs.filter((program) => isRunOf(name, program));
  const unprobed = all.filter((program) => !tool.isProbed?.(program));
  const started = reports.filter((report) => report.tool === name).length;
  return {
    all,
    // In a chain, the last one that was started is the one that failed.
    suspects: started > 0 ? unprobed.slice(0, started).reverse() : unprobed,
    wasSeen: started > 0,
    strict: all.filter((program) => tool.failsOnWarnings?.(program, warnings)),
  };
}

/** The finding's file, if `folder` has it. A task runner may have put its label, such as `web:typecheck: `, first. */
function fileIn(folder: string, { file = "" }: Finding): string | undefined {
  return [file, file.replace(/^.*?(: |\] )/, "")].map((path) => resolve(folder, path)).find(isFile);
}

/** The run that printed a finding. `labels` has what a task runner may put before the lines from each folder. */
function printerOf(finding: Finding, runs: Runs, labels: ReadonlyMap<string, string[]>): Program | undefined {
  // Packages of a monorepo have files of the same name, so what the launcher says of the package comes first.
  const isMeant = ({ cwd }: Program): boolean =>
    cwd === finding.folder || labels.get(cwd)?.some((label) => finding.file?.startsWith(label)) === true;
  const meant = runs.all.find((program) => isMeant(program) && fileIn(program.cwd, finding));
  if (meant) return meant;
  const holders = runs.suspects.filter(({ cwd }) => finding.file === undefined || fileIn(cwd, finding));
  const namesTheFile = ({ args, cwd }: Program): boolean =>
    operands(args).some((arg) => isWithin(resolve(cwd, arg), fileIn(cwd, finding) ?? "/"));
  return (runs.wasSeen ? undefined : holders.find(namesTheFile)) ?? holders[0];
}

/** The findings of a command that failed, each with its file resolved and its stage. */
export function findingResults(
  printed: readonly Finding[],
  reports: readonly Report[],
  programs: readonly Program[],
  cwd: string,
): Result[] {
  const ranTests = reports.some(isOfTests);
  const warnings = printed.filter(({ isWarning }) => isWarning).length;
  const tools = [...new Set(printed.map(({ tool }) => tool))];
  const runsByTool = new Map(tools.map((tool) => [tool, runsOf(tool, reports, programs, warnings)]));
  const labelsOf = (at: string): string[] => [
    `${relative(cwd, at)} `,
    ...gather(({ output }) => output?.labelOf?.(at)),
  ];
  const labels = new Map(programs.map((program) => [program.cwd, labelsOf(program.cwd)]));

  const results = probedFindings(reports, programs);
  const seen = new Set<string>();
  for (const finding of printed) {
    const { tool: name, isWarning, folder: _, ...result } = finding;
    const [tool, runs] = [toolNamed(name), runsByTool.get(name)];
    // With no sign of the tool, this is something that a test printed.
    if (!runs || (ranTests && runs.suspects.length === 0 && !runs.wasSeen)) continue;
    const program = printerOf(finding, runs, labels);
    const file = fileIn(program?.cwd ?? cwd, finding);
    const counts = isWarning ? program && runs.strict.includes(program) : (file ?? program);
    const key = [file, finding.line, finding.message].join("\0");
    if (!counts || (tool.repeatsFindings && seen.has(key))) continue;
    seen.add(key);
    const blocking = finding.blocking || tool.stopsTests?.(program) === true;
    results.push({ ...result, file, stage: program && programs.indexOf(program), blocking });
  }
  return results;
}
