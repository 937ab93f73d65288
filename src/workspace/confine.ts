import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { ownFolders } from "../agents/acp/programs.ts";
import { hiddenPaths } from "../checks/outside.ts";
import { agentsOf, type Settings } from "../core/settings.ts";
import { type Brought, copiesBeside } from "../core/state/brought.ts";
import type { Repository } from "../git/repository.ts";
import { harmlessConfig } from "../git/traits.ts";
import { packageCaches } from "../stacks/caches.ts";
import { isCache, isInstalled } from "../stacks/files.ts";
import type { RunFolder } from "../store/folder.ts";
import { stateHome, workspacesHome } from "../store/home.ts";
import { readText, writeWhole } from "../system/files.ts";
import type { OpenSandbox } from "../system/sandbox/index.ts";
import { findDotenvFiles } from "../system/secret-files.ts";

const found = new WeakMap<Repository, string[]>();

/** The user's dotenv files at any depth, which hold secrets that the environment does not show. */
export function dotenvFiles(repo: Repository): string[] {
  const files = found.get(repo) ?? findDotenvFiles(repo.root, (name) => isCache(name) || isInstalled(name));
  found.set(repo, files);
  return files;
}

function listedPaths({ root }: Repository, { folder }: Settings, paths: readonly string[]): string[] {
  return paths.map((path) => resolve(root, folder, path.replace(/^~(?=\/|$)/, homedir())));
}

/** The files of hidden checks, and what the user has asked to hide. `cwd` is the run's folder in a workspace. */
export function keptFromAgents(repo: Repository, settings: Settings, cwd: string): string[] {
  const user = { root: repo.root, dir: join(repo.root, settings.folder) };
  return [
    ...settings.checks.flatMap(({ hidden, run }) => (hidden ? hiddenPaths(run, user, cwd) : [])),
    ...listedPaths(repo, settings, settings.sandbox ? settings.sandbox.hide : []),
  ];
}

/** The sandbox of one workspace. */
export async function confine(
  repo: Repository,
  folder: Pick<RunFolder, "path" | "logs" | "workspaces">,
  settings: Settings,
  { root, cwd, scratch }: { root: string; cwd: string; scratch: string },
  brought: Brought = { files: [], beside: [] },
): Promise<OpenSandbox | undefined> {
  if (!settings.sandbox) return undefined;
  const listed = (paths: string[]): string[] => listedPaths(repo, settings, paths);
  const inPlace = root === repo.root;
  const copies = inPlace ? [] : copiesBeside(settings, brought).map((name) => resolve(root, name));
  const neighbours = brought.beside.map((name) => resolve(repo.root, name));
  // The links to them lie in the workspace's own two folders above it.
  const above = inPlace || neighbours.length === 0 ? [] : [dirname(scratch)];
  mkdirSync(folder.logs, { recursive: true });
  // Git's configuration may hold tokens, but without a part of it git cannot read a SHA-256 or reftable repository.
  const config = join(folder.path, "git-config");
  const text = await harmlessConfig(repo);
  if (readText(config) !== text) writeWhole(config, text);
  const { openSandbox } = await import("../system/sandbox/index.ts");
  return openSandbox(
    {
      network: settings.sandbox.network,
      write: [root, scratch, ...copies, ...listed(settings.sandbox.write)],
      read: [inPlace ? join(root, ".git") : repo.root, repo.gitDir, folder.logs, ...above],
      unwritable: neighbours,
      standIns: [{ path: join(repo.gitDir, "config"), standIn: config }],
      withheld: agentsOf(settings).flatMap(ownFolders),
      hide: [
        stateHome(),
        workspacesHome(),
        folder.workspaces,
        ...["pawl", "pawl-held", "hooks"].map((name) => join(repo.gitDir, name)),
        ...(inPlace ? [] : dotenvFiles(repo)),
        ...keptFromAgents(repo, settings, cwd),
      ],
    },
    packageCaches(),
  );
}
