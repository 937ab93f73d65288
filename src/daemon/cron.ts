// When an expression fires, by crontab's rules. node-cron reads it, but its own timer wants both day fields to match,
// loses the hour that spring skips, and cannot start from a given date.
import { parse } from "node-cron";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** From one instant to the first firing after it, both in epoch milliseconds. */
export type Schedule = (after: number) => number;

/** From an instant to how far the zone's clocks are then ahead of UTC. */
function offsets(timeZone?: string): (at: number) => number {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  return (at) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(at)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
  };
}

/** Throws when the expression or the zone is wrong. */
export function scheduleOf(expression: string, timeZone?: string): Schedule {
  const { second, minute, hour, dayOfMonth, month, dayOfWeek } = parse(expression);
  if ([...dayOfMonth, ...dayOfWeek].some((day) => typeof day === "string"))
    throw new Error(`crontab has no L, W or #, and got "${expression}"`);
  const fields = expression.trim().split(/\s+/).slice(-5);
  const [anyMinute, anyHour, anyDate = true, , anyWeekday] = fields.map((field) => /^([*?]|@hourly)/i.test(field));
  const offset = offsets(timeZone);

  /** The first matching reading of the clock after `wall`. A reading is kept as if it were a time in UTC. */
  function nextReading(wall: number): number {
    for (let step = SECOND; ;) {
      wall = (Math.floor(wall / step) + 1) * step;
      const date = new Date(wall);
      const [byDate, byWeekday] = [dayOfMonth.includes(date.getUTCDate()), dayOfWeek.includes(date.getUTCDay())];
      const onDay = anyDate || anyWeekday ? byDate && byWeekday : byDate || byWeekday;
      if (!onDay || !month.includes(date.getUTCMonth() + 1)) step = DAY;
      else if (!hour.includes(date.getUTCHours())) step = HOUR;
      else if (!minute.includes(date.getUTCMinutes())) step = MINUTE;
      else if (!second.includes(date.getUTCSeconds())) step = SECOND;
      else return wall;
    }
  }

  /** A fixed time fires once, right after the change if the clocks skip it. A wildcard follows the clock. */
  function instants(wall: number): number[] {
    const all = [wall - offset(wall - DAY), wall - offset(wall + DAY)].filter((at) => at + offset(at) === wall);
    if (anyMinute || anyHour) return all;
    return all.length > 0 ? all.slice(0, 1) : instants((Math.floor(wall / MINUTE) + 1) * MINUTE);
  }

  function first(after: number, wall: number): number {
    // The calendar repeats every 400 years.
    while ((wall = nextReading(wall)) < after + 400 * 366 * DAY) {
      const at = instants(wall).find((instant) => instant > after);
      if (at) return at;
    }
    throw new Error(`"${expression}" never fires`);
  }

  // Clocks that are about to go back will show earlier readings again.
  return (after) => Math.min(...[after, after + DAY].map((at) => first(after, after + offset(at))));
}
