// How the commands of Python's tools read.
import { invocationOf } from "../common/options.ts";
import type { Commands, Launch, Program } from "../stack.ts";

const INTERPRETER = /^python[\d.]*$/;
const IMPORT = /^[ \t]*(?:from|import) ([\w.]+)(?: import (\w+))?/gm;

const fileOf = (module: string): string => `${module.replace(/^\./, "").replaceAll(".", "/")}.py`;

/** The module after `-m` may be a tool, or a file of the project. Django's `manage.py` is its `django-admin`. */
function launch({ name, args }: Program): Launch | undefined {
  if (name === "manage.py") return { command: ["django-admin", ...args] };
  if (!INTERPRETER.test(name)) return undefined;
  const { options, script, rest } = invocationOf(args);
  if (options.includes("-m")) return { script: { pattern: fileOf(script), args: rest }, command: [script, ...rest] };
  return /(^|\/)manage\.py$/.test(script) ? { command: ["django-admin", ...rest] } : undefined;
}

function isUnfit({ name, args }: Program): boolean {
  const onlyChecks = args.some((arg) => /^(--(check(-only)?|diff|dry-run)|-c)$/.test(arg));
  if (/^(black|isort)$/.test(name) || (name === "ruff" && args[0] === "format")) return !onlyChecks;
  if (name === "django-admin")
    return !/^(test|check|collectstatic|compilemessages)$/.test(args[0] ?? "") && !onlyChecks;
  return (
    /^(pre-commit|prek|ptw|pytest-watch|twine)$/.test(name) || args.some((arg) => /^--(pdb|looponfail)$/.test(arg))
  );
}

const ruffAction = ({ args = "check", src = "." }: Partial<Record<string, string>>): string => `ruff ${args} ${src}`;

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
      valued: /^(-p|--(with(-editable|-requirements)?|python|(only-|no-)?group|extra|package|project|env-file))$/,
    },
    { start: /^coverage run /, valued: /^--(source|rcfile|include|omit)$/ },
  ],
  aliases: { "py.test": "pytest", django: "django-admin" },
  interpreters: INTERPRETER,
  runners: /pytest|unittest|tox|nox/,
  opaqueRunners: /tox|nox/,
  pickingOptions: /-k/,
  toolchains: /django-admin/,
  statics: /ruff|mypy|pyright|flake8|pylint|black|isort|py_compile|compileall/,
  launch,
  isUnfit,
  actions: {
    "pre-commit/action": () => "pre-commit run --all-files",
    "astral-sh/ruff-action": ruffAction,
    "chartboost/ruff-action": ruffAction,
    "psf/black": ({ options = "--check", src = "." }) => `black ${options} ${src}`,
    "isort/isort-action": ({ configuration = "--check-only", sortPaths = "." }) =>
      `isort ${configuration} ${sortPaths}`,
    "jakebailey/pyright-action": () => "pyright",
  },
  // The line may have said `python -m pytest`, which imports from the current folder.
  apart: { pytest: { assignment: `PYTHONPATH=".:$PYTHONPATH"` } },
  references: { importsIn },
  unlock: [
    [/\b(uv sync\b[^&|;]*) --(?:frozen|locked)\b/g, "$1"],
    [/(?<![\w/])((?:\.venv\/manager\/bin\/)?poetry) (?:install|sync)\b/g, "$1 lock --no-interaction && $&"],
    [/\b(pdm|pipenv) sync\b/g, "$1 install"],
  ],
};
