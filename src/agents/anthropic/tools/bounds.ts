// The file tools run inside pawl, where no sandbox confines them, so they keep to its bounds themselves.
import { relative, resolve } from "node:path";
import type { Job } from "../../../core/agent.ts";
import { isWithin } from "../../../system/files.ts";
import { follow } from "../../../system/sandbox/rules.ts";

/** Where an absolute path leads, even if nothing is there yet. */
export function realPath(path: string): string {
  const real = follow(path);
  if (real === undefined) throw new Error(`${path} is a loop of symlinks.`);
  return real;
}

/** The real path of what the model named. Throws if the agent may not have this access to it. */
export function reach(job: Job, path: string, access: "read" | "write"): string {
  const named = resolve(job.cwd, path);
  const real = realPath(named);
  const writable = (folder: string): boolean =>
    isWithin(folder, real) && !relative(folder, real).toLowerCase().split("/").includes(".git");
  const allowed =
    job.sandbox?.allows(named, access) ??
    (access === "read" || [job.root, job.scratch].some((folder) => writable(realPath(folder))));
  // Here /proc would show pawl's own environment, not that of the agent's commands.
  if (allowed && !isWithin("/proc", real)) return real;
  const hint = access === "write" ? ` Write in the workspace, outside .git, or in ${job.scratch}.` : "";
  throw new Error(`${path} is out of bounds: you may not ${access} it.${hint}`);
}
