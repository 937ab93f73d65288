// A folder of files that pawl turns into trees and back. Its HEAD and index are pawl's own, out of the agent's reach.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LeftOut } from "../core/attempt-record.ts";
import type { Commit } from "../core/events.ts";
import { isCache } from "../stacks/files.ts";
import { readText, writeWhole } from "../system/files.ts";
import { isFile } from "../system/glob.ts";
import { openUp, removeFolder } from "../system/remove.ts";
import { admit } from "./admit.ts";
import type { View } from "./agent-view.ts";
import { type Dirty, type Status, gitStatus, untrackedIn } from "./dirty.ts";
import { Generated, type Maker } from "./generated.ts";
import { Git, nulSeparated } from "./git.ts";
import { ignoredSource } from "./ignored-source.ts";
import { bytesOf } from "./names.ts";
import type { Change, Repository } from "./repository.ts";
import { Submodules } from "./submodules.ts";
import { linkFilterKeys, patternFor, type Traits } from "./traits.ts";

const SETTINGS = [
  "core.bare=false",
  "core.splitIndex=false",
  "core.logAllRefUpdates=false",
  "submodule.recurse=false",
  "checkout.workers=0",
];

const NOT_THE_AGENTS: Record<Maker, string> = {
  check: "a check writes it too; if it belongs in the repository, `git add` it",
  "set-up": "the set-up writes it too; if it belongs in the repository, `git add -f` it",
  user: "it is a copy of a file that the user keeps out of git",
};
const IGNORED = "git ignores it; if it is source, `git add -f` it or change the ignore rule";
const MOST_NOTED = 20;

export interface Place {
  root: string;
  /** Where pawl keeps this worktree's HEAD and index. */
  admin: string;
  /** Paths that are never committed. */
  own: string[];
  /** Whether the user has let a path through, whatever is in it. */
  allows: (path: string) => boolean;
  /** The user's commit. A sparse checkout also holds every file that has changed since. */
  origin: string;
  traits: Traits;
  view: View;
}

export interface Snapshot {
  tree: string;
  /** These differ from the commit that was last shown. */
  paths: string[];
  leftOut: LeftOut[];
}

const pathsOf = (files: readonly { path: string }[]): string[] => files.map(({ path }) => path);

const covers = (entries: readonly string[], path: string): boolean =>
  entries.some((entry) => path === entry || (entry.endsWith("/") && path.startsWith(entry)));

export class Worktree {
  readonly #repo: Repository;
  readonly #place: Place;
  readonly #git: Git;
  readonly #submodules: Submodules;
  readonly #inPlace: boolean;
  #generated: Generated;
  /** The agent's files that are here and in no commit. */
  #leftOut = new Set<string>();
  /** What the files hold, and the commit shown. Unknown after a crash. */
  #tree?: string;
  #commit?: string;

