// Which files of a checkout differ from its commit, and which of those may be committed.
import { lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LeftOut } from "../core/events.ts";
import { isCache } from "../stacks/files.ts";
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

/** Staged, unstaged and untracked paths, less caches. It writes no index unless `refresh` is set. */
export async function dirtyFiles(git: Git, refresh = false): Promise<Dirty[]> {
  const args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const entries = (await git.quickly([refresh ? args : ["--no-optional-locks", ...args]])).split("\0").slice(0, -1);
  const all = entries.map((entry) => ({ path: entry.slice(3), isNew: /^[?A]/.test(entry) }));
  const caches = all.filter(({ path }) => path.endsWith("/CACHEDIR.TAG")).map(({ path }) => `${dirname(path)}/`);
  return all.filter(({ path, isNew }) => !isNew || !(isCache(path) || caches.some((cache) => path.startsWith(cache))));
}

/** The masks that `redact` puts into a text. */
function secretsIn(text: string): string[] {
  return redact(text.replaceAll("[secret", "")).match(/\[secret[^\]]*\]/g) ?? [];
}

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
      // Otherwise it was deleted, perhaps with its folder.
      return path.includes("\uFFFD") ? "its name is not UTF-8" : undefined;
    }
    if (!stats.isFile()) return undefined;
    if (stats.size > LARGEST_NEW_FILE) return isNew ? "it is larger than 10 MiB" : undefined;
    const found = secretsIn(readFileSync(join(root, path), "utf8"));
    const old = secretsIn((found.length > 0 && !isNew && (await repo.file(commit, path))) || "");
    const name = found.find((mask) => mask !== "[secret]" && !old.includes(mask))?.slice("[secret ".length, -1);
    if (name) return `it holds the value of ${name}, which is taken for a secret`;
    const keys = (masks: string[]): number => masks.filter((mask) => mask === "[secret]").length;
    return keys(found) > keys(old) ? "it holds what looks like a key" : undefined;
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
