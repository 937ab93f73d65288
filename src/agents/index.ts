import { join } from "node:path";
import { anchor } from "../checks/outside.ts";
import type { Agent } from "../core/agent.ts";
import { Refusal } from "../core/errors.ts";
import { AGENT_NAMES, type AgentChoice, type AgentName, isAcpName, type Settings } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import { redact, reveal } from "../system/secrets.ts";
import { hasCredentials } from "./anthropic/credentials.ts";
import { commandAgent } from "./command.ts";

/** Refuses, with the fix, when the agent cannot be used here. */
export async function openAgent(root: string, stored: AgentChoice, settings: Settings): Promise<Agent> {
  const choice = reveal(stored);
  const { use, command = "", confined = false } = choice;
  if (use === "command") {
    const { line } = anchor(command, { root, dir: join(root, settings.folder) });
    return commandAgent(line, oneLine(redact(command), 60), confined);
  }
  if (use === "acp" || isAcpName(use)) return (await import("./acp/index.ts")).acpAgent(choice, reveal(settings));
  if (use === "anthropic") return (await import("./anthropic/index.ts")).anthropicAgent(choice, reveal(settings));
  return (await import("./cli/index.ts")).cliAgent(choice, reveal(settings));
}

export interface Availability {
  version?: string;
  problem?: string;
}

export async function availability(name: AgentName): Promise<Availability> {
  if (isAcpName(name)) return { problem: (await import("./acp/index.ts")).installProblem(name) };
  if (name !== "anthropic") return (await import("./cli/index.ts")).probeCli(name);
  return hasCredentials(process.env) ? {} : { problem: "It needs an API key: set ANTHROPIC_API_KEY." };
}

export async function firstUsableAgent(): Promise<AgentChoice[]> {
  for (const use of AGENT_NAMES) if (!(await availability(use)).problem) return [{ use }];
  throw new Refusal(
    "No agent is usable here. Set ANTHROPIC_API_KEY, install Claude Code, Codex, Gemini CLI or OpenCode, " +
      "or pass --agent-cmd. `pawl doctor` has the details.",
  );
}
