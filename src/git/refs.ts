// A run's refs. The journal says where they belong; these only follow it.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Commit } from "../core/events.ts";
import { branchOf, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { underWay } from "../core/state/work.ts";
import { absentOf } from "./absent.ts";
import { worktreeWith } from "./checkouts.ts";
import type { Repository } from "./repository.ts";

export const branchRef = (run: string): string => `refs/heads/${branchOf(run)}`;

/** Below this are the refs of `commitsOf`, and `state`: the journal, STATUS.md and the evidence that a resume needs. */
export const refsOf = (run: string): string => `refs/pawl/${run}`;

export async function isCheckedOut(repo: Repository, run: string): Promise<boolean> {
  return (await worktreeWith(repo, branchOf(run))) !== undefined;
}

/** A ref for every commit that the journal names besides the branch, leaving out the attempts before index `from`. */
export function commitsOf({ run, base, branch, plan, attempts }: State, from = 0): Map<string, string> {
  const own = refsOf(run);
  const refs = new Map([[`${own}/base`, base.commit]]);
  // Until something else moves the branch, its tip is the base or an attempt.
  if (plan.prepared || branch.head.waits) refs.set(`${own}/head`, branch.head.commit);
  const keepReferences = (commits: readonly Commit[], kept: readonly (Commit | undefined)[]): void => {
    for (const { commit } of commits) {
      if (!kept.some((it) => it?.commit === commit)) refs.set(`${own}/references/${commit.slice(0, 12)}`, commit);
    }
  };
  keepReferences([...branch.frozen, ...(branch.merging?.frozen ?? [])], [branch.head, base]);
  if (branch.head.waits?.isShelved) keepReferences([branch.head.waits.tip], []);
  for (const { n, returned, judged, lane } of attempts.slice(from)) {
    if (lane?.left) refs.set(`${own}/lanes/${n}`, lane.left.commit);
    if (returned) refs.set(`${own}/attempts/${n}`, (judged ?? returned).commit);
    if (returned && judged && judged.tree !== returned.tree) refs.set(`${own}/as-left/${n}`, returned.commit);
    keepReferences([...(judged?.frozen ?? []), ...(judged?.overruled ? [judged.overruled.before] : [])], [judged]);
  }
  return refs;
}

export class Refs {
  readonly #repo: Repository;
  readonly #state: State;
  /** What each ref holds, as far as this process knows. */
  readonly #known: Map<string, string>;
  /** The attempts before this index have all their refs. */
  #next = 0;
  /** The attempts of an earlier process may have been made on another machine. */
  readonly #isResumed: boolean;
  #writing: Promise<void> = Promise.resolve();
  /** The branch is behind the journal, since a checkout has it and would not follow. */
  isHeldUp = false;

  /** The caller holds the run's lock, so a lock file on its refs is a dead process's. */
  constructor(repo: Repository, state: State, known: Map<string, string>) {
    this.#repo = repo;
    this.#state = state;
    this.#known = known;
    this.#isResumed = state.attempts.length > 0;
    const folder = join(repo.gitDir, refsOf(state.run));
    const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
    for (const name of names) if (name.endsWith(".lock")) rmSync(join(folder, name), { force: true });
    const branchLock = join(repo.gitDir, `${branchRef(state.run)}.lock`);
    if (existsSync(branchLock)) rmSync(branchLock);
  }

  /** Brings the refs up to date with the journal. It fails rather than overwrite a commit that someone else made. */
  sync(): Promise<void> {
    const write = (): Promise<void> => this.#write();
    return (this.#writing = this.#writing.then(write, write));
  }

  /** Starts a sync without waiting for it. A failure shows the next time. */
  async follow(): Promise<void> {
    await this.#writing;
    this.sync().catch(() => undefined);
  }

  async #write(): Promise<void> {
    const { run, attempts, ended } = this.#state;
    const { head } = this.#state.branch;
    const next = Math.min(attempts.length, ...underWay(this.#state.work).map(({ n }) => n - 1));
    const wanted: Map<string, string | undefined> = commitsOf(this.#state, this.#next);
    wanted.set(branchRef(run), ended?.outcome === "already-green" ? undefined : tipOf(this.#state).commit);
    const isDue = this.#known.has(branchRef(run)) && this.#known.get(branchRef(run)) !== wanted.get(branchRef(run));
    this.isHeldUp = isDue && !this.#state.settings.inPlace && (await isCheckedOut(this.#repo, run));
    if (this.isHeldUp) wanted.delete(branchRef(run));
    const mayBeAbsent = this.#isResumed && this.#next === 0;
    const absent = mayBeAbsent ? await absentOf(this.#repo, wanted.values()) : undefined;
    const updates = [...wanted].filter(([ref, oid]) => this.#known.get(ref) !== oid && !absent?.has(oid ?? ""));
    const none = "0".repeat(head.commit.length);
    const lines = updates.map(([ref, oid]) => {
      const expected = ref === branchRef(run) ? ` ${this.#known.get(ref) ?? none}` : "";
      return `update ${ref} ${oid ?? none}${expected}\n`;
    });
    if (lines.length > 0) await this.#repo.git.text(["update-ref", "--stdin"], { input: lines.join("") });
    for (const [ref, oid] of updates) {
      if (oid) this.#known.set(ref, oid);
      else this.#known.delete(ref);
    }
    this.#next = next;
  }
}
