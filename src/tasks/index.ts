// Task files. docs/task-files.md describes the formats.
import { Refusal } from "../core/errors.ts";
import type { Task } from "../core/task.ts";
import type { Entry } from "./entry.ts";
import { markdownEntries } from "./markdown.ts";
import { inWorkingOrder, withIds } from "./order.ts";
import { jsonEntries, yamlEntries } from "./records.ts";

export const LARGEST_TASK_FILE = 2_000_000;

function entriesOf(path: string, body: string): Map<Entry, string> {
  const bytes = Buffer.byteLength(body);
  if (bytes > LARGEST_TASK_FILE) {
    throw new Refusal(
      `${path} has ${bytes} bytes, and the limit is ${LARGEST_TASK_FILE}. Split it into several files.`,
    );
  }
  if (body.includes("\0")) throw new Refusal(`${path} is not UTF-8 text. Save it as UTF-8.`);
  if (!body.trim()) throw new Refusal(`Found no tasks in ${path}: the file is empty.`);
  const read = /\.json[c5]?$/i.test(path) ? jsonEntries : /\.ya?ml$/i.test(path) ? yamlEntries : markdownEntries;
  try {
    return withIds(read(path, body));
  } catch (error) {
    throw error instanceof RangeError ? new Refusal(`${path} is nested too deeply to be a list of tasks.`) : error;
  }
}

const withoutBom = (text: string): string => text.replace(/^\uFEFF/, "");

/** Every task, finished ones too, in working order. `path` picks the format and names the file in errors. */
export function readTasks(path: string, text: string): Task[] {
  return inWorkingOrder(path, entriesOf(path, withoutBom(text)));
}

/** The text with that task marked done, and every other byte as it was. */
export function tickTask(path: string, text: string, id: string): string {
  const body = withoutBom(text);
  const [entry] = [...entriesOf(path, body)].find(([, candidate]) => candidate === id) ?? [];
  if (!entry) throw new Refusal(`${path} no longer has the task "${id}". Put it back, or start a new run.`);
  if (entry.done) return text;
  const { start, end, replacement } = entry.tick();
  return text.slice(0, text.length - body.length) + body.slice(0, start) + replacement + body.slice(end);
}
