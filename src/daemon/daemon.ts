// The daemon's loop: note what has fired, start what may start, and sleep until something happens.
import { existsSync, mkdirSync, unwatchFile, watchFile } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../core/errors.ts";
import { dollars } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { type JobRun, jobRuns } from "../store/job-runs.ts";
import { readText, writeWhole } from "../system/files.ts";
import { type Job, loadDaemonConfig, type DaemonConfig } from "./jobs.ts";
import { launch, type Launched, type Order, runName } from "./launch.ts";
import { goodSettings, type JobMemory, type Memory, recall, remember, stopRequest } from "./memory.ts";
import { admit, isOwed } from "./queue.ts";
import { tidy } from "./tidy.ts";
import { watchJob } from "./watch.ts";

/** Timers stand still while the machine sleeps, so the date is read at least this often. */
const GLANCE_MS = 30_000;
const HOUR = 3_600_000;
const RETRY_MS = { first: 1000, longest: HOUR / 4 };

export class Daemon {
  readonly #repo: Repository;
  readonly #stop: AbortSignal;
  readonly #log: (line: string) => void;
  readonly #memory: Memory;
  #config: DaemonConfig;
  /** These three are by job. */
  readonly #active = new Map<string, Order & { over: Promise<void> }>();
  readonly #retries = new Map<string, { at: number; delay: number }>();
  readonly #watchers = new Map<string, { key: string; close: () => Promise<void> }>();
  #tidyAt = 0;
  #wake = (): void => undefined;

  constructor(repo: Repository, config: DaemonConfig, stop: AbortSignal, log: (line: string) => void) {
    this.#repo = repo;
    this.#config = config;
    this.#stop = stop;
    this.#log = log;
    this.#memory = { jobs: recall(repo).jobs.map((job) => ({ ...job, waits: undefined })) };
  }

