// An examiner's scripts stay in the run's refs. They are in a workspace only while an agent or their check is.
import { existsSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Check } from "../core/settings.ts";
import type { Repository } from "../git/repository.ts";
import { inside, makeFolder } from "./inside.ts";
import type { Workspace } from "./workspace.ts";

export function liftScripts(workspace: Workspace, checks: readonly Check[]): void {
  for (const path of checks.flatMap(({ scripts }) => scripts?.paths ?? [])) {
    const real = inside(workspace, join(workspace.root, path));
    if (!real) continue;
    rmSync(real, { recursive: true, force: true });
    if (path.includes("/") && readdirSync(dirname(real)).length === 0) rmdirSync(dirname(real));
  }
}

/** Writes them as the examiner left them, over whatever is there. Returns the way to lift them again. */
export async function layScripts(
  repo: Repository,
  workspace: Workspace,
  checks: readonly Check[],
): Promise<() => void> {
  liftScripts(workspace, checks);
  for (const { commit, paths } of checks.flatMap(({ scripts }) => scripts ?? [])) {
    for (const path of paths) {
      const bytes = await repo.git.bytes(["cat-file", "blob", `${commit}:${path}`]);
      makeFolder(workspace, dirname(join(workspace.root, path)));
      const real = inside(workspace, join(workspace.root, path));
      if (real && !existsSync(real)) writeFileSync(real, bytes, { mode: 0o755, flag: "wx" });
    }
  }
  return () => liftScripts(workspace, checks);
}
