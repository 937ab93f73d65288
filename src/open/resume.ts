import { join } from "node:path";
import { defined } from "../config/layers.ts";
import type { Layer } from "../config/schema.ts";
import { globsFrom, ladderOf, sandboxOf } from "../config/settings.ts";
import { Refusal } from "../core/errors.ts";
import type { Happening } from "../core/events.ts";
import { LONGEST_GOAL, type Settings } from "../core/settings.ts";
import { branchOf, isFinished, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { isUncommitted } from "../core/state/work.ts";
import { claimRun, fetchedTip, fetchRun } from "../delivery/index.ts";
import { branchRef, isCheckedOut, refsOf } from "../git/refs.ts";
import { Repository } from "../git/repository.ts";
import { refuseToPushUntracked } from "../git/starting-point.ts";
import { dropping } from "../run/drop.ts";
import { personsWork } from "../run/persons-work.ts";
import { preflight } from "../run/preflight.ts";
import { type Companion, notice } from "../run/run.ts";
import { findRun, hasJournal, type RunFolder, runFolder } from "../store/folder.ts";
import { send } from "../store/inbox.ts";
import { Journal, readState } from "../store/journal.ts";
import { isLive, lockRun } from "../store/lock.ts";
import { redactedJson } from "../system/secrets.ts";
import { APPLIED, type Changes, changesInFile } from "./changed-settings.ts";
import { conduct, type Conducted } from "./conduct.ts";

/** The branch is about to follow the journal, which a checkout of it would not. `tip` is where to, if that is known. */
async function freeBranch(repo: Repository, state: State, tip: string | undefined): Promise<void> {
  const { run, settings } = state;
  if (settings.inPlace) {
    const { branch, commit } = await repo.head();
    if (branch === branchOf(run) && commit !== tip) await repo.git.text(["update-ref", "--no-deref", "HEAD", commit]);
    return;
  }
  if ((!isFinished(state) || tip === undefined) && (await isCheckedOut(repo, run))) {
    throw new Refusal(
      `Branch ${branchOf(run)} is checked out, and pawl never moves a checkout. Switch to another branch first.`,
    );
  }
}

/** What a person can ask of a resume besides going on. */
interface Turn {
  from?: number;
  drop?: number;
  followUp?: string;
}

/** The caller holds the run's lock. */
export async function goOn(
  repo: Repository,
  folder: RunFolder,
  changes: Changes & Turn,
  companions: Companion[],
): Promise<Conducted> {
  const journal = new Journal(folder.journal);
  const { state } = journal;
  const { from, drop, followUp, configured } = changes;
  const settings = { ...state.settings, ...changes.settings };
  const { judged, lane } = state.attempts[(from ?? 0) - 1] ?? {};
  if (from && (!judged || (lane && !lane.left))) {
    throw new Refusal(
      `Run ${folder.name} has no judged attempt ${from}. It has made ${state.attempts.length}; --from 0 is its start.`,
    );
  }
  if (from !== undefined && isUncommitted(state.work)) {
    throw new Refusal(
      `Run ${folder.name} has work in its workspace that is not committed yet. Resume it once without --from.`,
    );
  }
  const isHere = async (commit?: string): Promise<boolean> => !commit || (await repo.find(commit)) !== undefined;
  if (!(await isHere(state.branch.head.commit)))
    throw new Refusal(`The commits of run ${folder.name} were never pushed. Resume it on the machine that made them.`);
  const refs = await repo.refs(branchRef(folder.name), refsOf(folder.name));
  const moves = await personsWork(repo, state, refs, fetchedTip(folder));
  if (from !== undefined && moves.length > 0)
    throw new Refusal(`--from would drop your own commits on ${branchOf(folder.name)}. Rename the branch first.`);
  if (settings.push) await refuseToPushUntracked(repo, state.origin);
  const tip = moves[0]?.to ?? tipOf(state);
  const turns: Happening[] = from === undefined ? [...moves] : [{ type: "reset", n: from }];
  // Work that waited for a repair may have stayed on another machine, as when it changed a workflow.
  if (turns.length === 0 && !(await isHere(state.work.tip?.judged.commit)))
    turns.push({ type: "rewound", why: "stall", rung: Math.min(state.rut.rung, settings.ladder.length - 1) });
  if (drop !== undefined) turns.push(await dropping(repo, state, drop, moves[0]?.to ?? state.branch.head));
  if (followUp !== undefined) turns.push({ type: "asked", goal: followUp });
  const agents = await preflight(repo, settings);
  await freeBranch(repo, state, turns.length === moves.length && from === undefined ? tip.commit : undefined);
  // Before anything is written, so that a machine that loses the race leaves the journal as it found it.
  if (settings.push) await claimRun(repo, folder, state, settings);
  const earlier = state.ended;
  const applied = APPLIED.filter((key) => redactedJson([settings[key]]) !== redactedJson([state.settings[key]]));
  journal.append({ type: "resumed", settings: changes.settings, configured });
  if (applied.length > 0) notice({ state, journal }, `Changed settings apply from here on: ${applied.join(", ")}.`);
  for (const turn of turns) journal.append(turn);
  return conduct({ repo, folder, journal, agents, refs, earlier }, companions);
}

/** `pawl approve && pawl resume` means that run, even if the approval has finished it. */
const isWaiting = (state: State): boolean => !isFinished(state) || state.people.justReviewed === true;

/** Flags win over what the settings file has changed, and that over the run's own settings. */
function withFlags(repo: Repository, state: State, { settings: inFile }: Changes, request: Resume): Partial<Settings> {
  const { flags } = request;
  const settings = { ...state.settings, ...inFile };
  const ladder = ladderOf(flags.agent ?? settings.ladder, flags);
  // Its bounds stay as they were, and an agent chosen by name is confined unless the user says otherwise.
  const confined =
    settings.sandbox || (flags.agent || flags.sandbox ? sandboxOf({ ...settings, ladder }, flags.sandbox) : false);
  return {
    ...inFile,
    ...defined(wishesOf(flags)),
    ladder,
    lanes: flags.lanes ?? settings.lanes,
    sandbox: flags.sandbox === false ? false : confined,
    limits: { ...settings.limits, ...defined(flags.limits ?? {}) },
    detected: settings.detected.filter((key) => key !== "iterations" || flags.limits?.iterations === undefined),
    unprotect: [...new Set([...settings.unprotect, ...globsFrom(join(repo.root, settings.folder), request)])],
  };
}

const wishesOf = ({ push, pr }: Layer): Pick<Layer, "push" | "pr"> => ({ push, pr: push === false ? false : pr });

export interface Resume extends Turn {
  cwd: string;
  name?: string;
  flags: Layer;
}

/** Returns the run's name alone when it was live and paused, and has been told to go on. */
export async function resume(request: Resume, companions: Companion[]): Promise<Conducted | string> {
  const { cwd, name, flags, from, drop, followUp } = request;
  if (followUp !== undefined && (!followUp.trim() || Buffer.byteLength(followUp) > LONGEST_GOAL))
    throw new Refusal("A follow-up is a goal in words, of up to 1 MiB.");
  if (name?.includes(" "))
    throw new Refusal('A follow-up comes after the name of the run: pawl resume NAME "also do this"');
  const repo = await Repository.open(cwd);
  const folder =
    name === undefined ? findRun(repo, name, (it) => isWaiting(readState(it.journal))) : runFolder(repo, name);
  const isPlain = [from, drop, followUp].every((it) => it === undefined);
  if (isPlain && isLive(folder) && hasJournal(folder) && readState(folder.journal).people.paused) {
    send(folder, { type: "paused", paused: false });
    return folder.name;
  }
  const release = await lockRun(folder);
  try {
    await fetchRun(repo, folder, wishesOf(flags));
    const state = readState(findRun(repo, folder.name).journal);
    const inFile = await changesInFile(repo, state);
    const settings = withFlags(repo, state, inFile, request);
    return await goOn(repo, folder, { ...inFile, settings, from, drop, followUp }, companions);
  } finally {
    release();
  }
}
