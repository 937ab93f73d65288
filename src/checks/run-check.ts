// Runs one check once, and turns all that it reported into evidence.
import { relative, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Env } from "../core/agent.ts";
import type { CheckEvidence } from "../core/evidence.ts";
import { isNumber } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { anyStack, gather, merged } from "../stacks/list.ts";
import type { Finding, Report, Result } from "../stacks/report.ts";
import type { Program } from "../stacks/stack.ts";
import { toolNamed } from "../stacks/tools.ts";
import { run, type Exit } from "../system/spawn.ts";
import { asFindingIfTestless, findingResults, isOfTests, testResults, withoutOwnExits } from "./attribute.ts";
import { measure } from "./measure.ts";
import { evidenceOf, LONGEST_LINE, whyStopped, type Place } from "./outcome.ts";
import { printedTap } from "./printed-tap.ts";
import { placeProbes } from "./probes.ts";
import { hasOnlyKnownTools, programsOf } from "./programs.ts";
import { findingsReader } from "./read/findings.ts";
import { type ReportFiles, watchReports } from "./read/report-files.ts";
import { tapStreamsReader } from "./read/tap-streams.ts";
import { wordingFor } from "./wording.ts";

export type { Place };

/** Nothing may watch, prompt or write snapshots. There is no NO_COLOR, since tests of coloured output fail under it. */
const UNATTENDED: Env = {
  CI: "true",
  FORCE_COLOR: undefined,
  GIT_TERMINAL_PROMPT: "0",
  ...Object.fromEntries(merged(({ environment }) => environment?.unattended)),
};

const FOUND_NO_TEST = anyStack(({ output }) => output?.foundNoTest, "m");

/** A runner that ended while busy with a file has failed to load that file. */
function cutShort({ finished, at, tool }: Report, { code }: Exit): Result[] {
  if (finished || !at) return [];
  const said = {
    message: "the process exited before the tests had finished",
    detail: "Look for a call that ends the process, such as process.exit(), in the code that this file runs.",
  };
  return [
    {
      status: "failed",
      kind: "load",
      file: at,
      names: [],
      ...(code === 0 || toolNamed(tool).hidesEarlyExits ? said : {}),
    },
  ];
}

/** All that one run of a check's command said. */
interface Heard {
  exit: Exit & { output: string };
  reports: Report[];
  findings: Finding[];
  /** From the files that the check's `report` names, which then take the place of the runners' results. */
  files?: ReportFiles;
}

async function listenTo(check: Check, place: Place, programs: readonly Program[]): Promise<Heard> {
  const readFiles = check.report === undefined ? undefined : watchReports(check.report, place.cwd);
  const testReaders = gather(({ output }) => output?.testReader?.(programs));
  const findingReaders = [findingsReader(), ...gather(({ output }) => output?.findingReaders?.(programs))];
  const tap = tapStreamsReader();
  const readers = [...testReaders, ...findingReaders, tap];
  const onLine = (line: string): void => {
    const text = stripVTControlCharacters(line.slice(0, LONGEST_LINE));
    for (const reader of readers) reader.line(text);
  };
  const probes = placeProbes(programs, place);
  try {
    // One pipe for both streams keeps their order: a runner may name a file on one, and its tests on the other.
    const exit = await run({ ...place, env: probes.env, command: `exec 2>&1; ${check.run}`, onLine });
    const succeeded = exit.code === 0;
    const probed = await probes.collect(!succeeded);
    const reports = [...withoutOwnExits(probed, place.cwd), ...testReaders.flatMap((reader) => reader.end())];
    reports.push(...(await printedTap(readFiles ? [] : tap.end(), reports, programs, succeeded)));
    if (!reports.some(isOfTests)) reports.push(...(await probes.guess()));
    const findings = findingReaders.flatMap((reader) => reader.end());
    return { exit, reports, findings, files: await readFiles?.(!succeeded) };
  } finally {
    probes.remove();
  }
}

const hasFailed = (results: readonly Result[]): boolean => results.some(({ status }) => status === "failed");

function resultsIn({ exit, reports, findings, files }: Heard, programs: readonly Program[], cwd: string): Result[] {
  const succeeded = exit.code === 0;
  const tests = files?.results ?? testResults(reports, programs, succeeded);
  const unloaded = exit.stopped ? [] : reports.flatMap((report) => cutShort(report, exit));
  const isExplained = succeeded || (files !== undefined && hasFailed(tests));
  const objections = isExplained ? [] : findingResults(findings, reports, programs, cwd);
  return [...tests, ...unloaded, ...objections].map((result) => asFindingIfTestless(result, reports));
}

/** Why the check fails as a whole: it was stopped, or it ended badly and no result says why. */
function problemOf({ exit, reports, files }: Heard, results: readonly Result[], place: Place): string | undefined {
  const unfinished = reports.find(({ finished }) => !finished);
  const stopped = whyStopped(exit, place);
  if (stopped && unfinished?.at)
    return `${stopped}, while running ${relative(place.cwd, resolve(place.cwd, unfinished.at))}`;
  if (stopped) return stopped;
  if (hasFailed(results)) return undefined;
  if (files?.problem) return files.problem;
  const ending = exit.code === null ? "was ended by a signal" : `exited with status ${exit.code}`;
  if (unfinished) return `${unfinished.tool} ${ending} before it had finished`;
  return exit.code === 0 ? undefined : ending;
}

/** A runner was heard, it passed with no test, and nothing else in the line could have run one. */
function foundNoTest({ exit, reports, files }: Heard, evidence: CheckEvidence, programs: readonly Program[]): boolean {
  const wasHeard = files?.ofTests ?? (reports.some(isOfTests) || FOUND_NO_TEST.test(exit.output));
  const ranNone = evidence.status === "passed" && evidence.passed.every(({ isPackage }) => isPackage);
  return wasHeard && ranNone && (files !== undefined || hasOnlyKnownTools(programs));
}

/** For a check that passes or fails, and is no number. */
async function runForResults(check: Check, place: Place): Promise<CheckEvidence> {
  const programs = programsOf(check.run, place.cwd);
  const heard = await listenTo(check, place, programs);
  const results = resultsIn(heard, programs, place.cwd);
  const evidence = evidenceOf(check, place, heard.exit, wordingFor(place), results, problemOf(heard, results, place));
  return foundNoTest(heard, evidence, programs) ? { ...evidence, hollow: "found no test" } : evidence;
}

/** A `check` failure's id is the check's name in brackets, whatever its cause. */
export function runCheck(check: Check, place: Place): Promise<CheckEvidence> {
  const unattended = { ...place, env: { ...place.env, ...UNATTENDED } };
  return isNumber(check) ? measure(check, unattended) : runForResults(check, unattended);
}