  constructor(repo: Repository, place: Place) {
    const { root, admin, traits } = place;
    this.#repo = repo;
    this.#place = place;
    this.#inPlace = root === repo.root;
    const settings = [...SETTINGS, ...traits.settings.map((it) => it.join("="))];
    this.#git = new Git(root, { GIT_DIR: admin, GIT_WORK_TREE: root }, settings);
    this.#submodules = new Submodules(repo, root, admin);
    this.#generated = new Generated(root, this.#file("generated"));
    for (const lock of ["index.lock", "reftable/tables.list.lock"]) rmSync(this.#file(lock), { force: true });
    // Written each time, because the repository may have been moved.
    writeWhole(this.#file("commondir"), `${repo.gitDir}\n`);
    linkFilterKeys(repo, admin);
  }

  #file(name: string): string {
    return join(this.#place.admin, name);
  }

  /** Whether it was checked out whole and is still there. */
  get exists(): boolean {
    return existsSync(this.#file("whole")) && existsSync(this.#place.root);
  }

  /** With reftable, git wants the file to be there and reads HEAD from a table. */
  async #setHead(commit: string): Promise<void> {
    if (existsSync(this.#file("HEAD"))) writeFileSync(this.#file("HEAD"), `${commit}\n`, { flag: "r+" }); // One small write of the same length.
    else writeWhole(this.#file("HEAD"), `${commit}\n`);
    if (!existsSync(join(this.#repo.gitDir, "reftable"))) return;
    mkdirSync(this.#file("reftable"), { recursive: true });
    await this.#git.text(["update-ref", "--no-deref", "HEAD", commit]);
  }

  /** Returns the patterns of the sparse checkout, if it is one. */
  async #widen(commit: string): Promise<string | undefined> {
    const { traits, origin } = this.#place;
    if (traits.sparse === undefined) return undefined;
    const changed = await this.#repo.git.list(["diff-tree", "-r", "-z", "--name-only", "--no-renames", origin, commit]);
    const patterns = [traits.sparse, ...changed.map(patternFor), ""].join("\n");
    writeWhole(this.#file("info/sparse-checkout"), patterns);
    return patterns;
  }

  /** Starts afresh at a commit. In place, the folder holds that commit's files already. */
  async create(at: Commit, signal?: AbortSignal): Promise<void> {
    const { root, admin, traits } = this.#place;
    for (const name of ["whole", "index", "submodules", "generated"])
      rmSync(this.#file(name), { force: true, recursive: true });
    this.#generated = new Generated(root, this.#file("generated"));
    if (!this.#inPlace) await removeFolder(root);
    for (const folder of [root, admin]) mkdirSync(folder, { recursive: true });
    await this.#setHead(at.commit);
    await this.#widen(at.commit);
    await this.#git.text(["read-tree", ...(this.#inPlace ? [] : ["--reset", "-u"]), at.commit], { signal });
    if (this.#inPlace && traits.sparse !== undefined) {
      const absent = (await this.#repo.git.list(["ls-files", "-z", "-t"])).filter((it) => it.startsWith("S "));
      const input = nulSeparated(absent.map((it) => it.slice(2)));
      await this.#git.text(["update-index", "--skip-worktree", "-z", "--stdin"], { input });
    }
    await this.#submodules.fill(at.commit, this.#inPlace);
    writeFileSync(this.#file("whole"), "");
    [this.#tree, this.#commit] = [at.tree, undefined];
  }

  /** `refresh` saves what the scan learned, which is wasted when the index is about to be written anyway. */
  async #scan(refresh: boolean): Promise<Status> {
    const { root, own } = this.#place;
    const status = await gitStatus(this.#git, ["--ignored=matching"], refresh);
    // A file with mode 000 cannot be committed, nor one in a read-only folder taken away again.
    const opened = [...status.closed, ...pathsOf(status.dirty)].filter((path) => openUp(root, path));
    if (status.closed.some((path) => opened.includes(path))) return this.#scan(refresh);
    const dirty = [...status.dirty, ...(await this.#submodules.dirty())];
    return { ...status, dirty: dirty.filter(({ path }) => !own.includes(path)) };
  }

  /** Keeps files out of every commit, and so safe from a rollback, whatever becomes of the ignore rules. */
  disown(paths: readonly string[]): void {
    if (paths.some((path) => this.#generated.makerOf(path) !== "user")) this.#commit = undefined;
    this.#generated.record("user", paths);
  }

  /** Takes the user's checkout as it is, ignored files and all. Returns what is uncommitted there. */
  async adopt(at: Commit, signal?: AbortSignal): Promise<Dirty[]> {
    const earlier = this.#generated;
    const before = this.exists ? (await this.#scan(false)).dirty : [];
    const byChecks = new Set(pathsOf(before).filter((path) => earlier.makerOf(path) && !earlier.isTouched(path)));
    await this.create(at, signal);
    const { dirty, ignored } = await this.#scan(true);
    this.disown(ignored);
    this.#generated.record("check", [...byChecks]);
    return dirty.filter(({ path }) => !byChecks.has(path));
  }

  /** The new files that the agent has added to its own index, and so means to be in the repository. */
  async #added(commit: string): Promise<Set<string>> {
    const { root, view } = this.#place;
    if (!view.mayHaveStaged() || !isFile(view.index)) return new Set();
    const args = ["diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A", commit];
    const { stdout } = await this.#git.try(args, { env: { GIT_INDEX_FILE: view.index } });
    const paths = stdout.toString().split("\0");
    return new Set(
      paths.filter((it) => isFile(join(root, it)) && !isCache(it) && this.#generated.makerOf(it) !== "user"),
    );
  }

  /** Tells the agent's work from what else is here. */
  async #sort(commit: string): Promise<{ work: Dirty[]; leftOut: LeftOut[] }> {
    const generated = this.#generated;
    const [{ dirty, ignored }, added] = await Promise.all([this.#scan(false), this.#added(commit)]);
    const forced = [...added].filter((path) => covers(ignored, path) && !this.#place.own.includes(path));
    const work: Dirty[] = forced.map((path) => ({ path, isNew: true }));
    const leftOut: LeftOut[] = [];
    const touched: LeftOut[] = [];
    for (const file of dirty) {
      const { path, isNew } = file;
      const maker = isNew && !added.has(path) && !generated.isRewritten(path) && generated.makerOf(path);
      const module = this.#submodules.holding(path);
      if (maker && generated.isTouched(path)) touched.push({ path, why: NOT_THE_AGENTS[maker], kind: "generated" });
      else if (maker) continue;
      else if (module) leftOut.push({ path, why: `it is in the submodule ${module}`, kind: "submodule" });
      else work.push(file);
    }
    const source = ignored.filter((it) => !generated.has(it)).flatMap((it) => ignoredSource(this.#place.root, it));
    for (const path of source) if (!added.has(path)) leftOut.push({ path, why: IGNORED, kind: "ignored" });
    return { work, leftOut: [...leftOut, ...touched.slice(0, MOST_NOTED)] };
  }

  /** The files as they are, as a tree. */
  async snapshot(): Promise<Snapshot> {
    const commit = this.#commit ?? readText(this.#file("HEAD"))?.trim() ?? "";
    const { work, leftOut: others } = await this.#sort(commit);
    const { paths, leftOut: held } = await admit(
      { repo: this.#repo, git: this.#git, commit, allows: this.#place.allows },
      work,
    );
    if (paths.length > 0 || !this.#tree) {
      await this.#git.text(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
        input: nulSeparated(paths),
      });
      this.#tree = await this.#git.text(["write-tree", "--missing-ok"]);
    }
    this.#commit = undefined;
    const leftOut = [...held, ...others];
    this.#leftOut = new Set(pathsOf(leftOut.filter(({ kind }) => kind !== "generated")));
    return { tree: this.#tree, paths, leftOut };
  }

  /** Makes the files those of a commit. Ignored files stay. Returns what changed. */
  async moveTo({ commit, tree }: Commit): Promise<Change[]> {
    if (commit === this.#commit) return [];
    const from = this.#tree ?? (await this.snapshot()).tree;
    const changes = await this.#repo.changes(from, tree);
    const sparse = await this.#widen(commit);
    if (from !== tree) await this.#git.text(["read-tree", "--reset", "-u", commit]);
    if (!this.#inPlace && changes.some(({ after }) => after?.mode === "160000"))
      await this.#submodules.fill(commit, false);
    await this.#setHead(commit);
    const excluded = [...this.#place.own, ...this.#generated.lasting()];
    await this.#place.view.show({ commit, index: this.#file("index"), excluded, sparse });
    [this.#tree, this.#commit] = [tree, commit];
    return changes;
  }

  async #undo(files: readonly Dirty[]): Promise<void> {
    for (const { path, isNew } of files)
      if (isNew) rmSync(bytesOf(join(this.#place.root, path)), { recursive: true, force: true });
    const tracked = pathsOf(files.filter(({ isNew }) => !isNew));
    const own = tracked.filter((path) => !this.#submodules.holding(path));
    if (own.length > 0)
      await this.#git.text(["checkout-index", "--force", "--quiet", "-z", "--stdin"], { input: nulSeparated(own) });
    await this.#submodules.restore(tracked.filter((path) => this.#submodules.holding(path)));
  }

  /** Undoes the changes to these paths, which the caller has kept elsewhere. */
  async takeOut(paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    const { dirty, ignored } = await this.#scan(false);
    const forced = paths.filter((path) => covers(ignored, path)).map((path) => ({ path, isNew: true }));
    const wanted = new Set(paths);
    await this.#undo([...dirty.filter(({ path }) => wanted.has(path)), ...forced]);
    for (const path of paths) this.#leftOut.delete(path);
  }

  /**
   * Undoes what the set-up or the checks did to tracked files, and notes the files that they added.
   * A check's new files go too, so that one which is here later is the agent's. In the user's checkout they stay.
   */
  async sweep(by: "set-up" | "check"): Promise<Dirty[]> {
    const generated = this.#generated;
    const { dirty: all, ignored } = await this.#scan(true);
    const holdsWork = (entry: string): boolean => [...this.#leftOut].some((path) => path.startsWith(entry));
    const isKept = (path: string): boolean => ![undefined, "check", by].includes(generated.makerOf(path));
    const dirty = all.filter(({ path, isNew }) => !this.#leftOut.has(path) && !(isNew && isKept(path)));
    const added = pathsOf(dirty.filter(({ isNew }) => isNew));
    const built = ignored.filter((it) => !generated.has(it) && !holdsWork(it));
    generated.record(by, added);
    generated.record(by === "check" ? "build" : by, built);
    if (by === "set-up") this.#commit = undefined;
    await this.#undo(dirty.filter(({ isNew }) => !isNew || (by === "check" && !this.#inPlace)));
    return dirty;
  }

  untracked(): Promise<string[]> {
    return untrackedIn(this.#git);
  }
}
