// The user's repository: its objects and refs. Its files, index and HEAD are never written here.
import { randomUUID } from "node:crypto";
import { realpathSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { Refusal } from "../core/errors.ts";
import type { Commit, Origin } from "../core/events.ts";
import { Blobs } from "./blobs.ts";
import { listCheckout } from "./checkout-files.ts";
import { writeCommit } from "./commit.ts";
import { Git, nulSeparated } from "./git.ts";

export interface Entry {
  mode: string;
  oid: string;
}

/** A path that differs between two trees. A missing side means that it was added or deleted. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** Sets a path to an entry, or deletes it. */
export interface Patch {
  path: string;
  entry?: Entry;
}

const entryOf = (mode = "", oid = ""): Entry | undefined => (Number(mode) ? { mode, oid } : undefined);

/** Each change is two fields: ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS", and its path. */
function changesIn(fields: readonly string[]): Change[] {
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [sides = "", path = ""] = fields.slice(at, at + 2);
    const [oldMode, newMode, oldOid, newOid] = sides.slice(1).split(" ");
    changes.push({ path, before: entryOf(oldMode, oldOid), after: entryOf(newMode, newOid) });
  }
  return changes;
}

export class Repository {
  readonly root: string;
  /** The git directory that all of the user's worktrees share. */
  readonly gitDir: string;
  /** That of this worktree alone, with its HEAD and index. */
  readonly ownGitDir: string;
  readonly git: Git;
  /** The steps that judge an attempt each ask what a tree holds, and how it differs from another. Trees never change. */
  readonly #listings = new LRUCache<string, string[]>({ max: 3 });
  readonly #comparisons = new LRUCache<string, Change[]>({ max: 3 });
  readonly #blobs: Blobs;
  #config?: Promise<Map<string, string>>;
  #checkoutFiles?: string[];

  private constructor(root: string, gitDir: string, ownGitDir: string) {
    this.root = root;
    this.gitDir = gitDir;
    this.ownGitDir = ownGitDir;
    this.git = new Git(root);
    this.#blobs = new Blobs(this.git);
  }

  static async open(cwd: string): Promise<Repository> {
    const places = ["--show-toplevel", "--git-common-dir", "--absolute-git-dir"];
    const { code, stdout, stderr } = await new Git(cwd).try(["rev-parse", ...places]);
    if (code === null) throw new Refusal(`pawl needs git, which did not start in ${cwd}: ${stderr}`);
    if (stderr.includes("not a git repository")) {
      throw new Refusal(`${cwd} is not in a git repository. Run \`git init\` and commit your files first.`);
    }
    if (code !== 0) throw new Refusal(`git cannot use ${cwd}: ${stderr.trim()}`);
    const [root = "", gitDir = "", ownGitDir = ""] = stdout.toString().split("\n");
    return new Repository(root, realpathSync(resolve(cwd, gitDir)), ownGitDir);
  }

