import { expect, test } from "vitest";
import { budgetLeft } from "../../src/daemon/budget.ts";
import { scheduleOf } from "../../src/daemon/cron.ts";
import { isOwed } from "../../src/daemon/queue.ts";

// Paris goes from 02:00 to 03:00 at 01:00 UTC on 28 March 2027, and from 03:00 back to 02:00 at 01:00 UTC on 31 October.
const PARIS = "Europe/Paris";

test.each([
  ["a date or a weekday", "0 9 1 * 1", "UTC", "01-24T00:00", "01-25T09:00 02-01T09:00 02-08T09:00"],
  ["a date that is no such weekday", "0 9 13 * fri", "UTC", "01-09T00:00", "01-13T09:00 01-15T09:00"],
  ["a starred date and a weekday", "0 0 */2 * 1", "UTC", "01-01T00:00", "01-11T00:00 01-25T00:00 02-01T00:00"],
  ["a step in dates starts at 1", "0 0 */10 * *", "UTC", "01-01T00:00", "01-11T00:00 01-21T00:00 01-31T00:00"],
  ["a step in months starts at 1", "0 0 1 */3 *", "UTC", "01-01T00:00", "04-01T00:00 07-01T00:00"],
  ["a step in a range", "5-30/10 0 * * *", "UTC", "01-01T00:00", "01-01T00:05 01-01T00:15 01-01T00:25 01-02T00:05"],
  ["7 is Sunday", "0 0 * * 6-7", "UTC", "01-01T00:00", "01-02T00:00 01-03T00:00 01-09T00:00"],
  ["names", "0 0 * feb mon-tue", "UTC", "01-01T00:00", "02-01T00:00 02-02T00:00 02-08T00:00"],
  ["six fields", "*/30 0 0 * * *", "UTC", "01-01T00:00", "01-01T00:00:30 01-02T00:00"],
  ["a weekly nickname", "@weekly", "UTC", "01-01T00:00", "01-03T00:00 01-10T00:00"],
  ["a monthly nickname", "@monthly", "UTC", "01-01T00:00", "02-01T00:00 03-01T00:00"],
  ["a zone's own weekday", "0 1 * * mon", "Asia/Kathmandu", "01-01T00:00", "01-03T19:15 01-10T19:15"],
  ["a skipped time", "30 2 * * *", PARIS, "03-27T00:00", "03-27T01:30 03-28T01:00 03-29T00:30"],
  ["two skipped times", "0,30 2 * * *", PARIS, "03-28T00:00", "03-28T01:00 03-29T00:00"],
  ["a skipped wildcard", "*/30 2 * * *", PARIS, "03-28T00:00", "03-29T00:00"],
  ["a skipped midnight", "0 0 * * *", "America/Havana", "03-13T12:00", "03-14T05:00 03-15T04:00"],
  ["a repeated time", "30 2 * * *", PARIS, "10-30T12:00", "10-31T00:30 11-01T01:30"],
  ["a repeated wildcard", "*/30 2 * * *", PARIS, "10-30T12:00", "10-31T00:00 10-31T00:30 10-31T01:00 10-31T01:30"],
  ["a repeated hour", "@hourly", PARIS, "10-30T23:30", "10-31T00:00 10-31T01:00 10-31T02:00"],
])("%s fires as in crontab", (_, expression, zone, from, expected) => {
  const instant = (text: string) => new Date(`2027-${text}Z`);
  const next = scheduleOf(expression, zone);
  let at = instant(from).getTime();
  const wanted = expected.split(" ").map(instant);
  expect(wanted.map(() => new Date((at = next(at))))).toEqual(wanted);
});

test.each([
  ["61 * * * *", "UTC", /61/],
  ["* * * *", "UTC", /5 or 6 fields/],
  ["0 0 30 2 *", "UTC", /impossible/],
  ["0 0 L * *", "UTC", /crontab has no L/],
  ["*/0 * * * *", "UTC", /\*\/0/],
  ["0 0 * * *", "Europe/Atlantis", /Europe\/Atlantis/],
])("%s in %s is refused", (expression, zone, message) => {
  expect(() => scheduleOf(expression, zone)).toThrow(message);
});

const day = (date: number) => new Date(2027, 2, date, 12).getTime();
const run = (paid: [number, number][], more = {}) => ({
  spent: paid.map(([date, costUsd]) => ({ at: day(date), costUsd })),
  updatedAt: day(paid.at(-1)?.[0] ?? 15),
  ceiling: 6,
  live: false,
  unknown: false,
  ...more,
});

test.each([
  ["no budget", {}, [run([[15, 3]])], Infinity],
  ["today's spend", { daily: 10 }, [run([[15, 3]]), run([[14, 5]])], 7],
  ["the month's spend", { daily: 10, monthly: 12 }, [run([[1, 3]]), run([[14, 5]]), run([[0, 5]])], 4],
  ["a live run", { daily: 10 }, [run([[15, 1]], { live: true })], 4],
  ["a run that has been live since yesterday", { daily: 10 }, [run([[14, 2]], { live: true })], 6],
  ["an unknown cost", { daily: 10 }, [run([], { unknown: true })], 4],
  ["an unknown cost yesterday", { daily: 10, monthly: 100 }, [run([[14, 1]], { unknown: true })], 10],
  ["spend past a ceiling", { daily: 10 }, [run([[15, 8]], { live: true })], 2],
])("what is left of the budget after %s", (_, budget, runs, left) => {
  expect(budgetLeft(budget, runs, new Date(day(15)))).toBe(left);
});

const stopped = { ended: { outcome: "interrupted" }, endedAt: 20 };
const atCost = { ended: { outcome: "ceiling", ceiling: "cost" } };

test.each([
  ["never began", {}, undefined, true],
  ["crashed", {}, {}, true],
  ["a shutdown interrupted", { leftAt: 19 }, stopped, true],
  ["a shutdown interrupted, and a failed try left as it was", { endedAt: 20, leftAt: 30 }, stopped, true],
  ["the budget cut short", { leftAt: 21 }, { ...atCost, ceiling: 2 }, true],
  ["reached its job's own ceiling", { leftAt: 21 }, { ...atCost, ceiling: 5 }, false],
  ["a person stopped just before a shutdown", { leftAt: 21 }, stopped, false],
  ["a person stopped just before the daemon crashed", {}, stopped, false],
  ["a person resumed after a shutdown, and stopped", { leftAt: 5 }, stopped, false],
  ["a person paused before a shutdown", { leftAt: 19 }, { ...stopped, paused: true }, false],
])("whether the daemon goes on with a run that %s", (_, owes, run, expected) => {
  const job: any = { settings: { limits: { cost: 5 } } };
  expect(isOwed(job, { run: "r", ...owes }, run && ({ takenAt: 10, ...run } as any))).toBe(expected);
});
