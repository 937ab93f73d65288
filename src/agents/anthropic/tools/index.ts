import * as z from "zod";
import { edit, read, write } from "./files.ts";
import { bash, search } from "./programs.ts";
import { type Tool, tool } from "./tool.ts";

const checks = tool("checks", {}, (_, { job }) => job.runChecks());

const explore = tool("explore", { question: z.string().trim().min(1) }, (input, to) => to.explore(input.question), {
  reads: true,
});

/** The order is part of the cached prefix. */
export const TOOLS: Tool[] = [bash, read, write, edit, search, checks, explore];
export const EXPLORER_TOOLS: Tool[] = [read, search];
