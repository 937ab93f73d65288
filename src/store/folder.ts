// Where a run's files are. All but its workspaces are inside the git directory.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../core/errors.ts";
import { some } from "../core/text.ts";
import { type Located, recordedWorkspaces, workspacesOf } from "./home.ts";

export interface RunFolder {
  name: string;
  path: string;
  journal: string;
  /** STATUS.md as of the last iteration. */
  status: string;
  /** Logs of the checks. Agents may read these, but not those under `hidden`. */
  logs: string;
  hidden: string;
  /** Holds briefing.md, transcript.jsonl and whatever the agent keeps. */
  attempt(n: number): string;
  /** Files that attempts' commits leave out. They may hold secrets, so they are not among the run's records. */
  held: string;
  /** Outside the user's checkout, with a folder for each workspace. */
  workspaces: string;
}

const NAME = /^(?!.*\.\.|.*\.$|.*\.lock$)[A-Za-z\d][\w.-]{0,79}$/;

export function checkName(name: string): string {
  if (NAME.test(name)) return name;
  throw new Refusal(`"${name}" cannot name a run. Use up to 80 letters, digits, dots, dashes and underscores.`);
}

export function runFolder(repo: Located, name: string): RunFolder {
  const { gitDir } = repo;
  const path = join(gitDir, "pawl", "runs", checkName(name));
  return {
    name,
    path,
    journal: join(path, "journal.jsonl"),
    status: join(path, "STATUS.md"),
    logs: join(path, "logs"),
    hidden: join(path, "hidden"),
    held: join(gitDir, "pawl-held", name),
    attempt: (n) => join(path, "attempts", String(n)),
    workspaces: recordedWorkspaces(path) ?? workspacesOf(repo, name),
  };
}

export function hasJournal({ journal }: RunFolder): boolean {
  return existsSync(journal);
}

/** Every run, the one that was last active first. */
export function listRuns(repo: Located): RunFolder[] {
  const runs = join(repo.gitDir, "pawl", "runs");
  const names = existsSync(runs) ? readdirSync(runs).filter((name) => NAME.test(name)) : [];
  const folders = names.map((name) => runFolder(repo, name)).filter(hasJournal);
  const dates = new Map(folders.map((folder) => [folder, statSync(folder.journal).mtimeMs]));
  return folders.sort((a, b) => (dates.get(b) ?? 0) - (dates.get(a) ?? 0));
}

export function namesOf(runs: readonly RunFolder[]): string {
  const names = runs.map(({ name }) => name);
  return some(names, 8);
}

/** The named run, or else the latest that is `preferred`, or else the latest. */
export function findRun(repo: Located, name?: string, preferred?: (folder: RunFolder) => boolean): RunFolder {
  const runs = listRuns(repo);
  const found =
    name === undefined ? (preferred && runs.find(preferred)) || runs[0] : runs.find((it) => it.name === name);
  if (found) return found;
  if (runs.length === 0) throw new Refusal("This repository has no runs yet. Start one with `pawl run`.");
  throw new Refusal(`There is no run named "${name}". The runs here: ${namesOf(runs)}.`);
}
