// Ties what was reported to the programs of the check's line, and decides which of it counts.
import { isAbsolute, join, relative, resolve } from "node:path";
import { isWithin, readText } from "../system/files.ts";
import { operands } from "./expand/options.ts";
import { manifestIn } from "./expand/packages.ts";
import { definesCheck } from "./expand/role.ts";
import { isFile } from "./glob.ts";
import type { Program } from "./programs.ts";
import type { Finding } from "./read/findings.ts";
import type { Report, Result } from "./result.ts";

/** Programs that run a script of the project's, inside which anything may be started. */
const INTERPRETER = /^(node|tsx|ts-node|zx|python[\d.]*|ruby|perl)$/;
const LINTER = /^(tsc|eslint)$/;
const ALIASES: Record<string, RegExp> = { tsc: /^(tsc|tsgo|vue-tsc)$/, mypy: /^d?mypy$/ };

function isRunOf(tool: string, { name, args, cwd }: Program, at?: string): boolean {
  if (tool === "node:test") return args.includes("--test") || args.some((arg) => resolve(cwd, arg) === at);
  const [program = "", verb] = tool.split(" ");
  return (ALIASES[program]?.test(name) ?? name === program) && (!verb || args.includes(verb));
}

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
    return programs.some(({ name }) => INTERPRETER.test(name) || /\.[cm]?js$|\.py$/.test(name));
  };
  const runs = reports.filter(({ tool }) => !LINTER.test(tool));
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
 * A load failure promises tests under its id once it is mended. Mocha, pytest and unittest also load folders and
 * files of helpers, which have none to give.
 */
export function asFindingIfTestless(result: Result, reports: readonly Report[]): Result {
  const { kind, status, file } = result;
  if (kind !== "load" || status !== "failed" || !file || !isAbsolute(file)) return result;
  if (!reports.some(({ tool }) => /^(mocha|pytest|unittest)$/.test(tool))) return result;
  const hasTests = /\b(it|test|specify|describe|suite)\s*[.(]|def test|class Test/.test(readText(file) ?? "");
  return hasTests ? result : { ...result, kind: "finding", blocking: true };
}

function failsOnWarnings({ name, args, cwd }: Program, warnings: number): boolean {
  if (name !== "oxlint") return false;
  const settings = `${args.join(" ")} ${readText(join(cwd, ".oxlintrc.json"))}`;
  const [, most = Infinity] = /(?:--max-warnings[= ]|"maxWarnings":\s*)(\d+)/.exec(settings) ?? [];
  return /--deny-warnings|"denyWarnings":\s*true/.test(settings) || warnings > Number(most);
}

/** The findings of a command that failed, each with its file resolved and its stage. */
export function findingResults(
  printed: readonly Finding[],
  reports: readonly Report[],
  programs: readonly Program[],
  cwd: string,
): Result[] {
  const startsOf = (tool: string): Report[] => reports.filter((report) => report.tool === tool);
  const programsOf = (tool: string): Program[] => programs.filter((program) => isRunOf(tool, program));
  const stageOf = (program: Program | undefined): number | undefined => program && programs.indexOf(program);
  const probed = startsOf("eslint").flatMap(({ results }, at) =>
    results.map((result) => ({ ...result, stage: stageOf(programsOf("eslint")[at]) })),
  );

  const tested = reports.some(({ tool }) => !LINTER.test(tool));
  const warnings = printed.filter(({ isWarning }) => isWarning).length;
  const strict = new Set(programs.filter((program) => failsOnWarnings(program, warnings)));
  const candidates = new Map<string, Program[]>();
  for (const tool of new Set(printed.map((finding) => finding.tool))) {
    // In a chain, the last one that was started is the one that failed.
    const started = startsOf(tool).length;
    const own = programsOf(tool).filter(({ name, args }) => name !== "go" || args[0] !== "test");
    candidates.set(tool, started > 0 ? own.slice(0, started).reverse() : own);
  }

  const labels = new Map(programs.map(({ cwd: at }) => [at, [`${relative(cwd, at)} `, `${manifestIn(at).name}:`]]));
  const seen = new Set<string>();
  const located = printed.flatMap(({ tool, isWarning, folder, file: text, ...finding }): Result[] => {
    const own = candidates.get(tool) ?? [];
    // With no sign of the tool, this is something that a test printed.
    if (own.length === 0 && tested && startsOf(tool).length === 0) return [];
    // A task runner puts its label, such as `web:typecheck: `, before each line.
    const pathIn = (at: string): string | undefined =>
      [text, text?.replace(/^.*?(: |\] )/, "")].map((path) => resolve(at, path ?? "")).find(isFile);
    const holders = own.filter((program) => text === undefined || pathIn(program.cwd));
    const names = (program: Program): boolean =>
      operands(program.args).some((arg) => isWithin(resolve(program.cwd, arg), pathIn(program.cwd) ?? "/"));
    // Packages of a monorepo have files of the same name, so what npm or the label says of the package comes first.
    const isMeant = ({ cwd: at }: Program): boolean =>
      (at === folder || labels.get(at)?.some((label) => text?.startsWith(label)) === true) && pathIn(at) !== undefined;
    const program =
      programsOf(tool).find(isMeant) ?? (startsOf(tool).length > 0 ? undefined : holders.find(names)) ?? holders[0];
    const file = pathIn(program?.cwd ?? cwd);
    if ((!file && !program) || (isWarning && !(program && strict.has(program)))) return [];
    // Cargo compiles a file once for each target that holds it.
    const key = [file, finding.line, finding.message].join("\0");
    if (tool === "cargo" && seen.has(key)) return [];
    seen.add(key);
    const stopsTests = tool === "cargo" && program?.args.includes("clippy") !== true;
    return [{ ...finding, file, stage: stageOf(program), blocking: finding.blocking || stopsTests }];
  });
  return [...probed, ...located];
}
