// What kind of program a check runs.
import { mainScript } from "./common/options.ts";
import { inTurn } from "./common/patterns.ts";
import { anyStack, anyStackWhole, gather } from "./list.ts";
import type { Launch, Program } from "./stack.ts";

const INTERPRETER = anyStackWhole(({ commands }) => commands?.interpreters);
const RUNNER = anyStackWhole(({ commands }) => commands?.runners);
const TOOLCHAIN = anyStackWhole(({ commands }) => commands?.toolchains);
const STATIC = inTurn(
  /^/,
  anyStack(({ commands }) => commands?.statics),
  / /,
);
const OTHER_SHORT_OPTIONS = anyStackWhole(({ commands }) => commands?.withOtherShortOptions);
const PICKING_OPTIONS = anyStackWhole(({ commands }) => commands?.pickingOptions);

export const isInterpreter = (name: string): boolean => INTERPRETER.test(name);

export const isRunner = (name: string): boolean => RUNNER.test(name);

export function runsTests(program: Program): boolean {
  const { name, args } = program;
  if (isRunner(name) || (TOOLCHAIN.test(name) && args.includes("test"))) return true;
  return gather(({ commands }) => commands?.runsTests?.(program)).includes(true);
}

/** An interpreter may run any script, so it counts only when it is told to test. */
export function isSureToTest(program: Program): boolean {
  return runsTests(program) && (!isInterpreter(program.name) || program.args.some((arg) => /^(--)?test$/.test(arg)));
}

/** A runner's arguments, less the options that pick tests by name and their values. */
export function withoutPicking(args: readonly string[]): string[] {
  return args.filter(
    (arg, at) => ![arg.replace(/=.*/s, ""), args[at - 1] ?? ""].some((it) => PICKING_OPTIONS.test(it)),
  );
}

/** Whether it only lints, formats, checks types or builds. */
export function isStaticProgram({ name, args }: Program): boolean {
  return STATIC.test(`${name} ${args[0] ?? ""} `);
}

/** The short options by which a program is given a file of settings, if it is known to have any. */
export function shortSettingsOptions(name: string): RegExp | undefined {
  if (!isRunner(name) && (!STATIC.test(`${name} `) || OTHER_SHORT_OPTIONS.test(name))) return undefined;
  return isInterpreter(name) ? /^-r$/ : /^-[cpr]$/;
}

export function launchOf(program: Program): Launch | undefined {
  const [known] = gather(({ commands }) => commands?.launch?.(program));
  return known ?? (isInterpreter(program.name) ? { script: mainScript(program.args) } : undefined);
}
