// For `pawl doctor`: starts an agent as an attempt would, in the sandbox, and asks no model.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "../core/agent.ts";
import { type AgentChoice, type AgentName, isAcpName } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import { onPath } from "../system/files.ts";
import { withoutSecrets } from "../system/secrets.ts";
import { run } from "../system/spawn.ts";
import { builtInAccount } from "./anthropic/account.ts";
import { type CliName, PRESETS } from "./cli/index.ts";
import { prepareLaunch, userOf } from "./cli/launch.ts";
import { availability } from "./index.ts";
import { whoPays } from "./payer.ts";

const TRIAL_MS = 60_000;

export interface Trial {
  works: boolean;
  /** Its version and who pays, or what is wrong and how to mend it. */
  detail: string;
}

/** Opens a sandbox in which `scratch` can be written. Undefined where a run would have none. */
export type Confine = (scratch: string) => Promise<(Sandbox & { close(): void }) | undefined>;

export async function tryAgent(name: AgentName | "acp", choice: AgentChoice, confine: Confine): Promise<Trial> {
  const isLocal = name === "anthropic" && choice.baseUrl !== undefined;
  const { version, problem } = isLocal || name === "acp" ? {} : await availability(name);
  if (problem) return { works: false, detail: problem };
  if (name === "anthropic") return { works: true, detail: whoPays(builtInAccount(choice)) };
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "pawl-trial-")));
  const sandbox = await confine(scratch);
  try {
    if (name === "acp" || isAcpName(name)) return await tryAcp(choice, scratch, sandbox);
    const { works, detail } = await tryCli(name, choice, scratch, sandbox);
    return { works, detail: `${version}, ${detail}` };
  } finally {
    sandbox?.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function tryAcp(choice: AgentChoice, scratch: string, sandbox?: Sandbox): Promise<Trial> {
  const { sessionProblem } = await import("./acp/trial.ts");
  const place = { cwd: scratch, scratch, sandbox, env: withoutSecrets(process.env, []) };
  const problem = await sessionProblem(choice, place, AbortSignal.timeout(TRIAL_MS));
  return { works: !problem, detail: problem ?? "opens a session" };
}

async function tryCli(name: CliName, choice: AgentChoice, scratch: string, sandbox?: Sandbox): Promise<Trial> {
  const preset = PRESETS[name];
  const user = userOf(preset, choice);
  const account = preset.account(user);
  if (!account) return { works: false, detail: `but no key or login was found. To sign in, ${preset.signIn}.` };
  const launch = prepareLaunch(preset, user, account, { env: withoutSecrets(process.env, []), scratch, sandbox });
  try {
    const noKey = await launch.renewKey();
    if (noKey) return { works: false, detail: `but it cannot sign in. ${noKey}` };
    const args = preset.loginStatus ?? ["--version"];
    const { env, openings } = launch;
    const command = [onPath(name) ?? name, ...args];
    const { code, output } = await run({ command, cwd: scratch, env, sandbox, openings, timeoutMs: TRIAL_MS });
    launch.syncLogins();
    if (code === 0) return { works: true, detail: whoPays(account) };
    const failure = `\`${[name, ...args].join(" ")}\` fails${sandbox ? " in the sandbox" : ""} (${oneLine(output, 200)})`;
    const fix = sandbox ? "If it works outside, add what it needs to sandbox.write." : `To sign in, ${preset.signIn}.`;
    return { works: false, detail: `but ${failure}. ${fix}` };
  } finally {
    launch.remove();
  }
}
