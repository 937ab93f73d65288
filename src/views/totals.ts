// Where a run's time and tokens went.
import type { Usage } from "../core/agent.ts";
import type { Event } from "../core/events.ts";

export type Split = [name: string, amount: number][];

/** Each moment counts once, for the first of these that was under way, so the parts add up to the elapsed time. */
export function timeSplit(events: readonly Event[]): Split {
  const time = { agent: 0, checks: 0, waiting: 0, pawl: 0 };
  const [working, judging] = [new Set<number>(), new Set<number>()];
  let [before, waiting] = [0, false];
  for (const event of events) {
    const checking = judging.size > 0 || event.type === "measured";
    const ms = event.ms - before;
    if (working.size > 0) time.agent += ms;
    else if (checking) time.checks += ms;
    else if (waiting) time.waiting += ms;
    else time.pawl += ms;
    before = event.ms;
    if (event.type === "launched") working.add(event.n);
    if (event.type === "returned" && working.delete(event.n)) judging.add(event.n);
    if (event.type === "judged") judging.delete(event.n);
    if (["waiting", "launched", "paused", "ended", "resumed"].includes(event.type)) waiting = event.type === "waiting";
  }
  return Object.entries(time);
}

export function tokenSplit({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }: Usage): Split {
  return [
    ["uncached input", inputTokens],
    ["read from cache", cacheReadTokens],
    ["written to cache", cacheWriteTokens],
    ["output", outputTokens],
  ];
}

/** At most `count` of the items, evenly spaced, with the first and the last. */
export function spaced<T>(items: readonly T[], count: number): readonly T[] {
  const step = (items.length - 1) / (count - 1);
  return step <= 1 ? items : Array.from({ length: count }, (_, index) => items[Math.round(index * step)] as T);
}

export function inWords(split: Split, format: (amount: number) => string): string {
  return split.map(([name, amount]) => `${format(amount)} ${name}`).join(", ");
}
