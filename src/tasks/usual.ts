// Plans on disk, and the places where people and their tools keep them.
import { existsSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join, posix } from "node:path";
import { Refusal } from "../core/errors.ts";
import { isPlanFile, LARGEST_PLAN, type PlanFiles, readPlan } from "./index.ts";

const PLAN_NAME =
  /^@?(?:(?:implementation[_-]plan|fix[_-]plan|plan|todo|tasks)\.md|prd(?:-.+)?\.(?:md|json)|(?:feature_list|tasks)\.json|tasks\.ya?ml)$/i;
/** Folders in which a file with such a name is a plan. */
const PLAN_FOLDERS = [".", ".ralph", "ralph", "scripts/ralph", "tasks", "plans", "docs", ".agents/tasks"];
/** Folders with a folder for each feature, and a tasks.md in that: Spec Kit, Kiro and OpenSpec. */
const SPEC_FOLDERS = ["specs", ".kiro/specs", "openspec/changes"];
/** Folders in which every Markdown file is a plan. */
const FOLDERS_OF_PLANS = ["docs/plans"];
const TASK_MASTER = ".taskmaster/tasks/tasks.json";
/** Of each kind of folder above, so that a look at the start of a run stays quick. */
const MOST_PLANS = 50;

/** A file, or the files of a folder that `readPlan` needs. Undefined if there is neither. Refuses over `LARGEST_PLAN` bytes in all. */
export function planOnDisk(root: string, path: string): PlanFiles | undefined {
  const statOf = (name: string): Stats | undefined =>
    existsSync(join(root, name)) ? statSync(join(root, name)) : undefined;
  const filesIn = (folder: string): string[] =>
    statOf(folder)?.isDirectory() ? readdirSync(join(root, folder)).map((name) => posix.join(folder, name)) : [];
  const stats = statOf(path);
  if (!stats?.isFile() && !stats?.isDirectory()) return undefined;
  const paths = stats.isFile()
    ? [path]
    : [...filesIn(path), ...filesIn(posix.join(path, "tasks"))].filter(
        (it) => isPlanFile(path, it) && statOf(it)?.isFile(),
      );
  const bytes = paths.reduce((sum, name) => sum + (statOf(name)?.size ?? 0), 0);
  if (bytes > LARGEST_PLAN)
    throw new Refusal(`${path} has ${bytes} bytes, and the limit is ${LARGEST_PLAN}. Move finished tasks out of it.`);
  return new Map(paths.map((name) => [name, readFileSync(join(root, name), "utf8")]));
}

function pathsIn(dir: string, folder: string): string[] {
  try {
    return readdirSync(join(dir, folder))
      .sort()
      .map((name) => posix.join(folder, name));
  } catch {
    return [];
  }
}

/** How many tasks are open. Zero for what is missing, unreadable or no plan. */
function openTasks(dir: string, path: string): number {
  try {
    const files = planOnDisk(dir, path);
    return files ? readPlan(path, files).filter(({ done, optional }) => !done && !optional).length : 0;
  } catch {
    return 0;
  }
}

/** The plans with open tasks in the usual places below `dir`, those at the top first, with paths relative to it. Never throws. */
export function usualPlans(dir: string): { path: string; open: number }[] {
  const lastByName = (folder: string): string[] => pathsIn(dir, folder).slice(-MOST_PLANS);
  // A tracker's folder is named in place of its list only where it has settings that the list lacks.
  const has = (folder: string, name: RegExp): boolean => pathsIn(dir, folder).some((path) => name.test(path));
  const candidates = [
    ...PLAN_FOLDERS.flatMap((folder) => pathsIn(dir, folder)).filter((path) => PLAN_NAME.test(posix.basename(path))),
    ...SPEC_FOLDERS.flatMap(lastByName).map((feature) => `${feature}/tasks.md`),
    ...FOLDERS_OF_PLANS.flatMap(lastByName).filter((path) => path.endsWith(".md")),
    has(".taskmaster", /\/state\.json$/) ? ".taskmaster" : TASK_MASTER,
    ".beads/issues.jsonl",
    ...["backlog", ".backlog"].map((folder) => (has(folder, /\/config\.ya?ml$/) ? folder : `${folder}/tasks`)),
  ];
  return [...new Set(candidates)].map((path) => ({ path, open: openTasks(dir, path) })).filter(({ open }) => open > 0);
}
