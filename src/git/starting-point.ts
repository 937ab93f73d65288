import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { LeftOut } from "../core/attempt-record.ts";
import { Refusal } from "../core/errors.ts";
import type { Commit, Origin } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import { some } from "../core/text.ts";
import { isOwnOutput } from "../system/files.ts";
import { matcher } from "../system/glob.ts";
import { isDotenv } from "../system/secret-files.ts";
import { admit } from "./admit.ts";
import { commandUnderWay } from "./checkouts.ts";
import { type Dirty, type Status, gitStatus } from "./dirty.ts";
import { Git } from "./git.ts";
import { isAgentFile } from "./local-settings.ts";
import type { Repository } from "./repository.ts";

export function refuseUncommitted(dirty: readonly Dirty[]): void {
  if (dirty.length === 0) return;
  const files = some(dirty.map(({ path }) => path));
  throw new Refusal(
    `--in-place would put uncommitted work at risk: ${files}. Commit, stash or ignore it, or leave out --in-place.`,
  );
}

/** A snapshot would commit the conflict markers, and forget what was being merged. */
async function refuseHalfDone(repo: Repository, { conflicted }: Status): Promise<void> {
  const command = await commandUnderWay(repo);
  if (command) {
    throw new Refusal(
      `A \`git ${command}\` is in progress. Finish it or run \`git ${command} --abort\`, or start from a commit with --base.`,
    );
  }
  if (conflicted.length > 0)
    throw new Refusal(`There are conflicts in ${some(conflicted)}. Resolve them, or start from a commit with --base.`);
}

/** The run would check other code than the checkout has. */
async function refuseEditedSubmodules({ root }: Repository, { dirty }: Status): Promise<void> {
  for (const { path } of dirty.filter((it) => !it.path.endsWith("/") && existsSync(join(root, it.path, ".git")))) {
    const edits = await gitStatus(new Git(join(root, path)), ["--untracked-files=no", "--ignore-submodules=untracked"]);
    if (edits.dirty.length === 0) continue;
    throw new Refusal(
      `The submodule ${path} has uncommitted changes, which no commit here can hold: ${some(edits.dirty.map((it) => it.path))}. Commit or stash them there, or leave them out with --base HEAD.`,
    );
  }
}

/** For a run that began without `--push`, and so with the user's untracked files in its first commit. */
export async function refuseToPushUntracked(repo: Repository, { untracked = [] }: Origin): Promise<void> {
  const tracked = new Set(untracked.length > 0 ? await repo.git.list(["ls-files", "-z"]) : []);
  const paths = untracked.filter((path) => !tracked.has(path));
  if (paths.length === 0) return;
  throw new Refusal(
    `This run's first commit holds your untracked ${some(paths)}, and pawl pushes no untracked file. If they may be pushed, \`git add\` them and try again.`,
  );
}

/** Why an untracked file of the user's stays out of the run, if it does. */
function objectionToUntracked(path: string, { push }: Settings): string | undefined {
  if (isDotenv(path)) return 'it is a dotenv file; if the checks need it, list it under "copy"';
  return push ? "it is untracked, and the run is pushed; `git add` it to have it in the run" : undefined;
}

/** A project from nothing may have no commit yet, and then starts from an empty one. */
async function headOrNothing(repo: Repository): Promise<Commit & Origin> {
  if (await repo.find("HEAD")) return repo.head();
  const empty = await repo.git.text(["mktree"], { input: "" });
  return {
    ...(await repo.commit(empty, undefined, "Start\n")),
    branch: await repo.git.text(["symbolic-ref", "--short", "HEAD"]),
  };
}

async function atRevision(repo: Repository, revision: string): Promise<{ origin: Origin; base: Commit }> {
  const base = await repo.find(revision);
  if (!base) throw new Refusal(`There is no revision "${revision}" to start from.`);
  const ref = await repo.git.text(["rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", revision]);
  const branch = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1];
  return { origin: { commit: base.commit, branch }, base };
}

/** HEAD plus a snapshot of uncommitted changes, or else the revision that was asked for. */
export async function startingPoint(
  repo: Repository,
  settings: Settings,
  revision?: string,
): Promise<{ origin: Origin; base: Commit; leftOut: LeftOut[] }> {
  const [{ tree, ...origin }, found] = await Promise.all([
    settings.checksToCome && !settings.inPlace ? headOrNothing(repo) : repo.head(),
    revision && !settings.inPlace ? undefined : gitStatus(repo.git, ["--ignore-submodules=untracked"]),
  ]);
  if (found) await Promise.all([refuseHalfDone(repo, found), refuseEditedSubmodules(repo, found)]);
  const { dirty: all = [], untracked = new Set<string>() } = found ?? {};
  const status = posix.join(settings.folder, "STATUS.md");
  if (settings.inPlace) refuseUncommitted(all.filter(({ path }) => path !== status));
  if (revision) return { ...(await atRevision(repo, revision)), leftOut: [] };
  const allows = matcher(settings.heldBack?.commit ?? [], settings.folder);
  // The run ticks its tasks in that file, so it must be on the branch.
  const isPlan = (path: string): boolean => `${path}/`.startsWith(`${settings.tasksFile}/`);
  const dirty: Dirty[] = [];
  const leftOut: LeftOut[] = [];
  for (const file of all) {
    const { path } = file;
    if ([status, settings.configFile, settings.promptFile].includes(path)) continue;
    if (isOwnOutput(join(repo.root, path))) continue;
    if (untracked.has(path) && isAgentFile(path) && !isPlan(path)) continue;
    const why = untracked.has(path) && !isPlan(path) && objectionToUntracked(path, settings);
    if (why) leftOut.push({ path, why });
    else dirty.push(file);
  }
  const { paths, leftOut: held } = await admit({ repo, git: repo.git, commit: origin.commit, allows }, dirty);
  const taken = paths.filter((path) => untracked.has(path) && !isPlan(path));
  const snapshot = paths.length > 0 ? await repo.withFiles(tree, paths) : tree;
  const message = "Snapshot uncommitted changes\n\nThey were in the checkout when pawl started.\n";
  return {
    origin: { ...origin, ...(taken.length > 0 && { untracked: taken }) },
    leftOut: [...leftOut, ...held],
    base: snapshot === tree ? { commit: origin.commit, tree } : await repo.commit(snapshot, origin.commit, message),
  };
}
