import { closeSync, fdatasyncSync, ftruncateSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { Broken, messageOf, Refusal } from "../core/errors.ts";
import type { Event, Happening } from "../core/events.ts";
import { apply, fold } from "../core/fold.ts";
import type { State } from "../core/state.ts";
import { writeWhole } from "../system/files.ts";
import { redactedJson } from "../system/secrets.ts";
import { migrateEvent } from "./migrate.ts";

/** A variable such as CACHE_KEY or ISSUE_KEY can hold a commit's id or the run's name, which git shows anyway. */
const STRUCTURE = /^(commit|tree|holds|branch|folder|job|(config|prompt|tasks)File)$/;

function lineOf(happening: Happening, ms: number): string {
  const event = { ...happening, at: new Date().toISOString(), ms };
  return `${redactedJson(event, (key, holder) => STRUCTURE.test(key) || (key === "run" && holder === event))}\n`;
}

function parse(path: string, bytes: Buffer): Event[] {
  const lines = bytes.toString().split("\n");
  // What follows the last newline is a write that is under way, or that a crash tore.
  return lines.slice(0, -1).flatMap((line, index) => {
    try {
      return migrateEvent(JSON.parse(line));
    } catch {
      throw new Refusal(`Line ${index + 1} of ${path} is damaged. Restore the file, or start a new run.`);
    }
  });
}

export function readEvents(path: string): Event[] {
  return parse(path, readFileSync(path));
}

export function readState(path: string): State {
  return fold(readEvents(path));
}

/** The one writer of a run's journal. The caller holds the run's lock. */
export class Journal {
  /** Kept up to date in place. */
  readonly state: State;
  /** The run's elapsed time, which stamps each event. */
  clock: () => number = () => this.state.elapsedMs;
  readonly #file: number;
  #size: number;
  readonly #listeners = new Set<(event: Event) => void>();

  /** Opens a journal, or with `first` begins one. */
  constructor(path: string, first?: Happening) {
    if (first) writeWhole(path, lineOf(first, 0));
    const bytes = readFileSync(path);
    this.state = fold(parse(path, bytes));
    this.#size = bytes.lastIndexOf(10) + 1;
    this.#file = openSync(path, "a");
    if (this.#size < bytes.length) ftruncateSync(this.#file, this.#size);
  }

  append(happening: Happening): void {
    const line = lineOf(happening, Math.round(this.clock()));
    try {
      writeFileSync(this.#file, line);
    } catch (error) {
      ftruncateSync(this.#file, this.#size);
      throw new Broken(`The journal cannot be written: ${messageOf(error)}`);
    }
    this.#size += Buffer.byteLength(line);
    const event = JSON.parse(line) as Event;
    apply(this.state, event);
    for (const listener of this.#listeners) listener(event);
  }

  /** Calls the listener with each event once it is written and folded. Returns the way to stop. */
  subscribe(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  close(): void {
    fdatasyncSync(this.#file);
    closeSync(this.#file);
  }
}
