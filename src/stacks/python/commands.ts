// How the commands of Python's tools read.
import { invocationOf } from "../common/options.ts";
import type { Commands, Launch, Program } from "../stack.ts";

const INTERPRETER = /^python[\d.]*$/;
const IMPORT = /^[ \t]*(?:from|import) ([\w.]+)(?: import (\w+))?/gm;

const fileOf = (module: string): string => `${module.replace(/^\./, "").replaceAll(".", "/")}.py`;

/** The module after `-m` may be a tool, or a file of the project. */
function launch({ name, args }: Program): Launch | undefined {
  const { options, script: module, rest } = invocationOf(args);
  if (!INTERPRETER.test(name) || !options.includes("-m")) return undefined;
  return { script: { pattern: fileOf(module), args: rest }, command: [module, ...rest] };
}

function importsIn(text: string): string[] {
  return [...text.matchAll(IMPORT)].flatMap(([, module = "", member]) =>
    (member ? [module, `${module}.${member}`] : [module]).map(fileOf),
  );
}

export const commands: Commands = {
  wrappers: [
    { start: /^uvx /, valued: /^(-p|--from|--with)$/ },
    {
      start: /^(uv|poetry|pipenv|pdm|hatch|rye|pipx) run /,
      valued: /^(-p|--(with|python|group|extra|package|project|env-file))$/,
    },
    { start: /^coverage run /, valued: /^--(source|rcfile|include|omit)$/ },
  ],
  aliases: { "py.test": "pytest" },
  interpreters: INTERPRETER,
  runners: /pytest/,
  statics: /ruff|mypy|pyright|flake8|pylint|black|isort|py_compile|compileall/,
  launch,
  // The line may have said `python -m pytest`, which imports from the current folder.
  apart: { pytest: { assignment: `PYTHONPATH=".:$PYTHONPATH"` } },
  references: { importsIn },
  unlock: [
    [/\b(uv sync\b[^&|;]*) --(?:frozen|locked)\b/g, "$1"],
    [/(?<![\w/])poetry (?:install|sync)\b/g, "poetry lock --no-interaction && $&"],
  ],
};
