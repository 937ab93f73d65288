// When each lane's agent was at work, on one time axis.
import { formatDuration } from "../../core/duration.ts";
import type { Attempt } from "../../core/state.ts";
import type { Account } from "../morning.ts";
import { aside, h, type Html, type Part } from "./html.ts";

export function lanesPart({ state: { attempts, elapsedMs }, fateOf }: Account): Part {
  if (!attempts.some(({ lane }) => lane)) return false;
  const percent = (ms: number): string => ((100 * ms) / Math.max(1, elapsedMs)).toFixed(2);
  const bar = (attempt: Attempt): Html => {
    const { n, ms, goal, returned } = attempt;
    const [fate, tone] = fateOf(attempt);
    const place = `left:${percent(ms)}%;width:${percent(returned?.agentMs ?? elapsedMs - ms)}%`;
    const title = `Attempt ${n}, ${fate}: ${goal.task?.title ?? "the whole list"}`;
    return h`<a class="${tone}" href="#attempt-${n}" style="${place}" title="${title}">${goal.task?.id ?? n}</a>`;
  };
  const laneOf = ({ lane }: Attempt): number => lane?.number ?? Infinity;
  const rows = [...new Set(attempts.map(laneOf))]
    .sort((a, b) => a - b)
    .map((lane) => {
      const bars = attempts.filter((it) => laneOf(it) === lane).map(bar);
      return h`<div class="lane"><b>${lane === Infinity ? "In turn" : `Lane ${lane}`}</b><div>${bars}</div></div>`;
    });
  const key = `Each bar is an agent at work, over the run's ${formatDuration(elapsedMs)}. While one works in turn, no other task lands.`;
  return [rows, aside(key)];
}
