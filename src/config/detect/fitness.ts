// Whether a command may be chosen as a check without asking anyone.
import { isStaticProgram, runsTests } from "../../stacks/commands.ts";
import { operands } from "../../stacks/common/options.ts";
import { gather } from "../../stacks/list.ts";
import type { Program } from "../../stacks/stack.ts";

const WATCHES_OR_WRITES =
  /^(--(watch(All)?|fix(-only)?|write|apply(-unsafe)?|ui|update(Snapshot)?|in-place|interactive|open)(=true)?|watch)$/;
/** A verb, or one part of a task's name such as `db:migrate`. */
const HAS_EFFECTS = /(^|:)(deploy|publish|release|upload|migrate|migration|seed|push|login|serve)(:|$)/;
const NEEDS_MORE = /^(sudo|ssh|scp|rsync|read|less|vim?|nano|open|xdg-open|kubectl|helm|terraform|aws|gcloud|az|gh)$/;
const UPLOADS = /^(coveralls|goveralls|codecov(cli)?|codacy-coverage|cc-test-reporter)$/;
const CHECKS_NOTHING = /^(echo|printf|exit|true|false|:|set)$/;

function hasEffects(program: Program): boolean {
  const isRehearsal = program.args.some((arg) => /^--(dry-run|check)$/.test(arg));
  // To a runner or a linter, `deploy` is a folder.
  const isKnown = runsTests(program) || isStaticProgram(program);
  const words = [program.name, ...operands(program.args).slice(0, 2)];
  const named = words.map((word) => word.replace(/^.*\//, "").replace(/\.\w+$/, ""));
  return !isRehearsal && !isKnown && !CHECKS_NOTHING.test(program.name) && named.some((word) => HAS_EFFECTS.test(word));
}

export function isUnfit(program: Program): boolean {
  return (
    gather(({ commands }) => commands?.isUnfit?.(program)).includes(true) ||
    program.args.some((arg) => WATCHES_OR_WRITES.test(arg)) ||
    NEEDS_MORE.test(program.name) ||
    UPLOADS.test(program.name) ||
    hasEffects(program)
  );
}

/** A browser or a container is there in CI, and perhaps not here. */
export function needsSurroundings(program: Program): boolean {
  return gather(({ commands }) => commands?.needsSurroundings?.(program)).includes(true);
}

export function isUsable(programs: readonly Program[]): boolean {
  return programs.some(({ name }) => !CHECKS_NOTHING.test(name)) && !programs.some(isUnfit);
}
