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
