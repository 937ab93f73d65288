// A workspace borrows the user's installed tools, but must run its own code and leave the user's checkout alone.
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import type { Env } from "../core/agent.ts";
import { isWithin, readText } from "../system/files.ts";
import { shipped } from "../system/package.ts";
import { glob, isFile } from "./glob.ts";
import type { Checkout } from "./outside.ts";

/** Each would send a build or an install to a folder that the user's checkout shares, or name that checkout. */
const SHARED =
  /^(CARGO_(BUILD_)?TARGET_DIR|VIRTUAL_ENV|POETRY_ACTIVE|UV_PROJECT(_ENVIRONMENT)?|PYTHONPYCACHEPREFIX|INIT_CWD|PROJECT_CWD|OLDPWD|npm_config_local_prefix|npm_(package|lifecycle)_\w+)$/;

/** These caches trust modification times, or replay a result that a rerun is meant to test again. */
const NO_CACHES = {
  PYTHONDONTWRITEBYTECODE: "1",
  MYPY_CACHE_DIR: "/dev/null",
  RUFF_NO_CACHE: "true",
  TURBO_FORCE: "true",
  NX_SKIP_NX_CACHE: "true",
};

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

/** The environment for set-up, agent and checks in the workspace whose top is `workspaceRoot`. */
export function projectEnv(env: Env, user: Checkout, workspaceRoot: string): Env {
  const venv = venvOf(user, env);
  const moved = (path: string): string =>
    isAbsolute(path) && isWithin(user.root, path) && !isWithin(workspaceRoot, path) && !isVenv(dirname(path))
      ? join(workspaceRoot, relative(user.root, path))
      : path;
  const result: Env = Object.fromEntries(Object.entries(env).filter(([name]) => !SHARED.test(name)));
  const setPaths = (name: string, first: string[] = []): void => {
    const paths = [...first, ...(env[name] ? env[name].split(delimiter) : [])].map(moved);
    if (paths.length > 0) result[name] = [...new Set(paths)].join(delimiter);
  };
  // An environment that the set-up makes in the workspace comes before the user's.
  setPaths("PATH", venv ? [join(workspaceRoot, relative(user.root, user.dir), ".venv/bin"), join(venv, "bin")] : []);
  setPaths("PYTHONPATH", importRoots(user, venv));
  if (siteLines(venv, "__editable__*finder.py").length > 0) {
    // No path can stand for a package whose folder has another name, so our sitecustomize.py moves the import hook.
    result.PYTHONPATH = [result.PYTHONPATH ?? [], shipped("templates/probes/python")].flat().join(delimiter);
    Object.assign(result, { PAWL_CHECKOUT: user.root, PAWL_WORKSPACE: workspaceRoot });
  }
  for (const name of ["NODE_PATH", "MYPYPATH", "GOWORK"]) setPaths(name);
  if (isFile(join(user.dir, "poetry.lock"))) {
    // Poetry would otherwise install the workspace into an active conda environment.
    delete result.CONDA_PREFIX;
    result.POETRY_VIRTUALENVS_IN_PROJECT = "true";
  }
  return { ...result, ...NO_CACHES };
}
