import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../core/agent.ts";
import { readText } from "../../system/files.ts";

const VARIABLES = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID"];

/** Whether the SDK would find a credential in any of the places where it looks. */
export function hasCredentials(env: Env): boolean {
  if (VARIABLES.some((name) => env[name]?.trim())) return true;
  const configs = env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config");
  const folder = env.ANTHROPIC_CONFIG_DIR || join(configs, "anthropic");
  const profile = readText(join(folder, "active_config"))?.trim() || "default";
  return existsSync(join(folder, "configs", `${profile}.json`));
}
