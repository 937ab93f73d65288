import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../core/errors.ts";
import { branchOf, type State } from "../core/state.ts";
import { underWay } from "../core/state/work.ts";
import { refuseCheckedOut } from "../delivery/checkout.ts";
import { outlookOf } from "../delivery/outlook.ts";
import { branchRef } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { heldBack } from "../run/held.ts";
import { findRun, type RunFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { lockRun } from "../store/lock.ts";
import { forget } from "../store/prune.ts";
import { openRecords } from "../store/recorded.ts";
import { ancestors } from "../system/marks.ts";
import { DISCARDED, removeFolder } from "../system/remove.ts";

/** What would be lost. Attempts that were turned down do not count. */
async function unmergedWork(repo: Repository, folder: RunFolder, state: State): Promise<string | undefined> {
  if (underWay(state.work).length > 0 || state.work.tip) return "an attempt whose work is not on its branch yet";
  if (heldBack(state)) return "files that were held back from its branch";
  const { tip, isMerged, change, into = "your branch" } = await outlookOf(repo, folder, state);
  if (!tip || isMerged || !change) return undefined;
  const holders = await repo.refs(`--contains=${tip.commit}`, "refs/heads");
  const isElsewhere = [...holders.keys()].some((ref) => !ref.startsWith("refs/heads/pawl/"));
  return isElsewhere ? undefined : `work that ${into} lacks`;
}

/** The workspaces that were set aside when another machine took over, and then the folders that are left empty. */
async function removeLeftovers({ workspaces, held }: RunFolder): Promise<void> {
  const parent = dirname(workspaces);
  for (const entry of existsSync(parent) ? readdirSync(parent) : [])
    if (entry.replace(/\.diverged-\d+$/, "") === basename(workspaces) || entry.startsWith(DISCARDED))
      await removeFolder(join(parent, entry));
  for (const path of [parent, dirname(held)]) if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
}

export async function rm(cwd: string, name: string, force: boolean): Promise<number> {
  if (ancestors().length > 0)
    throw new Refusal("Only a person can remove a run, and this was started from inside one.");
  const repo = await openRecords(cwd);
  const folder = findRun(repo, name);
  const release = await lockRun(folder);
  try {
    await refuseCheckedOut(repo, name);
    // With --force the journal is not read, so a damaged run can go too.
    const state = force ? undefined : readState(folder.journal);
    const unmerged = state && (await unmergedWork(repo, folder, state));
    if (unmerged)
      throw new Refusal(
        `Run ${name} has ${unmerged}. See \`pawl status ${name}\`, or throw it away: pawl rm ${name} --force`,
      );
    const tip = (await repo.find(branchRef(name)))?.commit;
    await forget(repo, folder, tip ?? "");
    await removeLeftovers(folder);
    const branch = tip ? ` Its branch ${branchOf(name)} was at ${tip.slice(0, 8)}.` : "";
    console.log(`Removed run ${name}.${branch}${state?.settings.push ? " What it pushed stays on the remote." : ""}`);
    return 0;
  } finally {
    release();
  }
}
