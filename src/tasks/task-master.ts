// Task Master keeps separate lists, called tags, in one file. Its commands see only the current tag, and so does pawl:
// another tag may be a copy, an experiment or another branch's work.
import { getNodeValue, type Node, parse } from "jsonc-parser";
import { Refusal } from "../core/errors.ts";
import { some } from "../core/text.ts";
import { type Entry, isFields, type PlanFiles } from "./entry.ts";
import { jsonTree } from "./json.ts";
import { withIds } from "./order.ts";
import { jsonEntries } from "./records.ts";

const DEFAULT_TAG = "master";

/** The number of tasks in each tag. Empty for a file that is not divided into tags. */
function tagsOf(tree: Node): Map<string, number> {
  const root: unknown = getNodeValue(tree);
  const tags = Object.entries(isFields(root) ? root : {}).flatMap(([name, tag]) =>
    isFields(tag) && Array.isArray(tag.tasks) ? [{ name, count: tag.tasks.length, metadata: tag.metadata }] : [],
  );
  // {"backend": {"tasks": […]}, "frontend": {"tasks": […]}} is one plan in two parts.
  const isTaskMasters =
    tags.some(({ name }) => name === DEFAULT_TAG) || tags.every(({ metadata }) => isFields(metadata));
  return new Map(isTaskMasters ? tags.map(({ name, count }) => [name, count]) : []);
}

/** The tag that state.json names, or else config.json. */
function currentTag(files: PlanFiles): string | undefined {
  const setting = (name: string, ...keys: string[]): unknown => {
    const text = [...files].find(([path]) => path.endsWith(`.taskmaster/${name}`))?.[1] ?? "";
    return keys.reduce<unknown>((value, key) => (isFields(value) ? value[key] : undefined), parse(text));
  };
  const named = [setting("state.json", "currentTag"), setting("config.json", "global", "defaultTag")];
  return named.find((tag): tag is string => typeof tag === "string" && tag !== "");
}

function tagToWork(path: string, tags: Map<string, number>, files: PlanFiles): string {
  const filled = [...tags.keys()].filter((tag) => tags.get(tag));
  const [only = DEFAULT_TAG] = filled.length === 1 ? filled : [];
  const current = currentTag(files);
  const tag = current ?? only;
  if (tags.get(tag) || filled.length === 0) return tag;
  throw new Refusal(
    `Found no tasks in the tag "${tag}" of ${path}. There are some in ${some(filled, 6)}. Choose one with "task-master use-tag", and give --tasks the .taskmaster folder.`,
  );
}

/** The tasks of any JSON file, with their ids. Of several tags, each but "master" has its name before its ids. */
export function taggedEntries(path: string, source: string, files: PlanFiles): Map<Entry, string> {
  const tree = jsonTree(path, source);
  const tags = tagsOf(tree);
  const tag = tags.size > 1 ? tagToWork(path, tags, files) : undefined;
  const prefix = tag === undefined || tag === DEFAULT_TAG ? "" : `${tag}:`;
  const entries = jsonEntries(path, source, tree, tag).map((entry) => Object.assign(entry, { file: path }));
  return new Map([...withIds(entries)].map(([entry, id]) => [entry, prefix + id]));
}

/** Says which tag is worked, if others have tasks too. */
export function tagNotice(path: string, source: string, files: PlanFiles): string | undefined {
  const tags = tagsOf(jsonTree(path, source));
  if (tags.size < 2) return undefined;
  const tag = tagToWork(path, tags, files);
  const others = [...tags.keys()].filter((other) => other !== tag && tags.get(other));
  if (others.length === 0) return undefined;
  return `Of ${path}, only the tag "${tag}" is worked, and not ${some(others)}. For another, run "task-master use-tag" and give --tasks the .taskmaster folder.`;
}
