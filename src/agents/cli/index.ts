import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../../core/agent.ts";
import { Refusal } from "../../core/errors.ts";
import type { AcpName, AgentChoice, AgentName, Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { onPath } from "../../system/files.ts";
import { withoutSecrets } from "../../system/secrets.ts";
import { run } from "../../system/spawn.ts";
import { whoPays } from "../payer.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { userOf } from "./launch.ts";
import { opencode } from "./opencode.ts";
import type { Preset } from "./preset.ts";

export type CliName = Exclude<AgentName, "anthropic" | AcpName>;

/** By the name of the command. */
export const PRESETS: Record<CliName, Preset> = { claude, codex, gemini, opencode };

export interface Probe {
  installed: boolean;
  version?: string;
  /** What is wrong, and how to get or mend it. Absent when the CLI can be used. */
  problem?: string;
}

export async function cliAgent(choice: AgentChoice, settings: Settings): Promise<Agent> {
  if (!Object.hasOwn(PRESETS, choice.use)) throw new TypeError(`${choice.use} is not an agent CLI`);
  const name = choice.use as CliName;
  const { problem } = await probeCli(name);
  if (problem) throw new Refusal(problem);
  const { runCli } = await import("./runner.ts");
  const cli = { program: onPath(name) ?? name, preset: PRESETS[name], choice, prices: settings.prices };
  const account = cli.preset.account(userOf(cli.preset, choice));
  const notes = account && [`${cli.preset.title} is ${whoPays(account)}.`];
  return { label: choice.model ? `${name} ${choice.model}` : name, notes, run: (job) => runCli(cli, job) };
}

export async function probeCli(name: CliName): Promise<Probe> {
  const { title, oldest, tooNew = Infinity, package: npmName } = PRESETS[name];
  const install = `\`npm install -g ${npmName}@latest\``;
  const program = onPath(name);
  if (!program) return { installed: false, problem: `${title} is not on the PATH. Install it with ${install}.` };

  const { code, output } = await askVersion(program, PRESETS[name]);
  const version = code === 0 ? /^(?:\S+ )?v?(\d+\.\d+\.\d+)/m.exec(output)?.[1] : undefined;
  if (!version) {
    const said = oneLine(output, 200) || "nothing";
    return {
      installed: true,
      problem: `\`${name} --version\` gave no version (it said ${said}). Mend it with ${install}.`,
    };
  }
  const found = { installed: true, version };
  if (version.localeCompare(oldest, "en", { numeric: true }) < 0) {
    return {
      ...found,
      problem: `${title} ${version} is too old: pawl needs ${oldest} or later. Update it with ${install}.`,
    };
  }
  if (Number.parseInt(version) < tooNew) return found;
  return {
    ...found,
    problem: `pawl cannot drive ${title} ${version} yet. Install version ${tooNew - 1} with ${install}.`,
  };
}

/** In an empty folder, so that no project's settings are read outside the sandbox and the user's are not written. */
async function askVersion(program: string, preset: Preset): Promise<{ code: number | null; output: string }> {
  const cwd = mkdtempSync(join(tmpdir(), "pawl-probe-"));
  const env = { ...withoutSecrets(process.env, []), ...preset.movedTo(cwd) };
  try {
    return await run({ command: [program, "--version"], cwd, env, timeoutMs: 60_000 });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