  /** Returns once it has been stopped and its runs have ended. */
  async serve(): Promise<void> {
    const { path } = this.#config;
    watchFile(path, { interval: 1000 }, () => this.#wake());
    this.#stop.addEventListener("abort", () => {
      for (const { name, owes } of this.#memory.jobs) if (owes && this.#active.has(name)) owes.leftAt = Date.now();
      this.#wake();
    });
    while (!this.#stop.aborted) {
      const woken = new Promise<void>((resolve) => (this.#wake = resolve));
      const began = Date.now();
      await this.#turn().catch((error: unknown) => this.#log(messageOf(error)));
      const timer = setTimeout(this.#wake, Math.min(GLANCE_MS, Math.max(1, this.#nextTurn(began) - Date.now())));
      await woken;
      clearTimeout(timer);
    }
    unwatchFile(path);
    remember(this.#repo, this.#memory);
    for (const { close } of this.#watchers.values()) await close();
    for (const { over } of this.#active.values()) await over;
    remember(this.#repo, this.#memory);
  }

  /** When a job next fires or is tried again, or old runs are next tidied. */
  #nextTurn(after: number): number {
    const ofJobs = this.#memory.jobs.flatMap(({ name, next = 0 }) => [next, this.#retries.get(name)?.at ?? 0]);
    const toCome = [...ofJobs, this.#tidyAt].filter((time) => time > after);
    return Math.min(after + GLANCE_MS, ...toCome);
  }

  #memoryOf({ name, trigger }: Job): JobMemory {
    const known = this.#memory.jobs.find((it) => it.name === name);
    if (known) return known;
    const fresh = { name, trigger, watched: Date.now() };
    this.#memory.jobs.push(fresh);
    return fresh;
  }

  async #turn(): Promise<void> {
    await this.#reload();
    await this.#renewWatchers();
    if (Date.now() >= this.#tidyAt) {
      this.#tidyAt = Date.now() + Math.min(HOUR, this.#config.keep ?? HOUR);
      await tidy(this.#repo, this.#config.keep);
    }
    this.#noteFirings(Date.now());
    for (const job of this.#waitingJobs()) this.#startIfAdmitted(job);
    remember(this.#repo, this.#memory);
  }

  /** Those with a run to see through come first, and then those that fired longest ago. */
  #waitingJobs(): Job[] {
    const waitsSince = (job: Job): number => {
      const { owes, due = Infinity } = this.#memoryOf(job);
      return owes ? 0 : due;
    };
    const waiting = this.#config.jobs.filter((job) => waitsSince(job) < Infinity && !this.#active.has(job.name));
    return waiting.sort((a, b) => waitsSince(a) - waitsSince(b));
  }

  #noteFirings(now: number): void {
    const removed = this.#memory.jobs.filter(({ name }) => !this.#config.jobs.some((job) => job.name === name));
    for (const memory of removed) Object.assign(memory, { trigger: "", next: undefined, due: undefined });
    for (const job of this.#config.jobs) {
      const memory = this.#memoryOf(job);
      if (memory.trigger === job.trigger && now >= (memory.next ?? Infinity)) memory.due ??= now;
      Object.assign(memory, { trigger: job.trigger, next: job.schedule?.(now) });
    }
  }

  async #reload(): Promise<void> {
    const { text, dir, path } = this.#config;
    let fault: string | undefined;
    try {
      this.#config = await loadDaemonConfig(this.#repo, dir, path, this.#config);
    } catch (error) {
      fault = `The last good settings stay in force. ${messageOf(error)}`;
    }
    if (fault !== this.#memory.fault || text !== this.#config.text) this.#log(fault ?? "The settings were read again.");
    this.#memory.fault = fault;
    const copy = goodSettings(this.#repo);
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    if (readText(copy) !== this.#config.text) writeWhole(copy, this.#config.text);
  }

  /** Closes the watchers of jobs that have changed or gone, and opens those that are missing. */
  async #renewWatchers(): Promise<void> {
    const keyOf = (job?: Job): string => JSON.stringify([job?.watch, job?.debounce]);
    for (const [name, { key, close }] of this.#watchers) {
      if (key === keyOf(this.#config.jobs.find((job) => job.name === name))) continue;
      this.#watchers.delete(name);
      await close();
    }
    for (const job of this.#config.jobs.filter(({ name, watch }) => watch && !this.#watchers.has(name))) {
      const memory = this.#memoryOf(job);
      const fire = (): void => {
        Object.assign(memory, { due: memory.due ?? Date.now(), watched: Date.now() });
        this.#wake();
      };
      const fail = (error: unknown): void => this.#log(`${job.name}: ${messageOf(error)}`);
      const close = await watchJob(job, { dir: this.#config.dir, since: memory.watched, fire, fail });
      this.#watchers.set(job.name, { key: keyOf(job), close });
    }
  }

  #startIfAdmitted(job: Job): void {
    if (this.#stop.aborted || Date.now() < (this.#retries.get(job.name)?.at ?? 0)) return;
    const memory = this.#memoryOf(job);
    const runs = jobRuns(this.#repo);
    const owed = runs.find(({ folder }) => folder.name === memory.owes?.run);
    if (memory.owes && !isOwed(job, memory.owes, owed)) memory.owes = undefined;
    if (!memory.owes && !memory.due) {
      memory.waits = undefined;
      return;
    }

    const taken = this.#memory.jobs.map(({ owes }) => owes?.run);
    const name = memory.owes?.run ?? runName(this.#repo, job.name, taken);
    const admission = admit(this.#config, job, name, runs, [...this.#active.values()]);
    if ("waits" in admission) {
      if (memory.waits !== admission.waits) this.#log(`${job.name}: ${admission.waits}`);
      memory.waits = admission.waits;
    } else {
      this.#start(admission, memory.owes && owed);
    }
  }

  /** `resumed` is the order's run, if that has begun before. */
  #start(order: Order, resumed?: JobRun): void {
    const { job, run } = order;
    const memory = this.#memoryOf(job);
    memory.owes = { run, endedAt: resumed?.endedAt };
    memory.waits = undefined;
    // To go on with an old run does not answer a new firing.
    if (!resumed) memory.due = undefined;
    remember(this.#repo, this.#memory);
    const ceiling = order.ceiling === undefined ? "" : `, up to ${dollars(order.ceiling)}`;
    this.#log(`${job.name}: ${resumed ? "resuming" : "starting"} run ${run}${ceiling}`);
    const over = launch(this.#repo, this.#config, order, this.#stop)
      .catch((error: unknown): Launched => ({ outcome: "failed", reason: messageOf(error) }))
      .then((launched) => this.#settle(memory, launched));
    this.#active.set(job.name, { ...order, over });
  }

  #dropWaiting(): void {
    for (const job of this.#memory.jobs) {
      Object.assign(job, { due: undefined, waits: undefined });
      if (!this.#active.has(job.name)) job.owes = undefined;
    }
  }

  #settle(memory: JobMemory, { outcome, reason, notices = [] }: Launched): void {
    const { name, owes } = memory;
    for (const line of [`${outcome}. ${reason}`, ...notices]) this.#log(`${name}: ${line}`);
    this.#active.delete(name);
    if (owes) owes.leftAt ??= Date.now();
    const leftNoRun = outcome === "skipped" || outcome === "refused";
    memory.last = leftNoRun ? { at: new Date().toISOString(), outcome, why: reason } : undefined;
    if (!["failed", "ceiling", "interrupted"].includes(outcome)) memory.owes = undefined;
    // Nothing starts in the wake of a person's stop. `pawl stop --all` may reach the daemon before the run's end does.
    const isByPerson = !this.#stop.aborted || existsSync(stopRequest(this.#repo));
    if (outcome === "interrupted" && isByPerson) this.#dropWaiting();

    if (outcome === "failed") {
      const last = this.#retries.get(name);
      const delay = last ? Math.min(RETRY_MS.longest, last.delay * 4) : RETRY_MS.first;
      this.#retries.set(name, { at: Date.now() + delay, delay });
      memory.waits = `will try again. ${reason}`;
    } else {
      this.#retries.delete(name);
    }
    this.#tidyAt = 0;
    this.#wake();
  }
}
