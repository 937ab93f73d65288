// How an ACP agent is started: any command, or one that pawl knows by name.
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { AgentChoice } from "../../core/settings.ts";
import { shellWord } from "../../core/text.ts";
import { type Account, type Borrower, inHome, type User } from "../cli/preset.ts";

export interface Program extends Borrower {
  title: string;
  /** The shell line that makes it speak the protocol on stdio. */
  command: string;
  /** Completes "To sign in, …". */
  signIn: string;
  /** The model to choose over the protocol, where the command does not name it. */
  model?: string;
  account(user: User): Account;
}

export const QWEN_PACKAGE = "@qwen-code/qwen-code";

function qwen({ model }: AgentChoice): Program {
  return {
    title: "Qwen Code",
    // In this mode it asks before each edit and command, whatever the user's settings say.
    command: `qwen --acp --approval-mode default${model ? ` --model ${shellWord(model)}` : ""}`,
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

/** pawl knows nothing of it, so it has the user's own home folder, and only the openings that `choice` lists. */
function anyProgram({ command = "", model, passEnv = [], write = [], hosts = [] }: AgentChoice): Program {
  const paths = write.map((path) => resolve(homedir(), path.replace(/^~(\/|$)/, "")));
  return {
    title: "The ACP agent",
    command,
    model,
    signIn: "run it once yourself, and list its folder under the agent's `write` or its key under its `passEnv`",
    hosts,
    movedTo: () => ({}),
    borrows: () => [],
    variables: () => new RegExp(`^(${passEnv.join("|")})$`),
    launch: () => ({ args: [] }),
    account: () => ({ payer: "the account that it is signed in to", openings: { write: paths } }),
  };
}

export const programFor = (choice: AgentChoice): Program => (choice.use === "qwen" ? qwen : anyProgram)(choice);
