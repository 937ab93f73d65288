import type { Event } from "../events.ts";
import type { CheckFailure } from "../evidence.ts";
import type { State } from "../state.ts";
import { settledBy } from "./attempts.ts";

/** Failures that came with no change to the code. Times are of the run's own clock. */
export interface Outage {
  keys: Set<string>;
  failures: CheckFailure[];
  /** When the last attempt landed, and when the branch was last measured. */
  since: number;
  lookedAt: number;
}

export function outageAfter(outage: Outage | undefined, event: Event, { attempts }: State): Outage | undefined {
  const now = { since: event.ms, lookedAt: event.ms };
  if (event.type === "outage") {
    const { keys = [], failures = [] } = outage ?? {};
    return { keys: new Set([...keys, ...event.keys]), failures: [...failures, ...event.failures], ...now };
  }
  // After a resume, what still fails is the agents' to mend.
  if (!outage || event.type === "resumed") return undefined;
  if (event.type === "measured") return event.measurement.outside ? { ...outage, lookedAt: event.ms } : undefined;
  const attempt = settledBy(event, attempts);
  if (!attempt?.landed) return outage;
  return attempt.judged.measurement?.outside ? { ...outage, ...now } : undefined;
}
