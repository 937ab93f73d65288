// A workspace borrows the user's installed tools, but must run its own code and leave the user's checkout alone.
import { delimiter, isAbsolute, join, relative } from "node:path";
import type { Env } from "../core/agent.ts";
import type { LeftOut } from "../core/attempt-record.ts";
import { some } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { anyStackWhole, gather, merged } from "../stacks/list.ts";
import type { Checkout, UserCheckout } from "../stacks/stack.ts";
import { isWithin } from "../system/files.ts";

const ENVIRONMENTS = gather(({ environment }) => environment);
const SHARED = anyStackWhole(({ environment }) => environment?.shared);
const SEARCH_PATHS = ["PATH", ...gather(({ environment }) => environment?.searchPaths)];
const UNCACHED = Object.fromEntries(merged(({ environment }) => environment?.uncached));

/** `folder` is where pawl was started, from the root. */
export function userCheckout(repo: Repository, folder: string): UserCheckout {
  return { root: repo.root, dir: join(repo.root, folder), listFiles: () => repo.checkoutFiles() };
}

/** The environment for set-up, agent and checks in the workspace whose top is `workspaceRoot`. */
export function projectEnv(env: Env, user: UserCheckout, workspaceRoot: string): Env {
  const changes = ENVIRONMENTS.flatMap((it) => it.forWorkspace?.(env, user, workspaceRoot) ?? []);
  const isDropped = (name: string): boolean =>
    name === "OLDPWD" || SHARED.test(name) || changes.some(({ unset }) => unset.includes(name));
  const result: Env = Object.fromEntries(Object.entries(env).filter(([name]) => !isDropped(name)));

  const moved = (path: string): string => {
    const isTheUsers = isAbsolute(path) && isWithin(user.root, path) && !isWithin(workspaceRoot, path);
    const moves = isTheUsers && !ENVIRONMENTS.some((it) => it.isBorrowed?.(path));
    return moves ? join(workspaceRoot, relative(user.root, path)) : path;
  };
  for (const name of SEARCH_PATHS) {
    const first = changes.flatMap((it) => it.first[name] ?? []);
    const last = changes.flatMap((it) => it.last[name] ?? []);
    const given = env[name] ? env[name].split(delimiter) : [];
    const paths = new Set([...[...first, ...given].map(moved), ...last]);
    if (paths.size > 0) result[name] = [...paths].join(delimiter);
  }
  for (const { set } of changes) Object.assign(result, set);
  return { ...result, ...UNCACHED };
}

/** Gives a workspace a layer of its own over each environment that it borrows. Returns the commands that fill those. */
export function furnish(user: UserCheckout, workspaceRoot: string, setUp: string): string[] {
  return ENVIRONMENTS.flatMap((it) => it.furnish?.(user, workspaceRoot, setUp) ?? []);
}

/** Packages that an agent has installed since the set-up, which no commit holds. */
export function installedByHand({ root, dir }: Checkout, setUpAt: number): LeftOut[] {
  const found = ENVIRONMENTS.flatMap((it) => it.installedSince?.(dir, setUpAt) ?? []);
  return found
    .filter(({ packages }) => packages.length > 0)
    .map(({ folder, packages }) => ({
      path: relative(root, folder),
      why: `what was installed there by hand (${some(packages)}) counts only if the project's requirements list it`,
    }));
}
