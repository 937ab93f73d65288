// What a set-up looked at, as the disk's access times show it, and whether it would come out the same for other files.
import { existsSync, lstatSync, lutimesSync, readdirSync, readFileSync, type Stats, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Change } from "../git/repository.ts";
import { foldersAbove } from "../stacks/common/folders.ts";
import { affectsSetUp, isCode } from "../stacks/files.ts";
import { readText } from "../system/files.ts";
import { capture } from "../system/spawn.ts";

/** Paths are from the checkout's root, which is ".". */
export interface Footprint {
  /** Files that were read, written or linked to. */
  read: ReadonlySet<string>;
  listed: ReadonlySet<string>;
  /** Git was asked about the commit, as by a build that stamps a version. */
  askedGit: boolean;
}

const OF_THE_COMMIT = [".git/packed-refs", ".git/index"];

export const foldersOf = (files: readonly string[]): Set<string> => new Set(files.flatMap(foldersAbove));

/** Dates the last access of each path to 1970. Returns a function that gives those which have been used since. */
function watch(root: string, paths: Iterable<string>): () => string[] {
  const statsOf = (path: string): Stats | undefined => lstatSync(join(root, path), { throwIfNoEntry: false });
  const changedAt = new Map<string, number | undefined>();
  for (const path of paths) {
    const stats = statsOf(path);
    if (!stats) continue;
    lutimesSync(join(root, path), 0, stats.mtimeMs / 1000);
    changedAt.set(path, statsOf(path)?.ctimeMs);
  }
  const isUsed = (path: string): boolean => {
    const stats = statsOf(path);
    // A hard link reads nothing. A folder changes whenever something is installed in it.
    return !stats || stats.atimeMs !== 0 || (!stats.isDirectory() && stats.ctimeMs !== changedAt.get(path));
  };
  return () => [...changedAt.keys()].filter(isUsed);
}

/** One that is mounted `noatime` does not, nor one that copies a file by cloning it. `scratch` is a folder on it. */
export async function diskShowsReads(scratch: string): Promise<boolean> {
  const files = ["read", "cloned"];
  for (const name of files) writeFileSync(join(scratch, name), "x".repeat(8192));
  const used = watch(scratch, [".", ...files]);
  readdirSync(scratch);
  readFileSync(join(scratch, "read"));
  const clone = process.platform === "linux" ? "--reflink=auto" : "-c";
  await capture(["cp", clone, "cloned", "clone"], { cwd: scratch });
  return used().length === files.length + 1;
}

/** Call it just before the set-up, and what it returns just after. `files` are the tracked ones. */
export function traceSetUp(root: string, files: readonly string[]): () => Footprint {
  const read = watch(root, files);
  const listed = watch(root, foldersOf(files));
  const ofGit = watch(root, OF_THE_COMMIT);
  return () => ({ read: new Set(read()), listed: new Set(listed()), askedGit: ofGit().length > 0 });
}

/** A checkout as its set-up left it. One with no command to run has no footprint. */
export interface Prepared {
  root: string;
  folders: ReadonlySet<string>;
  footprint?: Footprint;
}

/** A look for a missing file leaves no trace, so this errs toward yes. */
function mayHaveLookedFor(root: string, { read, listed }: Footprint, path: string, folder: string): boolean {
  const names = [posix.basename(path), path.replace(/\.\w+$/, "")];
  const namesIt = (file: string): boolean => names.some((name) => readText(join(root, file))?.includes(name));
  const liesBeside = (file: string): boolean => posix.dirname(file) === posix.dirname(path);
  return listed.has(folder) || [...read].some((file) => isCode(file) || liesBeside(file) || namesIt(file));
}

/** Whether the set-up could have gone otherwise, had this change come before it. */
export function bearsOnSetUp({ root, folders, footprint }: Prepared, { path, before, after }: Change): boolean {
  const isSubmodule = [before, after].some((entry) => entry?.mode === "160000");
  if (affectsSetUp(path) || isSubmodule || footprint?.askedGit || footprint?.read.has(path)) return true;
  if (before && before.mode === after?.mode) return false;
  const way = [path, ...foldersAbove(path)];
  const nearest = way.findIndex((it, index) => index > 0 && (it === "." || folders.has(it)));
  // A file that is committed inside the installed dependencies would lie on top of them, and not under.
  if (!before && existsSync(join(root, way[nearest - 1] ?? path))) return true;
  return footprint !== undefined && mayHaveLookedFor(root, footprint, path, way[nearest] ?? ".");
}
