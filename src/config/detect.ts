// Finds a project's checks and set-up command from its files alone, by asking each stack about each of its folders.
import { join, relative } from "node:path";
import type { Check } from "../core/settings.ts";
import { oneLine, shellWord } from "../core/text.ts";
import { listCheckout } from "../git/checkout-files.ts";
import type { Repository } from "../git/repository.ts";
import { STACKS } from "../stacks/list.ts";
import type { Detected, Guess, Project } from "../stacks/project.ts";
import type { Stack } from "../stacks/stack.ts";
import { isWithin } from "../system/files.ts";
import { lackOf } from "./detect/absent.ts";
import { ciNames, ciWorksIn, foldersOf, standsAlone } from "./detect/folders.ts";
import { fromCi, isBeyondCi } from "./detect/from-ci.ts";
import { type RepositoryFacts, readRepository } from "./detect/repository.ts";
import { testsAmong, unrunTests } from "./detect/unrun-tests.ts";

/** `copy` and the commands are relative to the folder where pawl was started. */
export interface Detection {
  checks: Check[];
  setup?: string;
  copy: string[];
  /** The names of the checks that the run can do without, if they cannot start. */
  optional: string[];
  notices: string[];
  /** Test files that no check runs. */
  unrun: string[];
}

/** What one stack, or the project's CI, says of one folder. */
interface Part extends Detected {
  dir: string;
  stack: Stack;
}

const CI: Stack = {};
const hasTests = ({ checks }: Detected): boolean => checks.some(({ runsTests }) => runsTests);

function ask(stack: Stack, project: Project): Part {
  return { checks: [], ...stack.detect?.(project), dir: project.dir, stack };
}

function guessesAt(dir: string, parts: readonly Part[]): Guess[] {
  return parts.filter((part) => part.dir === dir).flatMap(({ checks }) => checks);
}

/** The projects of a stack below the top that the checks so far pass by. */
function partsBelow(stack: Stack, top: Project, facts: RepositoryFacts, earlier: readonly Part[]): Part[] {
  const isTopTested = earlier.some((part) => part.dir === top.dir && hasTests(part));
  const isTopChecked = guessesAt(top.dir, earlier).length > 0;
  const parts: Part[] = [];
  for (const dir of foldersOf(stack, top)) {
    const project = facts.projectAt(dir, guessesAt(dir, earlier));
    const above = [...earlier, ...parts].filter((part) => part.stack === stack && isWithin(part.dir, dir));
    if (above.some((it) => it.checks.length > 0 && !it.leavesSubfolders) && !standsAlone(project)) continue;
    const asked = ask(stack, project);
    const isDoneAbove = ({ name, runsTests }: Guess): boolean =>
      !runsTests && !standsAlone(project) && above.some(({ checks }) => checks.some((it) => it.name === name));
    const part = { ...asked, checks: asked.checks.filter((guess) => !isDoneAbove(guess)) };
    const isTested = hasTests(part) && (!isTopChecked || testsAmong(project.files).length > 0);
    // A project that has tests at its top, and CI that never enters this folder, does not count it.
    const isDisowned = isTopTested && facts.inCi.length > 0 && !ciNames(facts, dir);
    const counts = ciWorksIn(facts, dir) || (isTested && !isDisowned);
    if (counts && part.checks.length > 0) parts.push(part);
    else if (isTested) {
      const notice = `The tests in ${relative(top.dir, dir)}/ are left out, as they are in the project's CI.`;
      parts.push({ dir, stack, checks: [], notices: [notice] });
    }
  }
  return parts;
}

function partsOf(top: Project, facts: RepositoryFacts): Part[] {
  const parts: Part[] = [];
  const at = (dir: string): Project => ({
    ...top,
    ...(dir !== top.dir && facts.projectAt(dir, [])),
    found: guessesAt(dir, parts),
  });
  for (const stack of STACKS.filter(({ marks }) => marks)) parts.push(ask(stack, at(top.dir)));
  for (const stack of STACKS) parts.push(...partsBelow(stack, top, facts, parts));
  // A Makefile at the top mostly starts the tests of the folders below.
  const found = (): Guess[] => parts.flatMap((part) => fromTheTop(part, top.dir).checks);
  for (const stack of STACKS.filter(({ marks }) => !marks)) parts.push(ask(stack, { ...top, found: found() }));
  for (const dir of new Set(parts.filter(({ checks }) => checks.length > 0).map((part) => part.dir)).add(top.dir)) {
    const project = dir === top.dir ? { ...top, found: found() } : at(dir);
    parts.push({ dir, stack: CI, checks: fromCi(project, facts.calls) });
  }
  return parts;
}

