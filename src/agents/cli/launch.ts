// What one launch of a CLI is given: a private home, its own credentials, and the openings that those need.
import { join } from "node:path";
import type { Env, Job, Openings } from "../../core/agent.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { shellWord } from "../../core/text.ts";
import { writeWhole } from "../../system/files.ts";
import { borrowedText, createHome } from "./home.ts";
import { fetchKey } from "./key-helper.ts";
import type { Account, Borrowed, Borrower, User } from "./preset.ts";
import { shareLogin } from "./shared-login.ts";

const BASE_URL = /base_?url["']?\s*[:=]\s*["']?https?:\/\/(?:[^\s"'/@]*@)?(\w[\w.-]*(?::\d+)?)/gi;
/** How settings name a variable that holds a key: `env_key = "NAME"` and `{env:NAME}`. */
const NAMED_VARIABLE = /(?:\benv_key\s*=\s*["']|\{env:)(\w+)/g;
/** With a password in it, a proxy's address is a secret, and the CLI cannot reach its model without it. */
const PROXY = /^(https?|all)_proxy$/i;

export interface Launch {
  home: string;
  args: string[];
  env: Env;
  openings: Openings;
  /** Runs the user's key helper, if pawl has to. Says what went wrong. */
  renewKey(signal?: AbortSignal): Promise<string | undefined>;
  syncLogins(): void;
  remove(): void;
}

export function userOf(preset: Borrower, { model, args = [] }: AgentChoice): User {
  const { env, platform } = process;
  return { env, platform, model, userSettings: [borrowedText(preset.borrows(env)), ...args].join("\n") };
}

export function prepareLaunch(
  preset: Borrower,
  user: User,
  account: Account | undefined,
  job: Pick<Job, "env" | "scratch" | "sandbox">,
  { dollarsLeft, asCopied }: { dollarsLeft?: number } & Pick<Borrowed, "asCopied"> = {},
): Launch {
  const { model } = user;
  const pattern = preset.variables(model, user.userSettings);
  const isOwn = (name: string): boolean => pattern.test(name) || account?.variables?.test(name) === true;
  const own = Object.entries(user.env).filter(([name]) => isOwn(name));
  const userSettings = [user.userSettings, ...own.map((entry) => entry.join("="))].join("\n");
  const named = [...userSettings.matchAll(NAMED_VARIABLE)].map(([, name]) => name);
  const credentials = Object.entries(user.env).filter(
    ([name]) => (isOwn(name) || named.includes(name) || PROXY.test(name)) && job.env[name] === undefined,
  );
  const given = { ...job.env, ...Object.fromEntries(credentials) };

  const borrowed = preset.borrows(user.env).map((each) => ({ ...each, asCopied }));
  const home = createHome(job.scratch, borrowed);
  const login = preset.sharedLogin?.(user);
  const shared = login && shareLogin(login);
  const homes = shared ? [home, shared] : [home];
  const keyHelper = job.sandbox && account?.keyHelper;
  const [restoreScript, keyFile] = [join(home.path, "restore.sh"), join(home.path, "helper-key")];
  const invocation = preset.launch({
    home: home.path,
    loginFolder: shared && join(shared.path, login.to),
    keyFile: keyHelper && keyFile,
    env: given,
    model,
    userSettings,
    withheld: credentials.map(([name]) => name),
    restoreScript,
    sandboxed: job.sandbox !== undefined,
    dollarsLeft,
  });
  const env = { ...given, ...preset.movedTo(home.path), ...invocation.env };
  writeWhole(restoreScript, restoring(job.env, env));
  for (const [name, text] of Object.entries(invocation.files ?? {})) writeWhole(join(home.path, name), text);

  const { read = [], write = [], hosts = [] } = account?.openings ?? {};
  const baseUrls = [...userSettings.matchAll(BASE_URL)].flatMap(([, host]) => host ?? []);
  return {
    home: home.path,
    args: invocation.args,
    env,
    openings: {
      read: [...home.linked, ...read],
      write: [...(shared ? [shared.path] : []), ...write],
      hosts: [...new Set([...preset.hosts, ...hosts, ...baseUrls])],
    },
    renewKey: async (signal) => keyHelper && fetchKey(keyHelper.command, keyFile, signal),
    syncLogins: () => homes.forEach((each) => each.syncLogins()),
    remove: () => homes.forEach((each) => each.remove()),
  };
}

function restoring(wanted: Env, actual: Env): string {
  return Object.keys(actual)
    .filter((name) => actual[name] !== wanted[name] && /^\w+$/.test(name))
    .map((name) => (wanted[name] === undefined ? `unset ${name}\n` : `export ${name}=${shellWord(wanted[name])}\n`))
    .join("");
}
