import type { Layer } from "../config/schema.ts";
import { defined, ladderOf, sandboxOf } from "../config/settings.ts";
import { Refusal } from "../core/errors.ts";
import type { Happening } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import { branchOf, isFinished, type State } from "../core/state.ts";
import { fetchRun } from "../delivery/index.ts";
import { branchRef, refsOf } from "../git/refs.ts";
import { Repository } from "../git/repository.ts";
import type { Companion } from "../loop/run.ts";
import { findRun, hasJournal, type RunFolder, runFolder } from "../store/folder.ts";
import { send } from "../store/inbox.ts";
import { Journal, readState } from "../store/journal.ts";
import { isLive, lockRun } from "../store/lock.ts";
import { conduct, type Conducted, preflight } from "./conduct.ts";

type Changes = Partial<Pick<Settings, "ladder" | "sandbox" | "push" | "pr">> & {
  limits?: Layer["limits"];
  from?: number;
};

/** A person may have committed on the branch since the run last had it. That work is taken in, never overwritten. */
async function personsWork(repo: Repository, state: State, tip: string | undefined): Promise<Happening[]> {
  const { run, head, attempts, settings } = state;
  const worktrees = await repo.git.text(["worktree", "list", "--porcelain"]);
  if (!settings.inPlace && !isFinished(state) && worktrees.split("\n").includes(`branch ${branchRef(run)}`)) {
    throw new Refusal(
      `Branch ${branchOf(run)} is checked out, and pawl never moves a checkout. Switch to another branch first.`,
    );
  }
  const descends = async (from: string, to: string): Promise<boolean> =>
    (await repo.git.try(["merge-base", "--is-ancestor", from, to])).code === 0;
  if (!tip || tip === head.commit || attempts.some((it) => it.head.commit === tip || it.judged?.commit === tip))
    return [];
  if (await descends(tip, head.commit)) return [];
  const to = (await descends(head.commit, tip)) && (await repo.find(tip));
  if (to) return [{ type: "moved", to, why: "person" }];
  throw new Refusal(
    `Branch ${branchOf(run)} was rewritten, and no longer holds ${head.commit.slice(0, 8)}. Rename it, then resume.`,
  );
}

/** The caller holds the run's lock. */
export async function goOn(
  repo: Repository,
  folder: RunFolder,
  changes: Changes,
  companions: Companion[],
): Promise<Conducted> {
  const journal = new Journal(folder.journal);
  const { state } = journal;
  const { from } = changes;
  const { ladder, sandbox, push, pr } = { ...state.settings, ...defined(changes) };
  const limits = { ...state.settings.limits, ...defined(changes.limits ?? {}) };
  if (from && !state.attempts[from - 1]?.judged) {
    throw new Refusal(
      `Run ${folder.name} has no judged attempt ${from}. It has made ${state.attempts.length}; --from 0 is its start.`,
    );
  }
  if (from !== undefined && state.open.some(({ returned }) => !returned)) {
    throw new Refusal(
      `Run ${folder.name} has work in its workspace that is not committed yet. Resume it once without --from.`,
    );
  }
  const refs = await repo.refs(branchRef(folder.name), refsOf(folder.name));
  const moves = await personsWork(repo, state, refs.get(branchRef(folder.name)));
  if (from !== undefined && moves.length > 0)
    throw new Refusal(`--from would drop your own commits on ${branchOf(folder.name)}. Rename the branch first.`);
  const agents = await preflight(repo, { ...state.settings, limits, ladder, sandbox });
  journal.append({ type: "resumed", limits, ladder, sandbox, push, pr });
  for (const move of from === undefined ? moves : [{ type: "reset", n: from } as const]) journal.append(move);
  return conduct({ repo, folder, journal, agents, refs }, companions);
}

export interface Resume {
  cwd: string;
  name?: string;
  flags: Layer;
  from?: number;
}

/** Returns the run's name alone when it was live and paused, and has been told to go on. */
export async function resume({ cwd, name, flags, from }: Resume, companions: Companion[]): Promise<Conducted | string> {
  const repo = await Repository.open(cwd);
  const folder =
    name === undefined ? findRun(repo, name, (it) => !isFinished(readState(it.journal))) : runFolder(repo, name);
  if (isLive(folder) && hasJournal(folder) && readState(folder.journal).paused) {
    send(folder, { type: "paused", paused: false });
    return folder.name;
  }
  const release = await lockRun(folder);
  try {
    const wishes = { push: flags.push || flags.pr, pr: flags.pr };
    await fetchRun(repo, folder, wishes);
    const { settings } = readState(findRun(repo, folder.name).journal);
    const ladder = ladderOf(flags.agent ?? settings.ladder, flags);
    // Its bounds stay as they were, and an agent chosen by name is confined unless the user says otherwise.
    const sandbox =
      flags.sandbox === false
        ? false
        : settings.sandbox || (flags.agent || flags.sandbox ? sandboxOf(ladder, flags.sandbox) : false);
    return await goOn(repo, folder, { ...wishes, limits: flags.limits, ladder, sandbox, from }, companions);
  } finally {
    release();
  }
}
