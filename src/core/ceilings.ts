import type { Amount } from "./agent.ts";
import type { Ceiling } from "./attempt-record.ts";
import { formatDuration } from "./duration.ts";
import type { Ending } from "./events.ts";
import type { Limits, Settings } from "./settings.ts";
import { type State, wasTurnedAway } from "./state.ts";
import { dollars, plural } from "./text.ts";

export const DEFAULT_LIMITS: Limits = {
  iterations: 20,
  stalls: 8,
  time: 8 * 3_600_000,
  attempt: 1_800_000,
  check: 1_800_000,
};
const DEFAULT_COST = 20;

/** Unless the user set one, the ceiling leaves two iterations for each task, and a few to close the list. */
export function withRoomFor(tasks: number, { limits, detected }: Settings): Limits {
  return detected.includes("iterations")
    ? { ...limits, iterations: Math.max(limits.iterations, 2 * tasks + 4) }
    : limits;
}

export function ceilingsOf({
  iterations,
  time,
  cost = DEFAULT_COST,
  tokens = Infinity,
}: Limits): Record<Ceiling, number> {
  return { iterations, time, cost, tokens };
}

export function unspent({ settings, budget: { spend } }: State): Amount {
  const { cost, tokens } = ceilingsOf(settings.limits);
  return { costUsd: cost - spend.costUsd - spend.assumedUsd, tokens: tokens - spend.tokens };
}

export function spentCeiling(state: State): Ceiling | undefined {
  const left = unspent(state);
  if (left.costUsd <= 0) return "cost";
  return left.tokens <= 0 ? "tokens" : undefined;
}

export function atCeiling(ceiling: Ceiling, limits: Limits): Ending {
  const limit = ceilingsOf(limits)[ceiling];
  const amount = {
    iterations: plural(limit, "iteration"),
    time: formatDuration(limit),
    cost: dollars(limit),
    tokens: plural(limit, "token"),
  }[ceiling];
  return { outcome: "ceiling", ceiling, reason: `${ceiling}: reached the ceiling of ${amount}` };
}

/** Whether an agent has shown that it leaves this unreported. Silence counts once it has finished an attempt. */
function unreported(state: State, agent: string, what: "cost" | "tokens", finished: boolean): boolean {
  const spend = state.budget.byAgent.get(agent);
  if (what === "tokens") return finished && !spend?.tokens;
  return spend?.unpriced === true || (finished && !spend?.priced);
}

/** Why a ceiling that the user set cannot be held with this agent. */
export function unmeasurable(state: State, agent: string, finished: boolean): string | undefined {
  const what = (["cost", "tokens"] as const).find(
    (ceiling) => state.settings.limits[ceiling] !== undefined && unreported(state, agent, ceiling, finished),
  );
  if (!what) return undefined;
  return (
    `The ${what} ceiling cannot be held: ${agent} does not report its ${what}. Have a command print lines such as ` +
    `{"type":"usage","costUsd":0.12,"inputTokens":900,"outputTokens":80}, give the model's price under "prices", or drop the ceiling.`
  );
}

/** The run's totals; null where some agent's share is unknown. */
export function totals(state: State): { costUsd: number | null; tokens: number | null } {
  const worked = state.attempts.filter((it) => it.spend.unpriced || it.spend.priced || !wasTurnedAway(it));
  const agents = [...new Set(worked.map(({ agent }) => agent))];
  const known = (what: "cost" | "tokens"): boolean => !agents.some((agent) => unreported(state, agent, what, true));
  return {
    costUsd: known("cost") ? state.budget.spend.costUsd : null,
    tokens: known("tokens") ? state.budget.spend.tokens : null,
  };
}
