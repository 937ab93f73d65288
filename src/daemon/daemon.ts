// The daemon's loop: note what has fired, start what may start, and sleep until something happens.
import { existsSync, mkdirSync, unwatchFile, watchFile } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../core/errors.ts";
import { dollars } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { readText, writeWhole } from "../system/files.ts";
import { jobRuns } from "./history.ts";
import { type Job, loadPlan, type Plan } from "./jobs.ts";
import { launch, type Launched, type Order, runName } from "./launch.ts";
import { goodSettings, type JobMemory, type Memory, recall, remember, stopRequest } from "./memory.ts";
import { admit, isOwed } from "./queue.ts";
import { tidy } from "./tidy.ts";
import { watchJob } from "./watch.ts";

/** Timers stand still while the machine sleeps, so the date is read at least this often. */
const GLANCE_MS = 30_000;
const HOUR = 3_600_000;

export class Daemon {
  readonly #repo: Repository;
  readonly #stop: AbortSignal;
  readonly #log: (line: string) => void;
  readonly #memory: Memory;
  #plan: Plan;
  /** These three are by job. */
  readonly #active = new Map<string, Order & { over: Promise<void> }>();
  readonly #retries = new Map<string, { at: number; delay: number }>();
  readonly #watchers = new Map<string, { key: string; close: () => Promise<void> }>();
  #tidyAt = 0;
  #wake = (): void => undefined;

  constructor(repo: Repository, plan: Plan, stop: AbortSignal, log: (line: string) => void) {
    this.#repo = repo;
    this.#plan = plan;
    this.#stop = stop;
    this.#log = log;
    this.#memory = { jobs: recall(repo).jobs.map((job) => ({ ...job, waits: undefined })) };
  }

  /** Returns once it has been stopped and its runs have ended. */
  async serve(): Promise<void> {
    const { path } = this.#plan;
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
    const times = this.#memory.jobs.flatMap(({ name, next = 0 }) => [next, this.#retries.get(name)?.at ?? 0]);
    return Math.min(after + GLANCE_MS, ...[...times, this.#tidyAt].filter((time) => time > after));
  }

  #of({ name, trigger }: Job): JobMemory {
    const { jobs } = this.#memory;
    if (!jobs.some((it) => it.name === name)) jobs.push({ name, trigger, watched: Date.now() });
    return jobs.find((it) => it.name === name) as JobMemory;
  }

  async #turn(): Promise<void> {
    await this.#reload();
    await this.#renewWatchers();
    if (Date.now() >= this.#tidyAt) {
      this.#tidyAt = Date.now() + Math.min(HOUR, this.#plan.keep ?? HOUR);
      await tidy(this.#repo, this.#plan.keep);
    }
    this.#noteFirings(Date.now());
    const since = (job: Job): number => (this.#of(job).owes ? 0 : (this.#of(job).due ?? Infinity));
    const waiting = this.#plan.jobs.filter((job) => since(job) < Infinity && !this.#active.has(job.name));
    for (const job of waiting.sort((a, b) => since(a) - since(b))) this.#consider(job);
    remember(this.#repo, this.#memory);
  }

  #noteFirings(now: number): void {
    for (const gone of this.#memory.jobs.filter(({ name }) => !this.#plan.jobs.some((job) => job.name === name)))
      Object.assign(gone, { trigger: "", next: undefined, due: undefined });
    for (const job of this.#plan.jobs) {
      const memory = this.#of(job);
      if (memory.trigger === job.trigger && now >= (memory.next ?? Infinity)) memory.due ??= now;
      Object.assign(memory, { trigger: job.trigger, next: job.schedule?.(now) });
    }
  }

  async #reload(): Promise<void> {
    const { text, dir, path } = this.#plan;
    let fault: string | undefined;
    try {
      this.#plan = await loadPlan(this.#repo, dir, path, this.#plan);
    } catch (error) {
      fault = `The last good settings stay in force. ${messageOf(error)}`;
    }
    if (fault !== this.#memory.fault || text !== this.#plan.text) this.#log(fault ?? "The settings were read again.");
    this.#memory.fault = fault;
    const copy = goodSettings(this.#repo);
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    if (readText(copy) !== this.#plan.text) writeWhole(copy, this.#plan.text);
  }

  /** Closes the watchers of jobs that have changed or gone, and opens those that are missing. */
  async #renewWatchers(): Promise<void> {
    const keyOf = (job?: Job): string => JSON.stringify([job?.watch, job?.debounce]);
    for (const [name, { key, close }] of this.#watchers) {
      if (key === keyOf(this.#plan.jobs.find((job) => job.name === name))) continue;
      this.#watchers.delete(name);
      await close();
    }
    for (const job of this.#plan.jobs.filter(({ name, watch }) => watch && !this.#watchers.has(name))) {
      const memory = this.#of(job);
      const fire = (): void => {
        Object.assign(memory, { due: memory.due ?? Date.now(), watched: Date.now() });
        this.#wake();
      };
      const fail = (error: unknown): void => this.#log(`${job.name}: ${messageOf(error)}`);
      const close = await watchJob(job, { dir: this.#plan.dir, since: memory.watched, fire, fail });
      this.#watchers.set(job.name, { key: keyOf(job), close });
    }
  }

  #consider(job: Job): void {
    if (this.#stop.aborted || Date.now() < (this.#retries.get(job.name)?.at ?? 0)) return;
    const memory = this.#of(job);
    const runs = jobRuns(this.#repo);
    const own = runs.find(({ folder }) => folder.name === memory.owes?.run);
    if (memory.owes && !isOwed(job, memory.owes, own)) memory.owes = undefined;
    if (!memory.owes && !memory.due) return void (memory.waits = undefined);
    const taken = this.#memory.jobs.map(({ owes }) => owes?.run);
    const run = memory.owes?.run ?? runName(this.#repo, job.name, taken);
    const order = admit(this.#plan, job, run, runs, [...this.#active.values()]);
    if (typeof order === "string") {
      if (memory.waits !== order) this.#log(`${job.name}: ${order}`);
      return void (memory.waits = order);
    }
    const resumes = memory.owes !== undefined && own !== undefined;
    Object.assign(memory, {
      owes: { run, endedAt: own?.endedAt },
      due: resumes ? memory.due : undefined,
      waits: undefined,
    });
    remember(this.#repo, this.#memory);
    const ceiling = order.ceiling === undefined ? "" : `, up to ${dollars(order.ceiling)}`;
    this.#log(`${job.name}: ${resumes ? "resuming" : "starting"} run ${run}${ceiling}`);
    const over = launch(this.#repo, this.#plan, order, this.#stop)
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
      const delay = Math.min(HOUR / 4, (this.#retries.get(name)?.delay ?? 250) * 4);
      this.#retries.set(name, { at: Date.now() + delay, delay });
      memory.waits = `will try again. ${reason}`;
    } else this.#retries.delete(name);
    this.#tidyAt = 0;
    this.#wake();
  }
}
