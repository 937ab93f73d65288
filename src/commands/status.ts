import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "../config/load.ts";
import { messageOf } from "../core/errors.ts";
import type { Event } from "../core/events.ts";
import { apply, fold } from "../core/fold.ts";
import type { State } from "../core/state.ts";
import { jsonLine, printable } from "../core/text.ts";
import { daemonLock } from "../daemon/memory.ts";
import type { JobStatus } from "../daemon/status.ts";
import type { Repository } from "../git/repository.ts";
import { findRun, listRuns, type RunFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { isLive, isLocked } from "../store/lock.ts";
import { migrateEvent } from "../store/migrate.ts";
import { openRecords } from "../store/recorded.ts";
import { costOf } from "../views/account.ts";
import { accountOf, statusHere } from "../views/morning.ts";
import { opening } from "../views/opening.ts";
import { panel } from "../views/panel.ts";
import { rowOf } from "../views/progress.ts";
import { noCommands, openScreen } from "../views/screen.ts";
import { readPart } from "../views/steps.ts";
import { summary } from "../views/summary.ts";

const POLL_MS = 100;

/** Only the last event has a time, and a live run's clock has gone on since. */
const elapsed = ({ elapsedMs, updatedAt }: State): number =>
  elapsedMs + Math.max(0, Date.now() - Date.parse(updatedAt));
const when = (date?: string): string => (date ? new Date(date).toLocaleString("sv-SE").slice(0, 16) : "");
const printJson = (value: unknown): void => console.log(jsonLine(value));

function printTable(rows: string[][]): void {
  const widths = rows.at(-1)?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
  console.log(noCommands(printable(lines.map((line) => line.trimEnd()).join("\n"))));
}

/** A run whose journal cannot be read, like settings that cannot, does not hide the rest. */
async function list(repo: Repository, cwd: string, json: boolean): Promise<void> {
  const problems: string[] = [];
  const runs = [];
  for (const folder of listRuns(repo)) {
    try {
      const live = isLive(folder);
      const state = readState(folder.journal);
      const { attempts: _, ...status } = await statusHere(repo, folder, state, live);
      runs.push({ ...status, failing: state.branch.head.measurement?.failing ?? null, updatedAt: state.updatedAt });
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  const jobs = await jobsOf(repo, cwd).catch((error: unknown) => {
    problems.push(messageOf(error));
    return [];
  });
  if (json) return printJson({ runs, jobs, problems });

  const runRows = runs.map((it) => {
    const counts = [it.iterations, it.failing ?? ""].map(String);
    return [it.run, it.outcome, ...counts, costOf(it).replace("cost ", ""), when(it.updatedAt)];
  });
  if (runs.length === 0) console.log("This repository has no runs yet. Start one with `pawl run`.");
  else printTable([["RUN", "STATE", "ITERATIONS", "FAILING", "COST", "LAST ACTIVE"], ...runRows]);
  const jobRows = jobs.map(({ name, trigger, next, last, note = "" }) => {
    const before = last ? `${when(last.at)} ${last.outcome}${last.run ? ` (${last.run})` : ""}` : "never";
    return [name, trigger, when(next), before, note];
  });
  if (jobs.length > 0) printTable([[""], ["JOB", "TRIGGER", "NEXT", "LAST", ""], ...jobRows]);
  for (const problem of problems) console.error(noCommands(printable(`pawl: ${problem}`)));
}

async function jobsOf(repo: Repository, cwd: string): Promise<JobStatus[]> {
  // A live daemon knows its jobs even while the file is broken.
  const hasJobs =
    isLocked(daemonLock(repo)) || Object.keys((await loadConfig(repo.root, cwd)).config.jobs ?? {}).length > 0;
  return hasJobs ? (await import("../daemon/status.ts")).jobStatuses(repo, cwd) : [];
}

/** Shows a live run as its own terminal does, until it ends. */
async function follow(folder: RunFolder, stream: NodeJS.WriteStream): Promise<void> {
  let offset = 0;
  const news = (): Event[] => {
    const text = readPart(folder.journal, offset);
    const whole = text.slice(0, text.lastIndexOf("\n") + 1);
    offset += Buffer.byteLength(whole);
    return whole.match(/[^\n]+/g)?.flatMap((line) => migrateEvent(JSON.parse(line))) ?? [];
  };
  const state = fold(news());
  const screen = await openScreen(stream, true);
  screen.print(opening(state));
  screen.pin((width) => panel(folder, state, elapsed(state), width));
  for (let live = true; live;) {
    await sleep(POLL_MS);
    live = isLive(folder);
    for (const event of news()) {
      apply(state, event);
      const row = rowOf(event, state);
      if (row) screen.print([row], event.at);
    }
  }
  screen.pin();
  screen.print([{}]);
}

export async function status(
  cwd: string,
  name: string | undefined,
  flags: { follow?: boolean; json?: boolean },
): Promise<number> {
  const repo = await openRecords(cwd);
  if (name === undefined && !flags.follow) return list(repo, cwd, flags.json ?? false).then(() => 0);
  const folder = findRun(repo, name, isLive);
  const followed = flags.follow && isLive(folder);
  if (followed) await follow(folder, flags.json ? process.stderr : process.stdout);
  // In this order, so that a run which ends in between is not taken for a crash.
  const live = isLive(folder);
  const state = readState(folder.journal);
  const account = await accountOf(repo, folder, state, live);
  const now = account.status;
  const body = now.outcome === "live" ? panel(folder, state, elapsed(state), 66).slice(1) : summary(folder, account);
  if (flags.json) printJson(now);
  else (await openScreen(process.stdout, followed)).print(followed ? body : [...opening(state), ...body]);
  return 0;
}
