// A worktree that is ready for an agent and for the checks.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { furnish, installedByHand, projectEnv, userCheckout } from "../checks/project-env.ts";
import { detect } from "../config/detect.ts";
import type { Env } from "../core/agent.ts";
import type { Commit } from "../core/events.ts";
import { agentsOf, type Settings } from "../core/settings.ts";
import { branchOf, type State } from "../core/state.ts";
import { type Brought, copiesBeside } from "../core/state/brought.ts";
import { tipOf } from "../core/state/merging.ts";
import { agentView, inPlaceView } from "../git/agent-view.ts";
import { withoutGitLocation } from "../git/git.ts";
import { localAgentFiles } from "../git/local-settings.ts";
import type { Change, Repository } from "../git/repository.ts";
import { refuseUncommitted } from "../git/starting-point.ts";
import { traitsOf } from "../git/traits.ts";
import { type Snapshot, Worktree } from "../git/worktree.ts";
import { NATIVE_OUTPUT, NATIVE_SOURCE } from "../stacks/common/native.ts";
import { affectsSetUp, isInstalled } from "../stacks/files.ts";
import { dependenciesOf, unlocked } from "../stacks/manifests.ts";
import type { UserCheckout } from "../stacks/stack.ts";
import type { RunFolder } from "../store/folder.ts";
import { recordWorkspaces } from "../store/home.ts";
import type { Journal } from "../store/journal.ts";
import { readText, writeWhole } from "../system/files.ts";
import { isFolder, matcher } from "../system/glob.ts";
import { discardFolder, removeFolder } from "../system/remove.ts";
import type { OpenSandbox } from "../system/sandbox/index.ts";
import { withoutSecrets } from "../system/secrets.ts";
import { linkNeighbours, unlinkNeighbours } from "./beside.ts";
import { confine } from "./confine.ts";
import { copyAgentFiles, copyIgnored, copyIn, type Problem, runErrand } from "./provision.ts";

export const PROOF = "proof";
/** For references whose dependencies are not the attempt's. */
export const SIDE = "side";
/** For trying the starting code with what the checkout has. */
export const TRIAL = "trial";
export type Slot = number | typeof PROOF | typeof SIDE | typeof TRIAL;

/** What a workspace is given. */
interface Terms {
  settings: Settings;
  brought: Brought;
}

/** `confined` treats even the user's own code as an agent's. `unlocked` is for a manifest that was pieced together. */
export type SetUp = "usual" | "confined" | "unlocked";

/** Is given the set-up's command to run, if there is one. */
type Around = (setUp: () => Promise<Problem | undefined>) => Promise<Problem | undefined>;

/** Whether the set-up must run again after these changes. */
export async function changesDependencies(repo: Repository, changes: readonly Change[]): Promise<boolean> {
  const texts = await repo.texts(changes.filter(({ path }) => affectsSetUp(path)));
  return texts.some(({ path, old = "", now = "" }) => dependenciesOf(path, old) !== dependenciesOf(path, now));
}

/** Some tools name a project after its folder. A workspace keeps its name when the repository gets another. */
function rootIn(files: string, repo: Repository, { settings, brought }: Terms): string {
  const beside = [...brought.beside, ...copiesBeside(settings, brought)];
  const isOwn = (name: string): boolean => !name.startsWith(".old-") && !beside.includes(`../${name}`);
  const names = isFolder(files) ? readdirSync(files).filter(isOwn) : [];
  const name = basename(repo.root);
  return join(files, names.includes(name) ? name : (names[0] ?? name));
}

export class Workspace {
  readonly root: string;
  readonly cwd: string;
  readonly scratch: string;
  /** For the checks and for the agent's commands. */
  readonly env: Env;
  sandbox?: OpenSandbox;
  /** It was checked out by this process, and no agent or check has run in it. */
  pristine = false;
  /** What the checks last said, if they left nothing behind that time. */
  tidyAfter?: string;

  readonly #repo: Repository;
  readonly #folder: RunFolder;
  readonly #state: State;
  /** For announcing a set-up. The proof is announced as a whole. */
  readonly #journal?: Journal;
  readonly #admin: string;
  readonly #inPlace: boolean;
  readonly #hasAgent: boolean;
  readonly #trial?: Terms;
  #opened?: Worktree;
  #agentFiles?: string[];

