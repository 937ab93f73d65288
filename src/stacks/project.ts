// What a stack is told about a folder, and what it answers, when checks are detected.
import type { Check } from "../core/settings.ts";
import type { Checkout, Program } from "./stack.ts";

/** `dir` is the folder in question: where pawl was started, or a project below it. */
export interface Project extends Checkout {
  /** The files below `dir`, from there, that git does not ignore. Only those reach a workspace. */
  files: readonly string[];
  /** Whether the file at this path, absolute or from `dir`, is there and not ignored. */
  has(path: string): boolean;
  /** What the project's CI, task files and commit hooks run in `dir`, with scripts replaced by what they start. */
  practice: readonly Program[];
  /** The same before scripts are replaced, and from CI alone: `npm run lint`, `make check`. */
  ciCalls: readonly Program[];
  /** It has CI, and pawl sees how its tests are run, so a linter that pawl does not see run is not. */
  isPracticeKnown: boolean;
  /** The checks of the stacks earlier in the list. */
  found: readonly Guess[];
  programsOf(line: string, cwd: string): Program[];
  /** Whether the programs check something, end by themselves, and neither deploy, migrate nor rewrite the source. */
  isUsable(programs: readonly Program[]): boolean;
  /** Whether this one program stands in the way of that. */
  isUnfit(program: Program): boolean;
  /** Whether it only lints, formats, checks types or builds. */
  isStatic(program: Program): boolean;
}

export interface Guess extends Check {
  /** It runs tests, so it is kept even if its tool is absent: the run must not go on without it. */
  runsTests?: boolean;
  /** A tool that it needs, and that neither the machine nor the set-up provides. Its first word is looked for anyway. */
  lacks?: string;
}

/** `copy` and the commands are relative to the project's `dir`. */
export interface Detected {
  checks: Guess[];
  setup?: string;
  copy?: string[];
  /** The checks do not run the tests of projects in subfolders, so those are asked about too. */
  leavesSubfolders?: boolean;
  /** Sentences for the user, on what was passed over and why. */
  notices?: string[];
}
