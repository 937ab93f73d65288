// Tests that a repository has, and that none of the checks runs.
import { relative } from "node:path";
import { expand } from "../../checks/expand/line.ts";
import { isStatic, programsOf } from "../../checks/programs.ts";
import { Refusal } from "../../core/errors.ts";
import type { Check } from "../../core/settings.ts";
import { oneLine, some } from "../../core/text.ts";
import { isSureToTest, runsTests } from "../../stacks/commands.ts";
import { inTurn } from "../../stacks/common/patterns.ts";
import { isCode, isInTestFolder, isTestFile } from "../../stacks/files.ts";
import { STACKS } from "../../stacks/list.ts";
import type { Program, Stack } from "../../stacks/stack.ts";
import { isAside } from "./folders.ts";
import { workOf } from "./tools.ts";

export function testsAmong(files: readonly string[]): string[] {
  return files.filter((path) => (isTestFile(path) || isInTestFolder(path)) && isCode(path) && !isAside(path));
}

const stackOf = (path: string): Stack | undefined =>
  STACKS.find(({ syntax }) => syntax?.some(({ files }) => files.test(path)));

/**
 * `testers` are the stacks that found tests to run. One with no language of its own, such as Make, may run any.
 * Where most tests are in a language that no such stack knows, a check for the few others proves little.
 */
export function unrunTests(files: readonly string[], testers: readonly Stack[]): string[] {
  const tests = testsAmong(files);
  const named = tests.filter(isTestFile);
  if (testers.length === 0) return named.length > 0 ? named : tests;
  if (testers.some(({ syntax }) => !syntax)) return [];
  // Tests inside source files are not counted, so a few scripts must not outweigh them.
  if (testers.some(({ syntax }) => syntax?.some(({ inlineTests }) => inlineTests))) return [];
  const isRun = (path: string): boolean => testers.some((stack) => stack === stackOf(path));
  const unrun = named.filter((path) => !isRun(path));
  const areMost = unrun.length > tests.filter(isRun).length;
  return areMost && unrun.some((path) => stackOf(path)?.marks) ? unrun : [];
}

function isRunnerOf({ commands }: Stack, program: Program): boolean {
  const isNamed = (names?: RegExp): boolean => names !== undefined && inTurn(/^/, names, /$/).test(program.name);
  return isNamed(commands?.runners) || isNamed(commands?.toolchains) || commands?.runsTests?.(program) === true;
}

/** Of the tests that no detected check runs, those for which none of these checks starts a runner that pawl knows. */
export function stillUnrun(unrun: readonly string[], checks: readonly Check[], dir: string): string[] {
  const runners = checks.flatMap(({ run }) => programsOf(run, dir)).filter(isSureToTest);
  const testers = STACKS.filter((stack) => runners.some((program) => isRunnerOf(stack, program)));
  return unrunTests(unrun, testers);
}

/** `./ci.sh` may, and `eslint .` and `test -f out` cannot. A test that is itself a script may consist of searches. */
function mayRunTests(line: string, dir: string): boolean {
  const { programs, files } = expand(line, dir);
  const scripts = [...files].map((path) => relative(dir, path));
  if (programs.some(runsTests) || testsAmong(scripts).length > 0) return true;
  return workOf(programs).length > 0 && !isStatic(line, dir);
}

/** Tests that no check is known to run, and the checks that the user gave beside the detected checks. */
export interface Unrun {
  files: string[];
  given: Check[];
  dir: string;
}

/** What to tell the user, if anything. A run `stops` unless one of the user's own checks may be what runs them. */
export function remarkOn({ files, given, dir }: Unrun): { text: string; stops: boolean } | undefined {
  if (files.length === 0) return undefined;
  const fact = `The repository has tests, such as ${some(files, 2)}, and no detected check runs them.`;
  const names = given.filter(({ run }) => mayRunTests(run, dir)).map(({ name }) => `\`${name}\``);
  if (names.length > 0)
    return {
      stops: false,
      text: `${fact} A green run says nothing about them, unless they are run by ${some(names)}.`,
    };
  const advice = 'Give the command that does with --also "COMMAND", or list the checks under "checks" in pawl.yaml.';
  return { stops: true, text: `${fact} ${advice}` };
}

/** The notices for a run that may go on. */
export function vetUnrun(unrun: Unrun, checksOfTasks: readonly string[] = []): string[] {
  const ofTasks = checksOfTasks.map((run) => ({ name: oneLine(run, 60), run }));
  const remark = remarkOn({ ...unrun, given: [...unrun.given, ...ofTasks] });
  if (remark?.stops) throw new Refusal(remark.text);
  return remark ? [remark.text] : [];
}
