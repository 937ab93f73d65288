// A run on the remote. Its state ref is also its lease: every push is conditional on the state that this machine last
// saw, so of two machines only one can go on. Clocks decide only when another machine may try.
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../core/duration.ts";
import { Broken, Refusal } from "../core/errors.ts";
import { branchOf, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { absentOf } from "../git/absent.ts";
import { isOwn } from "../git/ancestry.ts";
import { branchRef, commitsOf, refsOf } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { writePulse } from "../run/control.ts";
import type { RunFolder } from "../store/folder.ts";
import { publishState, restoreState, stateRef } from "../store/state-ref.ts";
import { describeHolding, holderOf, holdingIn } from "./holder.ts";
import { type Call, PATIENT, Remote, Silence } from "./remote.ts";

const DEFAULT_TERM_MS = 300_000;
/** The token of a GitHub Actions job cannot push a commit that touches these, to any ref. */
const WORKFLOWS = ".github/workflows";
export const RENEWALS_IN_A_TERM = 10;

/** Another machine has pushed the run's state. */
export class Taken extends Broken {}

/** The branch is left out until there is work to show. */
function refsFor(state: State): Map<string, string> {
  const { run, base, attempts } = state;
  const { head } = state.branch;
  const refs = commitsOf(state).set(`${refsOf(run)}/head`, head.commit);
  return attempts.length > 0 || head.commit !== base.commit ? refs.set(branchRef(run), tipOf(state).commit) : refs;
}

export class Lease {
  readonly remote: Remote;
  /** Milliseconds of silence after which the run is free. Set once this machine has taken it. */
  term?: number;
  /** The remote branch holds someone else's commits, and is left alone. */
  blocked = false;
  readonly #folder: RunFolder;
  #seen = new Map<string, string>();
  /** A push that got no answer may still have arrived. */
  readonly #sent = new Set<string | undefined>();
  readonly #withheld = new Set<string>();

  private constructor(remote: Remote, folder: RunFolder) {
    this.remote = remote;
    this.#folder = folder;
  }

  static async open(repo: Repository, folder: RunFolder): Promise<Lease> {
    const lease = new Lease(await Remote.open(repo), folder);
    await lease.#look();
    return lease;
  }

  /** The tip of the remote branch. */
  get tip(): string | undefined {
    return this.#seen.get(branchRef(this.#folder.name)) || undefined;
  }

  /** The remote's state commit. */
  get state(): string | undefined {
    return this.#seen.get(stateRef(this.#folder.name)) || undefined;
  }

  async #look(options?: Call): Promise<void> {
    const { name } = this.#folder;
    this.#seen = await this.remote.refs([branchRef(name), `${refsOf(name)}/*`], options);
  }

  #live(advice = ""): Refusal {
    return new Refusal(`Run ${this.#folder.name} is already live on another machine.${advice}`);
  }

  /** Brings in what other machines have recorded, unless one of them is at work. */
  async fetch(): Promise<void> {
    const { state } = this;
    const { repo } = this.remote;
    const { name } = this.#folder;
    if (!state) return;
    await this.remote.fetch([...this.#seen.keys()]);
    const { code, stdout } = await repo.git.try(["cat-file", "commit", state]);
    if (code !== 0) throw this.#live(); // It was renewed between the look and the fetch.
    const holding = holdingIn(String(stdout));
    if (holding && holding.holder !== holderOf(this.#folder)) {
      await this.#waitOut(Date.now() - holding.at, holding.term);
      writePulse(this.#folder, holding.elapsedMs);
    }
    const own = refsOf(name);
    const here = await repo.refs(own);
    const neverMoves = (ref: string): boolean =>
      ref.startsWith(own) && /\/(base|(attempts|as-left|lanes)\/\d+)$/.test(ref);
    const wanted = new Map([...this.#seen].filter(([ref]) => neverMoves(ref) && !here.has(ref)));
    wanted.set(stateRef(name), state);
    const input = Array.from(wanted, ([ref, oid]) => `update ${ref} ${oid}\n`).join("");
    await repo.git.text(["update-ref", "--stdin"], { input });
    await restoreState(repo, this.#folder);
  }

  /** `age` rests on two clocks, so it is believed only when it says to stay away. Otherwise the lease is watched. */
  async #waitOut(age: number, term: number): Promise<void> {
    if (Math.abs(age) < term) throw this.#live(` If that died, try again in ${formatDuration(term - age)}.`);
    const watch = age < 0 ? term : (2 * term) / RENEWALS_IN_A_TERM;
    const { state } = this;
    console.error(`Another machine had run ${this.#folder.name}. Watching it for ${formatDuration(watch)} first.`);
    for (const end = performance.now() + watch; performance.now() < end;) {
      await sleep(term / RENEWALS_IN_A_TERM / 2);
      await this.#look();
      if (this.state !== state) throw this.#live();
    }
  }

  /** A run that is halted meanwhile starts no agent, and ends in the usual way. */
  async take(state: State, term = DEFAULT_TERM_MS, halt?: AbortSignal): Promise<void> {
    if (this.tip && !this.state && !(await isOwn(this.remote.repo, state, this.tip)))
      throw new Refusal(
        `Branch ${branchOf(state.run)} is on ${this.remote.name}, and is no run's. Choose another name.`,
      );
    for (const commit of await absentOf(this.remote.repo, refsFor(state).values())) this.#withheld.add(commit);
    this.#sent.add(this.state);
    this.term = term;
    await this.send(state, state.elapsedMs, { ...PATIENT, signal: halt }).catch((error: unknown) => {
      if (!halt?.aborted) throw error instanceof Taken ? this.#live() : error;
    });
  }

  /** Pushes the run as it stands. With `elapsedMs` that renews the lease, and without it frees the run. */
  async send(state: State, elapsedMs: number | undefined, options?: Call): Promise<void> {
    const { repo } = this.remote;
    const holding = { holder: holderOf(this.#folder), at: Date.now(), term: this.term ?? 0 };
    const note = elapsedMs === undefined ? "" : describeHolding({ ...holding, elapsedMs });
    // No pause comes between these two, so the refs are those of that very journal.
    const wanted = refsFor(state);
    const commit = await publishState(repo, this.#folder, state, note);
    wanted.set(stateRef(state.run), commit);
    if (state.ended?.outcome === "already-green") for (const ref of wanted.keys()) wanted.set(ref, "");
    this.#sent.add(wanted.get(stateRef(state.run)) || undefined);
    const push = async (): Promise<void> => {
      if (!this.#sent.has(this.state)) throw new Taken(`Another machine has taken over run ${state.run}.`);
      this.blocked = this.tip !== undefined && !(await isOwn(repo, state, this.tip));
      if (this.blocked) wanted.delete(branchRef(state.run));
      await this.remote.push(new Map([...wanted].filter(([, oid]) => !this.#withheld.has(oid))), this.#seen, options);
    };
    // What was withheld gets another try at the end, if it is the branch.
    if (state.ended) this.#withheld.delete(tipOf(state).commit);
    try {
      await push();
    } catch (error) {
      if (error instanceof Silence) throw error;
      await this.#look(options);
      const news = [...wanted].filter(([ref, oid]) => oid && oid !== commit && this.#seen.get(ref) !== oid);
      await push().catch((again: unknown) =>
        this.#withoutWorkflows(state, new Set(news.map(([, oid]) => oid)), again, push),
      );
    }
  }

  /** A push is atomic, so one commit that the token may not push would keep back the branch and the spend too. */
  async #withoutWorkflows(
    state: State,
    commits: Set<string>,
    error: unknown,
    push: () => Promise<void>,
  ): Promise<void> {
    if (error instanceof Silence || error instanceof Taken) throw error;
    const suspects: string[] = [];
    for (const commit of commits) {
      const log = ["rev-list", "-1", "--full-history", commit, `^${state.origin.commit}`, "--", WORKFLOWS];
      if (!this.#withheld.has(commit) && (await this.remote.repo.git.text(log))) suspects.push(commit);
    }
    if (suspects.length === 0) throw error;
    for (const commit of suspects) this.#withheld.add(commit);
    await push().catch((again: unknown) => {
      for (const commit of suspects) this.#withheld.delete(commit);
      throw again;
    });
  }

  /** Whether the remote would not take this commit, as it changes a workflow. */
  isWithheld(commit: string): boolean {
    return this.#withheld.has(commit);
  }
}
