import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Git } from "./git.ts";

/**
 * Fills each submodule that the user has checked out, at the commit that `commit` records, without the network.
 * They become plain files, which no commit of pawl's includes.
 */
export async function fillSubmodules(source: Git, commit: string, target: string, index: string): Promise<void> {
  if (!existsSync(join(target, ".gitmodules"))) return;
  for (const entry of await source.list(["ls-tree", "-r", "-z", commit])) {
    const [, oid, path] = /^160000 commit (\w+)\t(.*)/s.exec(entry) ?? [];
    if (!oid || !path || !existsSync(join(source.cwd, path, ".git"))) continue;
    const env = { GIT_INDEX_FILE: index };
    const module = new Git(join(source.cwd, path), env, ["core.splitIndex=false", "submodule.recurse=false"]);
    mkdirSync(join(target, path), { recursive: true });
    rmSync(index, { force: true });
    await module.text(["--work-tree", join(target, path), "read-tree", "--reset", "-u", oid]);
    await fillSubmodules(module, oid, join(target, path), index);
  }
}
