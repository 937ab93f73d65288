// The branch, the protected files as they are frozen, and what measuring has shown about the checks.
import type { Commit, Event, EventOf, Frozen } from "../events.ts";
import type { Measurement, Unready } from "../measurement.ts";
import { NO_SHAPE } from "../shape.ts";
import type { State } from "../state.ts";
import { type JudgedAttempt, resetBy, settledBy } from "./attempts.ts";
import { type Brought, withBrought } from "./brought.ts";
import { lessWaitingWork, type Merging, mergingAfter } from "./merging.ts";
import { type Outage, outageAfter } from "./outage.ts";

export interface Head extends Commit {
  shape: string;
  measurement?: Measurement;
  /** Until it is measured: evidence whose tests must still be there. */
  earlier?: Measurement;
  /** Its failures have had a second look, one check at a time. */
  confirmed?: boolean;
  /** It is unfit for the branch's ref, which holds `tip`. One that `isShelved` is this work less its failing tests. */
  waits?: { tip: Head; why: Unready; isShelved?: boolean };
}

export interface Branch {
  head: Head;
  /**
   * The branch's product with the frozen files. There is a second once an examiner has added to a test file of the
   * user's, so that both texts of that file count. The last has all that is frozen.
   */
  frozen: Frozen[];
  /** The files that examiners wrote. */
  examined: string[];
  /** The last commit that no agent had a hand in. */
  start: Frozen;
  /** The number of the latest attempt that it holds. */
  lastLanded?: number;
  /** What `prepare` changed, from one commit to the other. */
  prepared?: [Commit, Commit];
  merging?: Merging;
  /** The latest merge into the user's branch. */
  merged?: EventOf<"merged">;
  /** The run's first evidence. */
  baseline?: Measurement;
  /** A baseline has been held against the user's checkout, which is done once. */
  isCompared?: boolean;
  brought: Brought;
  learned: Record<"defining" | "static" | "searches" | "rewritten", Set<string>>;
  outage?: Outage;
  /** Check name to the tests that flipped. */
  flaky: Map<string, Set<string>>;
  /** Checks that have failed beside others and passed by themselves. */
  alone: Set<string>;
  /** For each number, how often it was measured again on the same files, and the furthest that it came out. */
  noise: Map<string, { samples: number; spread: number }>;
}

const at = ({ commit, tree }: Commit): Pick<Branch, "head" | "frozen" | "start"> => ({
  head: { commit, tree, shape: NO_SHAPE },
  frozen: [{ commit, tree }],
  start: { commit, tree },
});

export function newBranch(base: Commit): Branch {
  const learned = {
    defining: new Set<string>(),
    static: new Set<string>(),
    searches: new Set<string>(),
    rewritten: new Set<string>(),
  };
  const brought = { files: [], beside: [] };
  return { ...at(base), examined: [], brought, learned, flaky: new Map(), alone: new Set(), noise: new Map() };
}

function unmeasured({ commit, tree, shape, measurement, earlier, waits }: Head): Head {
  return { commit, tree, shape, waits, earlier: measurement ?? earlier };
}

function land(branch: Branch, { n, judged }: JudgedAttempt): void {
  branch.lastLanded = n;
  const { commit, tree, shape, measurement, frozen = branch.frozen } = judged;
  const tip = lessWaitingWork(branch.head);
  const why = measurement?.unready;
  branch.head = { commit, tree, shape, measurement, waits: why && { tip, why } };
  branch.frozen = frozen.map((it) => (it.tree === tree ? { measurement, ...it } : it));
}

function measure(branch: Branch, { measurement, learned, again }: EventOf<"measured">): void {
  const [{ waits }, why] = [branch.head, measurement.unready];
  Object.assign(branch.head, {
    measurement,
    confirmed: again,
    earlier: undefined,
    waits: waits && why && { ...waits, why },
  });
  branch.baseline ??= measurement;
  branch.isCompared = true;
  for (const it of [branch.start, ...branch.frozen]) if (it.tree === branch.head.tree) it.measurement ??= measurement;
  for (const kind of ["defining", "static", "searches", "rewritten"] as const) {
    for (const name of learned[kind] ?? []) branch.learned[kind].add(name);
  }
}

function forgetBaseline(branch: Branch): void {
  branch.baseline = undefined;
  for (const it of [branch.head, branch.start, ...branch.frozen]) it.measurement = undefined;
}

function move(branch: Branch, event: EventOf<"moved">): void {
  if (event.why === "prepare") branch.prepared = [branch.head, event.to];
  if (event.why === "tick" || event.why === "tasks") branch.head = { ...unmeasured(branch.head), ...event.to };
  else if (event.why === "merging") Object.assign(branch, at(event.to), { start: event.start, frozen: event.frozen });
  else if ("frozen" in event)
    Object.assign(branch, { head: { ...at(event.to).head, waits: branch.head.waits }, frozen: event.frozen });
  else if (event.why === "merged")
    branch.head = { ...(event.isGreen ? branch.head : unmeasured(branch.head)), ...event.to, waits: undefined };
  else if (event.why === "follow-up") branch.start = { ...event.to, measurement: branch.head.measurement };
  // A person may remove tests, and so may `prepare`.
  else Object.assign(branch, at(event.to));
}

function shelve({ waits, ...head }: Head, { type, to }: EventOf<"shelved" | "unshelved">): Head {
  if (!waits) return head;
  return type === "shelved"
    ? { ...head, waits: { ...waits, tip: { ...waits.tip, ...to }, isShelved: true } }
    : { ...head, ...to, waits: { ...waits, isShelved: false } };
}

export function reduceBranch(branch: Branch, event: Event, state: State): void {
  const { attempts } = state;
  // Its cause may have been mended since.
  if (event.type === "resumed" && branch.outage) branch.head = unmeasured(branch.head);
  branch.outage = outageAfter(branch.outage, event, state);
  branch.merging = mergingAfter(event, state);
  switch (event.type) {
    case "merged":
      branch.merged = event;
      return;
    case "goal":
      branch.head = unmeasured(branch.head);
      branch.frozen = event.freeze?.frozen ?? branch.frozen;
      branch.examined = [...branch.examined, ...(event.freeze?.files ?? [])];
      return;
    case "brought":
      branch.brought = withBrought(branch.brought, event);
      return;
    case "measured":
      return measure(branch, event);
    case "moved":
      return move(branch, event);
    case "shelved":
    case "unshelved":
      branch.head = shelve(branch.head, event);
      return;
    case "detected":
      if (event.checks.length > 0) branch.head = unmeasured(branch.head);
      branch.frozen = event.frozen ?? branch.frozen;
      return;
    case "withdrawn":
      return forgetBaseline(branch);
    case "sampled": {
      const { samples = 0, spread = 0 } = branch.noise.get(event.check) ?? {};
      branch.noise.set(event.check, { samples: samples + 1, spread: Math.max(spread, event.by) });
      return;
    }
    case "flipped":
      branch.flaky.set(event.check, new Set([...(branch.flaky.get(event.check) ?? []), ...event.tests]));
      if (event.alone) branch.alone.add(event.check);
      return;
    case "settled": {
      const attempt = settledBy(event, attempts);
      if (attempt?.landed) land(branch, attempt);
      return;
    }
    default: {
      const reset = resetBy(event, attempts);
      if (!reset) return;
      const { frozen, start, examined, lastLanded, merging } = reset.before.surroundings;
      Object.assign(branch, { head: reset.before.head, frozen, start, examined, lastLanded, merging });
      if (reset.after?.landed) land(branch, reset.after);
      branch.head = unmeasured(branch.head);
    }
  }
}
