// Keeps the remote up to date with a run whose lease this machine holds.
import { setTimeout as sleep } from "node:timers/promises";
import { aborted } from "node:util";
import pLimit from "p-limit";
import { formatDuration } from "../core/duration.ts";
import { Broken, messageOf } from "../core/errors.ts";
import { branchOf } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { notice, type Run } from "../run/run.ts";
import { within } from "../system/spawn.ts";
import { type Lease, RENEWALS_IN_A_TERM, Taken } from "./lease.ts";
import { Pace } from "./pace.ts";
import { propose } from "./pull-request.ts";
import { Silence } from "./remote.ts";

const LAST_TRIES_AFTER_MS = [0, 500, 2000];
/** How long a push may take before the run's end cuts it off. */
const PUSH_GRACE_MS = 5000;

/** What reached the remote. */
export interface Delivered {
  pushed: boolean;
  url?: string;
}

/** Returns the way to end. */
export function keepPushed(run: Run, lease: Lease): () => Promise<Delivered> {
  const { state, journal, control } = run;
  const { remote, term = 0 } = lease;
  const advice = `The work is kept here. Go on with \`pawl resume ${state.run} --push\`.`;
  const [over, cutOff] = [new AbortController(), new AbortController()];
  const queue = pLimit(1);
  const pace = new Pace(term);
  pace.note(performance.now()); // Taking the lease was a push.
  const spacing = pace.windowMs / 4;
  let failure: unknown;
  /** How many launches the remote has been offered. */
  let offered: number | undefined;
  let timer: NodeJS.Timeout | undefined;
  let [due, spentAt, sentAt] = [Infinity, -Infinity, -Infinity];

  const lapse = setTimeout(() => {
    const silence = `Nothing reached ${remote.name} for ${formatDuration(term)}, so another machine may take over.`;
    control.fail(new Broken(`${silence} ${advice}${failure ? `\n${messageOf(failure)}` : ""}`));
  }, term);
  const renew = (kind: "launch" | "news"): Promise<void> =>
    queue(async () => {
      // Attempts that start side by side share a push.
      if (kind === "launch" && offered === state.attempts.length) return;
      await sleep(pace.wait(kind, performance.now()), undefined, over).catch(() => undefined);
      if (over.signal.aborted) return;
      sentAt = performance.now();
      pace.note(sentAt);
      if (kind === "launch") offered = state.attempts.length;
      clearTimeout(timer);
      due = Infinity;
      try {
        await lease.send(state, journal.clock(), { signal: cutOff.signal });
        lapse.refresh();
      } catch (error) {
        failure = error;
        if (error instanceof Taken) control.fail(error);
      }
      renewWithin(term / RENEWALS_IN_A_TERM);
    });
  function renewWithin(ms: number): void {
    if (over.signal.aborted || performance.now() + ms >= due) return;
    due = performance.now() + ms;
    clearTimeout(timer);
    timer = setTimeout(() => void renew("news"), ms);
  }
  renewWithin(term / RENEWALS_IN_A_TERM);
  const stop = journal.subscribe(({ type }) => {
    if (type !== "usage" && type !== "reserved") return;
    const wait = Math.max(0, spentAt + spacing - performance.now());
    if (wait === 0) spentAt = performance.now();
    renewWithin(wait);
  });

  // An agent starts only once its launch has been offered to the remote, which is also when a lost lease shows.
  const open = run.agent.bind(run);
  run.agent = async (choice) => {
    const agent = await open(choice);
    return {
      ...agent,
      async run(job) {
        await Promise.race([renew("launch"), aborted(job.signal, job)]);
        job.signal.throwIfAborted();
        return agent.run(job);
      },
    };
  };

  /** Returns what went wrong, if anything did. */
  async function lastPush(elapsedMs?: number): Promise<string | undefined> {
    for (const ms of LAST_TRIES_AFTER_MS) {
      await sleep(ms);
      failure = await lease.send(state, elapsedMs).catch((error: unknown) => error);
      if (!failure || failure instanceof Silence || failure instanceof Taken) break;
    }
    return failure ? `The run was not pushed. ${messageOf(failure)} ${advice}` : undefined;
  }

  /** Why the branch stayed here though the rest of the run was pushed. */
  function keptBack(): string | undefined {
    const branch = branchOf(state.run);
    if (lease.isWithheld(tipOf(state).commit))
      return `${remote.name} refused ${branch}, which changes a workflow. That needs a token with the "workflow" scope. ${advice}`;
    const text = `${branch} on ${remote.name} has someone else's commits, so it was not pushed.`;
    return lease.blocked
      ? `${text} Merge them into ${branch} here, then \`pawl resume ${state.run} --push\`.`
      : undefined;
  }

  return async () => {
    stop();
    over.abort();
    clearTimeout(timer);
    // A push that is killed can leave a ref locked on a remote in the file system, and then no later push gets through.
    const atRest = queue(() => clearTimeout(lapse));
    await within(Math.max(0, sentAt + Math.min(term, PUSH_GRACE_MS) - performance.now()), atRest);
    cutOff.abort();
    await atRest;
    // The lease is kept until the pull request is settled, so that two machines never open one each.
    const hasWork = state.ended?.outcome !== "already-green";
    const proposes = state.settings.pr && hasWork;
    const unsent = await lastPush(proposes ? journal.clock() : undefined);
    const text = unsent ?? keptBack();
    if (text) journal.append({ type: "notice", text, passing: true, unpushed: hasWork });
    const url = proposes && !text ? await propose(run, remote) : undefined;
    const unfreed = proposes && !unsent && (await lastPush());
    if (unfreed) notice(run, unfreed, true);
    return { pushed: !text, url };
  };
}
