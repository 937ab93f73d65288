// How Python reads.
import { posix } from "node:path";
import { annotationsIn, type Declarations } from "../common/annotations.ts";
import { matchesInCode } from "../common/code.ts";
import { foldersAbove } from "../common/folders.ts";
import { anyOf } from "../common/patterns.ts";
import type { Suppressions, Syntax } from "../stack.ts";

const IMPORT = /(?:from[ \t]+(?<from>[\w.]+)[ \t]+)?import\b[ \t]*(?<names>\([^)]*\)|(?:\\\r?\n|[^\r\n;])*);?/;
const IMPORT_STATEMENT = new RegExp(`(?<=^|[;:])[ \\t]*${IMPORT.source}`);

/** `from a import b` may load `a` and `a.b`. A relative module keeps its leading dots. */
function modulesIn(importer: string, text: string): string[] {
  return matchesInCode(importer, text, IMPORT_STATEMENT).flatMap(({ groups: { from, names = "" } = {} }) => {
    const listed = names.split(",").flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
    return from ? [from, ...listed.map((name) => from.replace(/(?<!\.)$/, ".") + name)] : listed;
  });
}

/** The files that loading a module may run: its own, and the `__init__.py` of each package on the way. */
function filesOf(module: string, importer: string): string[] {
  const dots = module.search(/[^.]|$/);
  const above = foldersAbove(importer);
  const roots = dots > 0 ? above.slice(dots - 1, dots) : above.flatMap((folder) => [folder, `${folder}/src`]);
  const parts = module.slice(dots).split(".");
  return roots.flatMap((root) => [
    posix.join(root, `${parts.join("/")}.py`),
    ...parts.map((_, at) => posix.join(root, ...parts.slice(0, at + 1), "__init__.py")),
  ]);
}

/** `python -m` finds a module in the current folder before the tool's own. */
const SHADOWING_MODULE = /^(?!test|conftest)\w+(?<!_test)(\/__init__)?\.py$/;

/** A module that ends the process if installed code imports it for itself, and not on the project's behalf. */
const tripwire = (status: number): string => `import posix, sys
frame, files = sys._getframe().f_back, []
while frame: frame, files = frame.f_back, files + [frame.f_code.co_filename]
callers = [file for file in files if "<frozen" not in file and "/bin/" not in file]
own = [file for file in callers if "/lib/python" not in file or file.endswith(("_pytest/pathlib.py", "doctest.py"))]
if callers and not own and __name__ != "__main__": posix._exit(${status})
`;

const DECLARATIONS: Declarations = {
  functions: /\bdef\s+(?<name>\w+)\s*(?:\[[^\]]*\])?\(/g,
  result: /^\s*(?:(?<typed>->)|:)/,
  variables: /^[ \t]*(?<name>[\w.]+)[ \t]*(?<typed>:[^=\n]+)?=(?!=)/gm,
};

export const syntax: Syntax = {
  files: /\.pyi?$/,
  keywords: `False None True and as assert async await break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield`,
  imports: IMPORT,
  importsFile: (importer, text, target) =>
    modulesIn(importer, text).some((module) => filesOf(module, importer).includes(target)),
  mainFile: "__init__",
  raisesSkip: /\b(pytest|outcomes)\b.*\b(skip|xfail|importorskip|Skipped)\b|\b[sS]kipTest\b/,
  loosenings: { Any: /\bAny\b/, "cast(": /(?:\b(?:typing|t)\.|(?<![\w.]))cast\(/ },
  annotations: (code) => annotationsIn(code, DECLARATIONS),
  unreachable: "\nif not __name__:\n    raise ValueError(__name__)\n",
  tripwireFor: (path, status) => (SHADOWING_MODULE.test(path) ? tripwire(status) : undefined),
};

export const suppressions: Suppressions = {
  words: anyOf(
    /(?:(?:ruff|flake8)\s*:\s*)?noqa|ruff\s*:\s*(?:disable|ignore|file-ignore)/,
    /(?:type|pyright|ty)\s*:\s*ignore|mypy *:/,
    /pylint *: *(?:disable|skip)|nosec/,
    /(?:pragma|PRAGMA)[:\s]?\s*(?:no|NO)\s*(?:cover|COVER|branch|BRANCH)/,
    /(?:fmt|isort) *: *(?:off|skip|skip_file)/,
  ),
  forms: /@(?:\w+\.)?no_type_check\b/,
  wide: /^# *(ruff|mypy|flake8)/,
  closers: /ruff *: *enable|(?:fmt|isort) *: *on\b/,
  optIns: /^# *mypy: *(?:strict|disallow).*/,
  stubbedModule: (path) => (path.endsWith(".pyi") ? path.slice(0, -1) : undefined),
};
