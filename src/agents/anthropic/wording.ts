import { parse } from "yaml";
import type { Job } from "../../core/agent.ts";
import { template } from "../../system/package.ts";

export type ToolName = "bash" | "read" | "write" | "edit" | "search" | "checks" | "explore" | "find_tool" | "call_tool";
type Prompt = "system" | "skills" | "rules" | "explorer" | "summarize";
type Note = "summary" | "heard" | "resumed" | "changed" | "unstarted" | "unfinished" | "cutOff" | "lastTurns";

export const WORDING = parse(template("built-in-agent.yaml")) as Record<Prompt | Note, string> & {
  roles: Record<Job["role"], string>;
  tools: Record<ToolName, string>;
};