/** The part with its names, commands and paths as they read from the top. */
function fromTheTop(part: Part, top: string): Part {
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

/** Why a guess is not taken, if it is not. Tests stay though their tool is absent: a run must not go on without them. */
function objectionTo(guess: Guess, part: Part, all: readonly Part[], { inCi }: RepositoryFacts): string | undefined {
  const others = all.flatMap(({ checks }) => checks).filter((it) => it !== guess);
  if (others.some((it) => it.runsTests) && isBeyondCi(guess, part.dir, inCi))
    return "it needs a browser or servers, and the project's CI does not run it this way";
  const here = all.filter(({ dir }) => dir === part.dir);
  const neighbours = guessesAt(part.dir, here);
  if (guess.runsTests || neighbours.some(({ after }) => after?.includes(guess.name))) return undefined;

  const tests = neighbours.flatMap(({ run, runsTests }) => (runsTests ? run : []));
  const needed = [...tests, ...here.flatMap(({ setup }) => setup ?? [])];
  const hasEnvironment = here.some(({ stack, checks }) => stack.environment?.furnish && checks.length > 0);
  const lack = lackOf(guess, { dir: part.dir, needed, mayProvide: hasEnvironment || part.setup !== undefined });
  return lack && `it needs ${lack}`;
}

/** For a part with no checks. A package.json for the documentation is no reason to need npm. */
function isNeedlessSetUp(part: Part, all: readonly Part[]): boolean {
  const { setup, dir } = part;
  if (!setup || !all.some((it) => it !== part && hasTests(it))) return false;
  return Boolean(lackOf({ name: "", run: setup }, { dir, needed: [], mayProvide: false }));
}

function withoutObjections(part: Part, all: readonly Part[], facts: RepositoryFacts): Part {
  const judged = part.checks.map((guess) => ({ guess, why: objectionTo(guess, part, all, facts) }));
  const notices = judged.flatMap(({ guess, why }) => (why ? `\`${oneLine(guess.run, 80)}\` is left out: ${why}.` : []));
  const checks = judged.flatMap(({ guess, why }) => (why ? [] : guess));
  const setup = checks.length === 0 && isNeedlessSetUp(part, all) ? undefined : part.setup;
  return { ...part, checks, setup, notices: [...(part.notices ?? []), ...notices] };
}

/** Detects at the first call, and not before: among 50,000 files that takes a quarter of a second. */
export function detectLater(dir: string, repo: Repository): () => Detection {
  let found: Detection | undefined;
  return () => (found ??= detect(dir, repo.root, repo.checkoutFiles()));
}

/** `dir` lies in a checkout whose top is `root`. For a workspace, `files` must be given: those of its commit. */
export function detect(dir: string, root: string, files: readonly string[] = listCheckout(root)): Detection {
  const facts = readRepository(root, files);
  const top = facts.projectAt(dir, []);
  const parts = partsOf(top, facts).map((part, _, all) => fromTheTop(withoutObjections(part, all, facts), dir));
  const guesses = parts.flatMap(({ checks }) => checks);
  const isOptional = ({ name, runsTests }: Guess): boolean =>
    !runsTests && !guesses.some(({ after }) => after?.includes(name));
  const setups = [...new Set(parts.flatMap(({ setup }) => setup ?? []))];
  const testers = parts.filter(hasTests).map(({ stack }) => stack);
  return {
    checks: guesses.map(({ runsTests: _runsTests, lacks: _lacks, ...check }) => check),
    ...(setups.length > 0 && { setup: setups.join(" && ") }),
    copy: parts.flatMap(({ copy = [] }) => copy),
    optional: guesses.filter(isOptional).map(({ name }) => name),
    notices: parts.flatMap(({ notices = [] }) => notices),
    unrun: unrunTests(top.files, testers),
  };
}