  constructor(repo: Repository, folder: RunFolder, journal: Journal, slot: Slot, trial?: Terms) {
    const { state } = journal;
    this.#journal = slot === PROOF || trial ? undefined : journal;
    const { settings } = state;
    this.#trial = trial;
    this.#repo = repo;
    this.#folder = folder;
    this.#state = state;
    this.#inPlace = settings.inPlace && slot === 0;
    this.#admin = join(folder.path, "worktrees", String(slot));
    this.#hasAgent = typeof slot === "number";
    this.root = this.#inPlace ? repo.root : rootIn(join(folder.workspaces, String(slot), "files"), repo, this.#terms);
    this.cwd = join(this.root, settings.folder);
    this.scratch = join(folder.workspaces, String(slot), "scratch");
    const env = projectEnv(withoutGitLocation(process.env), userCheckout(repo, settings.folder), this.root);
    // The user's own program has the user's secrets anyway, so keeping them from the checks would only break those.
    const ownProgram = !settings.sandbox && agentsOf(settings).every(({ use }) => use === "command");
    this.env = ownProgram ? env : withoutSecrets(env, this.#terms.settings.passEnv);
  }

  get #terms(): Terms {
    return this.#trial ?? { settings: this.#state.settings, brought: this.#state.branch.brought };
  }

  get isOpen(): boolean {
    return this.#opened?.exists === true;
  }

