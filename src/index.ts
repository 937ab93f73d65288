// The library: the same run as the command's, with its events.
import { parseLayer } from "./config/parse.ts";
import type { Event } from "./core/events.ts";
import type { RunResult } from "./core/result.ts";
import type { AgentChoice, AgentName, Check, McpServer, Price, SandboxSettings, Settings } from "./core/settings.ts";
import { start } from "./open/start.ts";
import type { Companion } from "./run/run.ts";
import { readEvents } from "./store/journal.ts";

export { Refusal } from "./core/errors.ts";
export type { Verdict } from "./core/attempt-record.ts";
export type { Event, Outcome } from "./core/events.ts";
export type { RunResult } from "./core/result.ts";

type Many<T> = T | T[];
type AgentOption =
  | AgentName
  | (Omit<AgentChoice, "use" | "with" | "confined"> & { use?: AgentName; with?: Many<AgentOption> });
type CheckOption =
  | string
  | (Omit<Check, "name" | "timeout" | "agentWritten" | "scripts"> & { name?: string; timeout?: string });

/** Beside the first five, these are the keys of pawl.yaml, and they win over it. Durations are text, such as "30m". */
export interface RunOptions extends Partial<
  Pick<
    Settings,
    | "goal"
    | "until"
    | "redFirst"
    | "setup"
    | "copy"
    | "prepare"
    | "protect"
    | "unprotect"
    | "hooks"
    | "passEnv"
    | "inPlace"
    | "push"
    | "pr"
  >
> {
  /** A folder in the repository. The default is the current one. */
  cwd?: string;
  /** Names the run, and continues it if it is unfinished. */
  name?: string;
  config?: string;
  /** Stops the run now and keeps its work. The outcome is then `interrupted`. */
  signal?: AbortSignal;
  /** Gets each event of the journal once it is written, beginning with those that are there already. */
  onEvent?: (event: Event) => void;

  prompt?: string;
  tasks?: string;
  base?: string;
  agent?: Many<AgentOption>;
  model?: string;
  parallel?: number;
  lanes?: number;
  /** An agent, or a model of the first agent. */
  examiner?: string | Partial<Omit<AgentChoice, "use" | "with" | "confined" | "parallel"> & { use: AgentName }>;
  checks?: Many<CheckOption>;
  also?: Many<CheckOption>;
  limits?: {
    iterations?: number;
    stalls?: number;
    cost?: number;
    tokens?: number;
    attemptsPerHour?: number;
    time?: string;
    attempt?: string;
    check?: string;
    lease?: string;
  };
  approve?: Partial<Settings["approve"]>;
  permissions?: Partial<Settings["permissions"]>;
  notify?: Partial<Settings["notify"]>;
  sandbox?: boolean | Partial<SandboxSettings>;
  mcp?: Record<string, McpServer>;
  prices?: Record<string, Price>;
}

/** Resolves with every ending. It rejects with a `Refusal` where the command would exit 2. */
export async function run({
  cwd = process.cwd(),
  name,
  config,
  signal,
  onEvent,
  ...settings
}: RunOptions = {}): Promise<RunResult> {
  const caller: Companion = async ({ journal, control, folder }) => {
    const abort = (): void => void control.interrupt("SIGTERM");
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    if (onEvent) {
      for (const event of readEvents(folder.journal)) onEvent(event);
      journal.subscribe(onEvent);
    }
    return { end: () => signal?.removeEventListener("abort", abort) };
  };
  return (await start({ cwd, name, config, flags: parseLayer(settings) }, [caller])).result;
}
