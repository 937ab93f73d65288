// The submodules of a worktree: plain files at the commits that it records, which no commit of pawl's includes.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../core/text.ts";
import { isCache } from "../stacks/files.ts";
import { readText, writeWhole } from "../system/files.ts";
import type { Dirty } from "./dirty.ts";
import { Git, nulSeparated } from "./git.ts";
import type { Repository } from "./repository.ts";

const SETTINGS = ["core.splitIndex=false", "core.sparseCheckout=false", "submodule.recurse=false"];

const GITLINK = /^160000 commit (\w+)\t(.*)/s;
const LIST_DIRTY = ["ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard"];

/** Those that the user has not checked out. A workspace has an empty folder for each. */
export async function absentSubmodules({ git, root }: Repository, commit: string): Promise<string[]> {
  if (!existsSync(join(root, ".gitmodules"))) return [];
  const entries = await git.list(["ls-tree", "-r", "-z", commit]);
  return entries.flatMap((entry) => GITLINK.exec(entry)?.[2] ?? []).filter((it) => !existsSync(join(root, it, ".git")));
}

export class Submodules {
  readonly #repo: Repository;
  readonly #root: string;
  readonly #admin: string;

  constructor(repo: Repository, root: string, admin: string) {
    this.#repo = repo;
    this.#root = root;
    this.#admin = join(admin, "submodules");
  }

  /** Outer ones come first. */
  get #paths(): string[] {
    const paths = readText(join(this.#admin, "paths"))?.split("\0").slice(0, -1) ?? [];
    return paths.filter(
      (path) => existsSync(join(this.#root, path)) && existsSync(join(this.#repo.root, path, ".git")),
    );
  }

  /** The user's clone of it, with this worktree's files and an index of its own. */
  #git(path: string): Git {
    const env = { GIT_DIR: join(this.#repo.root, path, ".git"), GIT_INDEX_FILE: join(this.#admin, digest(path)) };
    return new Git(join(this.#root, path), { ...env, GIT_WORK_TREE: join(this.#root, path) }, SETTINGS);
  }

  async #fillBelow(source: Git, commit: string, folder: string, adopt: boolean): Promise<string[]> {
    if (!existsSync(join(this.#root, folder, ".gitmodules"))) return [];
    const filled: string[] = [];
    for (const entry of await source.list(["ls-tree", "-r", "-z", commit])) {
      const [, oid, name] = GITLINK.exec(entry) ?? [];
      const path = join(folder, name ?? "");
      if (!oid || !existsSync(join(this.#repo.root, path, ".git"))) continue;
      for (const needed of [this.#admin, join(this.#root, path)]) mkdirSync(needed, { recursive: true });
      rmSync(join(this.#admin, `${digest(path)}.lock`), { force: true });
      await this.#git(path).text(["read-tree", ...(adopt ? [] : ["--reset", "-u"]), oid]);
      filled.push(path, ...(await this.#fillBelow(this.#git(path), oid, path, adopt)));
    }
    return filled;
  }

  /** Fills each that the user has checked out, without the network. With `adopt`, the files are there already. */
  async fill(commit: string, adopt: boolean): Promise<void> {
    const paths = await this.#fillBelow(this.#repo.git, commit, "", adopt);
    if (paths.length > 0 || existsSync(this.#admin)) writeWhole(join(this.#admin, "paths"), nulSeparated(paths));
  }

  /** The innermost submodule that holds a path. */
  holding(path: string): string | undefined {
    return this.#paths.findLast((it) => path.startsWith(`${it}/`));
  }

  async dirty(): Promise<Dirty[]> {
    const paths = this.#paths;
    const found: Dirty[] = [];
    for (const path of paths) {
      const entries = await this.#git(path).list(LIST_DIRTY);
      found.push(...entries.map((entry) => ({ path: `${path}/${entry.slice(2)}`, isNew: entry.startsWith("?") })));
    }
    return found.filter(({ path, isNew }) => !paths.includes(path) && !(isNew && isCache(path)));
  }

  /** Puts tracked files back as they were filled. */
  async restore(files: readonly string[]): Promise<void> {
    for (const path of files.length > 0 ? this.#paths : []) {
      const own = files.filter((file) => this.holding(file) === path).map((file) => file.slice(path.length + 1));
      await this.#git(path).text(["checkout-index", "--force", "--quiet", "-z", "--stdin"], {
        input: nulSeparated(own),
      });
    }
  }
}
