// Plans of one file, given as its text.
import { readPlan, tickPlan } from "../../src/tasks/index.ts";

export const readTasks = (path: string, text: string) => readPlan(path, new Map([[path, text]]));

export const tickTask = (path: string, text: string, id: string) => tickPlan(path, new Map([[path, text]]), id).text;
