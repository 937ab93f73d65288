// What a project's CI and task files show of a tool, and whether the machine has that tool.
import { shellWord } from "../../core/text.ts";
import { captureNow } from "../../system/spawn.ts";
import type { Project } from "../project.ts";
import type { Program } from "../stack.ts";

/** The project's own runs of a program. */
export function runsOf({ practice }: Project, name: string): Program[] {
  return practice.filter((program) => program.name === name);
}

/** False for a word that holds a variable, whose value only CI knows. */
export const isLiteral = (word: string): boolean => !/[$\uFFFD]/.test(word);

/** Quotes each word that needs it. */
export const lineOf = (...words: (string | string[])[]): string => words.flat().map(shellWord).join(" ");

/** `start` is shell text already, such as `uv run ruff check`. */
export const withArguments = (start: string, args: readonly string[]): string =>
  [start, ...args.map(shellWord)].join(" ");

/** How long a tool may take to answer a question about itself. */
export const PATIENCE_MS = 20_000;

/** It is asked outside the project, whose settings could make the command run the project's own code. */
export function answerOf(program: string, ...args: string[]): string | undefined {
  const { code, stdout } = captureNow([program, ...args], { cwd: "/", timeoutMs: PATIENCE_MS });
  return code === 0 ? stdout.toString() : undefined;
}

export const answers = (program: string, ...args: string[]): boolean => answerOf(program, ...args) !== undefined;

/** Whether a stack earlier in the list has found tests to run in this folder. */
export const isTestedAlready = ({ found }: Project): boolean => found.some(({ runsTests }) => runsTests);

/**
 * Whether the project counts a tool among its checks. Settings alone count only where pawl cannot see what CI
 * does: a linter that CI has given up on has findings which nobody means to mend.
 */
export function counts(project: Project, isRun: (program: Program) => boolean, isConfigured: boolean): boolean {
  return project.practice.some(isRun) || (isConfigured && !project.isPracticeKnown);
}
