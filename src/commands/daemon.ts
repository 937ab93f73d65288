import { rmSync, watchFile } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { Daemon } from "../daemon/daemon.ts";
import { loadDaemonConfig } from "../daemon/jobs.ts";
import { daemonLock, stopRequest } from "../daemon/memory.ts";
import { dirtyFiles } from "../git/dirty.ts";
import { Repository } from "../git/repository.ts";
import { lock } from "../store/lock.ts";
import { isOwnOutput } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { followTerminal } from "./terminal-signals.ts";

const log = (line: string): void => console.log(`${new Date().toISOString()} ${printable(redact(line))}`);

/** Such a file would set off the watches, and make every starting tree a new one to pay for. */
async function refuseLogInCheckout({ root, git }: Repository): Promise<void> {
  for (const { path } of await dirtyFiles(git)) {
    if (isOwnOutput(join(root, path)))
      throw new Refusal(
        `The daemon's output goes to ${path}, in the checkout. Send it elsewhere, or have git ignore it.`,
      );
  }
}

export async function daemon(cwd: string, config?: string): Promise<number> {
  const repo = await Repository.open(cwd);
  const loaded = await loadDaemonConfig(repo, cwd, config);
  if (loaded.jobs.length === 0)
    throw new Refusal(
      `${loaded.path} has no job with "cron" or "watch". Add one: jobs: { nightly: { cron: "0 2 * * *" } }`,
    );
  await refuseLogInCheckout(repo);
  const release = await lock(daemonLock(repo));
  if (!release) throw new Refusal("A daemon already serves this repository. `pawl status` shows its jobs.");
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort());
  followTerminal(() => stop.abort());
  rmSync(stopRequest(repo), { force: true });
  watchFile(stopRequest(repo), { interval: 500, persistent: false }, (stats) => stats.isFile() && stop.abort());
  for (const { name, trigger } of loaded.jobs) log(`${name}: ${trigger}`);
  log("Waiting. `pawl status` shows each job's next run.");
  await new Daemon(repo, loaded, stop.signal, log).serve();
  log("Stopped. Interrupted runs go on at the next start.");
  release();
  return 0;
}
