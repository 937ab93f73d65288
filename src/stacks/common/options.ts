/** The values given to an option, as `--name value` or `--name=value`. */
export function valuesOf(args: readonly string[], option: RegExp): string[] {
  return args.flatMap((arg, at) => {
    const [name = "", ...rest] = arg.split("=");
    const value = rest.length > 0 ? rest.join("=") : args[at + 1];
    return option.test(name) && value !== undefined ? [value] : [];
  });
}

/** The arguments from the first that is not an option. `valued` matches the options that take the next word. */
export function afterOptions(args: readonly string[], valued?: RegExp): string[] {
  let at = 0;
  while (args[at]?.startsWith("-")) at += valued?.test(args[at] ?? "") ? 2 : 1;
  return args.slice(at);
}

/** The arguments that are neither options nor their values. */
export function operands(args: readonly string[], valued?: RegExp): string[] {
  return args.filter((arg, at) => !arg.startsWith("-") && !valued?.test(args[at - 1] ?? ""));
}

const INTERPRETER_VALUED = /^(-[rWXIC]|--(require|import|(experimental-)?loader|env-file|conditions|project))$/;
/** With these, an interpreter executes none of the files that it is given as its main script. */
const NO_SCRIPT = /^(-[cepl]|--(check|eval|print|test))$/;

export interface Invocation {
  options: string[];
  /** The first operand, or nothing. */
  script: string;
  rest: string[];
}

/** An interpreter's or a shell's arguments, split at its script. */
export function invocationOf(args: readonly string[], valued = INTERPRETER_VALUED): Invocation {
  const operandsOn = afterOptions(args, valued);
  const [script = "", ...rest] = operandsOn;
  return { options: args.slice(0, args.length - operandsOn.length), script, rest };
}

/** The file that an interpreter executes, if any, with its arguments. */
export function mainScript(args: readonly string[]): { pattern: string; args: string[] } | undefined {
  const { options, script, rest } = invocationOf(args);
  const pattern = script === "run" ? afterOptions(rest)[0] : script;
  return pattern && !options.some((option) => NO_SCRIPT.test(option)) ? { pattern, args: rest } : undefined;
}
