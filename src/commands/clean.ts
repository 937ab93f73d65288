import { simpleGit } from "simple-git";
import { branchOf } from "../core/state.ts";
import { Repository } from "../git/repository.ts";
import { listRuns } from "../store/folder.ts";
import { prune } from "../store/prune.ts";

export async function clean(cwd: string): Promise<number> {
  const repo = await Repository.open(cwd);
  const runs = listRuns(repo);
  const unmerged = runs.length > 0 ? (await simpleGit(repo.root).branch(["--list", "--no-merged", "HEAD"])).all : [];
  let said = false;
  for (const folder of runs) {
    const { name } = folder;
    const line = {
      removed: `Removed the workspace of ${name}.${unmerged.includes(branchOf(name)) ? ` Its unmerged work stays on ${branchOf(name)}.` : ""}`,
      live: `Kept ${name}, which is live.`,
      uncommitted: `Kept ${name}: it was cut off, and its workspace may hold work. \`pawl resume ${name}\` takes that in.`,
      nothing: undefined,
    }[await prune(folder)];
    if (line) console.log(line);
    said ||= line !== undefined;
  }
  if (!said) console.log("There is nothing to remove.");
  return 0;
}
