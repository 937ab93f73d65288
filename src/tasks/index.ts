// Plans: a task file, or a folder of them. docs/task-files.md describes the formats.
import { posix } from "node:path";
import { Refusal } from "../core/errors.ts";
import type { Task } from "../core/task.ts";
import { backlogEntries, isBacklogTask } from "./backlog.ts";
import { beadsEntries } from "./beads.ts";
import type { Edit, Entry, PlanFiles } from "./entry.ts";
import { tasksAmong } from "./fold.ts";
import { boxesOf } from "./markdown.ts";
import { inWorkingOrder, withIds } from "./order.ts";
import { yamlEntries } from "./records.ts";
import { taggedEntries, tagNotice } from "./task-master.ts";

export type { PlanFiles };

export const LARGEST_TASK_FILE = 2_000_000;
/** For a folder, and for a beads export: a tracker keeps every issue that was ever closed. */
export const LARGEST_PLAN = 30_000_000;

const JSON_FILE = /\.json[c5]?$/i;
const JSON_LINES = /\.(?:jsonl|ndjson)$/i;
/** By a folder's name: the file that holds its tasks, and then its settings. Any other folder is Backlog.md's. */
const TOOL_FOLDERS = new Map([
  [".beads", ["issues.jsonl"]],
  [".taskmaster", ["tasks/tasks.json", "state.json", "config.json"]],
]);
const BACKLOG_FILE = /^(?:config\.ya?ml|(?:tasks\/)?(?!readme\.md$)[^/.][^/]*\.md)$/i;

/** Whether `readPlan` needs this file of the folder. Both paths are from the repository's root. */
export function isPlanFile(folder: string, path: string): boolean {
  const inner = posix.relative(`/${folder}`, `/${path}`);
  return TOOL_FOLDERS.get(posix.basename(folder))?.includes(inner) ?? BACKLOG_FILE.test(inner);
}

const withoutBom = (text: string): string => text.replace(/^\uFEFF/, "");

function checked(path: string, text: string): string {
  const body = withoutBom(text);
  const bytes = Buffer.byteLength(body);
  const limit = JSON_LINES.test(path) ? LARGEST_PLAN : LARGEST_TASK_FILE;
  if (bytes > limit)
    throw new Refusal(`${path} has ${bytes} bytes, and the limit is ${limit}. Split it into several files.`);
  if (body.includes("\0")) throw new Refusal(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return body;
}

/** The plan's files as the readers take them, and the one that holds all its tasks, if one does. */
function opened(path: string, files: PlanFiles): { bodies: PlanFiles; main?: string } {
  if (files.has(path)) return { bodies: new Map([[path, checked(path, files.get(path) ?? "")]]), main: path };
  const wanted = [...files].filter(([name]) => isPlanFile(path, name));
  const [inner] = TOOL_FOLDERS.get(posix.basename(path)) ?? [];
  return {
    bodies: new Map(wanted.map(([name, text]) => [name, checked(name, text)])),
    main: inner && posix.join(path, inner),
  };
}

function fileEntries(path: string, bodies: PlanFiles, now: Date): Map<Entry, string> {
  const body = bodies.get(path);
  if (!body?.trim())
    throw new Refusal(`Found no tasks in ${path}: the file is ${body === undefined ? "missing" : "empty"}.`);
  if (JSON_FILE.test(path)) return taggedEntries(path, body, bodies);
  if (JSON_LINES.test(path)) return withIds(beadsEntries(path, body, now));
  if (/\.ya?ml$/i.test(path)) return withIds(yamlEntries(path, body));
  if (isBacklogTask(path, body)) return withIds(backlogEntries(path, bodies));
  return tasksAmong(path, boxesOf(path, body));
}

function entriesOf(path: string, files: PlanFiles, now: Date): Map<Entry, string> {
  const { bodies, main } = opened(path, files);
  try {
    return main === undefined ? withIds(backlogEntries(path, bodies)) : fileEntries(main, bodies, now);
  } catch (error) {
    throw error instanceof RangeError ? new Refusal(`${path} is nested too deeply to be a list of tasks.`) : error;
  }
}

function edited(text: string, edits: readonly Edit[]): string {
  const body = withoutBom(text);
  let result = text.slice(0, text.length - body.length);
  let copied = 0;
  for (const { start, end, replacement } of edits.toSorted((a, b) => a.start - b.start)) {
    result += body.slice(copied, start) + replacement;
    copied = end;
  }
  return result + body.slice(copied);
}

/**
 * Every task, finished ones too, in working order. `path` is a file if `files` has it, and otherwise a folder.
 * Only beads looks at `now`, for issues that are deferred until a date.
 */
export function readPlan(path: string, files: PlanFiles, now = new Date()): Task[] {
  return inWorkingOrder(path, entriesOf(path, files, now));
}

/** The file that holds the task, with the task marked done and every other byte as it was. beads records `now`. */
export function tickPlan(path: string, files: PlanFiles, id: string, now = new Date()): { path: string; text: string } {
  const [entry] = [...entriesOf(path, files, now)].find(([, candidate]) => candidate === id) ?? [];
  if (!entry) throw new Refusal(`${path} no longer has the task "${id}". Put it back, or start a new run.`);
  const file = entry.file ?? path;
  return { path: file, text: edited(files.get(file) ?? "", entry.done ? [] : entry.tick()) };
}

/** What to tell the user at the start, if the plan holds lists that `readPlan` leaves out. */
export function planNotice(path: string, files: PlanFiles): string | undefined {
  const { bodies, main = "" } = opened(path, files);
  const body = bodies.get(main);
  return body && JSON_FILE.test(main) ? tagNotice(main, body, bodies) : undefined;
}
