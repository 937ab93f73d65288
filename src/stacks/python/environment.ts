// A workspace has a virtual environment of its own, and imports the project from its own folder.
import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import type { Env } from "../../core/agent.ts";
import { literally, shellWord } from "../../core/text.ts";
import { isWithin, readText } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";
import type { Checkout, Environment, EnvironmentChanges, UserCheckout } from "../stack.ts";
import { isVenv, venvIn, venvOf } from "./installed.ts";
import { MARKS } from "./layout.ts";
import { PROBES } from "./output.ts";
import { overlayPython, overlayVenv } from "./overlay.ts";
import { installNewRequirements } from "./requirements.ts";

/** A folder of the user's checkout, with the virtual environment that it lends. */
interface Lender extends Checkout {
  venv?: string;
}

/** Where pawl was started, and then the Python projects below it. */
function projectsOf(user: UserCheckout, env: Env): Lender[] {
  const marks = user.listFiles().filter((path) => MARKS.test(path));
  const folders = new Set(marks.map((path) => join(user.root, dirname(path))));
  const below = [...folders].filter((dir) => dir !== user.dir && isWithin(user.dir, dir));
  return [{ ...user, venv: venvOf(user, env) }, ...below.map((dir) => ({ root: user.root, dir, venv: venvIn(dir) }))];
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
  const has = (name: string): boolean => isFile(join(user.dir, name));
  // A manager installs the project itself, and would import it from PYTHONPATH in place of a dependency of its own.
  const installable =
    ["pyproject.toml", "setup.py"].some(has) && !["poetry.lock", "pdm.lock", "Pipfile.lock"].some(has);
  const usual = ["src", "."].filter((name) => installable && glob(user.dir, `${name}/*/__init__.py`).length > 0);
  const roots = [...listed, ...mapped, ...usual.slice(0, 1).map((name) => join(user.dir, name))];
  return roots.filter((path) => isWithin(user.root, path) && !(venv && isWithin(venv, path)));
}

/** Each of these keeps its environment elsewhere, or uses the user's, unless it is told otherwise. */
const IN_THE_PROJECT: Env = {
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
  PDM_VENV_IN_PROJECT: "true",
  PIPENV_VENV_IN_PROJECT: "1",
};

/** Nothing that runs in a workspace may install into the user's Python. */
const ONLY_INTO_A_VENV: Env = { PIP_REQUIRE_VIRTUALENV: "true", POETRY_VIRTUALENVS_CREATE: "true" };
const INSTALLS_ELSEWHERE = ["UV_SYSTEM_PYTHON", "PIP_USER", "PIP_TARGET", "PIP_PREFIX"];

function forWorkspace(env: Env, user: UserCheckout, workspaceRoot: string): EnvironmentChanges {
  const projects = projectsOf(user, env);
  const [top, ...below] = projects;
  const ownBin = ({ dir }: Checkout): string => join(workspaceRoot, relative(user.root, dir), ".venv/bin");
  const lent = projects.filter((it) => it === top || it.venv);
  // An environment that the set-up makes in the workspace comes before the user's.
  const programs = [ownBin(user), ...(top?.venv ? [join(top.venv, "bin")] : []), ...below.slice(0, 20).map(ownBin)];
  // No path can stand for a package whose folder has another name, so our sitecustomize.py moves the import hook.
  const hooked = projects.find(({ venv }) => siteLines(venv, "__editable__*finder.py").length > 0);
  const has = (name: string): boolean => projects.some(({ dir }) => isFile(join(dir, name)));
  const usesPoetry = projects.some(({ dir }) => readText(join(dir, "pyproject.toml"))?.includes("[tool.poetry"));
  const isManaged = usesPoetry || ["poetry.lock", "pdm.lock", "Pipfile"].some(has);
  const isApart = workspaceRoot !== user.root;
  return {
    first: { PATH: programs, PYTHONPATH: lent.flatMap((it) => importRoots(it, it.venv)) },
    last: { PYTHONPATH: hooked ? [PROBES] : [] },
    set: {
      ...(hooked && { PAWL_CHECKOUT: user.root, PAWL_WORKSPACE: workspaceRoot, PAWL_VENV: hooked.venv }),
      ...(isManaged && IN_THE_PROJECT),
      // With uv's usual hard links, an edit to an installed file would reach its cache, and from there the proof.
      UV_LINK_MODE: "copy",
      ...(isApart && ONLY_INTO_A_VENV),
    },
    // A manager would otherwise install the workspace into an active conda environment.
    unset: [...(isManaged ? ["CONDA_PREFIX"] : []), ...(isApart ? INSTALLS_ELSEWHERE : [])],
  };
}

