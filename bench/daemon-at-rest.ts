// What the daemon costs while nothing happens, in a repository of 50,000 files. Linux only: it reads /proc.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createWorld } from "../test/support/world.ts";

const REST_MS = 60_000;
const TICK_MS = 10;
const JOBS = {
  cron: { cron: "0 2 1 1 *" },
  "watch 100 files": { watch: "package0/folder0/**" },
  "watch no file, in every folder": { watch: "**/*.md" },
  "watch every file": { watch: "**" },
};

function usage(pid: number): { cpuMs: number; mib: number; watches: number } {
  const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, "utf8");
  const [user, system] = read("stat").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
  const descriptors = readdirSync(`/proc/${pid}/fdinfo`).map((fd) => read(`fdinfo/${fd}`));
  return {
    cpuMs: (Number(user) + Number(system)) * TICK_MS,
    mib: Math.round(Number(/VmRSS:\s+(\d+)/.exec(read("status"))?.[1]) / 1024),
    watches: descriptors.join("").split("inotify wd:").length - 1,
  };
}

const path = (n: number): string => `package${Math.floor(n / 5000)}/folder${Math.floor(n / 100)}/${n}.ts`;
const w = createWorld(Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [path(n), ""])));
try {
  for (const [name, job] of Object.entries(JOBS)) {
    w.write({ "pawl.yaml": JSON.stringify({ agent: { command: "true" }, checks: "true", jobs: { [name]: job } }) });
    const { child, done } = w.start("daemon");
    const pid = child.pid as number;
    await sleep(REST_MS / 2);
    const before = usage(pid);
    await sleep(REST_MS);
    const { cpuMs, mib, watches } = usage(pid);
    console.log(
      `${name}: ${before.cpuMs} ms of CPU to start, then ${cpuMs - before.cpuMs} ms a minute; ${mib} MiB, ${watches} watches`,
    );
    child.kill();
    await done;
  }
} finally {
  w.remove();
}
