// Checks that a project's CI runs, and that no stack has thought of.
import { basename } from "node:path";
import { expand, SHELL } from "../../checks/expand/line.ts";
import { UNKNOWN } from "../../checks/expand/shell.ts";
import { oneLine } from "../../core/text.ts";
import { isInterpreter, isStaticProgram, isSureToTest } from "../../stacks/commands.ts";
import { operands } from "../../stacks/common/options.ts";
import type { Guess, Project } from "../../stacks/project.ts";
import type { Program } from "../../stacks/stack.ts";
import { isUnfit, needsSurroundings } from "./fitness.ts";
import type { CiCall } from "./repository.ts";
import { shareATool, workOf, workOfLine } from "./tools.ts";

const wordIn = (words: string): RegExp => new RegExp(`(^|[^a-z])(${words})([^a-z]|$)`, "i");
const NAMES_A_STATIC = wordIn("lint|eslint|checks?|typecheck|types?|tsc|format|fmt|prettier|style|spell\\w*|vet|knip");
const NAMES_TESTS = wordIn("tests?|specs?|unit");
const NAMES_OTHER_WORK = wordIn(
  "install|requirements|bootstrap|setup|prepare|bench\\w*|fuzz|cov|coverage|report|update|generate|gen|fix",
);
const CANNOT_FAIL = /^(-V|-{0,2}version|--exit-zero)$/;
/** Only these variables mean the same here as they do in CI. */
const FOREIGN_VARIABLE = /\$(?!\{?(PATH|PWD|HOME)\b)/;

interface Candidate {
  call: CiCall;
  programs: Program[];
  /** It starts a script or a task of the project's, and not a tool. */
  isOwn: boolean;
  kind: "tests" | "static" | "unfit" | "other";
}

function startsOwnFile({ name, args }: CiCall, files: ReadonlySet<string>): boolean {
  const [script = "/"] = SHELL.test(name) || isInterpreter(name) ? operands(args) : [name];
  return [...files].some((path) => basename(path) === basename(script));
}

/** A script of the project's is known by its name, and any other command by its program. */
function kindOf({ source, args }: CiCall, work: readonly Program[], isOwn: boolean): Candidate["kind"] {
  if (work.some(isUnfit)) return "unfit";
  if (work.length === 0 || args.some((arg) => CANNOT_FAIL.test(arg))) return "other";
  if (!isOwn && work.some(isSureToTest)) return "tests";
  if (!isOwn) return work.every(isStaticProgram) ? "static" : "other";
  // Without its variables and options, so that `lint --no-test` names no tests.
  const label = source.replaceAll(/\S+=\S+|\s-\S+/g, "");
  if (NAMES_TESTS.test(label)) return work.every(isStaticProgram) ? "static" : "tests";
  return NAMES_A_STATIC.test(label) && !NAMES_OTHER_WORK.test(label) ? "static" : "other";
}

function candidateOf(call: CiCall): Candidate[] {
  const isPlain = !call.consumed && !call.tolerated && !FOREIGN_VARIABLE.test(call.source);
  if (!isPlain || call.args.some((arg) => arg.includes(UNKNOWN))) return [];
  const { programs, usesTasks, files } = expand(call.source, call.cwd);
  const work = workOf(programs);
  const isOwn = usesTasks || startsOwnFile(call, files);
  return [{ call, programs: work, isOwn, kind: kindOf(call, work, isOwn) }];
}

function nameOf({ source }: CiCall): string {
  return oneLine(source.replace(/^(\w+=\S+\s+)+/, "").replace(/^\w+ run (?=\w)/, ""), 40);
}

const placeOf = ({ cwd, name }: Program): string => `${cwd} ${name}`;

/** A stack knows best how its own tool is called, and a script that mostly calls those would only repeat them. */
function isMostlyNew({ programs }: Candidate, covered: ReadonlySet<string>): boolean {
  const tools = programs.filter((it) => isStaticProgram(it) || isSureToTest(it));
  const telling = tools.length > 0 ? tools : programs;
  return telling.filter((it) => !covered.has(placeOf(it))).length > telling.length / 2;
}

/** Such a one will be left out with a notice, so it must not take the place of the same tool in another job. */
const needsMore = ({ call, programs }: Candidate): boolean => call.hasServices || programs.some(needsSurroundings);

/**
 * Linters are taken from any job. Tests are taken from the job that runs those found already, since other jobs
 * are for other platforms and runtimes, or else from the first that has any.
 */
export function fromCi({ dir, found }: Project, calls: readonly CiCall[]): Guess[] {
  const candidates = calls.filter(({ cwd }) => cwd === dir).flatMap(candidateOf);
  if (candidates.length === 0) return [];
  const known = found.map((guess) => ({ ...guess, programs: workOfLine(guess.run, dir) }));
  const covered = new Set(known.flatMap(({ programs }) => programs.map(placeOf)));
  const build = known.flatMap(({ name, programs }) => (name === "build" ? programs : []));
  const tests = known.flatMap(({ runsTests, programs }) => (runsTests ? programs : []));
  const isTested = found.some(({ runsTests }) => runsTests);
  const mainTests = candidates.find((it) => it.kind === "tests" && (!isTested || shareATool(it.programs, tests)));

  const guesses: Guess[] = [];
  const isOnlyTests = (candidate: Candidate): boolean => !isTested && candidate === mainTests;
  const goesLast = (candidate: Candidate): boolean => needsMore(candidate) && !isOnlyTests(candidate);
  for (const candidate of [...candidates.filter((it) => !goesLast(it)), ...candidates.filter(goesLast)]) {
    const { call, programs, kind } = candidate;
    const before = candidates.slice(0, candidates.indexOf(candidate)).filter((it) => it.call.job === call.job);
    const isCheck = kind === "static" || (kind === "tests" && call.job === mainTests?.call.job);
    // It may rest on what a script that pawl will not run has made.
    const followsUnfit = before.some((it) => it.isOwn && it.kind === "unfit");
    const runsTests = isOnlyTests(candidate);
    if (!runsTests && (!isCheck || followsUnfit || !isMostlyNew(candidate, covered))) continue;

    for (const program of programs) covered.add(placeOf(program));
    guesses.push({
      name: nameOf(call),
      run: call.source,
      runsTests,
      ...(call.hasServices && { lacks: "the services that CI starts for its job" }),
      ...(before.some((it) => shareATool(it.programs, build)) && { after: ["build"] }),
    });
  }
  return guesses;
}