  /** Opens the worktree, and makes it at `at` if it is not there. What an unfinished attempt left in it stays. */
  async open(at: Commit, signal?: AbortSignal): Promise<Worktree> {
    if (this.#opened?.exists) return this.#opened;
    const { settings, run, origin } = this.#state;
    const { open } = this.#state.work;
    recordWorkspaces(this.#folder);
    const traits = await traitsOf(this.#repo, this.#inPlace ? undefined : dirname(this.scratch));
    const worktree = new Worktree(this.#repo, {
      root: this.root,
      admin: this.#admin,
      own: [posix.join(settings.folder, "STATUS.md")],
      allows: matcher(settings.heldBack?.commit ?? [], settings.folder),
      origin: origin.commit,
      traits,
      view: await (this.#inPlace ? inPlaceView(this.#repo) : agentView(this.#repo, this.root, branchOf(run), traits)),
    });
    if (
      this.#inPlace &&
      !(worktree.exists && open.some(({ slot, judged }) => slot === 0 && !judged) && !(await this.#repo.head()).branch)
    ) {
      refuseUncommitted(await worktree.adopt(await this.#repo.head(), signal));
      await worktree.moveTo(at);
    } else if (!worktree.exists) {
      this.#forgetSetUp();
      await worktree.create(at, signal);
      this.pristine = true;
    }
    for (const path of [this.cwd, this.scratch]) mkdirSync(path, { recursive: true });
    this.sandbox?.close();
    if (!this.#inPlace) await this.#placeNeighbours(signal);
    this.sandbox = await confine(this.#repo, this.#folder, this.#terms.settings, this, this.#terms.brought);
    return (this.#opened = worktree);
  }

  async #placeNeighbours(signal = new AbortController().signal): Promise<void> {
    const { settings, brought } = this.#terms;
    const copies = copiesBeside(settings, brought);
    const links = brought.beside.filter((name) => !copies.includes(name));
    unlinkNeighbours(copies, this.root);
    await copyIn(this.#repo, copies, this.root, signal);
    linkNeighbours(this.#repo, links, this.root);
  }

  /** Lists what the set-up provided. It is missing while the set-up has yet to run. */
  get #provided(): string {
    return join(this.#admin, "provided");
  }

  /** Whether the checks would load an extension that the set-up compiled from another version of these files. */
  #outdatesBuild(paths: readonly string[]): boolean {
    if (!paths.some((path) => NATIVE_SOURCE.test(path))) return false;
    const provided = readText(this.#provided)?.split("\0") ?? [];
    // node-gyp builds in build/Release, and only that folder's top is listed.
    return provided.some((path) => NATIVE_OUTPUT.test(path) || isFolder(join(this.root, path, "Release")));
  }

  #forgetSetUp(): void {
    rmSync(this.#provided, { force: true });
  }

  async snapshot(from: Commit): Promise<Snapshot> {
    const snapshot = await (await this.open(from)).snapshot();
    const changes = snapshot.paths.some(affectsSetUp) ? await this.#repo.changes(from.tree, snapshot.tree) : [];
    const setUpAt = statSync(this.#provided, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    const byHand = this.#inPlace ? [] : installedByHand({ root: this.root, dir: this.cwd }, setUpAt);
    if (this.#outdatesBuild(snapshot.paths) || (await changesDependencies(this.#repo, changes))) this.#forgetSetUp();
    return { ...snapshot, leftOut: [...snapshot.leftOut, ...byHand] };
  }

  async moveTo(commit: Commit, signal?: AbortSignal): Promise<Worktree> {
    const worktree = await this.open(commit, signal);
    const changes = await worktree.moveTo(commit);
    const paths = changes.map(({ path }) => path);
    if (this.#outdatesBuild(paths) || (await changesDependencies(this.#repo, changes))) this.#forgetSetUp();
    mkdirSync(this.cwd, { recursive: true });
    return worktree;
  }

  /** The user's local settings for agents, less any file that the run has come to track. */
  async #bringAgentFiles(worktree: Worktree, { commit }: Commit): Promise<void> {
    if (!this.#hasAgent || this.#inPlace) return;
    const all = (this.#agentFiles ??= await localAgentFiles(this.#repo));
    const tracked = await this.#repo.read(all.map((path) => `${commit}:${path}`));
    const paths = all.filter((_, index) => tracked[index] === undefined);
    // Before the copy in case of a crash, and after it for the files' dates.
    worktree.disown(paths);
    copyAgentFiles(this.#repo, this, paths);
    worktree.disown(paths);
  }

  /** A run that began with no set-up goes on with none, until a commit has other dependencies than the start. */
  async #setUpForNewDependencies({ tree }: Commit, user: UserCheckout): Promise<string | undefined> {
    if (!(await changesDependencies(this.#repo, await this.#repo.changes(this.#state.base.tree, tree))))
      return undefined;
    // Detection must find the borrowed environment here, as it did in the checkout.
    if (!this.#inPlace) furnish(user, this.root, "");
    return detect(this.cwd, this.root, await this.#repo.files(tree)).setup;
  }

  /** Moves to the commit and sees to its dependencies. Returns what went wrong with the set-up, if anything did. */
  async ready(
    commit: Commit,
    signal: AbortSignal,
    how: SetUp = "usual",
    around: Around = (setUp) => setUp(),
  ): Promise<Problem | undefined> {
    await this.#bringAgentFiles(await this.open(commit, signal), commit);
    const worktree = await this.moveTo(commit, signal);
    // `git clean -fdx` takes the dependencies away.
    const provided = readText(this.#provided)?.split("\0");
    if (provided?.every((path) => existsSync(join(this.root, path)))) return undefined;

    const { base, attempts } = this.#state;
    const { settings, brought } = this.#terms;
    const untouched = how === "usual" && commit.tree === base.tree && (this.pristine || attempts.length === 0);
    const user = userCheckout(this.#repo, settings.folder);
    const usual = settings.setup ?? (await this.#setUpForNewDependencies(commit, user));
    const given = (usual && how === "unlocked" ? unlocked(usual) : usual) || "";
    if (!this.#inPlace) worktree.disown(await copyIgnored(this.#repo, settings, brought, this.root, signal));
    const installs = this.#inPlace ? [] : furnish(user, this.root, given);
    // A set-up that the user wrote is the whole set-up.
    const isWhole = untouched || (settings.setup !== undefined && !settings.detected.includes("setup"));
    const command = [given, ...(isWhole ? [] : installs)].filter(Boolean).join(" && ");
    if (command) {
      this.#journal?.append({ type: "began", step: "set-up", ...(command !== settings.setup && { command }) });
      // Until an agent has had a hand in it, this is the user's own code, and may need the user's registry tokens.
      const trust = untouched
        ? { env: { ...withoutGitLocation(process.env), ...this.env } }
        : { env: this.env, sandbox: this.sandbox };
      const errand = { ...trust, cwd: this.cwd, log: join(this.#folder.logs, "set-up.log"), signal };
      const problem = await around(() => runErrand(this.#repo, settings, command, errand));
      await worktree.sweep("set-up");
      if (problem) return { ...problem, message: `The set-up ${problem.message}` };
    }
    const provides = command || settings.copy.length + brought.files.length > 0;
    const untracked = this.#inPlace && !provides ? [] : await worktree.untracked();
    writeWhole(this.#provided, untracked.filter((path) => provides || isInstalled(path)).join("\0"));
    await worktree.moveTo(commit);
    return undefined;
  }

  emptyScratch(): void {
    for (const name of readdirSync(this.scratch)) rmSync(join(this.scratch, name), { recursive: true, force: true });
  }

  /** In place, leaves the checkout on the run's branch, or back on the user's if nothing landed. */
  async close(): Promise<void> {
    this.sandbox?.close();
    const { origin, run } = this.#state;
    const head = tipOf(this.#state);
    const { open } = this.#state.work;
    if (!this.#inPlace || !this.#opened || open.some(({ returned }) => !returned)) return;
    await this.#opened.moveTo(head);
    const branch = head.commit === origin.commit ? origin.branch : branchOf(run);
    const tip = branch && (await this.#repo.find(`refs/heads/${branch}`));
    if (tip && tip.commit === head.commit) await this.#repo.git.text(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  }

  async remove(removeFiles = removeFolder): Promise<void> {
    this.sandbox?.close();
    this.tidyAfter = undefined;
    rmSync(this.#admin, { recursive: true, force: true });
    await removeFiles(dirname(this.scratch));
  }

  /** The same, without waiting for the disk. */
  discard(): Promise<void> {
    return this.remove(discardFolder);
  }
}
