// A workspace uses the user's virtual environment, but imports the project from its own folder.
import { lstatSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import type { Env } from "../../core/agent.ts";
import { isWithin, readText } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";
import type { Checkout, Environment, EnvironmentChanges } from "../stack.ts";
import { PROBES } from "./output.ts";
import { makeOverlay } from "./overlay.ts";
import { installNewRequirements } from "./requirements.ts";

const isVenv = (folder: string): boolean => isFile(join(folder, "pyvenv.cfg"));

/** The active virtual environment, else the project's own. */
export function venvOf({ root, dir }: Checkout, env: Env = process.env): string | undefined {
  const usual = [dir, root].flatMap((folder) => [".venv", "venv", "env"].map((name) => join(folder, name)));
  return [...(env.VIRTUAL_ENV ? [env.VIRTUAL_ENV] : []), ...usual].find(isVenv);
}

function siteLines(venv: string | undefined, pattern: string): string[] {
  const files = venv ? glob(venv, `lib/*/site-packages/${pattern}`) : [];
  return files.flatMap((path) => readText(path)?.split(/\r?\n/) ?? []);
}

/** The folders from which an install of the project would import it. PYTHONPATH outranks every kind of install. */
function importRoots(user: Checkout, venv: string | undefined): string[] {
  const mappings = siteLines(venv, "__editable__*finder.py").filter((line) => line.startsWith("MAPPING"));
  const mapped = mappings.flatMap((line) => line.match(/(?<=')\/[^']+/g) ?? []).map(dirname);
  const listed = siteLines(venv, "*.pth").filter(isAbsolute);
  const installable = ["pyproject.toml", "setup.py"].some((name) => isFile(join(user.dir, name)));
  const usual = ["src", "."].filter((name) => installable && glob(user.dir, `${name}/*/__init__.py`).length > 0);
  const roots = [...listed, ...mapped, ...usual.slice(0, 1).map((name) => join(user.dir, name))];
  return roots.filter((path) => isWithin(user.root, path) && !(venv && isWithin(venv, path)));
}

function forWorkspace(env: Env, user: Checkout, workspaceRoot: string): EnvironmentChanges {
  const venv = venvOf(user, env);
  // An environment that the set-up makes in the workspace comes before the user's.
  const programs = venv ? [join(workspaceRoot, relative(user.root, user.dir), ".venv/bin"), join(venv, "bin")] : [];
  // No path can stand for a package whose folder has another name, so our sitecustomize.py moves the import hook.
  const hasImportHook = siteLines(venv, "__editable__*finder.py").length > 0;
  const usesPoetry = isFile(join(user.dir, "poetry.lock"));
  return {
    first: { PATH: programs, PYTHONPATH: importRoots(user, venv) },
    last: { PYTHONPATH: hasImportHook ? [PROBES] : [] },
    set: {
      ...(hasImportHook && { PAWL_CHECKOUT: user.root, PAWL_WORKSPACE: workspaceRoot, PAWL_VENV: venv }),
      ...(usesPoetry && { POETRY_VIRTUALENVS_IN_PROJECT: "true" }),
    },
    // Poetry would otherwise install the workspace into an active conda environment.
    unset: usesPoetry ? ["CONDA_PREFIX"] : [],
  };
}

const MAKES_AN_ENVIRONMENT = /\b(uv (sync|venv|run)|poetry|pdm|pipenv|virtualenv|-?m venv)\b/;

function furnish(user: Checkout, workspaceRoot: string, setUp: string): string | undefined {
  const venv = venvOf(user);
  if (!venv || MAKES_AN_ENVIRONMENT.test(setUp)) return undefined;
  const dir = join(workspaceRoot, relative(user.root, user.dir));
  makeOverlay(venv, join(dir, ".venv"));
  return installNewRequirements(user.dir, dir, venv);
}

function installedSince(dir: string, date: number): { folder: string; packages: string[] } {
  const folder = join(dir, ".venv");
  const records = glob(folder, "lib/*/site-packages/*.dist-info").filter((path) => lstatSync(path).mtimeMs > date);
  return { folder, packages: records.map((path) => basename(path, ".dist-info")) };
}

export const environment: Environment = {
  shared: /VIRTUAL_ENV|POETRY_ACTIVE|UV_PROJECT(_ENVIRONMENT)?|PYTHONPYCACHEPREFIX/,
  uncached: { PYTHONDONTWRITEBYTECODE: "1", MYPY_CACHE_DIR: "/dev/null", RUFF_NO_CACHE: "true" },
  unattended: { PYTHONDONTWRITEBYTECODE: "1" },
  searchPaths: ["PYTHONPATH", "MYPYPATH"],
  isBorrowed: (folder) => isVenv(dirname(folder)),
  forWorkspace,
  furnish,
  installedSince,
};
