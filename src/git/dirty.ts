// Which files of a checkout differ from its commit, and which of those may be committed.
import { lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LeftOut } from "../core/events.ts";
import { redact } from "../system/secrets.ts";
import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

export interface Dirty {
  path: string;
  isNew: boolean;
}

const LARGEST_NEW_FILE = 10 * 2 ** 20;
const SECRET_FILE =
  /(^|\/)(\.env(\.(?!.*(example|sample|template|dist|defaults))[\w.-]+)?|\.netrc|\.pypirc|\.git-credentials|\.htpasswd|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|[^/]+\.(pem|key|p12|pfx|jks|keystore|tfstate))$/i;
/** Never anyone's work, even in a project that forgot to ignore them. */
const CACHE = /(^|\/)(node_modules|__pycache__|\.venv|\.nyc_output|[^/]+\.egg-info)(\/|$)|(^|\/)\.DS_Store$/;

/** Staged, unstaged and untracked paths, less caches. It writes no index unless `refresh` is set. */
export async function dirtyFiles(git: Git, refresh = false): Promise<Dirty[]> {
  const args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const entries = await git.list(args, { env: { GIT_OPTIONAL_LOCKS: refresh ? "1" : "0" } });
  const all = entries.map((entry) => ({ path: entry.slice(3), isNew: /^[?A]/.test(entry) }));
  const caches = all.filter(({ path }) => path.endsWith("/CACHEDIR.TAG")).map(({ path }) => `${dirname(path)}/`);
  return all.filter(
    ({ path, isNew }) => !isNew || !(CACHE.test(path) || caches.some((cache) => path.startsWith(cache))),
  );
}

const secretsIn = (text: string): number => redact(text).split("[secret").length - text.split("[secret").length;

/** Splits dirty files into those to commit on top of `commit` and those to leave out. */
export async function admit(
  repo: Repository,
  { root, commit }: { root: string; commit: string },
  dirty: readonly Dirty[],
): Promise<{ paths: string[]; leftOut: LeftOut[] }> {
  const objection = async ({ path, isNew }: Dirty): Promise<string | undefined> => {
    if (path.endsWith("/")) return "it is a git repository of its own; remove its .git folder to have it committed";
    if (isNew && SECRET_FILE.test(path)) return "its name is that of a file of secrets";
    let stats;
    try {
      stats = lstatSync(join(root, path));
    } catch {
      return undefined; // It was deleted, perhaps with its folder.
    }
    if (!stats.isFile()) return undefined;
    if (stats.size > LARGEST_NEW_FILE) return isNew ? "it is larger than 10 MiB" : undefined;
    const found = secretsIn(readFileSync(join(root, path), "utf8"));
    const old = found > 0 && !isNew ? await repo.file(commit, path) : "";
    return found > secretsIn(old ?? "") ? "it holds what looks like a secret" : undefined;
  };
  const paths: string[] = [];
  const leftOut: LeftOut[] = [];
  // Tracked paths go first, so that a file can give way to a folder of the same name.
  for (const file of dirty.toSorted((a, b) => Number(a.isNew) - Number(b.isNew))) {
    const why = await objection(file);
    if (why) leftOut.push({ path: file.path, why });
    else paths.push(file.path);
  }
  return { paths, leftOut };
}
