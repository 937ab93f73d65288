import { Broken } from "../core/errors.ts";
import type { Running } from "../system/spawn.ts";

const IDLE_MS = 2000;
let runs = 0;

/** Keeps idle commands running, however long an agent takes, until the function returned is called. */
export function keepBatches(): () => void {
  runs++;
  return () => {
    runs--;
  };
}

/** A command that answers one request after another. Starting git takes longer than most of what it is asked. */
export class Batch {
  readonly #name: string;
  readonly #start: () => Running;
  #running?: Running;
  #idle?: NodeJS.Timeout;
  #queue: Promise<unknown> = Promise.resolve();
  #waiting?: { take(chunk: Buffer): void; fail(error: Error): void };

  constructor(name: string, start: () => Running) {
    this.#name = name;
    this.#start = start;
  }

  /** Sends a request, and returns what git prints before `end`, the last thing that it will print. */
  ask(request: string, end: string): Promise<Buffer> {
    const answer = this.#queue.then(() => this.#exchange(request, Buffer.from(end)));
    this.#queue = answer.catch(() => undefined);
    return answer;
  }

  /** The next request starts it again. */
  close(): void {
    clearTimeout(this.#idle);
    this.#running?.stdin.end();
    this.#running = undefined;
  }

  #open(): Running {
    const running = this.#start();
    let errors = "";
    running.stderr.on("data", (chunk: Buffer) => (errors = (errors + chunk.toString()).slice(-2000)));
    running.stdout.on("data", (chunk: Buffer) => this.#waiting?.take(chunk));
    void running.exit.then(() => {
      if (this.#running !== running) return;
      this.#running = undefined;
      this.#waiting?.fail(new Broken(`git ${this.#name} failed: ${errors.trim()}`));
    });
    return running;
  }

  async #exchange(request: string, end: Buffer): Promise<Buffer> {
    clearTimeout(this.#idle);
    const running = (this.#running ??= this.#open());
    const chunks: Buffer[] = [];
    let tail = Buffer.alloc(0);
    running.keepsPawlAlive(true);
    await new Promise<void>((resolve, fail) => {
      const take = (chunk: Buffer): void => {
        chunks.push(chunk);
        tail = Buffer.concat([tail, chunk.subarray(-end.length)]).subarray(-end.length);
        if (tail.equals(end)) resolve();
      };
      this.#waiting = { take, fail };
      running.stdin.write(request);
    });
    running.keepsPawlAlive(false);
    this.#idle = setTimeout(() => {
      if (runs > 0) this.#idle?.refresh();
      else this.close();
    }, IDLE_MS).unref();
    return Buffer.concat(chunks).subarray(0, -end.length);
  }
}
