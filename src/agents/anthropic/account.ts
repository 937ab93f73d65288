import type { AgentChoice } from "../../core/settings.ts";
import { claudeLogin } from "../cli/claude-account.ts";
import type { Account } from "../cli/preset.ts";
import { hasCredentials } from "./credentials.ts";

/** Who pays for the built-in agent, in the order that the SDK looks. It cannot use a subscription. */
export function builtInAccount({ baseUrl }: Pick<AgentChoice, "baseUrl">): Account {
  const { env } = process;
  const server = URL.parse(baseUrl ?? env.ANTHROPIC_BASE_URL ?? "")?.host;
  if (!hasCredentials(env)) return { payer: `whoever runs ${server}, with no key` };
  const key = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"].find((name) => env[name]?.trim());
  const credential = key ? `the key in ${key}` : "your Anthropic profile or federated identity";
  const toSubscribe = `${key ? `unset ${key} and ` : ""}pass --agent claude`;
  return {
    payer: server ? `${credential}, at ${server}` : credential,
    toSubscribe: !baseUrl && claudeLogin(process)?.isSubscription ? toSubscribe : undefined,
  };
}
