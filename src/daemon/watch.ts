import type { Stats } from "node:fs";
import { join, relative } from "node:path";
import { watch } from "chokidar";
import picomatch from "picomatch";
import { Git, nulSeparated } from "../git/git.ts";
import { stateHome, workspacesHome } from "../store/home.ts";
import type { Job } from "./jobs.ts";

const DEBOUNCE_MS = 5000;

/**
 * Calls `fire` once the job's files have changed and then lain still. Changes after `since` count, even if they came
 * before this call. What git ignores never counts, nor does what pawl writes. Returns the way to stop.
 */
export async function watchJob(
  { watch: globs = [], debounce = DEBOUNCE_MS }: Job,
  { dir, since, fire, fail }: { dir: string; since: number; fire: () => void; fail: (error: unknown) => void },
): Promise<() => Promise<void>> {
  const git = new Git(dir);
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map((glob) => glob.replace(/\/$/, ""));
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  // A plain name may be a folder's.
  const widened = wanted.flatMap((glob) => (picomatch.scan(glob).isGlob ? glob : [glob, `${glob}/**`]));
  const matches = picomatch(widened, { dot: true, ignore });
  const gitIgnored = await git.list(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const pawlsOwn = [stateHome(), workspacesHome()];
  const skipped = new Set([...pawlsOwn, ...gitIgnored.map((path) => join(dir, path.replace(/\/$/, "")))]);
  const ignored = (path: string, stats?: Stats): boolean =>
    skipped.has(path) ||
    /(^|\/)(\.git|node_modules)$/.test(relative(dir, path)) ||
    (stats?.isFile() === true && !matches(relative(dir, path)));

  const changed = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  let scanned = false;
  async function fireUnlessIgnored(): Promise<void> {
    const paths = [...changed];
    changed.clear();
    const { stdout } = await git.try(["check-ignore", "-z", "--stdin"], { input: nulSeparated(paths) });
    const ignoredByGit = stdout.toString().split("\0").slice(0, -1);
    if (ignoredByGit.length < paths.length) fire();
  }
  const roots = wanted.map((glob) => join(dir, picomatch.scan(glob, { unescape: true }).base));
  const watcher = watch(roots, { ignored, followSymlinks: false, alwaysStat: true, ignorePermissionErrors: true });
  watcher.on("error", fail).on("ready", () => (scanned = true));
  watcher.on("all", (event, path, stats) => {
    const isOld = !scanned && stats !== undefined && stats.ctimeMs <= since;
    if (isOld || event.endsWith("Dir") || !matches(relative(dir, path))) return;
    changed.add(path);
    clearTimeout(timer);
    timer = setTimeout(() => void fireUnlessIgnored().catch(fail), debounce);
  });
  return () => {
    clearTimeout(timer);
    return watcher.close();
  };
}
