// A firing becomes an ordinary run, in a process of its own.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { REFUSED, type RunResult } from "../core/result.ts";
import type { FailedStart } from "../delivery/failed-start.ts";
import type { Repository } from "../git/repository.ts";
import { runFolder } from "../store/folder.ts";
import { shipped } from "../system/package.ts";
import { run } from "../system/spawn.ts";
import type { Job, DaemonConfig } from "./jobs.ts";
import { goodSettings } from "./memory.ts";

const FETCH_MS = 600_000;
const GRACE_MS = 30_000;

export interface Order {
  job: Job;
  run: string;
  /** Left out, the job's own applies. */
  ceiling?: number;
}

/** `failed` is worth another try, and `refused` is not. */
export type Launched = {
  outcome: RunResult["outcome"] | "skipped" | "refused" | "failed";
  reason: string;
  notices?: string[];
};

export function runName(repo: Repository, job: string, taken: readonly (string | undefined)[]): string {
  const stem = job.replaceAll(/[^A-Za-z\d]+/g, "-").replace(/^-/, "") || "job";
  for (let at = Date.now(); ; at += 1000) {
    const stamp = new Date(at).toISOString().slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-");
    const name = `${stem.slice(0, 60)}-${stamp}`;
    if (!taken.includes(name) && !existsSync(runFolder(repo, name).path)) return name;
  }
}

/** Returns what went wrong, if anything did. */
async function fetchBase({ git }: Repository, base: string, signal: AbortSignal): Promise<string | undefined> {
  const short = base.replace(/^(refs\/)?remotes\//, "");
  const remote = (await git.text(["remote"])).split("\n").findLast((name) => name && short.startsWith(`${name}/`));
  if (!remote) return undefined;
  const branch = short.slice(remote.length + 1);
  // `origin/HEAD` and `origin/main~1` name no one branch.
  const refspec = /^HEAD$|[~^@]/.test(branch) ? [] : [`+refs/heads/${branch}:refs/remotes/${short}`];
  const args = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, ...refspec];
  const { code, stderr } = await git.try(args, { signal, timeoutMs: FETCH_MS });
  return code === 0 ? undefined : `${base} cannot be fetched: ${stderr.trim()}`;
}

/** The same order starts a run and goes on with it. */
export async function launch(
  repo: Repository,
  config: DaemonConfig,
  order: Order,
  signal: AbortSignal,
): Promise<Launched> {
  const { name, base, settings } = order.job;
  const problem = base && (await fetchBase(repo, base, signal));
  if (problem) return { outcome: "failed", reason: problem };
  const flags = Object.entries({
    job: name,
    name: order.run,
    config: goodSettings(repo),
    prompt: settings.promptFile && resolve(repo.root, settings.promptFile),
    tasks: settings.tasksFile && resolve(repo.root, settings.tasksFile),
    "max-cost": order.ceiling?.toFixed(6),
  }).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
  let json = "";
  const { code, output } = await run({
    command: [process.execPath, shipped("dist", "cli.js"), "run", "--json", ...flags],
    cwd: config.dir,
    env: { ...process.env, PAWL_DAEMON_CONFIG: config.path },
    signal,
    graceMs: GRACE_MS,
    onLine: (line, stream) => (json = stream === "stdout" ? line : json),
  });
  return launchedOf(order.run, code, json, output);
}

/** From how a run's process ended: its exit status, its last line on stdout, and all that it printed. */
export function launchedOf(name: string, code: number | null, json: string, output: string): Launched {
  const died: Launched = { outcome: "failed", reason: `The process of run ${name} died.` };
  if (code === null) return died;
  if (!json.endsWith("}")) {
    // It gave no result, as when its flags could not be read. Its last words are only passed on.
    const reason = output.trim().split("\n").at(-1) ?? "";
    if (code === REFUSED) return { outcome: "refused", reason };
    return { ...died, reason: `${died.reason} ${reason}`.trim() };
  }
  const result = JSON.parse(json) as RunResult | FailedStart;
  if (!("started" in result)) return result;
  if (result.outcome === "broken") return { outcome: "failed", reason: result.reason };
  return { outcome: result.alreadyPaid ? "skipped" : "refused", reason: result.reason };
}
