import type { Task } from "../core/task.ts";

export interface Edit {
  start: number;
  end: number;
  replacement: string;
}

/** A task as its file gives it, before ids are settled and dependencies looked up. */
export interface Entry extends Omit<Task, "id" | "after"> {
  id?: string;
  /** Lower comes first. */
  priority?: number;
  /** Its priority is a place in a queue, not a level, so tasks without one come last. */
  numbered?: boolean;
  parent?: Entry;
  /** Ids or titles. One that is not `certain` may be mere prose, and counts only if it looks like this file's ids or names a task. */
  needs: { name: string; certain: boolean }[];
  /** The edit that marks it done. */
  tick(): Edit;
}

export const MEDIUM = 2;
const LEVELS = [
  /^(?:critical|urgent|highest|blocker)/i,
  /^(?:high|must)/i,
  /^(?:med|normal|should)/i,
  /^(?:low|could)/i,
];

/** Reads 1, "P1" and "high" alike. */
export function priorityOf(value: unknown): number | undefined {
  if (typeof value !== "string") return typeof value === "number" ? value : undefined;
  if (/^p?\d+$/i.test(value)) return Number(value.replace(/^p/i, ""));
  const level = LEVELS.findIndex((pattern) => pattern.test(value));
  return level < 0 ? undefined : level;
}

export function allOf(commands: readonly string[]): string | undefined {
  return commands.length > 1 ? commands.map((command) => `(${command})`).join(" && ") : commands[0];
}
