import { join } from "node:path";
import { textIn } from "../common/documents.ts";
import { inHome } from "../common/folders.ts";
import { named } from "../common/patterns.ts";
import { counts } from "../common/practice.ts";
import type { Detected, Guess, Project } from "../project.ts";
import type { Program, Stack } from "../stack.ts";
import { dependenciesIn, mixExs } from "./mix.ts";
import { output } from "./output.ts";

/** It needs no more dependencies than the tests do. Without --force, older versions pass over what is compiled. */
const STRICT_COMPILE = "MIX_ENV=test mix compile --force --warnings-as-errors";

const runs =
  (task: string, option = task) =>
  ({ name, args }: Program): boolean =>
    name === "mix" && args[0] === task && args.includes(option);

function detect(project: Project): Detected {
  if (!project.has("mix.exs")) return { checks: [] };
  const manifest = textIn(project.dir, "mix.exs");
  const dependencies = /\bapps_path:/.test(manifest) ? undefined : dependenciesIn(manifest);
  const checks: Guess[] = [];
  // Mix's tasks share one build folder.
  const add = (task: string, options: string, more?: Partial<Guess>): void =>
    void checks.push({ name: `mix ${task}`, run: `mix ${task}${options}`, lock: "mix", ...more });

  if (project.files.some((path) => /^(apps\/[^/]+\/)?(test|lib)\/.*_test\.exs$/.test(path)))
    add("test", "", { runsTests: true });
  const isStrict = counts(project, runs("compile", "--warnings-as-errors"), false);
  if (isStrict) add("compile", "", { run: STRICT_COMPILE });
  // `mix new` writes a .formatter.exs, so it does not show that the project keeps to it.
  if (counts(project, runs("format"), false)) add("format", " --check-formatted");
  const hasCredo = counts(project, runs("credo"), dependencies?.has("credo") ?? project.has(".credo.exs"));
  const strict = project.practice.some(runs("credo", "--strict")) ? " --strict" : "";
  if (hasCredo)
    add("credo", `${strict} --format flycheck`, dependencies?.has("credo") === false ? { lacks: "credo" } : {});

  const environments = hasCredo ? /:(test|dev)\b/ : /:test\b/;
  const isNeeded = (tuple: string): boolean => !/\bonly:/.test(tuple) || environments.test(tuple);
  const downloads = checks.length > 0 && (!dependencies || [...dependencies.values()].some(isNeeded));
  return { checks, setup: downloads ? "mix deps.get" : undefined };
}

function isUnfit(program: Program): boolean {
  const { name, args } = program;
  if (runs("format")(program)) return !args.includes("--check-formatted");
  return name === "iex" || (name === "mix" && /^(ecto\.|phx\.server|test\.watch|hex\.publish)/.test(args[0] ?? ""));
}

export const elixir: Stack = {
  files: {
    settings: named(/\.(credo|formatter|dialyzer_ignore)\.exs|coveralls\.json/),
    setUp: named(/mix\.(exs|lock)/),
    activeAmongTests: /\.exs?$/,
    caches: /_build|\.elixir_ls/,
  },
  manifests: [mixExs],
  syntax: [
    {
      files: /\.exs?$/,
      keywords: `after alias and case catch cond def defmacro defmodule defp defstruct do else end false fn for if import in
        nil not or quote raise receive require rescue true try unless unquote use when with`,
    },
  ],
  suppressions: {
    words: /credo:disable|coveralls-ignore/,
    forms: /@(?:dialyzer|compile)\s+\{:no_?\w+,[^\n]*\}/,
    wide: /this-file|ignore-start|^@/,
  },
  commands: {
    interpreters: /elixir/,
    toolchains: /mix/,
    statics: /mix (compile|format|credo|dialyzer)/,
    isUnfit,
    unlock: [[/\b(mix deps\.get\b[^&|;]*) --check-locked\b/g, "$1"]],
  },
  output,
  environment: { shared: /MIX_(BUILD_(PATH|ROOT)|DEPS_PATH|EXS)/ },
  marks: named(/mix\.exs/),
  detect,
  caches: (env) => [{ programs: ["mix"], shared: [join(env.HEX_HOME || inHome(".hex"), "packages")] }],
};
