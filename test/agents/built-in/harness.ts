// Runs the built-in agent in process, through the real SDK, against the scripted server.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { anthropicAgent } from "../../../src/agents/anthropic/index.ts";
import type { AgentEvent, Amount, Budget, Job } from "../../../src/core/agent.ts";
import type { AgentChoice, Settings } from "../../../src/core/settings.ts";
import { withoutSecrets } from "../../../src/system/secrets.ts";
import type { Reply, Script, ServerOptions } from "../../support/model-server.ts";
import { serve } from "../../support/serve.ts";
import { enter, world } from "../../support/test-world.ts";

export const QUICK = { tries: 4, freeTries: 12, firstDelayMs: 2, silenceMs: 60_000, slowCallMs: 60_000 };
export const NO_RULES = { allow: [], ask: [], deny: [] };

export const call = (name: string, input: unknown = {}): Reply => ({ calls: [{ name, input }] });
export const bash = (command: string) => call("bash", { command });

export function settingsWith(more: Partial<Settings> = {}) {
  return {
    folder: "",
    hooks: {},
    passEnv: [],
    permissions: NO_RULES,
    mcp: {},
    prices: {},
    limits: {},
    ...more,
  } as Settings;
}

export function meter({ costUsd = Infinity, tokens = Infinity }: Partial<Amount> = {}) {
  const spent = { costUsd: 0, tokens: 0 };
  const held = new Set<Amount>();
  const waiting: ((released: boolean) => void)[] = [];
  const used = (key: keyof Amount) => [...held].reduce((sum, amount) => sum + amount[key], spent[key]);
  const budget: Budget = {
    deadline: Date.now() + 600_000,
    left: () => ({ costUsd: costUsd - used("costUsd"), tokens: tokens - used("tokens") }),
    reserve(worst) {
      held.add(worst);
      return () => {
        held.delete(worst);
        for (const wake of waiting.splice(0)) wake(true);
      };
    },
    released: () => new Promise((resolve) => (held.size > 0 ? waiting.push(resolve) : resolve(false))),
  };
  const count = (event: AgentEvent) => {
    if (event.type !== "usage") return;
    const { costUsd, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = event.usage;
    spent.costUsd += costUsd ?? NaN;
    spent.tokens += inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens;
  };
  return { budget, spent, held, count };
}

export interface Options {
  files?: Record<string, string>;
  choice?: Partial<AgentChoice>;
  settings?: Partial<Settings>;
  job?: Partial<Job>;
  ceilings?: Partial<Amount>;
  server?: ServerOptions;
  patience?: Partial<typeof QUICK>;
}

export async function prepare(script: Script, options: Options = {}) {
  const w = world(options.files, { commit: false });
  const server = await serve(w, script, options.server);
  enter(w);
  const { budget, spent, held, count } = meter(options.ceilings);
  const events: AgentEvent[] = [];
  const stop = new AbortController();
  const inbox: string[] = [];
  const scratch = join(w.base, "scratch");
  mkdirSync(scratch);
  const job: Job = {
    briefing: "Make the checks pass.",
    checkout: w.repo,
    briefingFile: join(scratch, "briefing.md"),
    iteration: 1,
    role: "work",
    root: w.repo,
    cwd: w.repo,
    scratch,
    records: join(w.base, "records"),
    env: withoutSecrets(w.env, []),
    signal: stop.signal,
    budget,
    emit: (event) => (events.push(event), count(event)),
    heard: () => inbox.splice(0),
    runChecks: async () => "1 failure: sum adds",
    atBaseline: async (path) => options.files?.[path],
    ...options.job,
  };
  const run = (more: Partial<Job> = {}) =>
    anthropicAgent({ use: "anthropic", ...options.choice }, settingsWith(options.settings), {
      ...QUICK,
      ...options.patience,
    }).run({ ...job, ...more });
  const { requests } = server;
  return {
    w,
    job,
    run,
    requests,
    close: () => server.close(),
    events,
    spent,
    held,
    stop,
    inbox,
    /** Every tool result that the model was sent, in order. */
    results: () => requests.flatMap((request) => request.results),
    notices: () => events.flatMap((event) => (event.type === "notice" ? [event.text] : [])),
  };
}

export async function attempt(script: Script, options?: Options) {
  const prepared = await prepare(script, options);
  return { ...prepared, ending: await prepared.run() };
}
