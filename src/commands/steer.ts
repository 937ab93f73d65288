// What a person can say to a run from another terminal.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../core/errors.ts";
import { isFinished } from "../core/state.ts";
import { some } from "../core/text.ts";
import { daemonLock, stopRequest } from "../daemon/memory.ts";
import { Repository } from "../git/repository.ts";
import { findRun, listRuns, type RunFolder } from "../store/folder.ts";
import { send } from "../store/inbox.ts";
import { Journal, readState } from "../store/journal.ts";
import { isLive, isLocked, lockRun } from "../store/lock.ts";
import { ancestors } from "../system/marks.ts";

const LONGEST_MESSAGE = 4000;
const PATIENCE_MS = 30_000;

async function whileStill(condition: () => boolean): Promise<void> {
  for (let waited = 0; waited < PATIENCE_MS && condition(); waited += 50) await sleep(50);
}

/** With no name, the one live run, or else the latest that is `preferred`. */
function pick(repo: Repository, name?: string, preferred?: (folder: RunFolder) => boolean): RunFolder {
  const live = name === undefined ? listRuns(repo).filter(isLive) : [];
  if (live.length > 1)
    throw new Refusal(
      `Several runs are live: ${some(
        live.map((it) => it.name),
        8,
      )}. Pick one with --name.`,
    );
  return live[0] ?? findRun(repo, name, preferred);
}

function mustBeLive(folder: RunFolder): RunFolder {
  if (!isLive(folder)) throw new Refusal(`Run ${folder.name} is not live.`);
  return folder;
}

export async function say(text: string, name?: string): Promise<number> {
  if (!text.trim() || text.length > LONGEST_MESSAGE) {
    throw new Refusal(
      `A message has from 1 to ${LONGEST_MESSAGE} characters. Put a longer one in the prompt file, which each attempt reads.`,
    );
  }
  const folder = pick(await Repository.open("."), name, (it) => !isFinished(readState(it.journal)));
  if (!isLive(folder) && isFinished(readState(folder.journal)))
    throw new Refusal(`Run ${folder.name} has finished, so no agent would hear this.`);
  send(folder, { type: "said", text });
  console.log(isLive(folder) ? `Sent to ${folder.name}.` : `Kept for \`pawl resume ${folder.name}\`.`);
  return 0;
}

export async function pause(name?: string): Promise<number> {
  const folder = mustBeLive(pick(await Repository.open("."), name));
  send(folder, { type: "paused", paused: true });
  await whileStill(() => isLive(folder) && !readState(folder.journal).paused);
  console.log(
    `Run ${folder.name} starts no further attempt until \`pawl resume ${folder.name}\`. Its clock keeps running.`,
  );
  return 0;
}

export async function stop(name: string | undefined, all: boolean): Promise<number> {
  const repo = await Repository.open(".");
  const folders = all ? listRuns(repo).filter(isLive) : [mustBeLive(pick(repo, name))];
  for (const folder of folders) send(folder, { type: "stop" });
  await whileStill(() => folders.some(isLive));
  for (const folder of folders) {
    console.log(
      isLive(folder)
        ? `Run ${folder.name} was asked to stop, and has not yet.`
        : `Stopped ${folder.name}. Its work is kept.`,
    );
  }
  if (folders.length === 0) console.log("No run is live in this repository.");
  // The daemon goes last, so that it takes its runs for stopped by a person and does not owe them a resume.
  const serving = (): boolean => all && isLocked(daemonLock(repo));
  if (serving()) {
    writeFileSync(stopRequest(repo), "");
    await whileStill(serving);
    console.log(serving() ? "The daemon was asked to stop, and has not yet." : "Stopped the daemon.");
  }
  return folders.some(isLive) || serving() ? 1 : 0;
}

/** Rules on the one commit that a run holds. */
export async function rule(approved: boolean, name: string | undefined, why?: string): Promise<number> {
  if (ancestors().length > 0)
    throw new Refusal("Only a person can rule on a commit, and this command was started from inside a run.");
  const repo = await Repository.open(".");
  const waiting = name === undefined ? listRuns(repo).filter((it) => heldBy(it)) : [];
  if (waiting.length > 1)
    throw new Refusal(
      `Several runs wait: ${some(
        waiting.map((it) => it.name),
        8,
      )}. Pick one with --name.`,
    );
  const folder = waiting[0] ?? findRun(repo, name);
  const release = await lockRun(folder);
  try {
    const commit = heldBy(folder);
    if (!commit) throw new Refusal(`Run ${folder.name} holds no commit for approval.`);
    const journal = new Journal(folder.journal);
    journal.append({ type: "ruled", commit, approved, why });
    journal.close();
    console.log(
      `${approved ? "Approved" : "Rejected"} ${commit.slice(0, 8)}. Go on with \`pawl resume ${folder.name}\`.`,
    );
    return 0;
  } finally {
    release();
  }
}

function heldBy(folder: RunFolder): string | undefined {
  const { ended, rulings } = readState(folder.journal);
  return ended?.holds && !rulings.has(ended.holds) ? ended.holds : undefined;
}
