// Which of Codex's credentials is in force, and when it refreshes a login.
import { join } from "node:path";
import * as z from "zod";
import type { Env } from "../../core/agent.ts";
import { parsed } from "../json.ts";
import { bedrock } from "./clouds.ts";
import { type Account, inHome, type Refresh, type User } from "./preset.ts";

/** How old a token that names no expiry may be. */
const LONGEST_LIFE_MS = 8 * 86_400_000;

const saved = z.looseObject({
  tokens: z.looseObject({ access_token: z.string() }),
  last_refresh: z.string().nullish(),
});

export const codexFolder = (env: Env): string => env.CODEX_HOME || inHome(env, ".codex");

function claimsOf(token: string): { exp: number } | undefined {
  const text = Buffer.from(token.split(".")[1] ?? "", "base64url").toString();
  return z.looseObject({ exp: z.number() }).safeParse(parsed(text)).data;
}

function lapsesAt(login: unknown): number | undefined {
  const { tokens, last_refresh: refreshed } = saved.safeParse(login).data ?? {};
  const claims = claimsOf(tokens?.access_token ?? "");
  if (claims) return claims.exp * 1000;
  return Date.parse(refreshed ?? "") + LONGEST_LIFE_MS || undefined;
}

/** Codex reads the expiry from the token itself, and does not check its signature. */
const lapsed: Refresh["lapsed"] = (login) => {
  const { data } = saved.safeParse(login);
  if (!data) return login;
  const claims = claimsOf(data.tokens.access_token);
  if (!claims) return { ...data, last_refresh: new Date(0).toISOString() };
  const expired = Buffer.from(JSON.stringify({ ...claims, exp: 1 })).toString("base64url");
  const token = data.tokens.access_token.split(".").with(1, expired).join(".");
  return { ...data, tokens: { ...data.tokens, access_token: token } };
};

export function codexAccount({ env, userSettings }: User): Account | undefined {
  const hasLogin = userSettings.includes('"refresh_token"');
  const provider = /^\s*model_provider\s*=\s*["']?([\w.-]+)/m.exec(userSettings)?.[1] ?? "openai";
  if (provider === "amazon-bedrock") return bedrock(env);
  if ((provider !== "openai" && !/requires_openai_auth\s*=\s*true/.test(userSettings)) || /^--oss$/m.test(userSettings))
    return { payer: "the provider that its settings name" };
  if (env.CODEX_API_KEY)
    return { payer: "the key in CODEX_API_KEY", toSubscribe: hasLogin ? "unset CODEX_API_KEY" : undefined };
  if (env.CODEX_ACCESS_TOKEN) return { payer: "the ChatGPT account in CODEX_ACCESS_TOKEN", isSubscription: true };
  if (hasLogin) {
    const refresh = { file: join(codexFolder(env), "auth.json"), lapsesAt, lapsed };
    return { payer: "your ChatGPT subscription", isSubscription: true, refresh };
  }
  return /"OPENAI_API_KEY"\s*:\s*"/.test(userSettings) ? { payer: "the key that `codex login` saved" } : undefined;
}
