// The jobs of a settings file, checked as far as that can be done before they run.
import { join } from "node:path";
import { type Detection, detectLater } from "../config/detect.ts";
import { loadConfig } from "../config/load.ts";
import type { Config, JobConfig } from "../config/schema.ts";
import { type Request, resolveSettings } from "../config/settings.ts";
import { messageOf, Refusal } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { Repository } from "../git/repository.ts";
import { readText } from "../system/files.ts";
import { type Schedule, scheduleOf } from "./cron.ts";

export interface Job extends Pick<JobConfig, "watch" | "debounce" | "base"> {
  name: string;
  trigger: string;
  schedule?: Schedule;
  settings: Settings;
}

export interface DaemonConfig extends NonNullable<Config["daemon"]> {
  path: string;
  text: string;
  /** The folder that the jobs work in. */
  dir: string;
  jobs: Job[];
  /** Only the checking of the jobs rests on this. Each run detects afresh. */
  detected: () => Detection;
}

export function triggerOf({ cron, timezone, watch }: JobConfig): string {
  const zone = timezone ? ` (${timezone})` : "";
  return [cron && `cron ${cron}${zone}`, watch && `watch ${watch.join(" ")}`].filter(Boolean).join(", ") || "by hand";
}

async function jobOf(repo: Repository, request: Request, name: string, job: JobConfig): Promise<Job> {
  const { settings, base } = await resolveSettings(repo, { ...request, job: name }, async () => []);
  if (settings.inPlace) throw new Error('the daemon never works in your checkout, so remove "inPlace"');
  const outside = job.watch?.find((glob) => /^!?(\/|\.\.\/)/.test(glob));
  if (outside) throw new Error(`"watch" takes globs below ${join(repo.root, settings.folder)}, and got "${outside}"`);
  const schedule = job.cron === undefined ? undefined : scheduleOf(job.cron, job.timezone);
  schedule?.(Date.now()); // It throws if it never fires.
  return { name, trigger: triggerOf(job), schedule, watch: job.watch, debounce: job.debounce, base, settings };
}

/** Holds only the jobs that have a trigger. */
export async function loadDaemonConfig(
  repo: Repository,
  cwd: string,
  file?: string,
  earlier?: DaemonConfig,
): Promise<DaemonConfig> {
  const { path } = await loadConfig(repo.root, cwd, file);
  if (!path) throw new Refusal('There is no pawl.yaml here. Write one with `pawl init`, and add "jobs" to it.');
  const text = readText(path) ?? "";
  const { config, dir } = await loadConfig(repo.root, cwd, path);
  // The daemon's own `repo` remembers the files as they were, perhaps weeks ago.
  const detected = earlier?.text === text ? earlier.detected : detectLater(dir, await Repository.open(dir));
  const jobs: Job[] = [];
  for (const [name, job] of Object.entries(config.jobs ?? {}).filter(([, it]) => it?.cron ?? it?.watch)) {
    try {
      jobs.push(await jobOf(repo, { cwd, config: path, flags: {}, detected }, name, job));
    } catch (error) {
      throw new Refusal(`Job "${name}": ${messageOf(error)}`);
    }
  }
  const wasSavedMeanwhile = readText(path) !== text;
  if (wasSavedMeanwhile) return loadDaemonConfig(repo, cwd, path);
  return { ...config.daemon, path, text, dir, jobs, detected };
}
