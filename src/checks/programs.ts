// What a check's shell line really runs, found by reading alone.
import { statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { shellWord } from "../core/text.ts";
import { readText } from "../system/files.ts";
import { makeLines } from "./expand/makefile.ts";
import { afterOptions, operands, valuesOf } from "./expand/options.ts";
import { packageLines, type Line } from "./expand/packages.ts";
import { referencedFiles } from "./expand/references.ts";
import { definesCheck } from "./expand/role.ts";
import { callsIn, type Call } from "./expand/shell.ts";
import { glob, isFile, isFolder } from "./glob.ts";

export interface Program extends Omit<Call, "words"> {
  /** Without its folder or version: `jest` for `npx jest@30` and for `node node_modules/jest/bin/jest.js`. */
  name: string;
  args: string[];
}

/** Programs that run the rest of their line, by the words that start them, with their options that take a value. */
const WRAPPERS: [start: RegExp, valued?: RegExp][] = [
  [/^(env|cross-env|exec|command(?! -[vV])|time|nice|nohup|xvfb-run|xargs|corepack|stdbuf) /, /^-[unIP]$/],
  [/^timeout /, /^-[sk]$/],
  [/^(npx|pnpx|bunx|uvx|dotenv) /, /^(-[pe]|--package|--from|--with)$/],
  [/^(c8|nyc) /, /^(-[rxno]|--(reporter|include|exclude|lines|branches|functions|statements|config))$/],
  [/^(uv|poetry|pipenv|pdm|hatch|rye|pipx) run /, /^(-p|--(with|python|group|extra|package|project|env-file))$/],
  [/^(bundle exec|coverage run) /, /^--(source|rcfile|include|omit)$/],
];
const SHELL = /^(sh|bash|dash|zsh|ksh)$/;
const INTERPRETER = /^(node|tsx|ts-node|python[\d.]*|ruby|perl|php|lua|deno|Rscript|zx)$/;
const INTERPRETER_VALUED = /^(-[rWXIC]|--(require|import|(experimental-)?loader|env-file|conditions|project))$/;
/** With these, an interpreter executes none of the files that it is given as its main script. */
const NO_SCRIPT = /^(-[cepl]|--(check|eval|print|test))$/;
const RUNNER = /^(node|tsx|ts-node|jest|vitest|mocha|ava|tap|playwright|pytest|phpunit|rspec|c8|nyc)$/;
const CONFIG =
  /^--(config(-file|-path)?|project|tsconfig|rcfile|require|import|(experimental-)?loader|(test-)?reporter|env-file|ignore-path|globalSetup|setupFiles\w*)$/;
/** These also list dependencies, which may change. */
const MANIFEST = /^(package\.json|pyproject\.toml|Cargo\.toml)$/;
const STATIC =
  /^(tsc|tsgo|vue-tsc|svelte-check|eslint|oxlint|oxfmt|biome|prettier|stylelint|standard|xo|knip|publint|attw|markdownlint\S*|cspell|ruff|mypy|pyright|flake8|pylint|black|isort|py_compile|compileall|gofmt|golangci-lint|staticcheck|rustfmt|rustc|shellcheck|shfmt|clang-(format|tidy)|cc|gcc|[cg]\+\+|clang|javac|esbuild|tsup|tsdown|rollup|webpack|swc|babel|go (vet|build|fmt)|cargo (check|clippy|build|fmt|doc)|(vite|next|astro|nuxt) (build|lint|check)|deno (lint|fmt|check)|node (-c|--check)|(ba)?sh -n) /;
const SEARCH = /^([ef]?grep|rg|git grep|test|\[|wc|ls) /;
const HOUSEKEEPING = /^(echo|printf|true|:|set|exit|mkdir|rm|rimraf|cp|mv|chmod|touch|tee|cat|tail|head|pwd|dirname)$/;
const LONGEST_SCRIPT = 1 << 20;
/** Scripts that call each other in a circle, or many times over, are followed no further than this. */
const MOST_CALLS = 2000;
const DEEPEST = 20;

function expand(line: string, top: string): { programs: Program[]; files: string[]; usesTasks: boolean } {
  let usesTasks = false;
  const programs: Program[] = [];
  const files = new Set<string>();
  let budget = MOST_CALLS;

  type Context = Omit<Call, "words"> & { inScript: boolean; depth: number };
  const follow = (lines: Line[], context: Context): void => {
    if (context.depth > DEEPEST) return;
    for (const { text, cwd } of lines) {
      for (const { words, ...call } of callsIn(text, { ...context, cwd })) {
        if (budget-- > 0) visit(words, { ...context, ...call, depth: context.depth + 1 });
      }
    }
  };

  /** Returns whether the file was a shell script, and so has been replaced by what it runs. */
  const execute = (pattern: string, args: string[], context: Context, byShell: boolean): boolean => {
    const paths = pattern.split("\n").flatMap((part) => glob(context.cwd, part));
    const use = { ...context, fed: operands(args).length > 0 };
    const own = paths.filter((path) => isFile(path) && !/\/(node_modules|\.?venv)\/|^\/(usr|bin)\//.test(path));
    const followed = own
      .filter((path) => definesCheck(path, top, use))
      .filter((path) => {
        files.add(path);
        const text = statSync(path).size > LONGEST_SCRIPT ? "" : (readText(path) ?? "");
        if (!(byShell || path.endsWith(".sh") || /^#!.*\b(ba|da|z|k)?sh\b/.test(text))) return false;
        const variables = {
          ...context.variables,
          ...Object.fromEntries([path, ...args].entries()),
          "@": args.join(" "),
        };
        follow([{ text, cwd: context.cwd }], { ...context, variables, inScript: true });
        return true;
      });
    return followed.length > 0;
  };

  const noteConfiguration = (name: string, args: string[], cwd: string): void => {
    const known = RUNNER.test(name) || (STATIC.test(`${name} `) && !/cc$|\+\+$|^clang$|^prettier$/.test(name));
    const short = known ? valuesOf(args, INTERPRETER.test(name) ? /^-r$/ : /^-[cpr]$/) : [];
    const programText = /^(awk|sed|jq)$/.test(name) ? valuesOf(args, /^-f$/) : [];
    for (const value of [...valuesOf(args, CONFIG), ...short, ...programText]) {
      const path = resolve(cwd, value);
      const found = isFolder(path)
        ? [join(path, "tsconfig.json")]
        : ["", ".js", ".cjs", ".ts"].map((end) => path + end);
      for (const file of found.filter(isFile).slice(0, 1)) if (!MANIFEST.test(basename(file))) files.add(file);
    }
  };

  const visit = ([path = "", ...args]: string[], context: Context): void => {
    const { cwd, consumed, tolerated, variables } = context;
    const [, variable, value = ""] = /^(\w+)=(.*)/s.exec(path) ?? [];
    if (variable) return visit(args, { ...context, variables: { ...variables, [variable]: value } });
    const name = basename(path)
      .replace(/(?<=.)@.*/, "")
      .replace(/^py\.test$/, "pytest")
      .replace(/^_mocha$/, "mocha");
    if (!name) return;
    noteConfiguration(name, args, cwd);
    noteConfiguration("node", variables.NODE_OPTIONS?.split(" ") ?? [], cwd);

    for (const [start, valued] of WRAPPERS) {
      const [words] = start.exec(`${name} ${args[0] ?? ""} `) ?? [];
      if (words)
        return visit(
          afterOptions(args.slice(words.split(" ").length - 2), valued).slice(name === "timeout" ? 1 : 0),
          context,
        );
    }
    if (/^g?make$/.test(name)) {
      const made = makeLines(args, cwd);
      for (const file of made.files) files.add(file);
      usesTasks = true;
      if (made.lines.length > 0) return follow(made.lines, context);
    }
    const lines = name === "eval" ? [{ text: args.join(" "), cwd }] : packageLines(name, args, cwd);
    usesTasks ||= lines !== undefined && name !== "eval";
    if (lines) return follow(lines, context);

    const [script = "", ...rest] = afterOptions(args, SHELL.test(name) ? /^-\w*o$/ : INTERPRETER_VALUED);
    const options = args.slice(0, args.length - rest.length - (script ? 1 : 0));
    if (SHELL.test(name) || name === "source" || name === ".") {
      if (options.some((option) => /^-\w*c\w*$/.test(option))) return follow([{ text: script, cwd }], context);
      if (script && !options.includes("-n") && execute(script, rest, context, true)) return;
    } else if (INTERPRETER.test(name)) {
      const [, tool] = /node_modules\/.*?([\w-]+)(?:\.[cm]?js)?$/.exec(script) ?? [];
      if (tool) return follow([{ text: [tool, ...rest].map(shellWord).join(" "), cwd }], context);
      if (options.includes("-m")) {
        execute(`${script.replaceAll(".", "/")}.py`, rest, context, false);
        return visit([script, ...rest], context);
      }
      const main = script === "run" ? afterOptions(rest)[0] : script;
      if (main && !options.some((option) => NO_SCRIPT.test(option))) {
        execute(isFile(resolve(cwd, `${main}.js`)) ? `${main}.js` : main, rest, context, false);
      }
    } else if (name === "go" && script === "run")
      execute(operands(rest)[0]?.replace(/(?<!\.go)$/, "/*.go") ?? "", [], context, false);
    else if (path.includes("/") && execute(path, args, context, false)) return;
    programs.push({ name, args, cwd, consumed, tolerated, variables });
  };

  follow([{ text: line, cwd: top }], { cwd: top, variables: {}, inScript: false, depth: 0 });
  return { programs, files: [...files], usesTasks };
}

/** The programs in the order that they would run, with launchers and shell scripts replaced by what they start. */
export function programsOf(line: string, cwd: string): Program[] {
  return expand(line, cwd).programs;
}

/** Absolute paths of the existing files that define a check: its scripts, makefiles and settings, and their helpers. */
export function executedFiles(line: string, cwd: string): string[] {
  const { programs, files } = expand(line, cwd);
  const tools = programs.filter((it) => RUNNER.test(it.name) || isStaticProgram(it));
  return referencedFiles(
    files,
    tools.map((it) => it.cwd),
    cwd,
  );
}

function isStaticProgram({ name, args }: Program): boolean {
  return STATIC.test(`${name} ${args[0] ?? ""} `);
}

/** A line that runs the tests of a chain such as `tsc && vitest`, whatever its linters and compilers say. */
export function unchained(line: string, cwd: string): string | undefined {
  const isRunner = ({ name, args }: Program): boolean =>
    RUNNER.test(name) || (/^(go|cargo)$/.test(name) && args.includes("test"));
  const programs = programsOf(line, cwd).filter((it) => isRunner(it) || isStaticProgram(it));
  if (!programs.some(isRunner) || !programs.some((it) => isStaticProgram(it) || it.name === "go")) return undefined;
  const commands = programs.map((it) => {
    const variables = Object.entries(it.variables).flatMap(([name, value]) =>
      /^[A-Z]\w*$/.test(name) && name !== "PATH" ? [`${name}=${shellWord(value)}`] : [],
    );
    const words = [it.name, ...it.args].map(shellWord);
    if (it.name === "go") variables.push(`GOFLAGS="$GOFLAGS -vet=off"`);
    // The line may have said `python -m pytest`, which imports from the current folder.
    if (it.name === "pytest") variables.push(`PYTHONPATH=".:$PYTHONPATH"`);
    const command = `(cd ${shellWord(relative(cwd, it.cwd) || ".")} && PATH="$PWD/node_modules/.bin:$PATH" ${[...variables, ...words].join(" ")})`;
    // A compiler still runs, since the tests may need its output.
    return isRunner(it) ? command : `${command} >/dev/null 2>&1`;
  });
  return [`PATH="$PWD/node_modules/.bin:$PATH"`, ...commands].join("; ");
}

/** The check's own script, if the line starts by handing it to an interpreter and it is not there. */
export function missingScript([first]: readonly Program[], top: string): string | undefined {
  if (!first || !(SHELL.test(first.name) || INTERPRETER.test(first.name))) return undefined;
  const [script = "", ...rest] = first.args;
  const path = resolve(first.cwd, script);
  const use = { ...first, inScript: false, fed: rest.length > 0 };
  return /^[\w.][\w./-]*\.\w+$/.test(script) && !isFile(path) && definesCheck(path, top, use) ? script : undefined;
}

/** Whether the line only lints, formats, checks types, builds or searches, and so runs no test and compares no fixture. */
export function isStatic(line: string, cwd: string): boolean {
  const all = programsOf(line, cwd);
  const searches = ({ name, args }: Program): boolean =>
    SEARCH.test(`${name} ${args[0] ?? ""} `) &&
    !(name.endsWith("grep") && args.some((arg) => /^-(\w*f\b|-file)/.test(arg)));
  const programs = all.filter(({ name }) => !HOUSEKEEPING.test(name));
  const reads = all.some(({ name }) => /^(cat|head|tail)$/.test(name));
  return programs.length > 0 && programs.every((it) => isStaticProgram(it) || (searches(it) && !reads));
}

/** Whether the line only searches or tests files, itself or through a shell script. */
export function isSearch(line: string, cwd: string): boolean {
  const { programs, usesTasks } = expand(line, cwd);
  return !usesTasks && isStatic(line, cwd) && !programs.some(isStaticProgram);
}
