// The stories of ./journal.ts, for lanes.
import type { Goal, Happening } from "../../src/core/events.ts";
import {
  attempt,
  check,
  commit,
  goal,
  measured,
  type Outline,
  returned,
  settled,
  type Story,
  unsettled,
} from "./journal.ts";

const goalOf = (id: string) => goal.task(id, check(`task ${id}`)) as Happening & { goal: Goal };

export const POSTPONED: Happening = { type: "postponed", toLane: true };

export const takenUp = (id: string): Story => [goalOf(id), measured()];

export function inLane(n: number, id: string, slot = n): Happening {
  return {
    type: "launched",
    n,
    iteration: n,
    rung: 0,
    slot,
    agent: "agent-0",
    from: commit(0),
    ahead: goalOf(id).goal,
  };
}

/** From its agent's return to the end of its iteration. `meanwhile` comes before the run takes it up. */
export function backFromLane(
  n: number,
  id: string,
  outline: Outline & { conflicts?: string[] },
  meanwhile: Story = [],
): Story {
  const { conflicts = [], idle, verdict = "accepted" } = outline;
  const joined: Happening = { type: "joined", n, ...commit(idle ? 0 : n), conflicts, leftOut: [] };
  const judged = (unsettled(n, outline) as Story[]).slice(-1);
  return [returned(n, outline), meanwhile, takenUp(id), joined, judged, settled(n, verdict === "accepted")];
}

/** An attempt that lands, and leaves one failure in the check of that name. */
export const landsFailing = (n: number, name: string): Story =>
  JSON.parse(JSON.stringify(attempt(n)).replace('"name":"test"', `"name":"${name}"`));
