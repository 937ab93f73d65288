// What a check's shell line really runs, found by reading alone.
import { statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { launchOf, shortSettingsOptions } from "../../stacks/commands.ts";
import { afterOptions, invocationOf, operands, valuesOf } from "../../stacks/common/options.ts";
import { anyOf } from "../../stacks/common/patterns.ts";
import { isInstalled, isManifest } from "../../stacks/files.ts";
import { anyStackWhole, gather, merged } from "../../stacks/list.ts";
import type { Launch, Line, Program } from "../../stacks/stack.ts";
import { readText } from "../../system/files.ts";
import { glob, isFile, isFolder } from "../../system/glob.ts";
import { ENDINGS } from "./references.ts";
import { definesCheck } from "./role.ts";
import { callsIn, type Call } from "./shell.ts";

export const SHELL = /^(sh|bash|dash|zsh|ksh)$/;
const WRAPPERS = gather(({ commands }) => commands?.wrappers);
const ALIASES = merged(({ commands }) => commands?.aliases);
const OPTION_VARIABLES = merged(({ commands }) => commands?.optionVariables);
const SETTINGS_IN_FOLDER = gather(({ commands }) => commands?.settingsInFolder);
const SETTINGS_OPTION = anyOf(
  /^--(config(-file|-path)?|project|rcfile|require|import|(test-)?reporter|env-file|ignore-path)$/,
  anyStackWhole(({ commands }) => commands?.settingsOptions),
);
const LONGEST_SCRIPT = 1 << 20;
/** Scripts that call each other in a circle, or many times over, are followed no further than this. */
const MOST_CALLS = 2000;
const DEEPEST = 20;

export interface Expansion {
  /** In the order that they would run, with launchers and shell scripts replaced by what they start. */
  programs: Program[];
  /** Absolute paths of the scripts, makefiles and settings that the line names. */
  files: Set<string>;
  /** Whether any of it comes from a package's scripts or a makefile. */
  usesTasks: boolean;
}

type Context = Omit<Call, "words"> & Pick<Program, "wrappers"> & { inScript: boolean; depth: number };

function nameOf(path: string): string {
  const name = basename(path).replace(/(?<=.)@.*/, "");
  return ALIASES.get(name) ?? name;
}

/** The rest of the line, if the program only runs that. */
function unwrapped({ name, args }: Program): string[] | undefined {
  // Its first operand is a duration.
  if (name === "timeout") return afterOptions(args, /^-[sk]$/).slice(1);
  for (const { start, valued } of WRAPPERS) {
    const ownWords = start
      .exec(`${name} ${args[0] ?? ""} `)?.[0]
      .trim()
      .split(" ");
    if (ownWords) return afterOptions(args.slice(ownWords.length - 1), valued);
  }
  return undefined;
}

/** The files that options name as settings. Manifests are left out, since their dependencies may change. */
function settingsNamedBy(name: string, args: readonly string[], cwd: string): string[] {
  const short = /^(awk|sed|jq)$/.test(name) ? /^-f$/ : shortSettingsOptions(name);
  const values = [...valuesOf(args, SETTINGS_OPTION), ...(short ? valuesOf(args, short) : [])];
  const candidates = (path: string): string[] =>
    isFolder(path) ? SETTINGS_IN_FOLDER.map((file) => join(path, file)) : ENDINGS.map((end) => path + end);
  const files = values.flatMap((value) => candidates(resolve(cwd, value)).find(isFile) ?? []);
  return files.filter((file) => !isManifest(file));
}

function settingsOf({ name, args, cwd, variables }: Program): string[] {
  const inVariables = [...OPTION_VARIABLES].flatMap(([variable, owner]) =>
    settingsNamedBy(owner, variables[variable]?.split(" ") ?? [], cwd),
  );
  return [...settingsNamedBy(name, args, cwd), ...inVariables];
}

export function expand(line: string, top: string): Expansion {
  const found: Expansion = { programs: [], files: new Set(), usesTasks: false };
  let budget = MOST_CALLS;

  const follow = (lines: Line[], context: Context): void => {
    if (context.depth > DEEPEST) return;
    for (const { text, cwd } of lines) {
      for (const { words, ...call } of callsIn(text, { ...context, cwd })) {
        if (budget-- > 0) visit(words, { ...context, ...call, depth: context.depth + 1 });
      }
    }
  };

  /** Returns whether the file was a shell script, and so has been replaced by what it runs. */
  const execute = (pattern: string, args: string[], context: Context, byShell = false): boolean => {
    const use = { ...context, fed: operands(args).length > 0 };
    const paths = pattern.split("\n").flatMap((part) => glob(context.cwd, part));
    const own = paths.filter((path) => isFile(path) && !isInstalled(path) && !/^\/(usr|bin)\//.test(path));
    let isReplaced = false;
    for (const path of own.filter((it) => definesCheck(it, top, use))) {
      found.files.add(path);
      const text = statSync(path).size > LONGEST_SCRIPT ? "" : (readText(path) ?? "");
      if (!(byShell || path.endsWith(".sh") || /^#!.*\b(ba|da|z|k)?sh\b/.test(text))) continue;
      const positional = { ...Object.fromEntries([path, ...args].entries()), "@": args.join(" ") };
      const variables = { ...context.variables, ...positional };
      follow([{ text, cwd: context.cwd }], { ...context, variables, inScript: true });
      isReplaced = true;
    }
    return isReplaced;
  };

  /** Returns whether the shell has been replaced by what it runs. */
  const enterShell = ({ args, cwd }: Program, context: Context): boolean => {
    const { options, script, rest } = invocationOf(args, /^-\w*o$/);
    if (!options.some((option) => /^-\w*c\w*$/.test(option)))
      return script !== "" && !options.includes("-n") && execute(script, rest, context, true);
    follow([{ text: script, cwd }], context);
    return true;
  };

  /** Returns whether the launcher has been replaced by what it starts. */
  const enterLaunch = ({ files = [], script, tasks, command }: Launch, context: Context): boolean => {
    for (const file of files) found.files.add(file);
    if (script) execute(script.pattern, script.args, context);
    if (command) visit(command, context);
    if (tasks) follow(tasks, context);
    found.usesTasks ||= tasks !== undefined;
    return command !== undefined || tasks !== undefined;
  };

  /** Returns whether the program, which the line calls `path`, has been replaced by what it runs. */
  const enter = (path: string, program: Program, context: Context): boolean => {
    const { name, args } = program;
    if (SHELL.test(name) || name === "source" || name === ".") return enterShell(program, context);
    const launch = launchOf(program);
    return launch ? enterLaunch(launch, context) : path.includes("/") && execute(path, args, context);
  };

  const visit = ([path = "", ...args]: string[], context: Context): void => {
    const { cwd, consumed, tolerated, variables, wrappers } = context;
    const [, variable, value = ""] = /^(\w+)=(.*)/s.exec(path) ?? [];
    if (variable) return visit(args, { ...context, variables: { ...variables, [variable]: value } });
    const program = { name: nameOf(path), args, cwd, consumed, tolerated, variables, wrappers };
    if (!program.name) return;
    for (const file of settingsOf(program)) found.files.add(file);
    const rest = unwrapped(program);
    if (rest) visit(rest, { ...context, wrappers: [...(wrappers ?? []), program.name] });
    else if (program.name === "eval") follow([{ text: args.join(" "), cwd }], context);
    else if (!enter(path, program, context)) found.programs.push(program);
  };

  follow([{ text: line, cwd: top }], { cwd: top, variables: {}, inScript: false, depth: 0 });
  return found;
}
