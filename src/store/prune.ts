import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { branchOf, isFinished, type State } from "../core/state.ts";
import { isUncommitted } from "../core/state/work.ts";
import { branchRef, refsOf } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { discardFolder, removeFolder } from "../system/remove.ts";
import type { RunFolder } from "./folder.ts";
import { readState } from "./journal.ts";
import { lock, runLock } from "./lock.ts";

export type Pruned = "removed" | "nothing" | "live" | "uncommitted";

/**
 * Removes a run's workspaces, and with `logs` its logs and transcripts too. Its journal, branch and refs stay,
 * so it can still be reported on and resumed. A workspace with work that no commit holds is left alone.
 */
export async function prune(folder: RunFolder, logs = false): Promise<Pruned> {
  const release = await lock(runLock(folder));
  if (!release) return "live";
  try {
    const paths = [folder.workspaces, ...(logs ? [folder.logs, folder.hidden, join(folder.path, "attempts")] : [])];
    const there = paths.filter((path) => existsSync(path));
    if (there.length === 0) return "nothing";
    const { work, ended } = readState(folder.journal);
    if (!ended || isUncommitted(work)) return "uncommitted";
    for (const path of there) await removeFolder(path);
    return "removed";
  } finally {
    release();
  }
}

/**
 * Removes a finished run's workspaces: all that its agents wrote is in commits, refs and held files. Any other run
 * keeps them, since a resume would have to set them up again. The caller holds the run's lock.
 */
export async function pruneIfFinished({ path, workspaces }: RunFolder, state: State): Promise<void> {
  if (!isFinished(state)) return;
  // In place, a follow-up needs the record of which of the checkout's files the checks made.
  if (!state.settings.inPlace) rmSync(join(path, "worktrees"), { recursive: true, force: true });
  await discardFolder(workspaces);
}

/**
 * Removes every trace of a run that did nothing. Its branch stays if that is checked out or has moved on from `commit`.
 * The caller holds the run's lock.
 */
export async function forget(repo: Repository, folder: RunFolder, commit: string): Promise<void> {
  const refs = await repo.refs(branchRef(folder.name), refsOf(folder.name));
  if (refs.get(branchRef(folder.name)) === commit) await repo.git.try(["branch", "-D", branchOf(folder.name)]);
  refs.delete(branchRef(folder.name));
  await repo.git.text(["update-ref", "--stdin"], { input: [...refs.keys()].map((ref) => `delete ${ref}\n`).join("") });
  for (const path of [folder.workspaces, folder.held, folder.path]) await removeFolder(path);
}
