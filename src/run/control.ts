// What reaches a live run from outside: time, signals and messages.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Stop } from "../core/attempt-record.ts";
import { atCeiling } from "../core/ceilings.ts";
import type { Now } from "../core/step.ts";
import type { RunFolder } from "../store/folder.ts";
import { receive } from "../store/inbox.ts";
import type { Journal } from "../store/journal.ts";
import { readText } from "../system/files.ts";
import { OWNER, reap } from "../system/marks.ts";

export const BEAT_MS = 200;

const pulseOf = ({ path }: RunFolder): string => join(path, "pulse");

/** Leaves the elapsed time and this process's mark for the process that follows a crash. */
export function writePulse(folder: RunFolder, elapsedMs: number): void {
  writeFileSync(pulseOf(folder), `${Math.round(elapsedMs)} ${OWNER}\n`);
}

export class Control {
  readonly #halt = new AbortController();
  readonly #folder: RunFolder;
  readonly #journal: Journal;
  readonly #timed: boolean;
  readonly #beat: NodeJS.Timeout;
  #interrupt: Now["interrupt"];
  #fault?: Error;

  /** Where no agent can be called, the run is not `timed`: its time ceiling stops nothing. */
  constructor(folder: RunFolder, journal: Journal, { timed } = { timed: true }) {
    this.#timed = timed;
    this.#folder = folder;
    this.#journal = journal;
    const [, elapsed = 0, owner = OWNER] = /^(\d+) (\d+)\n/.exec(readText(pulseOf(folder)) ?? "") ?? [];
    if (owner !== OWNER) reap(owner);
    // The monotonic clock, so that setting the date moves no ceiling.
    const zero = performance.now() - Math.max(journal.state.elapsedMs, Number(elapsed));
    journal.clock = () => performance.now() - zero;
    // A request to stop or pause was meant for a process that is gone.
    receive(folder, (message) => message.type === "said" && journal.append(message));
    const beat = (): void => {
      try {
        this.now();
        writePulse(folder, journal.clock());
      } catch {
        // The run or its storage has failed. The loop's next step says so.
      }
    };
    this.#beat = setInterval(beat, BEAT_MS);
    writePulse(folder, journal.clock());
  }

  /** Aborted, with a `Stop` as its reason, when everything must end now. */
  get halt(): AbortSignal {
    return this.#halt.signal;
  }

  /** The first SIGINT lets the attempt finish. A second, or SIGTERM, does not. Returns whether it stops at once. */
  interrupt(signal: "SIGINT" | "SIGTERM"): boolean {
    const atOnce = signal === "SIGTERM" || this.#interrupt !== undefined;
    this.#interrupt = { signal, atOnce };
    if (atOnce) this.#halt.abort({ kind: "interrupted", reason: "It was stopped on request." } satisfies Stop);
    return atOnce;
  }

  /** Stops the work now and keeps it. The run ends with this error, as if the loop had thrown it. */
  fail(error: Error): void {
    this.#fault ??= error;
    this.#halt.abort({ kind: "interrupted", reason: error.message } satisfies Stop);
  }

  /** Takes in what has arrived, and says how things stand. */
  now(): Now {
    if (this.#fault) throw this.#fault;
    const elapsedMs = this.#journal.clock();
    const { limits } = this.#journal.state.settings;
    if (this.#timed && elapsedMs >= limits.time) {
      this.#halt.abort({ kind: "ceiling", ceiling: "time", reason: atCeiling("time", limits).reason } satisfies Stop);
    }
    receive(this.#folder, (message) =>
      message.type === "stop" ? this.interrupt("SIGTERM") : this.#journal.append(message),
    );
    return { date: Date.now(), elapsedMs, interrupt: this.#interrupt };
  }

  /** With `recorded`, the journal has the elapsed time and the pulse is not needed. */
  close(recorded: boolean): void {
    clearInterval(this.#beat);
    if (recorded) rmSync(pulseOf(this.#folder), { force: true });
  }
}
