// Getting a run's work and news to where they are wanted.
import { Refusal } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { branchOf, type State } from "../core/state.ts";
import type { Repository } from "../git/repository.ts";
import type { Companion, Run } from "../run/run.ts";
import { hasJournal, type RunFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { publishState, restoreState } from "../store/state-ref.ts";
import { reportFailedStart, reportToActions } from "./actions.ts";
import { keepAwake } from "./awake.ts";
import { failedStart } from "./failed-start.ts";
import { checkForge } from "./forge.ts";
import { Lease } from "./lease.ts";
import { type Delivered, keepPushed } from "./push.ts";

/** Each time leaves a copy of the whole journal among the user's git objects, until git prunes it. */
const PUBLISH_EVERY_MS = 10 * 60_000;

/** What this process knows of each run's remote, from the fetch to the ending. */
const leases = new WeakMap<RunFolder, Lease>();

async function openLease(repo: Repository, folder: RunFolder): Promise<Lease> {
  const lease = await Lease.open(repo, folder);
  leases.set(folder, lease);
  return lease;
}

/**
 * Called under the run's lock, before its journal is read: brings in what other machines have recorded.
 * With no wish either way, a run that was pushed is fetched.
 */
export async function fetchRun(
  repo: Repository,
  folder: RunFolder,
  { push }: Partial<Pick<Settings, "push" | "pr">>,
): Promise<void> {
  await restoreState(repo, folder);
  if (push ?? (hasJournal(folder) && readState(folder.journal).settings.push))
    await (await openLease(repo, folder)).fetch();
}

/** The tip of the remote branch, if `fetchRun` brought it. */
export const fetchedTip = (folder: RunFolder): string | undefined => leases.get(folder)?.tip;

/** Takes the run's lease unless this process has it, or refuses the run. */
export async function claimRun(
  repo: Repository,
  folder: RunFolder,
  state: State,
  { limits, pr }: Pick<Settings, "limits" | "pr">,
  halt?: AbortSignal,
): Promise<Lease> {
  const fetched = leases.get(folder);
  const lease = fetched ?? (await openLease(repo, folder));
  if (lease.term !== undefined) return lease;
  if (!fetched && lease.state)
    throw new Refusal(`${lease.remote.name} has a run named ${folder.name} already. Give this one a --name.`);
  if (pr) await checkForge(lease.remote, branchOf(folder.name));
  await lease.take(state, limits.lease, halt);
  return lease;
}

/** Keeps the state ref up to date for a run that stays on this machine. Returns the way to end. */
function keepPublished({ repo, folder, state, journal }: Run): () => Promise<undefined> {
  let publishing: Promise<unknown> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const publish = (): Promise<unknown> => {
    timer = undefined;
    return (publishing = publishing.catch(() => undefined).then(() => publishState(repo, folder, state)));
  };
  const stop = journal.subscribe(() => {
    timer ??= setTimeout(() => void publish().catch(() => undefined), PUBLISH_EVERY_MS);
  });
  return async () => {
    stop();
    clearTimeout(timer);
    await publish();
  };
}

export const delivery: Companion = async (run) => {
  const { repo, folder, state } = run;
  const { settings } = state;
  const { desktop, webhook } = settings.notify;
  const notify = desktop || webhook ? (await import("./notify.ts")).notifier(run) : undefined;
  const isInActions = Boolean(process.env.GITHUB_ACTIONS);
  const claim = (): Promise<Lease> =>
    claimRun(repo, folder, state, settings, run.control.halt).catch((error: unknown) => {
      // A refusal goes up to the command, which reports it.
      if (isInActions && !(error instanceof Refusal)) reportFailedStart(failedStart(state.run, error));
      throw error;
    });
  const lease = settings.push && (await claim());
  const report = isInActions ? reportToActions(run) : undefined;
  const deliver = lease ? keepPushed(run, lease) : keepPublished(run);
  const letSleep = keepAwake();
  return {
    async end(ending) {
      let delivered: Delivered | undefined;
      try {
        delivered = await deliver();
      } finally {
        letSleep();
        await Promise.all([notify?.(ending, delivered), report?.(ending, delivered)]);
      }
    },
  };
};
