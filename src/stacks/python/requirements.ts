// What a workspace requires that the user's checkout does not, and so the borrowed environment may lack.
import { join, relative } from "node:path";
import { parse } from "smol-toml";
import { shellWord } from "../../core/text.ts";
import { readText } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";

interface Pyproject {
  project?: { dependencies?: unknown; "optional-dependencies"?: object };
  "dependency-groups"?: object;
}

function declaredIn(dir: string): string[] {
  let tables: Pyproject;
  try {
    tables = parse(readText(join(dir, "pyproject.toml")) ?? "");
  } catch {
    return []; // The checks will say what is wrong with it.
  }
  const groups = [tables.project?.["optional-dependencies"], tables["dependency-groups"]];
  const lists: unknown[] = [
    tables.project?.dependencies,
    ...groups.flatMap((it) => Object.values(it ?? {}) as unknown[]),
  ];
  return lists.flat().filter((it) => typeof it === "string");
}

/** The command that installs it into the workspace's own environment, if there is anything to install. */
export function installNewRequirements(userDir: string, dir: string, venv: string): string | undefined {
  const lists = ["requirements*.txt", "requirements/*.txt"]
    .flatMap((it) => glob(dir, it))
    .map((it) => relative(dir, it));
  const changed = lists.filter((name) => readText(join(dir, name)) !== readText(join(userDir, name)));
  const known = new Set(declaredIn(userDir));
  const args = [...changed.flatMap((name) => ["-r", name]), ...declaredIn(dir).filter((it) => !known.has(it))];
  if (args.length === 0) return undefined;
  // uv makes its environments without pip.
  const isUvs = !isFile(join(venv, "bin/pip")) && /^uv = /m.test(readText(join(venv, "pyvenv.cfg")) ?? "");
  return `${isUvs ? "uv pip install --python .venv" : ".venv/bin/python -m pip install"} ${args.map(shellWord).join(" ")}`;
}
