// One attempt by any agent CLI.
import { join } from "node:path";
import type { AgentEnding, Env, Job } from "../../core/agent.ts";
import { messageOf } from "../../core/errors.ts";
import { shellWord } from "../../core/text.ts";
import { writeWhole } from "../../system/files.ts";
import { run, type Run } from "../../system/spawn.ts";
import { createHome, type Home } from "./home.ts";
import type { Cli } from "./preset.ts";
import { createReader } from "./reader.ts";
import { tail } from "./tail.ts";

const POLL_MS = 50;
const BASE_URL = /base_?url["']?\s*[:=]\s*["']?https?:\/\/(?:[^\s"'/@]*@)?(\w[\w.-]*(?::\d+)?)/gi;
/** How settings name a variable that holds a key: `env_key = "NAME"` and `{env:NAME}`. */
const NAMED_VARIABLE = /(?:\benv_key\s*=\s*["']|\{env:)(\w+)/g;

export async function runCli(cli: Cli, job: Job): Promise<AgentEnding> {
  const home = createHome(job.scratch, cli.preset.borrows(job.env));
  try {
    return await follow(cli, job, home);
  } finally {
    home.remove();
  }
}

async function follow(cli: Cli, job: Job, home: Home): Promise<AgentEnding> {
  const reader = createReader(cli, (event) => job.emit(event));
  const { subscription, ...launch } = prepare(cli, job, home);
  reader.meter.estimated = subscription;
  const readTranscripts = tail(join(home.path, cli.preset.transcripts), (line) => reader.line(line));
  const stop = new AbortController();
  let loginFault: string | undefined;
  let bug: unknown;

  const catchUp = (): void => {
    try {
      home.syncLogins();
    } catch (error) {
      if (!loginFault) job.emit({ type: "notice", text: `A refreshed login was not saved: ${messageOf(error)}` });
      loginFault = messageOf(error);
    }
    readTranscripts();
  };
  const timer = setInterval(() => {
    try {
      catchUp();
    } catch (error) {
      bug ??= error;
    }
    if (bug || reader.hopeless()) stop.abort();
  }, POLL_MS);
  const exit = await run({
    ...launch,
    cwd: job.cwd,
    input: job.briefing,
    log: join(job.records, "agent.log"),
    sandbox: job.sandbox,
    signal: AbortSignal.any([job.signal, stop.signal]),
    stopSignal: "SIGINT", // Claude Code answers only this one with its total.
    onLine: (line, stream) => (stream === "stdout" ? reader.line(line) : reader.stderr(line)),
  }).finally(() => clearInterval(timer));
  if (bug) throw bug;
  catchUp();
  return reader.end(exit.code, job.signal.aborted);
}

function prepare(
  cli: Cli,
  job: Job,
  home: Home,
): Pick<Run, "command" | "env" | "openings"> & { subscription: boolean } {
  const { preset, choice } = cli;
  const { model, args = [] } = choice;
  const pattern = preset.variables(model, home.userSettings);
  const own = Object.entries(process.env).filter(([name]) => pattern.test(name));
  const userSettings = [home.userSettings, ...own.map((entry) => entry.join("=")), ...args].join("\n");
  const named = [...userSettings.matchAll(NAMED_VARIABLE)].map(([, name]) => name);
  const credentials = Object.entries(process.env).filter(
    ([name]) => (pattern.test(name) || named.includes(name)) && job.env[name] === undefined,
  );
  const given = { ...job.env, ...Object.fromEntries(credentials) };
  const { costUsd } = job.budget.left();
  const restoreScript = join(home.path, "restore.sh");
  const invocation = preset.launch({
    home: home.path,
    env: given,
    model,
    userSettings,
    withheld: credentials.map(([name]) => name),
    restoreScript,
    sandboxed: job.sandbox !== undefined,
    dollarsLeft: Number.isFinite(costUsd) && Object.keys(cli.prices).length === 0 ? costUsd : undefined,
  });
  const env = { ...given, ...preset.movedTo(home.path), ...invocation.env };
  writeWhole(restoreScript, restoring(job.env, env));
  for (const [name, text] of Object.entries(invocation.files ?? {})) writeWhole(join(home.path, name), text);
  const hosts = [...userSettings.matchAll(BASE_URL)].flatMap(([, host]) => host ?? []);
  return {
    command: [cli.program, ...invocation.args, ...args],
    env,
    openings: { read: home.linked, write: invocation.write, hosts: [...new Set([...preset.hosts, ...hosts])] },
    subscription: invocation.subscription === true,
  };
}

function restoring(wanted: Env, actual: Env): string {
  return Object.keys(actual)
    .filter((name) => actual[name] !== wanted[name] && /^\w+$/.test(name))
    .map((name) => (wanted[name] === undefined ? `unset ${name}\n` : `export ${name}=${shellWord(wanted[name])}\n`))
    .join("");
}
