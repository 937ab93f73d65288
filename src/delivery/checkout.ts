// Moving a branch of the user's forward, and its checkout with it. Only `pawl merge` does this.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../core/errors.ts";
import type { Commit } from "../core/events.ts";
import { some } from "../core/text.ts";
import { dirtyFiles } from "../git/dirty.ts";
import { nulSeparated } from "../git/git.ts";
import { Repository } from "../git/repository.ts";

const UNDER_WAY = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/** The worktree that has the branch checked out, if one has. */
export async function checkoutOf(repo: Repository, branch: string): Promise<Repository | undefined> {
  const entries = (await repo.git.text(["worktree", "list", "--porcelain"])).split("\n\n").map((it) => it.split("\n"));
  const lines = entries.find((it) => it.includes(`branch refs/heads/${branch}`));
  return lines?.[0] === undefined ? undefined : Repository.open(lines[0].slice("worktree ".length));
}

async function refuseUnfinished({ git, root }: Repository): Promise<void> {
  const names = UNDER_WAY.flatMap((name) => ["--git-path", name]);
  const paths = (await git.text(["rev-parse", "--path-format=absolute", ...names])).split("\n");
  if (paths.some((path) => lstatSync(path, { throwIfNoEntry: false })))
    throw new Refusal(`A merge, rebase or cherry-pick is under way in ${root}. Finish it first. Nothing was merged.`);
}

function isFileAt(path: string): boolean {
  try {
    return !lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}

/**
 * The uncommitted files that going from one tree to the other would replace. It refuses unless each is just as `to`
 * or `snapshot` has it, since git then holds that text.
 */
export async function filesToReplace(
  checkout: Repository,
  from: string,
  to: string,
  snapshot: string,
): Promise<string[]> {
  await refuseUnfinished(checkout);
  const dirty = new Set((await dirtyFiles(checkout.git)).map(({ path }) => path));
  // git would overwrite an ignored file without a word.
  const paths = (await checkout.changes(from, to))
    .filter(({ path, before }) => dirty.has(path) || (!before && isFileAt(join(checkout.root, path))))
    .map(({ path }) => path);
  if (paths.length === 0) return paths;

  const differences = async (tree: string, others: string[]): Promise<string[]> => {
    const lists = await Promise.all(others.map((other) => checkout.changes(tree, other)));
    return paths.filter((path) => lists.every((changes) => changes.some((it) => it.path === path)));
  };
  const onDisk = await checkout.withFiles(from, paths);
  const staged = await checkout.git.text(["write-tree"]);
  const kept = [from, to, snapshot];
  const atRisk = new Set([...(await differences(onDisk, kept)), ...(await differences(staged, kept))]);
  if (atRisk.size === 0) return paths;
  throw new Refusal(
    `The merge would overwrite your uncommitted changes to ${some([...atRisk], 8)}. Commit or stash them, and merge again. Nothing was merged.`,
  );
}

/** Gives the checkout the files of `to`. Uncommitted changes to other files stay, staged or not. */
export async function moveFiles(checkout: Repository, from: string, to: Commit, snapshot: string): Promise<void> {
  const { git } = checkout;
  const paths = await filesToReplace(checkout, from, to.tree, snapshot);
  const current = paths.length > 0 ? await checkout.withFiles(from, paths) : from;
  await git.text(["update-index", "--add", "--remove", "-z", "--stdin"], { input: nulSeparated(paths) });
  await git.try(["update-index", "-q", "--refresh"]);
  const { code, stderr } = await git.try(["read-tree", "-m", "-u", current, to.tree]);
  if (code !== 0) throw new Refusal(`git cannot update your checkout, so nothing was merged: ${stderr.trim()}`);
}
