// Which of Claude Code's many credentials is in force.
import { join } from "node:path";
import * as z from "zod";
import type { Env } from "../../core/agent.ts";
import { readText } from "../../system/files.ts";
import { parsed } from "../json.ts";
import { bedrock, vertex } from "./clouds.ts";
import { type Account, inHome, type User } from "./preset.ts";

const KEY_LIFE_MS = 300_000;
const LOCKS = [".oauth_refresh.lock", ".oauth_refresh.lock.owner", ".storage-write.lock"];

const settings = z
  .looseObject({
    apiKeyHelper: z.string().optional().catch(undefined),
    env: z.record(z.string(), z.coerce.string()).optional().catch(undefined),
  })
  .catch({});
const login = z.object({
  claudeAiOauth: z.object({
    subscriptionType: z.string().nullish(),
    expiresAt: z.number().optional().catch(undefined),
  }),
});
const profile = z.object({ oauthAccount: z.unknown().optional(), primaryApiKey: z.string().optional() }).catch({});

const jsonAt = (...path: string[]): unknown => parsed(readText(join(...path)) ?? "");
const isOn = (value = ""): boolean => /^(1|true|yes|on)$/i.test(value);

export const configFolder = (env: Env): string => env.CLAUDE_CONFIG_DIR || inHome(env, ".claude");
export const loginFolder = (env: Env): string => env.CLAUDE_SECURESTORAGE_CONFIG_DIR || configFolder(env);
export const settingsOf = (env: Env): z.infer<typeof settings> =>
  settings.parse(jsonAt(configFolder(env), "settings.json"));

/** Saving a refreshed token rewrites the Keychain's file, under locks in the user's own folder. */
function inKeychain(env: Env): Account {
  const folder = loginFolder(env);
  const write = [inHome(env, "Library/Keychains"), `${folder}.lock`, ...LOCKS.map((lock) => join(folder, lock))];
  return { payer: "your Claude login in the Keychain", isSubscription: true, openings: { write } };
}

/** What `claude auth login` has left, or `claude setup-token` has made. */
export function claudeLogin({ env, platform }: Pick<User, "env" | "platform">): Account | undefined {
  if (env.CLAUDE_CODE_OAUTH_TOKEN)
    return { payer: "the Claude subscription in CLAUDE_CODE_OAUTH_TOKEN", isSubscription: true };
  const folder = loginFolder(env);
  const saved = login.safeParse(jsonAt(folder, ".credentials.json")).data?.claudeAiOauth;
  const { oauthAccount, primaryApiKey } = profile.parse(jsonAt(env.CLAUDE_CONFIG_DIR || inHome(env), ".claude.json"));
  if (platform === "darwin" && (oauthAccount || saved)) return inKeychain(env);
  if (saved) {
    const plan = saved.subscriptionType ? ` (${saved.subscriptionType})` : "";
    const lapsesAt = (now: unknown): number | undefined => login.safeParse(now).data?.claudeAiOauth.expiresAt;
    const refresh = { file: join(folder, ".credentials.json"), lapsesAt };
    return { payer: `your Claude subscription${plan}`, isSubscription: true, refresh };
  }
  return primaryApiKey ? { payer: "the API key of your Console login" } : undefined;
}

export function claudeAccount(user: User): Account | undefined {
  const { apiKeyHelper, env: inSettings } = settingsOf(user.env);
  const env = { ...user.env, ...inSettings };
  if (isOn(env.CLAUDE_CODE_USE_BEDROCK)) return bedrock(env);
  if (isOn(env.CLAUDE_CODE_USE_VERTEX)) return vertex(env);
  if (isOn(env.CLAUDE_CODE_USE_FOUNDRY)) return { payer: "Microsoft Foundry" };

  const own = claudeLogin({ ...user, env });
  const instead = (step: string): string | undefined => (own?.isSubscription ? step : undefined);
  const everyMs = Number(env.CLAUDE_CODE_API_KEY_HELPER_TTL_MS) || KEY_LIFE_MS;
  const keyHelper = apiKeyHelper ? { command: apiKeyHelper, everyMs } : undefined;
  const key = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => env[name]);
  if (key) return { payer: `the key in ${key}`, toSubscribe: instead(`unset ${key}`), keyHelper };
  if (keyHelper)
    return { payer: "the key from your apiKeyHelper", toSubscribe: instead("remove that setting"), keyHelper };
  // pawl cannot look into the Keychain, so with nothing else to use, the CLI must.
  return own ?? (user.platform === "darwin" ? inKeychain(env) : undefined);
}
