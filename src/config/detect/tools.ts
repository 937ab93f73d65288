// Whether two commands do the same work.
import { isHousekeeping, programsOf } from "../../checks/programs.ts";
import { operands } from "../../stacks/common/options.ts";
import type { Program } from "../../stacks/stack.ts";

const VERB = /^(test|lint|fmt|format|vet|clippy|build|doc|verify|analy[sz]e)$/;

/** Without `echo`, `mkdir` and their like. */
export const workOf = (programs: readonly Program[]): Program[] => programs.filter((it) => !isHousekeeping(it));

export const workOfLine = (line: string, dir: string): Program[] => workOf(programsOf(line, dir));

/** A tool in a folder is one check, whatever its options. A toolchain has one for each verb, such as `test` and `vet`. */
function toolOf({ name, args, cwd }: Program): string {
  const [verb = ""] = operands(args);
  return [cwd, name, VERB.test(verb) ? verb : ""].join("\0");
}

export function shareATool(some: readonly Program[], others: readonly Program[]): boolean {
  const tools = new Set(others.map(toolOf));
  return some.some((program) => tools.has(toolOf(program)));
}
