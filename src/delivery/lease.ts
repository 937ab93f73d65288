// A run on the remote. Its state ref is also its lease: every push is conditional on the state that this machine last
// saw, so of two machines only one can go on. Clocks decide only when another machine may try.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../core/duration.ts";
import { Broken, Refusal } from "../core/errors.ts";
import { branchOf, type State } from "../core/state.ts";
import { digest } from "../core/text.ts";
import { branchRef, commitsOf, refsOf } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { writePulse } from "../run/control.ts";
import type { RunFolder } from "../store/folder.ts";
import { publishState, restoreState, stateRef } from "../store/state-ref.ts";
import { readText, writeWhole } from "../system/files.ts";
import { isOwn } from "./ancestry.ts";
import { type Call, PATIENT, Remote, Silence } from "./remote.ts";

const DEFAULT_TERM_MS = 300_000;
export const RENEWALS_IN_A_TERM = 10;

/** Another machine has pushed the run's state. */
export class Taken extends Broken {}

/** The branch is left out until there is work to show. */
function refsFor(state: State): Map<string, string> {
  const { run, base, attempts } = state;
  const { head } = state.branch;
  const refs = commitsOf(state).set(`${refsOf(run)}/head`, head.commit);
  return attempts.length > 0 || head.commit !== base.commit ? refs.set(branchRef(run), head.commit) : refs;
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

  /** Names this checkout, and no copy of it in another place. Its lock shows that an earlier process is dead. */
  get #holder(): string {
    const path = join(this.#folder.path, "holder");
    if (!readText(path)) writeWhole(path, randomUUID());
    return digest(path, readText(path) ?? "");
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
    const [, holder, ...numbers] = /^Pawl-Lease: (\w+) at=(\d+) term=(\d+) elapsed=(\d+)$/m.exec(String(stdout)) ?? [];
    if (holder && holder !== this.#holder) {
      const [at = 0, term = 0, elapsedMs = 0] = numbers.map(Number);
      await this.#waitOut(Date.now() - at, term);
      writePulse(this.#folder, elapsedMs);
    }
    const here = await repo.refs(refsOf(name));
    const fresh = [...this.#seen].filter(([ref]) => /\/(base|attempts\/\d+|as-left\/\d+)$/.test(ref));
    const refs = [...fresh.filter(([ref]) => ref.startsWith(refsOf(name)) && !here.has(ref)), [stateRef(name), state]];
    await repo.git.text(["update-ref", "--stdin"], { input: refs.map((it) => `update ${it.join(" ")}\n`).join("") });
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
    this.#sent.add(this.state);
    this.term = term;
    await this.send(state, state.elapsedMs, { ...PATIENT, signal: halt }).catch((error: unknown) => {
      if (!halt?.aborted) throw error instanceof Taken ? this.#live() : error;
    });
  }

  /** Pushes the run as it stands. With `elapsedMs` that renews the lease, and without it frees the run. */
  async send(state: State, elapsedMs: number | undefined, options?: Call): Promise<void> {
    const { repo } = this.remote;
    const note =
      elapsedMs === undefined
        ? ""
        : `Pawl-Lease: ${this.#holder} at=${Date.now()} term=${this.term} elapsed=${Math.round(elapsedMs)}\n`;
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
      await this.remote.push(wanted, this.#seen, options);
    };
    await push().catch(async (error: unknown) => {
      if (error instanceof Silence) throw error;
      await this.#look(options);
      await push();
    });
  }
}
