import { parse } from "yaml";
import { template } from "../../system/package.ts";

export type ToolName = "bash" | "read" | "write" | "edit" | "search" | "checks" | "explore" | "find_tool" | "call_tool";
type Prompt = "system" | "skills" | "explorer" | "summarize";
type Note = "summary" | "heard" | "resumed" | "changed" | "unstarted" | "unfinished" | "cutOff" | "lastTurns";

export const WORDING = parse(template("built-in-agent.yaml")) as Record<Prompt | Note, string> & {
  tools: Record<ToolName, string>;
};
