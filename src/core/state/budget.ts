// What has been spent, and what keeps an agent from spending more.
import type { Amount, Usage } from "../agent.ts";
import type { Ceiling } from "../attempt-record.ts";
import type { Event } from "../events.ts";
import { addUsage, noSpend, type Spend } from "../spend.ts";
import type { State } from "../state.ts";
import type { Attempt } from "./attempts.ts";

export interface Budget {
  spend: Spend;
  byAgent: Map<string, Spend>;
  reserved: Map<number, { n: number; amount: Amount }>;
  /** An agent found that what is left of this ceiling pays for no request. */
  exhausted?: Ceiling;
  /** Rung to the usage limit that it is waiting out. */
  limited: Map<number, { until: number; reason: string }>;
  /** Why an agent cannot run. */
  cannotRun?: string;
  /** No attempt has started since a resume, which may have changed the agent. */
  justResumed?: boolean;
}

export function newBudget(): Budget {
  return { spend: noSpend(), byAgent: new Map(), reserved: new Map(), limited: new Map() };
}

function charge(budget: Budget, attempt: Attempt | undefined, usage: Usage): void {
  const spends = [budget.spend, attempt?.spend, attempt && budget.byAgent.get(attempt.agent)];
  for (const spend of spends) if (spend) addUsage(spend, usage);
}

function resume(budget: Budget, attempts: readonly Attempt[]): void {
  // A request that was in flight at a crash may have been billed in full.
  for (const { n, amount } of budget.reserved.values()) {
    charge(budget, attempts[n - 1], { ...noSpend(), costUsd: amount.costUsd, inputTokens: amount.tokens });
  }
  budget.reserved.clear();
  budget.limited.clear();
  Object.assign(budget, { justResumed: true, cannotRun: undefined, exhausted: undefined });
}

/** Of attempts that race, only the chosen one had the whole remainder to itself, and shows that a ceiling is used up. */
function noteStop(budget: Budget, { returned, rung }: Attempt, isChosen: boolean): void {
  if (!returned) return;
  const { kind, reason = kind, until = 0, ceiling } = returned.stop;
  const isLonger = until >= (budget.limited.get(rung)?.until ?? 0);
  if (kind === "limited" && isLonger) budget.limited.set(rung, { until, reason });
  if (kind === "broken") budget.cannotRun = reason;
  if (kind === "ceiling" && ceiling !== "time" && isChosen) budget.exhausted = ceiling;
}

export function reduceBudget(budget: Budget, event: Event, { attempts, work }: State): void {
  switch (event.type) {
    case "launched":
      if (!budget.byAgent.has(event.agent)) budget.byAgent.set(event.agent, noSpend());
      budget.justResumed = false;
      break;
    case "reserved":
      budget.reserved.set(event.id, event);
      break;
    case "released":
      budget.reserved.delete(event.id);
      break;
    case "usage":
      return charge(budget, attempts[event.n - 1], event.usage);
    // A lane's work may be judged much later, or after a resume that has mended the cause.
    case "returned":
      for (const attempt of work.ahead) if (attempt.n === event.n) noteStop(budget, attempt, true);
      break;
    case "settled":
      for (const attempt of work.open) if (!attempt.lane) noteStop(budget, attempt, attempt.n === event.n);
      break;
    case "resumed":
      return resume(budget, attempts);
    default:
  }
}
