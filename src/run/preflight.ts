import { join } from "node:path";
import { openAgent } from "../agents/index.ts";
import { refuseUnfitLanes } from "../config/settings.ts";
import type { Agent } from "../core/agent.ts";
import { Refusal } from "../core/errors.ts";
import { type AgentChoice, agentsOf, type Settings } from "../core/settings.ts";
import type { Repository } from "../git/repository.ts";
import { readText } from "../system/files.ts";
import { learnDotenv } from "../system/secret-files.ts";
import { learnSecrets, redact } from "../system/secrets.ts";
import { dotenvFiles } from "../workspace/confine.ts";

export type Agents = (choice: AgentChoice) => Promise<Agent>;

/** Finds out, before any money is spent, whether the agents and the sandbox can be had. */
export async function preflight(repo: Repository, settings: Settings): Promise<Agents> {
  refuseUnfitLanes(settings);
  for (const path of dotenvFiles(repo)) learnDotenv(path);
  // The journal holds a webhook's address masked, so a resume finds it in the settings file.
  const { notify, configFile } = settings;
  const masked = notify.webhook?.startsWith("[secret") && configFile;
  const written = masked
    ? /webhook\W+(https?:[^\s"',}]+)/.exec(readText(join(repo.root, configFile)) ?? "")?.[1]
    : notify.webhook;
  if (!written?.includes("${")) learnSecrets({ WEBHOOK: written });
  const opened = new Map<string, Promise<Agent>>();
  const agents: Agents = (choice) => {
    const key = redact(JSON.stringify(choice));
    if (!opened.has(key)) opened.set(key, openAgent(repo.root, choice, settings));
    return opened.get(key) as Promise<Agent>;
  };
  const sandbox = settings.sandbox && import("../system/sandbox/index.ts").then((it) => it.sandboxProblem());
  const [problem] = await Promise.all([sandbox, ...agentsOf(settings).map(agents)]);
  if (problem) {
    throw new Refusal(`The agent needs a sandbox, and there is none here. ${problem}`);
  }
  return agents;
}
