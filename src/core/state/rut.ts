// What counts toward a rut or a rollback. It starts afresh with each goal.
import type { Event } from "../events.ts";
import { sightings } from "../shape.ts";
import type { State } from "../state.ts";
import { gaveUp, isJudged, type JudgedAttempt, saysNothing, settledBy, startsAfresh } from "./attempts.ts";
import { ranAground } from "./plan.ts";
import type { Work } from "./work.ts";

export interface Streaks {
  repeats: number;
  cycles: number;
  /** Repairs in a row that left no less broken. */
  failedRepairs: number;
  blocked: number;
}

export interface Rut {
  rung: number;
  streaks: Streaks;
  /** Attempts that left the named failures just as they were, since one landed that did not. A new rung goes on counting. */
  stalls: number;
  /** From failures and shape to the latest attempt that had them. */
  seen: Map<string, number>;
  touched: Set<string>;
}

const noStreaks = (): Streaks => ({ repeats: 0, cycles: 0, failedRepairs: 0, blocked: 0 });

export function newRut(): Rut {
  return { rung: 0, streaks: noStreaks(), stalls: 0, seen: new Map(), touched: new Set() };
}

function settle(rut: Rut, attempt: JudgedAttempt, { open, tip }: Work): void {
  for (const { judged, n } of open.filter(isJudged)) {
    if (judged.measurement) for (const key of sightings(judged.measurement, judged)) rut.seen.set(key, n);
    for (const path of judged.files) rut.touched.add(path);
  }
  if (saysNothing(attempt)) return;
  if (attempt.judged.stalled) rut.stalls += 1;
  else if (attempt.landed) rut.stalls = 0;
  const { repeat, verdict, brokeCount } = attempt.judged;
  const { repeats, cycles, failedRepairs, blocked } = rut.streaks;
  // A repair in a lane is not to blame for a conflict with what landed meanwhile.
  const isFailedRepair =
    verdict === "regressed" &&
    tip?.judged.verdict === verdict &&
    brokeCount >= tip.judged.brokeCount &&
    !attempt.lane?.conflicts?.length;
  rut.streaks = {
    repeats: repeat ? repeats + 1 : 0,
    cycles: repeat?.cycle ? cycles + 1 : 0,
    failedRepairs: isFailedRepair ? failedRepairs + 1 : 0,
    blocked: gaveUp(attempt) ? blocked + 1 : 0,
  };
}

export function reduceRut(rut: Rut, event: Event, { attempts, branch, work, ended, settings }: State): void {
  if (startsAfresh(event, attempts)) Object.assign(rut, newRut());
  if (event.type === "goal") Object.assign(rut, work.postponed.get(event.goal.id)?.rut);
  const settled = settledBy(event, attempts);
  if (settled) settle(rut, settled, work);
  if (event.type === "measured") {
    const { measurement, again } = event;
    if (again && measurement.signature !== branch.head.measurement?.signature)
      Object.assign(rut, { streaks: noStreaks(), stalls: 0 });
    for (const key of sightings(measurement, branch.head)) if (!rut.seen.has(key)) rut.seen.set(key, 0);
  }
  if (event.type === "rewound") {
    rut.streaks = event.rung === rut.rung ? { ...rut.streaks, failedRepairs: 0 } : noStreaks();
    rut.rung = event.rung;
  }
  if (event.type === "resumed") {
    if (ranAground(ended)) Object.assign(rut, { streaks: noStreaks(), stalls: 0 });
    const top = (event.settings.ladder ?? settings.ladder).length - 1;
    for (const it of [rut, ...Array.from(work.postponed.values(), (kept) => kept.rut)])
      it.rung = Math.min(it.rung, top);
  }
}
