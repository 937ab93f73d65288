// Finds a project's checks and set-up command from its files alone, by asking each stack.
import { programsOf } from "../checks/programs.ts";
import type { Check } from "../core/settings.ts";
import { gather, STACKS } from "../stacks/list.ts";
import type { Program } from "../stacks/stack.ts";

const WATCHES_OR_WRITES = /^(--(watch(All)?|fix|write|apply|ui|update(Snapshot)?)(=true)?|watch)$/;
const CHECKS_NOTHING = /^(echo|exit|true|false|:)$/;

function isUnfit(program: Program): boolean {
  const verdicts = gather(({ commands }) => commands?.isUnfit?.(program));
  return verdicts.includes(true) || program.args.some((arg) => WATCHES_OR_WRITES.test(arg));
}

function isUsable(programs: readonly Program[]): boolean {
  return programs.some(({ name }) => !CHECKS_NOTHING.test(name)) && !programs.some(isUnfit);
}

/** `dir` lies in the user's checkout, whose top is `root`. `copy` and the commands are relative to `dir`. */
export function detect(dir: string, root: string): { checks: Check[]; setup?: string; copy: string[] } {
  const checks: Check[] = [];
  const setups: string[] = [];
  const copy: string[] = [];
  for (const stack of STACKS) {
    const own = stack.detect?.({ root, dir, found: checks, programsOf, isUsable });
    checks.push(...(own?.checks ?? []));
    copy.push(...(own?.copy ?? []));
    if (own?.setup) setups.push(own.setup);
  }
  return { checks, ...(setups.length > 0 && { setup: setups.join(" && ") }), copy };
}
