import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isFile } from "../system/glob.ts";
import { hiddenPaths } from "../checks/outside.ts";
import type { Sandbox } from "../core/agent.ts";
import type { Settings } from "../core/settings.ts";
import type { Repository } from "../git/repository.ts";
import { packageCaches } from "../stacks/caches.ts";
import { type RunFolder, stateHome } from "../store/folder.ts";

/** The user's dotenv files, which hold secrets that the environment does not show. */
export function dotenvFiles({ root }: Repository, { folder }: Pick<Settings, "folder">): string[] {
  const folders = [...new Set([root, join(root, folder)])].filter((path) => existsSync(path));
  const isDotenv = (name: string): boolean =>
    /^\.env(\.|$)/.test(name) && !/example|sample|template|dist|defaults/.test(name);
  return folders.flatMap((path) =>
    readdirSync(path)
      .filter(isDotenv)
      .map((name) => join(path, name))
      .filter(isFile),
  );
}

/** The sandbox of one workspace. */
export async function confine(
  repo: Repository,
  folder: Pick<RunFolder, "logs">,
  settings: Settings,
  { root, cwd, scratch }: { root: string; cwd: string; scratch: string },
): Promise<(Sandbox & { close(): void }) | undefined> {
  if (!settings.sandbox) return undefined;
  const user = { root: repo.root, dir: join(repo.root, settings.folder) };
  const listed = (paths: string[]): string[] =>
    paths.map((path) => resolve(user.dir, path.replace(/^~(?=\/|$)/, homedir())));
  const inPlace = root === repo.root;
  mkdirSync(folder.logs, { recursive: true });
  const { openSandbox } = await import("../system/sandbox/index.ts");
  return openSandbox(
    {
      network: settings.sandbox.network,
      write: [root, scratch, ...listed(settings.sandbox.write)],
      read: [inPlace ? join(root, ".git") : repo.root, repo.gitDir, folder.logs],
      hide: [
        stateHome(),
        ...["pawl", "config", "hooks"].map((name) => join(repo.gitDir, name)),
        ...(inPlace ? [] : dotenvFiles(repo, settings)),
        ...settings.checks.flatMap(({ hidden, run }) => (hidden ? hiddenPaths(run, user, cwd) : [])),
        ...listed(settings.sandbox.hide),
      ],
    },
    packageCaches(),
  );
}
