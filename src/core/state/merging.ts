// Other work that is being brought into the branch. Until the result is proved, the branch's ref stays where it was.
import type { Event, Frozen, Incoming } from "../events.ts";
import type { State } from "../state.ts";
import type { Head } from "./branch.ts";
import type { Plan } from "./plan.ts";

export interface Merging extends Incoming {
  /** The branch before it. */
  tip: Head;
  frozen: Frozen[];
  /** How many attempts had been made by then. */
  attempts: number;
  /** What the run goes back to afterwards. */
  plan: Pick<Plan, "goal" | "checks" | "conclusion">;
}

/** The head, or what came before the work that waits off the branch. */
export const lessWaitingWork = (head: Head): Head => head.waits?.tip ?? head;

/** What the branch's ref holds. */
export function tipOf({ branch }: State): Head {
  return lessWaitingWork(branch.merging?.tip ?? branch.head);
}

/** A person's own commit on the branch ends it too, as the result would lack that commit. */
export const endsMerging = (event: Event): boolean =>
  event.type === "moved" && (event.why === "merged" || event.why === "person");

/** One that replaces an earlier try, as when the base has moved again, starts from where that one did. */
export function mergingAfter(event: Event, { branch, plan, attempts }: State): Merging | undefined {
  if (event.type !== "moved" || event.why !== "merging") return endsMerging(event) ? undefined : branch.merging;
  const { goal, checks, conclusion } = plan;
  const before = branch.merging ?? { tip: branch.head, frozen: branch.frozen, plan: { goal, checks, conclusion } };
  return { ...before, ...event.incoming, attempts: attempts.length };
}
