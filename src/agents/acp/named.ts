// The ACP agents that pawl knows by name. Each gets a private home, as the CLIs do.
import { join } from "node:path";
import type { AgentChoice } from "../../core/settings.ts";
import { shellWord } from "../../core/text.ts";
import { inHome } from "../cli/preset.ts";
import type { Program } from "./programs.ts";

/** By the name of the command. */
export const NAMED = {
  qwen: { package: "@qwen-code/qwen-code", program: qwen },
  copilot: { package: "@github/copilot", program: copilot },
};

const modelFlag = (model?: string): string => (model ? ` --model ${shellWord(model)}` : "");

function qwen({ model }: AgentChoice): Program {
  return {
    title: "Qwen Code",
    // In this mode it asks before each edit and command, whatever the user's settings say.
    command: `qwen --acp --approval-mode default${modelFlag(model)}`,
    signIn: "run `qwen` once, or set OPENAI_API_KEY",
    hosts: ["*.qwen.ai", "dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com"],
    movedTo: (home) => ({ QWEN_HOME: home }),
    borrows: (env) => [
      {
        from: env.QWEN_HOME || inHome(env, ".qwen"),
        to: "",
        names: /^(.*\.md|\.env|settings\.json|agents|commands|extensions|rules|skills)$/,
        login: "oauth_creds.json",
      },
    ],
    variables(_, userSettings) {
      const provider = /"selectedType"\s*:\s*"(anthropic|gemini)"/.exec(userSettings)?.[1] ?? "openai";
      const keys = [...userSettings.matchAll(/"envKey"\s*:\s*"(\w+)"/g)].map(([, name]) => `|^${name}$`);
      return new RegExp(`^(QWEN|DASHSCOPE|${provider.toUpperCase()})_${keys.join("")}`);
    },
    launch: ({ restoreScript, sandboxed }) => ({
      args: [],
      env: { QWEN_CODE_NO_RELAUNCH: "true", BASH_ENV: restoreScript, ...(sandboxed ? { QWEN_SANDBOX: "false" } : {}) },
    }),
    account: () => ({ payer: "the provider that its settings name" }),
  };
}

function copilot({ model }: AgentChoice): Program {
  return {
    title: "Copilot CLI",
    command: `copilot --acp${modelFlag(model)}`,
    signIn: "set COPILOT_GITHUB_TOKEN",
    hosts: ["api.github.com", "*.githubcopilot.com"],
    // It unpacks its own code into its cache, so the user's must not be writable.
    movedTo: (home) => ({ COPILOT_HOME: home, COPILOT_CACHE_HOME: join(home, "cache") }),
    borrows: (env) => [
      {
        from: env.COPILOT_HOME || inHome(env, ".copilot"),
        to: "",
        names: /^(.*\.md|(config|settings|mcp-config)\.json|agents|hooks|instructions|skills)$/,
      },
    ],
    // Not GH_TOKEN, which it would take too: that one can push.
    variables: () => /^COPILOT_/,
    launch: () => ({ args: [], env: { COPILOT_AUTO_UPDATE: "false", COPILOT_ALLOW_ALL: "false" } }),
    account: ({ env }) => ({
      payer: env.COPILOT_PROVIDER_BASE_URL ? "the provider in COPILOT_PROVIDER_BASE_URL" : "your Copilot subscription",
    }),
  };
}
