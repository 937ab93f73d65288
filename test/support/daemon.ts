// A daemon in a scratch world, and what its log says.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { Daemon } from "../../src/daemon/daemon.ts";
import { loadDaemonConfig, triggerOf } from "../../src/daemon/jobs.ts";
import { recall, remember } from "../../src/daemon/memory.ts";
import { Repository } from "../../src/git/repository.ts";
import { enter } from "./test-world.ts";
import { until, type World } from "./world.ts";

/** JSON is YAML. */
export const settings = (config: object) => ({ "pawl.yaml": JSON.stringify(config) });

export function runsOf(w: World) {
  const folder = join(w.repo, ".git/pawl/runs");
  return existsSync(folder) ? readdirSync(folder).sort() : [];
}

/** `isOver` is whether the daemon has ended, so that waiting for it is in vain. */
function logOf(text: () => string, isOver: () => boolean) {
  const lines = (pattern: RegExp) =>
    text()
      .split("\n")
      .filter((line) => pattern.test(line));
  /** Waits until `count` lines match, and returns the last of those. */
  async function says(pattern: RegExp, count = 1) {
    try {
      return await until(() => {
        if (isOver()) throw new Error("The daemon ended");
        return lines(pattern)[count - 1];
      }, String(pattern));
    } catch (cause) {
      throw new Error(text(), { cause });
    }
  }
  return { lines, says };
}

/** The built command. */
export function serve(w: World, ...flags: string[]) {
  const { child, seen, done } = w.start("daemon", ...flags);
  return {
    ...logOf(
      () => seen.stdout + seen.stderr,
      () => child.exitCode !== null,
    ),
    done,
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return done;
    },
  };
}

/** The daemon's loop in this process. Its runs are the built command's, as ever. */
export async function serveHere(w: World, file?: string) {
  enter(w);
  const repo = await Repository.open(w.repo);
  const config = await loadDaemonConfig(repo, w.repo, file);
  const stopper = new AbortController();
  let log = "";
  const done = new Daemon(repo, config, stopper.signal, (line) => (log += `${line}\n`)).serve();
  const stop = () => {
    stopper.abort();
    return done;
  };
  onTestFinished(stop);
  return {
    ...logOf(
      () => log,
      () => stopper.signal.aborted,
    ),
    stop,
  };
}

/** Makes each job due, as if the daemon had slept through several of its firings. */
async function oversleep(w: World) {
  const repo = { gitDir: join(w.repo, ".git") } as Repository;
  const { config } = await loadConfig(w.repo, w.repo);
  const known = recall(repo).jobs;
  const jobs = Object.entries(config.jobs ?? {}).map(([name, job]) => ({
    watched: Date.now(),
    ...known.find((it) => it.name === name),
    name,
    trigger: triggerOf(job),
    next: Date.UTC(2020, 0),
  }));
  remember(repo, { jobs });
}

export async function overslept(w: World) {
  await oversleep(w);
  return serve(w);
}

export async function oversleptHere(w: World) {
  await oversleep(w);
  return serveHere(w);
}
