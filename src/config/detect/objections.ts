// A linter counts if the project runs it, it only checks, and it can run here.
// The stacks and CI offer what meets the first two (`counts` and `isUnfit`). The third is decided here alone, and
// whatever fails it is left out with a notice.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { callsIn } from "../../checks/expand/shell.ts";
import { oneLine } from "../../core/text.ts";
import type { Guess } from "../../stacks/project.ts";
import { onPath } from "../../system/files.ts";
import { needsSurroundings } from "./fitness.ts";
import { guessesAt, hasTests, type Part } from "./parts.ts";
import type { RepositoryFacts } from "./repository.ts";
import { shareATool, workOfLine } from "./tools.ts";

const SURROUNDINGS = "a browser, a container or the network";

/** Tests, and what other checks wait for, stay though their tool is absent: a run must not go on without them. */
export function isEssential({ name, runsTests = false }: Guess, among: readonly Guess[]): boolean {
  return runsTests || among.some(({ after }) => after?.includes(name));
}

export function withoutObjections(part: Part, all: readonly Part[], facts: RepositoryFacts): Part {
  const checks: Guess[] = [];
  const notices = [...(part.notices ?? [])];
  for (const guess of part.checks) {
    const need = unmetNeed(guess, part, all, facts);
    if (need) notices.push(`\`${oneLine(guess.run, 80)}\` is left out: it needs ${need}.`);
    else checks.push(guess);
  }
  const setup = checks.length === 0 && isNeedlessSetUp(part, all) ? undefined : part.setup;
  return { ...part, checks, setup, notices };
}

/** What the check is sure to lack here. Where that is in doubt it stays, and the baseline withdraws it if it cannot start. */
function unmetNeed(guess: Guess, part: Part, all: readonly Part[], facts: RepositoryFacts): string | undefined {
  const { dir } = part;
  if (isEssential(guess, guessesAt(dir, all)))
    return isBeyondCi(guess, dir, all, facts) ? `${SURROUNDINGS}, and the project's CI does not run it` : undefined;
  if (guess.lacks) return guess.lacks;
  if (workOfLine(guess.run, dir).some(needsSurroundings)) return SURROUNDINGS;
  const program = programOf(guess.run, dir);
  return isInstalled(program, dir) || mayBeInstalled(program, part, all) ? undefined : program;
}

/** Browser tests beside other tests, in a project whose CI does not simply run them. */
function isBeyondCi(guess: Guess, dir: string, all: readonly Part[], { inCi }: RepositoryFacts): boolean {
  const hasOtherTests = all.some(({ checks }) => checks.some((it) => it !== guess && it.runsTests));
  if (!hasOtherTests || inCi.length === 0) return false;
  const programs = workOfLine(guess.run, dir);
  return programs.length > 0 && programs.every(needsSurroundings) && !shareATool(programs, inCi);
}

function programOf(line: string, cwd: string): string {
  return callsIn(line, { cwd, variables: {} })[0]?.words[0] ?? "";
}

function isInstalled(program: string, dir: string): boolean {
  return program.includes("/") ? existsSync(resolve(dir, program)) : onPath(program) !== undefined;
}

/** A set-up or a borrowed environment may bring it. And what the tests or a set-up start with must be installed anyway. */
function mayBeInstalled(program: string, { dir, setup }: Part, all: readonly Part[]): boolean {
  const here = all.filter((part) => part.dir === dir);
  if (setup !== undefined || here.some(({ stack, checks }) => stack.environment?.furnish && checks.length > 0))
    return true;
  const tests = guessesAt(dir, here).flatMap(({ run, runsTests }) => (runsTests ? run : []));
  const setups = here.flatMap((part) => part.setup ?? []);
  return [...tests, ...setups].some((line) => programOf(line, dir) === program);
}

/** For a part with no checks. A package.json for the documentation is no reason to need npm. */
function isNeedlessSetUp(part: Part, all: readonly Part[]): boolean {
  const { setup, dir } = part;
  if (!setup || !all.some((it) => it !== part && hasTests(it))) return false;
  const program = programOf(setup, dir);
  return program !== "" && !isInstalled(program, dir);
}
