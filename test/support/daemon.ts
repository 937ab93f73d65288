// A daemon in a scratch world, and what its log says.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { until, type World } from "./world.ts";

/** JSON is YAML. */
export const settings = (config: object) => ({ "pawl.yaml": JSON.stringify(config) });

export function runsOf(w: World) {
  const folder = join(w.repo, ".git/pawl/runs");
  return existsSync(folder) ? readdirSync(folder).sort() : [];
}

export function serve(w: World, ...flags: string[]) {
  const { child, seen, done } = w.start("daemon", ...flags);
  const lines = (pattern: RegExp) => seen.stdout.split("\n").filter((line) => pattern.test(line));
  return {
    child,
    done,
    lines,
    /** Waits until `count` lines match, and returns the last of those. */
    async says(pattern: RegExp, count = 1) {
      try {
        return await until(() => {
          if (child.exitCode !== null) throw new Error("The daemon ended");
          return lines(pattern)[count - 1];
        }, String(pattern));
      } catch (cause) {
        throw new Error(`${seen.stdout}${seen.stderr}`, { cause });
      }
    },
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return done;
    },
  };
}

/** Starts a daemon that has slept through several firings of each job. */
export async function overslept(w: World) {
  const first = serve(w);
  await first.says(/Waiting/);
  await first.stop();
  const memory = JSON.parse(w.read(".git/pawl/daemon.json"));
  for (const job of memory.jobs) job.next = Date.UTC(2020, 0);
  w.write({ ".git/pawl/daemon.json": JSON.stringify(memory) });
  return serve(w);
}
