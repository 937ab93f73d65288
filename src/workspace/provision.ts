// Giving a workspace what its commit does not hold: copies of ignored files, and installed dependencies.
import { cpSync, existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { anchor } from "../checks/outside.ts";
import { wordingFor } from "../checks/wording.ts";
import type { Env, Sandbox } from "../core/agent.ts";
import { formatDuration } from "../core/duration.ts";
import { Broken } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import type { Brought } from "../core/state/brought.ts";
import { untrackedIn } from "../git/dirty.ts";
import type { Repository } from "../git/repository.ts";
import { isWithin } from "../system/files.ts";
import { isFolder, matcher } from "../system/glob.ts";
import { reveal } from "../system/secrets.ts";
import { capture, run } from "../system/spawn.ts";
import { inside, makeFolder } from "./inside.ts";
import type { Workspace } from "./workspace.ts";

const CLONE = process.platform === "linux" ? ["-a", "--reflink=auto"] : ["-a"];

/**
 * Copies what `copy` lists or the run has brought, and the workspace lacks. A link into the user's checkout is pointed
 * at the workspace. Returns the paths, a folder's with a slash.
 */
export async function copyIgnored(
  repo: Repository,
  { copy, folder }: Settings,
  { files }: Brought,
  root: string,
  signal: AbortSignal,
): Promise<string[]> {
  const untracked = copy.length > 0 ? await untrackedIn(repo.git) : [];
  const matches = untracked.map((path) => path.replace(/\/$/, "")).filter(matcher(copy, folder));
  // A plain path may lie inside an ignored folder, which git lists only as a whole.
  const plain = copy.map((glob) => join(folder, glob.replace(/\/\*\*$/, "")));
  const paths = [...matches, ...plain, ...files.map((path) => path.replace(/\/$/, ""))];
  const within = paths.filter((path) => isWithin(repo.root, join(repo.root, path)));
  return copyIn(repo, within, root, signal);
}

export async function copyIn(
  repo: Repository,
  paths: readonly string[],
  root: string,
  signal: AbortSignal,
): Promise<string[]> {
  const made: string[] = [];
  for (const path of new Set(paths)) {
    const [from, to] = [join(repo.root, path), join(root, path)];
    if (!existsSync(from) || existsSync(to)) continue;
    mkdirSync(dirname(to), { recursive: true });
    // The first `-H` follows `from` itself if it is a link, so that nothing is written through it later.
    const copied = await capture(["cp", ...CLONE, "-H", from, to], { cwd: root, signal });
    signal.throwIfAborted();
    if (copied.code !== 0) throw new Broken(`${path} cannot be copied into the workspace: ${copied.stderr.trim()}`);
    made.push(`${relative(root, to)}${isFolder(to) ? "/" : ""}`);
    const links = await capture(["find", to, "-type", "l", "-print0"], { cwd: root });
    for (const link of links.stdout.toString().split("\0").slice(0, -1)) {
      const target = readlinkSync(link);
      if (!target.startsWith(`${repo.root}/`)) continue;
      rmSync(link);
      symlinkSync(join(root, relative(repo.root, target)), link);
    }
  }
  return made;
}

/** Copies the files over whatever an agent has made of them, so that no attempt lifts a rule for the next. */
export function copyAgentFiles(repo: Repository, workspace: Workspace, paths: readonly string[]): void {
  for (const path of paths) {
    const from = join(repo.root, path);
    makeFolder(workspace, dirname(join(workspace.root, path)));
    const to = inside(workspace, join(workspace.root, path));
    if (!to || !existsSync(from)) continue;
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true, dereference: true });
  }
}

export interface Errand {
  cwd: string;
  env: Env;
  sandbox?: Sandbox;
  log: string;
  signal: AbortSignal;
}

export interface Problem {
  message: string;
  detail: string;
}

const USAGE = /^(\S+ +){0,2}usage:/im;

/** A tool that says what is wrong and then how it is used has said all by then. Others print the usage first. */
export function beforeUsage(output: string): string {
  const before = output.slice(0, Math.max(0, output.search(USAGE)));
  const after = output.slice(before.length);
  const endsInError = /^(\S+: )?(error|fatal):/im.test(after);
  return before.trim() && !endsInError ? before : output;
}

/** Runs the set-up or `prepare`. Returns what went wrong, if anything did. */
export async function runErrand(
  repo: Repository,
  { folder, limits }: Settings,
  command: string,
  errand: Errand,
): Promise<Problem | undefined> {
  const { line } = anchor(reveal(command), { root: repo.root, dir: join(repo.root, folder) });
  const { code, stopped, output } = await run({ ...errand, command: line, timeoutMs: limits.check });
  errand.signal.throwIfAborted();
  if (code === 0) return undefined;
  const how = stopped ? `did not finish in ${formatDuration(limits.check)}` : `failed with exit status ${code}`;
  const wording = wordingFor({ ...errand, root: errand.cwd, scratch: errand.cwd });
  return { message: `\`${command}\` ${how}.`, detail: wording.excerpt(beforeUsage(output)) };
}
