// Asks the stacks, and the project's CI, about the folder where pawl was started and the projects below it.
import { join, relative } from "node:path";
import { shellWord } from "../../core/text.ts";
import { STACKS } from "../../stacks/list.ts";
import type { Detected, Guess, Project } from "../../stacks/project.ts";
import type { Stack } from "../../stacks/stack.ts";
import { isWithin } from "../../system/files.ts";
import { ciNames, ciWorksIn, foldersOf, standsAlone } from "./folders.ts";
import { fromCi } from "./from-ci.ts";
import type { RepositoryFacts } from "./repository.ts";
import { testsAmong } from "./unrun-tests.ts";

/** What one stack, or the project's CI, says of one folder. */
export interface Part extends Detected {
  dir: string;
  stack: Stack;
}

const CI: Stack = {};
const LANGUAGES = STACKS.filter(({ marks }) => marks);
/** Make and its like, which serve any language. */
const TASK_RUNNERS = STACKS.filter(({ marks }) => !marks);

export const hasTests = ({ checks }: Detected): boolean => checks.some(({ runsTests }) => runsTests);

export function guessesAt(dir: string, parts: readonly Part[]): Guess[] {
  return parts.filter((part) => part.dir === dir).flatMap(({ checks }) => checks);
}

function ask(stack: Stack, project: Project): Part {
  return { checks: [], ...stack.detect?.(project), dir: project.dir, stack };
}

/** Each is asked in turn, and is told what those before it found. */
export function partsOf(top: string, facts: RepositoryFacts): Part[] {
  const parts: Part[] = [];
  const projectAt = (dir: string): Project => facts.projectAt(dir, guessesAt(dir, parts));
  // A Makefile at the top mostly starts the tests of the folders below, so it is told of those too.
  const wholeProject = (): Project =>
    facts.projectAt(
      top,
      parts.flatMap((part) => fromTheTop(part, top).checks),
    );

  for (const stack of LANGUAGES) parts.push(ask(stack, projectAt(top)));
  for (const stack of LANGUAGES) {
    for (const dir of foldersOf(stack, facts.projectAt(top))) {
      const part = askBelow(stack, projectAt(dir), parts);
      if (part) parts.push(...ifItCounts(part, top, parts, facts));
    }
  }
  for (const stack of TASK_RUNNERS) parts.push(ask(stack, wholeProject()));

  const checkedFolders = parts.filter(({ checks }) => checks.length > 0).map(({ dir }) => dir);
  for (const dir of new Set([...checkedFolders, top])) {
    const project = dir === top ? wholeProject() : projectAt(dir);
    parts.push({ dir, stack: CI, checks: fromCi(project, facts.calls) });
  }
  return parts;
}

/** What the same stack's checks in the folders above leave undone in this one. */
function askBelow(stack: Stack, project: Project, earlier: readonly Part[]): Part | undefined {
  if (standsAlone(project)) return ask(stack, project);
  const above = earlier.filter((part) => part.stack === stack && isWithin(part.dir, project.dir));
  if (above.some(({ checks, leavesSubfolders }) => checks.length > 0 && !leavesSubfolders)) return undefined;

  // A linter above goes into subfolders even where the tests do not.
  const namesAbove = new Set(above.flatMap(({ checks }) => checks.map(({ name }) => name)));
  const part = ask(stack, project);
  return { ...part, checks: part.checks.filter(({ name, runsTests }) => runsTests || !namesAbove.has(name)) };
}

/** A project below the top counts if CI works in it, or if it has tests that CI does not plainly pass by. */
function ifItCounts(part: Part, top: string, earlier: readonly Part[], facts: RepositoryFacts): Part[] {
  const { dir, stack, checks } = part;
  if (checks.length > 0 && ciWorksIn(facts, dir)) return [part];

  const atTop = guessesAt(top, earlier);
  const isTested = hasTests(part) && (atTop.length === 0 || testsAmong(facts.projectAt(dir).files).length > 0);
  if (!isTested) return [];
  const isPassedByCi = hasTests({ checks: atTop }) && facts.inCi.length > 0 && !ciNames(facts, dir);
  if (!isPassedByCi) return [part];
  const notice = `The tests in ${relative(top, dir)}/ are left out, because the project's CI does not run them. To add them, use --also.`;
  return [{ dir, stack, checks: [], notices: [notice] }];
}

/** The part with its names, commands and paths as they read from the top. */
export function fromTheTop(part: Part, top: string): Part {
  const folder = relative(top, part.dir);
  if (!folder) return part;
  const named = (name: string): string => `${folder} ${name}`;
  const inFolder = (line: string): string => `cd ${shellWord(folder)} && ${line}`;
  const checks = part.checks.map(({ name, run, after, lock, report, ...rest }) => ({
    name: named(name),
    run: inFolder(run),
    ...rest,
    ...(after && { after: after.map(named) }),
    ...(lock && { lock: named(lock) }),
    ...(report && { report: join(folder, report) }),
  }));
  const copy = part.copy?.map((path) => join(folder, path));
  return { ...part, checks, copy, setup: part.setup && `(${inFolder(part.setup)})` };
}
