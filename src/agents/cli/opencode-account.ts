// Which of OpenCode's providers pays, and when it refreshes a login.
import { join } from "node:path";
import * as z from "zod";
import type { Env } from "../../core/agent.ts";
import { readText } from "../../system/files.ts";
import { parsed } from "../json.ts";
import { bedrock, vertex } from "./clouds.ts";
import { type Account, inHome, type Refresh, type User } from "./preset.ts";

export const FOLDERS = { CONFIG: ".config", DATA: ".local/share", STATE: ".local/state", CACHE: ".cache" } as const;

/** By provider. */
const logins = z
  .record(z.string(), z.looseObject({ type: z.string(), expires: z.number().optional() }).optional().catch(undefined))
  .catch({});

export function folder(env: Env, kind: keyof typeof FOLDERS): { from: string; to: string } {
  return { from: join(env[`XDG_${kind}_HOME`] || inHome(env, FOLDERS[kind]), "opencode"), to: `${kind}/opencode` };
}

function refreshOf(file: string, provider: string): Refresh {
  return {
    file,
    // GitHub Copilot's token never lapses, and has 0 here.
    lapsesAt: (login) => logins.parse(login)[provider]?.expires || undefined,
    lapsed(login) {
      const all = logins.parse(login);
      return { ...all, [provider]: { ...all[provider], expires: 1 } };
    },
  };
}

export function opencodeAccount({ env, model, userSettings }: User): Account {
  const file = join(folder(env, "DATA").from, "auth.json");
  const saved = logins.parse(parsed(env.OPENCODE_AUTH_CONTENT || (readText(file) ?? "")));
  const refresh = (name?: string): Refresh | undefined =>
    name && !env.OPENCODE_AUTH_CONTENT ? refreshOf(file, name) : undefined;

  const provider = /^[\w-]+(?=\/)/.exec(model ?? /"model"\s*:\s*"([^"]+)/.exec(userSettings)?.[1] ?? "")?.[0];
  if (!provider) {
    const lastUsed = /"recent"\s*:\s*\[\s*\{[^}]*"providerID"\s*:\s*"([^"]+)/.exec(userSettings)?.[1];
    const likeliest = lastUsed ?? Object.keys(saved).find((name) => saved[name]?.expires);
    return { payer: "whichever provider it picks, since no model is named", refresh: refresh(likeliest) };
  }
  if (provider === "amazon-bedrock") return bedrock(env);
  if (provider.startsWith("google-vertex")) return vertex(env);
  // What `opencode auth login` has saved outranks the environment.
  const type = saved[provider]?.type;
  if (type === "oauth")
    return { payer: `your ${provider} subscription`, isSubscription: true, refresh: refresh(provider) };
  if (type === "api") return { payer: `the ${provider} key that \`opencode auth login\` saved` };
  const key = `${provider.replaceAll("-", "_").toUpperCase()}_API_KEY`;
  return { payer: env[key] ? `the key in ${key}` : `the provider ${provider}, as its settings have it` };
}
