// GitHub advises at most six pushes a minute to a repository.

/** How many pushes may have been made in the last minute. A launch leaves room for its spend, and both for the ending. */
const AFTER_AT_MOST = { launch: 3, news: 4 };

export class Pace {
  /** A minute, or less where a short lease has to be renewed sooner. */
  readonly windowMs: number;
  #pushes: number[] = [];

  constructor(term: number) {
    this.windowMs = Math.min(60_000, term / 5);
  }

  note(now: number): void {
    this.#pushes = [...this.#pushes.slice(-5), now];
  }

  /** Milliseconds until a push of that kind is within the rate. */
  wait(kind: keyof typeof AFTER_AT_MOST, now: number): number {
    const blocking = this.#pushes.at(-AFTER_AT_MOST[kind] - 1);
    return blocking === undefined ? 0 : Math.max(0, blocking + this.windowMs - now);
  }
}
