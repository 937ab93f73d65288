import { posix } from "node:path";
import { Refusal } from "../core/errors.ts";
import type { Commit, LeftOut, Origin } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import { some } from "../core/text.ts";
import { admit, type Dirty, dirtyFiles } from "./dirty.ts";
import type { Repository } from "./repository.ts";

export function refuseUncommitted(dirty: readonly Dirty[]): void {
  if (dirty.length === 0) return;
  const files = some(dirty.map(({ path }) => path));
  throw new Refusal(
    `--in-place would put uncommitted work at risk: ${files}. Commit, stash or ignore it, or leave out --in-place.`,
  );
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

/** HEAD plus a snapshot of uncommitted changes, or else the revision that was asked for. */
export async function startingPoint(
  repo: Repository,
  settings: Settings,
  revision?: string,
): Promise<{ origin: Origin; base: Commit; leftOut: LeftOut[] }> {
  const [{ tree, ...origin }, all] = await Promise.all([
    settings.checksToCome && !settings.inPlace ? headOrNothing(repo) : repo.head(),
    revision && !settings.inPlace ? [] : dirtyFiles(repo.git),
  ]);
  const status = posix.join(settings.folder, "STATUS.md");
  if (settings.inPlace) refuseUncommitted(all.filter(({ path }) => path !== status));
  if (revision) {
    const base = await repo.find(revision);
    if (!base) throw new Refusal(`There is no revision "${revision}" to start from.`);
    const branch = (
      await repo.git.text(["rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", revision])
    ).match(/^refs\/(?:heads|remotes\/[^/]+)\/(.+)/)?.[1];
    return { origin: { commit: base.commit, branch }, base, leftOut: [] };
  }
  const dirty = all.filter(({ path }) => ![status, settings.configFile, settings.promptFile].includes(path));
  const { paths, leftOut } = await admit(repo, { root: repo.root, commit: origin.commit }, dirty);
  const snapshot = paths.length > 0 ? await repo.withFiles(tree, paths) : tree;
  const message = "Snapshot uncommitted changes\n\nThey were in the checkout when pawl started.\n";
  return {
    origin,
    leftOut,
    base: snapshot === tree ? { commit: origin.commit, tree } : await repo.commit(snapshot, origin.commit, message),
  };
}
