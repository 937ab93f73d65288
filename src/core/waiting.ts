// What only a person can settle.
import type { EventOf } from "./events.ts";
import type { State } from "./state.ts";
import type { Proposal } from "./state/people.ts";

export type Item = Pick<EventOf<"reviewed">, "of" | "id">;

const openProposals = ({ people }: State): Proposal[] => people.proposals.filter(({ status }) => status === "open");

/** The work that nothing proves. */
export function doubtsOf({ plan }: State): { tasks: string[]; goal?: string } {
  const tasks = [...plan.tasks.values()].filter(({ status }) => status === "unproved").map(({ id }) => id);
  return { tasks, goal: plan.conclusion?.approved ? undefined : plan.conclusion?.doubt };
}

/** All that waits for a person, but a held commit. */
export function waitingItems(state: State): Item[] {
  const { tasks, goal } = doubtsOf(state);
  return [
    ...openProposals(state).map(({ id }): Item => ({ of: "proposal", id })),
    ...tasks.map((id): Item => ({ of: "task", id })),
    ...(goal && state.plan.conclusion?.approved === undefined ? [{ of: "goal", id: "goal" } as const] : []),
  ];
}
