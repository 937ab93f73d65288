// The file tools run inside pawl, where no sandbox confines them, so they keep to its bounds themselves.
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Job } from "../../../core/agent.ts";
import { isWithin } from "../../../system/files.ts";

const MOST_LINKS = 40;

/** Where a path leads, even if nothing is there yet. */
export function realPath(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync(path);
  if (links > MOST_LINKS) throw new Error(`${path} is a loop of symlinks.`);
  const folder = realPath(dirname(path), links);
  const own = join(folder, basename(path));
  const dangling = lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangling ? realPath(resolve(folder, readlinkSync(own)), links + 1) : own;
}

/** The real path of what the model named. Throws if the agent may not have this access to it. */
export function reach(job: Job, path: string, access: "read" | "write"): string {
  const real = realPath(resolve(job.cwd, path));
  const writable = (folder: string): boolean =>
    isWithin(folder, real) && !relative(folder, real).toLowerCase().split("/").includes(".git");
  const allowed =
    job.sandbox?.allows(real, access) ??
    (access === "read" || [job.root, job.scratch].some((folder) => writable(realPath(folder))));
  // Here /proc would show pawl's own environment, not that of the agent's commands.
  if (allowed && !isWithin("/proc", real)) return real;
  const hint = access === "write" ? ` Write in the workspace, outside .git, or in ${job.scratch}.` : "";
  throw new Error(`${path} is out of bounds: you may not ${access} it.${hint}`);
}
