// Any agent that speaks the Agent Client Protocol.
import type { Agent } from "../../core/agent.ts";
import { Refusal } from "../../core/errors.ts";
import { type AcpName, type AgentChoice, isAcpName, type Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { onPath } from "../../system/files.ts";
import { redact } from "../../system/secrets.ts";
import { userOf } from "../cli/launch.ts";
import { whoPays } from "../payer.ts";
import { NAMED } from "./named.ts";
import { programFor } from "./programs.ts";

export function installProblem(name: AcpName): string | undefined {
  if (onPath(name)) return undefined;
  return `${name} is not on the PATH. Install it with \`npm install -g ${NAMED[name].package}@latest\`.`;
}

export function acpAgent(choice: AgentChoice, settings: Settings): Agent {
  const problem = isAcpName(choice.use) && installProblem(choice.use);
  if (problem) throw new Refusal(problem);
  if (choice.use === "acp" && !choice.command)
    throw new Refusal('"use: acp" needs the "command" that starts the agent.');
  const program = programFor(choice);
  const name = choice.use === "acp" ? `acp ${oneLine(redact(program.command), 60)}` : choice.use;
  const history = { hasWorked: false };
  return {
    label: choice.model ? `${name} ${choice.model}` : name,
    notes: [
      `${program.title} is ${whoPays(program.account(userOf(program, choice)))}.`,
      `${program.title} may report what it has spent only as an attempt ends, so the cost and token ceilings are sure to hold only between attempts. --attempt-timeout bounds one.`,
    ],
    run: async (job) => (await import("./attempt.ts")).attempt({ program, choice, settings, history }, job),
  };
}
