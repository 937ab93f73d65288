import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./repository.ts";

/** The command that uploads these commits' LFS objects, which a pre-push hook would do if pawl ran hooks. */
export async function lfsUpload(
  repo: Repository,
  remote: string,
  commits: readonly string[],
): Promise<string[] | undefined> {
  const isUsed = existsSync(join(repo.gitDir, "lfs/objects")) || (await repo.config("lfs.storage")) !== undefined;
  if (commits.length === 0 || !isUsed || !(await repo.config("filter.lfs.clean"))) return undefined;
  return ["git", "-c", "core.hooksPath=/dev/null", "lfs", "push", remote, ...new Set(commits)];
}
