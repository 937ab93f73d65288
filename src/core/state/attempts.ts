// The record of each attempt.
import type { Judged, Returned } from "../attempt-record.ts";
import type { Commit, Event, EventOf, Goal } from "../events.ts";
import type { Check } from "../settings.ts";
import { noSpend, type Spend } from "../spend.ts";
import type { State } from "../state.ts";
import type { Branch, Head } from "./branch.ts";
import type { Proposal } from "./people.ts";

export interface Attempt {
  n: number;
  iteration: number;
  rung: number;
  slot: number;
  agent: string;
  goal: Goal;
  from: Commit;
  /** The branch when it started, and what else going back to it restores. */
  head: Head;
  surroundings: Pick<Branch, "frozen" | "start" | "examined" | "lastLanded" | "merging"> & {
    checks: Check[];
    proposals: Proposal[];
    goals: number;
    tasks: number;
  };
  at: string;
  ms: number;
  spend: Spend;
  returned?: Returned;
  judged?: Judged;
  /** It began in this lane. Once it has joined the branch, `left` is its work as it left it. */
  lane?: { number: number; left?: Commit; conflicts?: string[] };
  landed: boolean;
  /** It had landed, and `resume --from` went back to before it. */
  takenBack?: boolean;
  /** `resume --drop` undid it, when this many attempts had been made. */
  droppedAfter?: number;
}

export type JudgedAttempt = Attempt & { returned: Returned; judged: Judged };

export function isJudged(attempt: Attempt): attempt is JudgedAttempt {
  return attempt.returned !== undefined && attempt.judged !== undefined;
}

export const isOnBranch = ({ landed, takenBack }: Attempt): boolean => landed && !takenBack;

/** It examines what workers have done, as a part of their iteration. */
export const isLastExaminer = (goal: Goal): boolean => goal.kind === "examine" && goal.goes === "last";

/** Its agent did not get a fair chance, so what it failed to do or report says nothing about it. */
export function wasCutShort({ returned }: Attempt): boolean {
  return !["finished", "failed", "timeout", "rut"].includes(returned?.stop.kind ?? "");
}

/** What stopped its agent would stop the next one too. */
export function wasTurnedAway({ returned }: Attempt): boolean {
  const { kind, ceiling } = returned?.stop ?? {};
  return kind === "limited" || kind === "broken" || (kind === "ceiling" && ceiling !== "time");
}

/** It was cut off before it changed anything, so the attempt before it is still the one to learn from. */
export function saysNothing(attempt: JudgedAttempt): boolean {
  const { returned, from, landed } = attempt;
  return wasCutShort(attempt) && returned.tree === from.tree && !returned.blocked && !landed;
}

/** `BLOCKED` beside an edit that became a proposal is that proposal's reason, and no surrender. */
export function gaveUp({ returned, judged }: Attempt): string | undefined {
  return judged?.overruled?.reason === returned?.blocked ? undefined : returned?.blocked;
}

/** The attempt that an iteration settled on. */
export function settledBy(event: Event, attempts: readonly Attempt[]): JudgedAttempt | undefined {
  const attempt = event.type === "settled" ? attempts[event.n - 1] : undefined;
  return attempt && isJudged(attempt) ? attempt : undefined;
}

/** Where `resume --from` goes: to how things stood when `before` was launched, and then past `after`. */
export function resetBy(
  event: Event,
  attempts: readonly Attempt[],
): { before: Attempt; after?: JudgedAttempt } | undefined {
  if (event.type !== "reset") return undefined;
  // Of attempts in lanes, the first to start need not be the first to be judged.
  const isFirst = ({ lane, surroundings }: Attempt): boolean => !lane || (!!lane.left && !surroundings.lastLanded);
  const before = event.n > 0 ? attempts[event.n - 1] : (attempts.find(isFirst) ?? attempts[0]);
  return before && { before, after: event.n > 0 && isJudged(before) ? before : undefined };
}

/** The work under way is left behind: there is a new goal, or the branch is somewhere else. */
export function startsAfresh(event: Event, attempts: readonly Attempt[]): boolean {
  return event.type === "goal" || event.type === "moved" || resetBy(event, attempts) !== undefined;
}

export function droppedBy(event: Event, attempts: readonly Attempt[]): Attempt | undefined {
  return event.type === "moved" && event.why === "drop" ? attempts[event.dropped - 1] : undefined;
}

/** What stays is attempt `n`, and those that it was built on. */
function takeBack(attempts: readonly Attempt[], n: number | undefined): void {
  for (const attempt of attempts) attempt.takenBack = attempt.landed;
  for (let kept = attempts[(n ?? 0) - 1]; kept; kept = attempts[(kept.surroundings.lastLanded ?? 0) - 1])
    kept.takenBack = (n ?? 0) > (kept.droppedAfter ?? Infinity);
}

function standing({ plan, branch, people }: State): Pick<Attempt, "goal" | "head" | "surroundings"> {
  const { head, frozen, start, examined, lastLanded, merging } = branch;
  const lists = { checks: plan.checks, proposals: people.proposals, goals: plan.goals.size, tasks: plan.tasks.size };
  return { goal: plan.goal, head, surroundings: { frozen, start, examined, lastLanded, merging, ...lists } };
}

/** From here on it is as if it had been made in the run's own workspace, on the branch as it is now. */
function join(attempt: Attempt, { commit, tree, conflicts, notes, leftOut }: EventOf<"joined">, state: State): void {
  const { returned, lane } = attempt;
  if (!returned || !lane) return;
  const { head } = state.branch;
  // A repair that changed nothing brings only the work that it was given.
  const from = returned.tree === attempt.from.tree ? { commit, tree } : { commit: head.commit, tree: head.tree };
  Object.assign(attempt, standing(state), { slot: 0, from });
  attempt.lane = { ...lane, left: { commit: returned.commit, tree: returned.tree }, conflicts };
  attempt.returned = { ...returned, commit, tree, notes, leftOut };
}

export function reduceAttempts(attempts: Attempt[], event: Event, state: State): void {
  if (event.type === "launched") {
    const { n, iteration, rung, slot, agent, from, at, ms, ahead } = event;
    const where = { ...standing(state), from, ...(ahead && { goal: ahead, lane: { number: slot } }) };
    attempts.push({ n, iteration, rung, slot, agent, at, ms, ...where, spend: noSpend(), landed: false });
  }
  const dropped = droppedBy(event, attempts);
  if (dropped) Object.assign(dropped, { takenBack: true, droppedAfter: attempts.length });
  const reset = resetBy(event, attempts);
  if (reset) takeBack(attempts, reset.after?.landed ? reset.after.n : reset.before.surroundings.lastLanded);
  const attempt = "n" in event ? attempts[event.n - 1] : undefined;
  if (!attempt) return;
  if (event.type === "returned") attempt.returned = event;
  if (event.type === "joined") join(attempt, event, state);
  if (event.type === "judged") attempt.judged = event;
  if (event.type === "settled") attempt.landed = event.lands && isJudged(attempt);
}
