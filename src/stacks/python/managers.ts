// Package managers that keep a lock file, and install from it.
import { join, relative } from "node:path";
import { shellWord } from "../../core/text.ts";
import { tableOf, textsOf, valueAt } from "../common/data.ts";
import { textIn, tomlAt } from "../common/documents.ts";
import { upTo } from "../common/folders.ts";
import type { Project } from "../project.ts";
import { packageName, pyprojectIn } from "./declared.ts";
import type { Needs } from "./needs.ts";

interface Manager {
  name: string;
  lock: string;
  /** Its arguments that install the project in `dir`, whose lock file is in `home`. */
  install(needs: Needs, dir: string, home: string): string[];
  run: string;
}

/** Of the extras or groups that exclude each other, all but the first. */
function rivals(home: string, kind: "extra" | "group"): string[] {
  const sets = [valueAt(pyprojectIn(home), "tool.uv.conflicts")].flat();
  return sets.flatMap((set) => [set].flat().slice(1)).flatMap((it) => textsOf(tableOf(it)[kind]));
}

function uvSync({ groups, own }: Needs, _: string, home: string): string[] {
  const isWorkspace = valueAt(pyprojectIn(home), "tool.uv.workspace") !== undefined;
  const wanted = groups.filter((name) => name !== "dev" && !rivals(home, "group").includes(name));
  return [
    "sync --frozen --all-extras",
    ...new Set(rivals(home, "extra").map((name) => `--no-extra ${shellWord(name)}`)),
    // The members share one environment, so none may remove what another has installed.
    ...(isWorkspace ? ["--all-packages --inexact"] : []),
    ...wanted.map((name) => `--group ${shellWord(name)}`),
    // uv builds a project again only when its manifest has changed.
    ...(own?.hasExtension && own.name ? [`--reinstall-package ${shellWord(own.name)}`] : []),
  ];
}

function poetryInstall({ groups, extras }: Needs, dir: string): string[] {
  const pyproject = pyprojectIn(dir);
  const optional = groups.filter((name) => valueAt(pyproject, `tool.poetry.group.${name}.optional`) === true);
  const hasExtras = extras.length > 0 || valueAt(pyproject, "tool.poetry.extras") !== undefined;
  return [
    "install --no-interaction",
    ...(hasExtras ? ["--all-extras"] : []),
    ...optional.map((name) => `--with ${shellWord(name)}`),
  ];
}

const UV: Manager = { name: "uv", lock: "uv.lock", install: uvSync, run: "uv run --no-sync " };
const POETRY: Manager = { name: "poetry", lock: "poetry.lock", install: poetryInstall, run: "poetry run " };
const MANAGERS: Manager[] = [
  UV,
  POETRY,
  { name: "pdm", lock: "pdm.lock", install: () => ["sync"], run: "pdm run " },
  { name: "pipenv", lock: "Pipfile.lock", install: () => ["sync --dev"], run: "pipenv run " },
];

export interface Managed {
  name: string;
  install: string;
  run: string;
  /** The folder of its lock file and its environment, from the project's. */
  home: string;
  /** The packages in the lock file, if there is one. */
  locked?: Set<string>;
}

function lockedIn(text: string): Set<string> {
  const names = text.match(/(?<=^name = ")[^"]+|(?<=^ {8}")[^"]+(?=": \{)/gm) ?? [];
  return new Set(names.flatMap((name) => packageName(name) ?? []));
}

export function managerOf(project: Project, needs: Needs): Managed | undefined {
  const { root, dir } = project;
  const described = (manager: Manager, home: string, locked?: Set<string>): Managed => ({
    name: manager.name,
    run: manager.run,
    install: manager.install(needs, dir, home).join(" "),
    home: relative(dir, home),
    locked,
  });
  // A folder with a manifest of its own shares a lock file above it only as a member of a uv workspace.
  const isApart = ["pyproject.toml", "requirements.txt", "setup.py"].some((name) => project.has(name));
  for (const home of upTo(root, dir)) {
    const manager = MANAGERS.find(({ lock }) => project.has(join(home, lock)));
    if (!manager) continue;
    const text = textIn(home, manager.lock);
    const isMember = manager === UV && text.includes(`= "${relative(home, dir)}" }`);
    if (home === dir || !isApart || isMember) return described(manager, home, lockedIn(text));
  }
  if (valueAt(pyprojectIn(dir), "tool.poetry.dependencies")) return described(POETRY, dir);
  if (!project.has("Pipfile")) return undefined;
  const { packages, "dev-packages": development } = tomlAt(join(dir, "Pipfile"));
  const names = Object.keys({ ...tableOf(packages), ...tableOf(development) });
  const locked = new Set(names.flatMap((name) => packageName(name) ?? []));
  return { name: "pipenv", run: "pipenv run ", install: "install --dev --skip-lock", home: "", locked };
}
