// How a live run stands at this moment. Its cost does not grow with the run.
import type { Ceiling } from "../core/attempt-record.ts";
import { ceilingsOf } from "../core/ceilings.ts";
import { formatDuration } from "../core/duration.ts";
import type { Attempt, State } from "../core/state.ts";
import { oneLine, plural, some } from "../core/text.ts";
import type { RunFolder } from "../store/folder.ts";
import { AMOUNTS } from "./account.ts";
import { describeWait } from "./progress.ts";
import type { Row } from "./screen.ts";
import { entriesIn, stepsOf } from "./steps.ts";
import { checkRows } from "./summary.ts";
import { spaced } from "./totals.ts";

const HEIGHTS = "▁▂▃▄▅▆▇█";
const MOST_LANES = 8;
const TAIL_BYTES = 64_000;
const seconds = (ms: number): string => (ms < 1000 ? "0s" : formatDuration(ms - (ms % 1000)));

function activity(folder: RunFolder, attempt: Attempt, elapsedMs: number): Row[] {
  const { n, agent, returned, judged, ms } = attempt;
  const label = `Attempt ${n}`;
  if (returned) return [{ label, word: judged?.verdict ?? "checking", tone: "strong", text: returned.summary }];
  const latest = entriesIn(folder, n, -TAIL_BYTES).findLast(({ type }) => type !== "usage" && type !== "result");
  const [step] = stepsOf(latest ? [latest] : []);
  return [
    { label, word: "working", tone: "strong", text: `for ${seconds(elapsedMs - ms)} · ${agent}` },
    { word: step?.word ?? "starting", tone: "dim", text: oneLine(step?.text ?? "", 200) },
  ];
}

const idOf = (task: string): string => oneLine(task, 16);

/** The title takes a part of the room, so that what its agent did last can be seen. */
function laneRow(folder: RunFolder, attempt: Attempt, elapsedMs: number, room: number): Row {
  const { slot, goal, ms } = attempt;
  const { id = "", title = "" } = goal.task ?? {};
  const [, step] = activity(folder, attempt, elapsedMs);
  const doing = [step?.word, step?.text].filter(Boolean).join(" ");
  const text = `${oneLine(title, Math.max(12, Math.floor(room / 3)))} · ${seconds(elapsedMs - ms)} · ${doing}`;
  return { label: `Lane ${slot}`, word: `${idOf(id)}:`, tone: "strong", text };
}

/** A row for each lane that is at work. Finished work has left its lane, which may have another task by now. */
function laneRows(folder: RunFolder, { work, plan }: State, elapsedMs: number, room: number): Row[] {
  const working = work.ahead.filter(({ returned }) => !returned).toSorted((a, b) => a.slot - b.slot);
  const finished = work.ahead.filter(({ returned }) => returned).map(({ goal }) => goal.task?.id);
  const postponed = [...work.postponed.keys()]
    .filter((id) => plan.unmet.has(id) && !work.ahead.some(({ goal }) => goal.id === id))
    .map((id) => plan.goals.get(id)?.task?.id);
  const queue = (label: string, ids: (string | undefined)[]): Row[] =>
    ids.length > 0
      ? [
          {
            label,
            text: some(
              ids.map((id = "") => idOf(id)),
              8,
            ),
          },
        ]
      : [];
  return [
    ...working.slice(0, MOST_LANES).map((attempt) => laneRow(folder, attempt, elapsedMs, room)),
    ...(working.length > MOST_LANES ? [{ text: `and ${plural(working.length - MOST_LANES, "more lane")}` }] : []),
    ...queue("To judge", finished),
    ...queue("To go on", postponed),
  ];
}

/** The failures over the whole run. */
function trend({ attempts, branch: { baseline, head } }: State, width: number): Row[] {
  if (!baseline) return [];
  const tried = spaced(attempts, width - 1).map((it) => (it.judged?.measurement ?? it.head.measurement)?.failing ?? 0);
  const counts = [baseline.failing, ...tried];
  const most = Math.max(1, ...counts);
  const word = counts.map((count) => HEIGHTS[Math.ceil((count / most) * 7)]).join("");
  const now = (head.measurement ?? head.earlier ?? baseline).failing;
  return [{ label: "Failures", word, tone: now ? "warn" : "good", text: `${now}, from ${baseline.failing}` }];
}

export function panel(folder: RunFolder, state: State, elapsedMs: number, room: number): Row[] {
  const { open, ahead, iterations } = state.work;
  const { waiting } = state.people;
  const { goal, tasks, unmet } = state.plan;
  const { spend } = state.budget;
  const { head } = state.branch;
  const width = Math.max(4, Math.min(36, room - 26));
  const limits = ceilingsOf(state.settings.limits);
  const bar = (label: string, ceiling: Ceiling, used: number, format = AMOUNTS[ceiling]): Row => {
    const share = Math.max(0, Math.min(1, used / limits[ceiling]));
    const word = "━".repeat(Math.round(share * width));
    const text = `${format(used)} of ${AMOUNTS[ceiling](limits[ceiling])}`;
    return { label, word, track: "─".repeat(width - word.length), tone: share < 0.8 ? "strong" : "warn", text };
  };
  const current = goal.task && !tasks.has(goal.task.id) && !unmet.has(goal.id) ? goal.task : undefined;
  const idle: Row = { label: "Now", word: head.measurement ? "preparing" : "running the checks", tone: "strong" };
  return [
    {},
    ...(current ? [{ label: "Task", text: oneLine(current.title, 200) }] : []),
    ...open.slice(0, 4).flatMap((attempt) => activity(folder, attempt, elapsedMs)),
    ...(open.length > 4 ? [{ text: `and ${open.length - 4} more attempts` }] : []),
    ...laneRows(folder, state, elapsedMs, room),
    ...(waiting ? [{ label: "Waiting", tone: "warn" as const, text: oneLine(describeWait(waiting), 200) }] : []),
    ...(open.length + ahead.length > 0 || waiting ? [] : [idle]),
    ...checkRows((head.measurement ?? head.earlier)?.checks ?? [], 5),
    ...trend(state, width),
    bar("Iterations", "iterations", iterations),
    bar("Time", "time", elapsedMs, seconds),
    spend.priced && !spend.unpriced
      ? bar("Cost", "cost", spend.costUsd)
      : { label: "Cost", text: spend.unpriced ? "unknown" : "none reported" },
    ...(limits.tokens < Infinity ? [bar("Tokens", "tokens", spend.tokens)] : []),
  ];
}
