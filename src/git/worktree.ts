// A folder of files that pawl turns into trees and back. Its HEAD and index are pawl's own, out of the agent's reach.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Commit, LeftOut } from "../core/events.ts";
import { readText, writeAnew, writeWhole } from "../system/files.ts";
import { removeFolder } from "../system/remove.ts";
import type { Show } from "./agent-view.ts";
import { admit, type Dirty, dirtyFiles } from "./dirty.ts";
import { Git, nulSeparated } from "./git.ts";
import type { Change, Repository } from "./repository.ts";
import { fillSubmodules } from "./submodules.ts";

const SETTINGS = [
  "core.bare=false",
  "core.sparseCheckout=false",
  "core.splitIndex=false",
  "core.untrackedCache=true",
  "status.showUntrackedFiles=all",
  "submodule.recurse=false",
  "checkout.workers=0",
];

export interface Place {
  root: string;
  /** Where pawl keeps this worktree's HEAD and index. */
  admin: string;
  /** Paths that are never committed. */
  own: string[];
  show: Show;
}

export interface Snapshot {
  tree: string;
  /** These differ from the commit that was last shown. */
  paths: string[];
  leftOut: LeftOut[];
}

export class Worktree {
  readonly #repo: Repository;
  readonly #place: Place;
  readonly #git: Git;
  /** Untracked files that the set-up or a check left, which are not the agent's work. */
  readonly #litter: Set<string>;
  #leftOut = new Set<string>();
  /** What the files hold, and the commit shown. Unknown after a crash. */
  #tree?: string;
  #commit?: string;

  constructor(repo: Repository, place: Place) {
    this.#repo = repo;
    this.#place = place;
    this.#git = new Git(place.root, { GIT_DIR: place.admin, GIT_WORK_TREE: place.root }, SETTINGS);
    this.#litter = new Set([...place.own, ...(readText(this.#file("litter"))?.split("\0") ?? [])].filter(Boolean));
    rmSync(this.#file("index.lock"), { force: true });
  }

  #file(name: string): string {
    return join(this.#place.admin, name);
  }

  /** Whether it was checked out whole and is still there. */
  get exists(): boolean {
    return existsSync(this.#file("whole")) && existsSync(this.#place.root);
  }

  /** Starts afresh at a commit. With `adopt`, the folder holds that commit's files already. */
  async create(at: Commit, adopt: boolean, signal?: AbortSignal): Promise<void> {
    const { root, admin } = this.#place;
    for (const name of ["whole", "index"]) rmSync(this.#file(name), { force: true });
    if (!adopt) await removeFolder(root);
    for (const folder of [root, admin]) mkdirSync(folder, { recursive: true });
    writeFileSync(this.#file("commondir"), `${this.#repo.gitDir}\n`);
    writeWhole(this.#file("HEAD"), `${at.commit}\n`);
    await this.#git.text(["read-tree", ...(adopt ? [] : ["--reset", "-u"]), at.commit], { signal });
    if (!adopt) await fillSubmodules(this.#repo.git, at.commit, root, this.#file("submodule-index"));
    writeFileSync(this.#file("whole"), "");
    [this.#tree, this.#commit] = [at.tree, undefined];
  }

  #isLitter(path: string): boolean {
    const folders = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
    return [path, ...folders].some((it) => this.#litter.has(it));
  }

  #disown(paths: readonly string[]): void {
    if (paths.length === 0) return;
    for (const path of paths) this.#litter.add(path);
    writeWhole(this.#file("litter"), [...this.#litter].join("\0"));
    this.#commit = undefined;
  }

  /** Keeps what is ignored now out of every commit, and so safe from a rollback, whatever becomes of the ignore rules. */
  async disownIgnored(): Promise<void> {
    const entries = await this.#git.list([
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--ignore-submodules=all",
      "--ignored=matching",
    ]);
    this.#disown(entries.filter((entry) => entry.startsWith("!!")).map((entry) => entry.slice(3)));
  }

  /** `refresh` saves what the scan learned, which is wasted when the index is about to be written anyway. */
  async dirty(refresh = true): Promise<Dirty[]> {
    return (await dirtyFiles(this.#git, refresh)).filter(({ path }) => !this.#isLitter(path));
  }

  /** The files as they are, as a tree. */
  async snapshot(): Promise<Snapshot> {
    const commit = this.#commit ?? readText(this.#file("HEAD"))?.trim() ?? "";
    const { paths, leftOut } = await admit(this.#repo, { root: this.#place.root, commit }, await this.dirty(false));
    if (paths.length > 0 || !this.#tree) {
      writeAnew(this.#file("paths"), nulSeparated(paths));
      const add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      this.#tree = (await this.#git.quickly([add, ["write-tree"]], this.#file("paths"))).trim();
    }
    this.#commit = undefined;
    this.#leftOut = new Set(leftOut.map(({ path }) => path));
    return { tree: this.#tree, paths, leftOut };
  }

  /** Makes the files those of a commit. Ignored files stay. Returns what changed. */
  async moveTo({ commit, tree }: Commit): Promise<Change[]> {
    if (commit === this.#commit) return [];
    const from = this.#tree ?? (await this.snapshot()).tree;
    const changes = await this.#repo.changes(from, tree);
    if (from !== tree) await this.#git.text(["read-tree", "--reset", "-u", commit]);
    writeFileSync(this.#file("HEAD"), `${commit}\n`, { flag: "r+" }); // One small write of the same length.
    await this.#place.show(commit, this.#file("index"), this.#litter);
    [this.#tree, this.#commit] = [tree, commit];
    return changes;
  }

  /** Undoes what the set-up or the checks did to tracked files, and keeps the files that they added out of every commit. */
  async sweep(): Promise<Dirty[]> {
    const dirty = (await this.dirty()).filter(({ path }) => !this.#leftOut.has(path));
    const paths = (wanted: boolean): string[] => dirty.filter(({ isNew }) => isNew === wanted).map(({ path }) => path);
    if (paths(false).length > 0) {
      await this.#git.text(["checkout-index", "--force", "--quiet", "-z", "--stdin"], {
        input: nulSeparated(paths(false)),
      });
    }
    this.#disown(paths(true));
    return dirty;
  }

  close(): void {
    this.#git.close();
  }

  /** Untracked and ignored paths, with a whole folder as one entry. */
  untracked(): Promise<string[]> {
    return this.#git.list(["ls-files", "-z", "--others", "--directory"]);
  }
}
