// Finds a project's checks and set-up command from its files alone.
import { dirname, join, relative } from "node:path";
import { readMakefile } from "../checks/expand/makefile.ts";
import { glob, isFile } from "../checks/glob.ts";
import { programsOf } from "../checks/programs.ts";
import { venvOf } from "../checks/project-env.ts";
import type { Check } from "../core/settings.ts";
import { shellWord } from "../core/text.ts";
import { onPath, readText } from "../system/files.ts";
import { detectNode, isUsable, upTo, type Detected } from "./detect-node.ts";

/** Paths whose change means that the set-up must run again. */
export const MANIFESTS =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|\.npmrc|\.yarnrc(\.yml)?|pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm)\.lock|Pipfile(\.lock)?|requirements([^/]*|\/[^/]+)\.txt|go\.(mod|sum|work)|Cargo\.(toml|lock)|Gemfile(\.lock)?|composer\.(json|lock))$|(^|\/)patches\/[^/]+\.patch$/;

const NOTHING: Detected = { checks: [], copy: [] };

function detectPython(dir: string, root: string): Detected {
  const has = (...patterns: string[]): boolean => patterns.some((pattern) => glob(dir, pattern).length > 0);
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((name) => readText(join(dir, name)) ?? "").join("\n");
  const locked = (tool: string): boolean => upTo(root, dir).some((path) => isFile(join(path, `${tool}.lock`)));
  const venv = venvOf({ root, dir });
  // The user's own environment will do when the tool that made it is not installed.
  const tool = ["uv", "poetry"].find((name) => locked(name) && (onPath(name) || !venv));
  const prefix = tool === "uv" ? "uv run --no-sync " : tool ? "poetry run " : "";
  const setup = tool === "uv" ? "uv sync --frozen --all-extras" : tool && "poetry install --no-interaction";

  const checks: Check[] = [];
  const configured = has("pytest.ini", "pytest.toml", "conftest.py") || /^\[(tool[.:])?pytest/m.test(settings);
  if (configured || has("test_*.py", "*_test.py", "test/**/*test*.py", "tests/**/*test*.py", "*/tests/test_*.py")) {
    const pytest = onPath("pytest", { PATH: `${venv}/bin` }) ?? onPath("pytest");
    // `python -m` lets tests import from the project's folder, but a pytest installed by itself has no such Python.
    const standsAlone =
      !tool && pytest && dirname(pytest) !== (venv ? `${venv}/bin` : dirname(onPath("python3") ?? ""));
    const [first = ""] = ["", "test/", "tests/"].flatMap((folder) => glob(dir, `${folder}test*.py`));
    if (
      !configured &&
      !tool &&
      !pytest &&
      /^(import|from) unittest\b(?!\.mock| import mock)/m.test(readText(first) ?? "")
    ) {
      // Tests in a package may import from it, which works only if it is loaded under its own name.
      const top = isFile(join(dirname(first), "__init__.py")) ? " -t ." : "";
      const start = relative(dir, dirname(first)) || ".";
      checks.push({ name: "unittest", run: `python3 -m unittest discover -s ${start}${top}` });
    } else checks.push({ name: "pytest", run: standsAlone ? "pytest" : `${prefix}python3 -m pytest` });
  }
  if (has("ruff.toml", ".ruff.toml") || /^\[tool\.ruff/m.test(settings))
    checks.push({ name: "ruff", run: `${prefix}ruff check --no-fix .` });
  const mypy = [settings, readText(join(dir, "mypy.ini")), readText(join(dir, ".mypy.ini"))].join("\n");
  const [, section] = /^\[(?:tool\.)?mypy\]([^]*?)(?=^\[|(?![^]))/m.exec(mypy) ?? [];
  if (section !== undefined) {
    const target = /^(files|packages|modules)\s*=/m.test(section) ? "" : has("src") ? " src" : " .";
    checks.push({ name: "mypy", run: `${prefix}mypy${target}` });
  }
  return { checks, setup, copy: [] };
}

function detectGo(dir: string, root: string): Detected {
  const used = readText(join(dir, "go.work"))?.match(/(?<=^\s*(use\s+)?)\.\S*/gm) ?? [];
  const module = upTo(root, dir).find((path) => isFile(join(path, "go.mod")));
  if (used.length === 0 && !(module === dir || (module && glob(dir, "**/*.go").length > 0))) return NOTHING;
  const packages = (used.length > 0 ? used : ["."]).map((path) => shellWord(`${path}/...`)).join(" ");
  const checks = ["test", "vet"].map((verb) => ({ name: `go ${verb}`, run: `go ${verb} ${packages}` }));
  return { checks, setup: module && isFile(join(module, "go.sum")) ? "go mod download" : undefined, copy: [] };
}

function detectRust(dir: string): Detected {
  const manifest = readText(join(dir, "Cargo.toml"));
  if (manifest === undefined) return NOTHING;
  const all = /^\[workspace\]/m.test(manifest) ? " --workspace" : "";
  const checks: Check[] = [{ name: "cargo test", run: `cargo test${all} --no-fail-fast`, lock: "cargo" }];
  if (/lints\.clippy\]/.test(manifest) || ["clippy.toml", ".clippy.toml"].some((name) => isFile(join(dir, name)))) {
    checks.push({ name: "clippy", run: `cargo clippy${all} --all-targets`, lock: "cargo" });
  }
  const downloads = /^source = /m.test(readText(join(dir, "Cargo.lock")) ?? "");
  return { checks, setup: downloads ? "cargo fetch" : undefined, copy: [] };
}

function makeChecks(dir: string): Check[] {
  const { rules } = readMakefile(dir);
  const usable = (target: string): boolean => rules.has(target) && isUsable(programsOf(`make ${target}`, dir));
  const targets = [["test", "tests", "check"].find(usable), ...["lint", "typecheck"].filter(usable)];
  return targets.flatMap((target) => (target ? [{ name: `make ${target}`, run: `make ${target}`, lock: "make" }] : []));
}

/** `dir` lies in the user's checkout, whose top is `root`. `copy` and the commands are relative to `dir`. */
export function detect(dir: string, root: string): Detected {
  const found = [detectNode(dir, root), detectPython(dir, root), detectGo(dir, root), detectRust(dir)];
  const checks = found.flatMap((one) => one.checks);
  const tested = checks.some(({ name }) => name.endsWith("test"));
  const setup = found.flatMap((one) => one.setup ?? []).join(" && ");
  return {
    checks: tested ? checks : [...checks, ...makeChecks(dir)],
    ...(setup && { setup }),
    copy: found.flatMap((one) => one.copy),
  };
}