const MANAGES = /\b(uv (sync|run)|poetry|pdm|pipenv)\b/;
const MAKES_A_VENV = /\b(uv venv|virtualenv|-?m venv)\b/;

/** The part of a set-up that runs in this subfolder, or at the top. */
function partFor(folder: string, setUp: string): string {
  if (!folder) return setUp.replaceAll(/\(cd [^)]*\)/g, "");
  return setUp.match(new RegExp(`\\bcd ${literally(shellWord(folder))} [^)]*`, "g"))?.join(" ") ?? "";
}

const holdsPython = (dir: string): boolean =>
  glob(dir, "*").some((path) => MARKS.test(path) || path.endsWith(".py")) || glob(dir, "*/*.py").length > 0;

/** Gives one project its layer, unless the set-up makes it an environment. Returns the command that adds to either. */
function furnishOne({ dir: userDir, venv }: Lender, dir: string, folder: string, setUp: string): string | undefined {
  const part = partFor(folder, setUp);
  // A member of a uv workspace makes its environment beside the lock file.
  if (!existsSync(dir) || MANAGES.test(isFile(join(dir, "uv.lock")) ? setUp : part)) return undefined;
  const isMade = MAKES_A_VENV.test(part);
  if (venv && !isMade) overlayVenv(venv, join(dir, ".venv"));
  const install = (isMade || isVenv(join(dir, ".venv"))) && installNewRequirements(userDir, dir);
  if (!install) return undefined;
  return folder ? `(cd ${shellWord(folder)} && ${install})` : install;
}

function furnish(user: UserCheckout, workspaceRoot: string, setUp: string): string | undefined {
  const projects = projectsOf(user, process.env);
  const inWorkspace = ({ dir }: Checkout): string => join(workspaceRoot, relative(user.root, dir));
  const hasNoOther = !projects[0]?.venv && !MAKES_A_VENV.test(setUp) && !MANAGES.test(setUp);
  if (hasNoOther && (projects.length > 1 || /\bpip/.test(setUp) || holdsPython(inWorkspace(user))))
    overlayPython(join(inWorkspace(user), ".venv"));
  const commands = projects.map((it) => furnishOne(it, inWorkspace(it), relative(user.dir, it.dir), setUp));
  return commands.filter(Boolean).join(" && ") || undefined;
}

function installedSince(dir: string, date: number): { folder: string; packages: string[] } {
  const venvs = [".venv", "*/.venv", "*/*/.venv"].flatMap((pattern) => glob(dir, pattern));
  const found = venvs.map((folder) => {
    const records = glob(folder, "lib/*/site-packages/*.dist-info").filter((path) => lstatSync(path).mtimeMs > date);
    return { folder, packages: records.map((path) => basename(path, ".dist-info")) };
  });
  return found.find(({ packages }) => packages.length > 0) ?? { folder: dir, packages: [] };
}

export const environment: Environment = {
  shared: /VIRTUAL_ENV|POETRY_ACTIVE|PIPENV_ACTIVE|UV_PROJECT(_ENVIRONMENT)?|PYTHONPYCACHEPREFIX/,
  uncached: { PYTHONDONTWRITEBYTECODE: "1", MYPY_CACHE_DIR: "/dev/null", RUFF_NO_CACHE: "true" },
  unattended: { PYTHONDONTWRITEBYTECODE: "1", PYRIGHT_PYTHON_IGNORE_WARNINGS: "1" },
  searchPaths: ["PYTHONPATH", "MYPYPATH"],
  isBorrowed: (folder) => isVenv(dirname(folder)),
  forWorkspace,
  furnish,
  installedSince,
};
