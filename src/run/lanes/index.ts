// Lanes keep agents working on tasks that wait for no other. The run has one judge, and takes their work in turn.
import type { Stop } from "../../core/attempt-record.ts";
import { rungForLane } from "../../core/decide.ts";
import type { Attempt } from "../../core/state.ts";
import { readyAmong, type Task } from "../../core/task.ts";
import { isUnfinished } from "../attempt.ts";
import { BEAT_MS } from "../control.ts";
import type { Run } from "../run.ts";
import { aimOfTask, blockerOf, goalIdOf } from "../task-goal.ts";
import { goOnAhead, startAhead } from "./lane.ts";
import { dropIfNeedless, firstUnhindered, taskOf } from "./queue.ts";

export class Lanes {
  readonly #run: Run;
  readonly #abort = new AbortController();
  readonly #signal: AbortSignal;
  readonly #beat: NodeJS.Timeout;
  /** By lane, counted from 1, since the run's own workspace is 0. */
  readonly #running = new Map<number, { task: string; done: Promise<void> }>();
  /** The ids of the tasks that no lane can start, and that wait for the run to take them. */
  readonly #declined = new Set<string>();
  #left: readonly Task[] = [];
  #current?: string;
  /** A check of the current task needs its port, so no agent is to start until that has been judged. */
  #restsUntilJudged?: Attempt[];
  /** Set while the run waits for a lane. */
  #wake?: () => void;

  constructor(run: Run) {
    this.#run = run;
    this.#signal = AbortSignal.any([run.control.halt, this.#abort.signal]);
    run.lanesAtRest = () => {
      this.#restsUntilJudged = [...run.state.work.open];
      return this.#atRest();
    };
    // A pause or a usage limit may end while nothing else happens.
    this.#beat = setInterval(() => this.#stir(), BEAT_MS);
    const { ahead } = run.state.work;
    for (const attempt of ahead) {
      const hasItsLane = attempt === ahead.findLast(({ slot }) => slot === attempt.slot);
      if (isUnfinished(attempt) && hasItsLane)
        this.#track(attempt.slot, taskOf(attempt), goOnAhead(run, attempt, this.#signal));
    }
  }

  /** Whether an agent has been paid for work that the run has yet to take. */
  get hasWork(): boolean {
    return this.#run.state.work.ahead.length > 0;
  }

  get #atWork(): string[] {
    return [...this.#running.values()].map(({ task }) => task);
  }

  /** The attempts that wait for the run to take them. */
  get #finished(): Attempt[] {
    const busy = new Set([this.#current, ...this.#atWork]);
    return this.#run.state.work.ahead.filter((attempt) => !busy.has(taskOf(attempt)));
  }

  #atRest(): Promise<unknown> {
    return Promise.all([...this.#running.values()].map(({ done }) => done));
  }

  #track(lane: number, task: string, work: Promise<"declined" | undefined>): void {
    const done = work
      .catch((error: unknown) => {
        if (!this.#signal.aborted || error !== this.#signal.reason) this.#run.control.fail(error as Error);
      })
      .then((outcome) => {
        this.#running.delete(lane);
        if (outcome === "declined") this.#declined.add(task);
        this.#stir();
      });
    this.#running.set(lane, { task, done });
  }

  /** Something may have changed. While the run chooses a task, it fills the lanes itself. */
  #stir(): void {
    this.#wake?.();
    try {
      if (this.#current !== undefined) this.#fill();
    } catch (error) {
      this.#run.control.fail(error as Error);
    }
  }

  /** How many tasks may be begun and not finished. Work that waits grows stale, and is likelier to conflict. */
  #mostBegun(width: number): number {
    const { open, postponed } = this.#run.state.work;
    const waitsForAnAgent = postponed.size > 0 || open.some(({ returned }) => !returned);
    // If work waits only for the judge, more of it would land no sooner.
    return width === 1 ? 0 : waitsForAnAgent ? 2 * width : width + 1;
  }

  #fill(): void {
    if (this.#signal.aborted || this.#restsUntilJudged?.some(({ judged }) => !judged)) return;
    const run = this.#run;
    const { settings, work } = run.state;
    const width = settings.lanes ?? 1;
    if (width === 1 && work.postponed.size + work.ahead.length === 0) return;
    for (const attempt of this.#finished) dropIfNeedless(run, attempt, this.#left);
    const current = this.#current === undefined ? [] : [this.#current];
    const begun = new Set([...current, ...this.#atWork, ...this.#declined, ...this.#finished.map(taskOf)]);
    const isPostponed = ({ id }: Task): boolean => work.postponed.has(goalIdOf(id));
    const postponed = this.#left.filter((task) => !begun.has(task.id) && isPostponed(task));
    const untouched = readyAmong(this.#left).filter((task) => !begun.has(task.id) && !isPostponed(task));
    // A task with no other beside it is worked where the dependencies are installed already.
    const isAlone = begun.size + postponed.length + untouched.length === 1;
    const room = isAlone ? 0 : Math.max(0, this.#mostBegun(width) - begun.size - postponed.length);
    const now = run.control.now();
    for (const task of [...postponed, ...untouched.slice(0, room)]) {
      // The current task keeps its place, since it may need a worker.
      if (this.#running.size + current.length >= width) return;
      if (rungForLane(run.state, now, goalIdOf(task.id)) !== undefined) this.#start(task);
    }
  }

  #start(task: Task): void {
    const { state } = this.#run;
    const aim = aimOfTask(state, task);
    const needsExaminerFirst = !aim.check && state.settings.redFirstTasks && !state.work.postponed.has(aim.goal.id);
    if (needsExaminerFirst || blockerOf(state, task)) return void this.#declined.add(task.id);
    let lane = 1;
    while (this.#running.has(lane)) lane += 1;
    this.#track(lane, task.id, startAhead(this.#run, lane, aim, this.#signal));
  }

  async #choose(): Promise<string | undefined> {
    const run = this.#run;
    for (;;) {
      const stirred = new Promise<void>((resolve) => (this.#wake = resolve));
      for (const attempt of this.#finished) dropIfNeedless(run, attempt, this.#left);
      const unhindered = await firstUnhindered(run, this.#finished);
      if (unhindered) return taskOf(unhindered);
      if (this.#declined.size === 0) this.#fill();
      const [any] = [...this.#declined, ...this.#finished.map(taskOf)];
      if (this.#declined.size > 0 || this.#running.size === 0) return any ?? this.#left[0]?.id;
      await stirred;
      run.control.now();
      run.control.halt.throwIfAborted();
    }
  }

  /** The task to take up next. `left` are the unfinished ones, and `begun` the one that the run is in the middle of. */
  async next(left: readonly Task[], begun: Task | undefined): Promise<Task | undefined> {
    [this.#left, this.#current] = [left, undefined];
    for (const id of this.#declined) if (!left.some((task) => task.id === id)) this.#declined.delete(id);
    await [...this.#running.values()].find(({ task }) => task === begun?.id)?.done;
    const id = begun?.id ?? (await this.#choose());
    [this.#current, this.#wake] = [id, undefined];
    this.#declined.delete(id ?? "");
    this.#stir();
    return left.find((task) => task.id === id);
  }

  /** Lets the agents finish, or with `now` stops them. Either way their work is committed, and a resume takes it. */
  async close(now: boolean): Promise<void> {
    this.#current = undefined;
    clearInterval(this.#beat);
    if (now) this.#abort.abort({ kind: "interrupted", reason: "The run had to end." } satisfies Stop);
    await this.#atRest();
    this.#run.lanesAtRest = undefined;
  }
}