  /** The files that git does not ignore, as they were at the first call. */
  checkoutFiles(): readonly string[] {
    return (this.#checkoutFiles ??= listCheckout(this.root));
  }

  /** The commit that a revision names, if any. */
  async find(revision: string): Promise<Commit | undefined> {
    return (await this.findAll([revision]))[0];
  }

  async findAll(revisions: readonly string[]): Promise<(Commit | undefined)[]> {
    const input = revisions.map((revision) => `${revision}^{commit}\n${revision}^{tree}\n`).join("");
    const names = (await this.git.text(["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
    return revisions.map((_, index) => {
      const [commit = "", tree = ""] = names.slice(index * 2);
      return /^\w+$/.test(commit) ? { commit, tree } : undefined;
    });
  }

  async head(): Promise<Commit & Origin> {
    const { code, stdout } = await this.git.try(["rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD"]);
    if (code !== 0)
      throw new Refusal(`${this.root} has no commit yet. Commit your files first: git add -A && git commit`);
    const [commit = "", tree = "", ref = ""] = stdout.toString().split("\n");
    return { commit, tree, branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] };
  }

  /** Ref names and what they point at. */
  async refs(...patterns: string[]): Promise<Map<string, string>> {
    const lines = await this.git.text(["for-each-ref", "--format=%(refname) %(objectname)", ...patterns]);
    return new Map(lines.split("\n").flatMap((line) => (line ? [line.split(" ") as [string, string]] : [])));
  }

  /** Git's configuration, with the last value of each key. */
  settings(): Promise<Map<string, string>> {
    const pair = (entry: string): [string, string] => {
      const [key = "", ...lines] = entry.split("\n");
      return [key, lines.length > 0 ? lines.join("\n") : "true"];
    };
    return (this.#config ??= this.git.list(["config", "--list", "-z"]).then((entries) => new Map(entries.map(pair))));
  }

  async config(key: string): Promise<string | undefined> {
    return (await this.settings()).get(key);
  }

  async isOn(key: string): Promise<boolean> {
    return /^(true|yes|on|1)$/i.test((await this.config(key)) ?? "");
  }

  /** Where the user's checkout keeps a file of git's, such as its index. */
  gitPath(name: string): Promise<string> {
    return this.git.text(["rev-parse", "--path-format=absolute", "--git-path", name]);
  }

  /** Needs no identity, runs no hook and asks for no passphrase. */
  async commit(tree: string, parent: string | string[] | undefined, message: string): Promise<Commit> {
    return { commit: await writeCommit(this, tree, [parent ?? []].flat(), message), tree };
  }

  /** The paths in a tree, given by its id. */
  async files(tree: string): Promise<string[]> {
    const paths =
      this.#listings.get(tree) ?? (await this.git.list(["ls-tree", "-r", "-z", "--name-only", "--full-tree", tree]));
    this.#listings.set(tree, paths);
    return [...paths];
  }

  /** Between two trees, given by their ids. */
  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const key = `${from} ${to}`;
    const changes =
      this.#comparisons.get(key) ?? changesIn(await this.git.list(["diff-tree", "-r", "-z", "--no-renames", from, to]));
    this.#comparisons.set(key, changes);
    return [...changes];
  }

  /** A patch, as text. */
  diff(from: string, to: string, ...options: string[]): Promise<string> {
    return this.git.text(["diff-tree", "-p", "-r", ...options, from, to]);
  }

  /** The text of each blob, named by id or as `commit:path`; undefined for one that is not there or is over `largest` bytes. */
  async read(names: readonly (string | undefined)[], largest = Infinity): Promise<(string | undefined)[]> {
    const given = names.filter((name) => name !== undefined);
    const texts = await this.#blobs.read(given, largest);
    return names.map((name) => (name === undefined ? undefined : texts.get(name)));
  }

  /** A file's text in a commit, by its path from the root. */
  async file(commit: string, path: string): Promise<string | undefined> {
    return path.startsWith("../") ? undefined : (await this.read([`${commit}:${path}`]))[0];
  }

  /** Each change with the text of its two sides. */
  async texts<T extends Change>(
    changes: readonly T[],
    largest?: number,
  ): Promise<(T & { old?: string; now?: string })[]> {
    const texts = await this.read(
      changes.flatMap(({ before, after }) => [before?.oid, after?.oid]),
      largest,
    );
    return changes.map((change, index) => ({ ...change, old: texts[index * 2], now: texts[index * 2 + 1] }));
  }

  async write(text: string, mode = "100644"): Promise<Entry> {
    return { mode, oid: await this.git.text(["hash-object", "-w", "--stdin"], { input: text }) };
  }

  /** Builds a tree in an index of its own. */
  async #build(tree: string, update: string[], input: Buffer, folder?: string): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.gitDir, `pawl-index-${randomUUID()}`) };
    const elsewhere = folder === undefined ? {} : { GIT_DIR: this.gitDir, GIT_WORK_TREE: folder };
    const git = new Git(folder ?? this.root, { ...env, ...elsewhere }, [
      "core.splitIndex=false",
      "core.sparseCheckout=false",
    ]);
    try {
      await git.text(["read-tree", tree]);
      await git.text(["update-index", "--add", "--remove", "--replace", "-z", ...update], { input });
      // Looking for each blob would make a partial clone fetch them all.
      return await git.text(["write-tree", "--missing-ok"]);
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }

  /** `tree` with the patches applied. */
  async patch(tree: string, patches: readonly Patch[]): Promise<string> {
    if (patches.length === 0) return tree;
    const lines = patches.map(
      ({ path, entry }) => `${entry?.mode ?? 0} ${entry?.oid ?? "0".repeat(tree.length)}\t${path}`,
    );
    return this.#build(tree, ["--index-info"], nulSeparated(lines));
  }

  /** `tree` with these paths as they are in a folder, or else in the user's checkout. */
  withFiles(tree: string, paths: readonly string[], folder?: string): Promise<string> {
    return this.#build(tree, ["--stdin"], nulSeparated(paths), folder);
  }
}
