// What every view says about a run. Its texts come from agents, tests and users: each view makes them safe for its medium.
import type { Ceiling, Verdict } from "../core/attempt-record.ts";
import { formatDuration } from "../core/duration.ts";
import type { Ending, Outcome } from "../core/events.ts";
import type { CheckFailure } from "../core/evidence.ts";
import { byCause, nameOf } from "../core/failures.ts";
import type { CheckSummary } from "../core/measurement.ts";
import { isRefuted, resultOf, type RunResult } from "../core/result.ts";
import { type Attempt, gaveUp, isLastExaminer, isOnBranch, type State } from "../core/state.ts";
import type { Proposal } from "../core/state/people.ts";
import { dollars, grouped, oneLine, plural, some } from "../core/text.ts";
import { EvidenceStore } from "../store/evidence.ts";
import type { RunFolder } from "../store/folder.ts";
import { failedMerge } from "./merging.ts";

export type Standing = Outcome | "live" | "elsewhere" | "crashed";
export type Tone = "good" | "bad" | "warn" | "dim" | "strong";

export const STANDINGS: Record<Standing, [title: string, tone: Tone]> = {
  done: ["Done", "good"],
  "already-green": ["Nothing done", "warn"],
  broken: ["Broken", "bad"],
  ceiling: ["Ceiling", "warn"],
  stuck: ["Stuck", "bad"],
  "needs-person": ["Needs you", "warn"],
  interrupted: ["Interrupted", "warn"],
  live: ["Running", "strong"],
  elsewhere: ["Elsewhere", "strong"],
  crashed: ["Crashed", "bad"],
};

export const TONES: Record<Verdict | "unjudged" | CheckSummary["status"], Tone> = {
  accepted: "good",
  regressed: "bad",
  refused: "bad",
  repeat: "warn",
  unchanged: "dim",
  cancelled: "dim",
  unjudged: "dim",
  passed: "good",
  failed: "bad",
  unrun: "warn",
};

export const AMOUNTS: Record<Ceiling, (amount: number) => string> = {
  iterations: String,
  time: formatDuration,
  cost: dollars,
  tokens: grouped,
};

export const short = (commit: string): string => commit.slice(0, 8);

export type Status = Omit<RunResult, "outcome"> & { outcome: Standing; knownCostUsd?: number };

export function statusOf(state: State, live: boolean, ending = state.ended): Status {
  const status = standingOf(state, live, ending);
  return { ...status, knownCostUsd: (status.costUsd === null && state.budget.spend.costUsd) || undefined };
}

/** A run with no ending is live, or else has crashed. */
function standingOf(state: State, live: boolean, ending?: Ending): Status {
  if (ending?.outcome === "done" && state.branch.merging) {
    const reason = failedMerge(state) ?? `The merge with ${state.branch.merging.name} is not proved yet.`;
    return resultOf(state, { outcome: "needs-person", reason });
  }
  if (ending) return resultOf(state, ending);
  const reason = live
    ? (state.people.waiting?.reason ?? "The run has not ended.")
    : "Its process is gone and recorded no ending. The work and the spend are kept.";
  return { ...resultOf(state, { outcome: "interrupted", reason }), outcome: live ? "live" : "crashed" };
}

export function tally({ status, passed, failed, skipped, value }: RunResult["checks"][number]): string {
  if (status === "unrun") return "did not run";
  if (value !== undefined) return `${status}, at ${value}`;
  const counts = Object.entries({ failed, passed, skipped }).filter(([, count]) => count > 0);
  if (failed <= 1 && passed + skipped === 0) return status;
  return counts.map(([what, count]) => `${AMOUNTS.tokens(count)} ${what}`).join(", ");
}

export function costOf(status: Pick<Status, "costUsd" | "costEstimated" | "knownCostUsd">): string {
  const { costUsd, costEstimated, knownCostUsd } = status;
  if (knownCostUsd) return `at least ${dollars(knownCostUsd)}`;
  return costUsd === null ? "cost unknown" : `${dollars(costUsd)}${costEstimated ? " at list price" : ""}`;
}

export function describeSpend(status: Status): string {
  const { iterations, elapsedMs, tokens } = status;
  const parts = [plural(iterations, "iteration"), formatDuration(elapsedMs), costOf(status)];
  return [...parts, ...(tokens ? [plural(tokens, "token")] : [])].join(" · ");
}

/** The distance between what the agent said and what the checks found. */
export function describeClaims({ claims: { made, refuted } }: Status): string {
  if (made === 0) return "The agent never claimed to be done.";
  const times = made === 1 ? "once" : plural(made, "time");
  return `The agent claimed to be done ${times}; the checks refuted ${refuted || "none"}.`;
}

/** Why an attempt got its verdict. */
export function reasonOf(attempt: Attempt): string {
  const { judged } = attempt;
  const parts = [
    judged?.reason ?? "The checks have not run on it.",
    isRefuted(attempt, []) && "It falsely claimed DONE.",
    gaveUp(attempt) && `It gave up: ${gaveUp(attempt)}`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** An attempt's reason, after what it changed. */
export function storyOf(attempt: Attempt): string {
  const what = attempt.returned?.summary ?? some(attempt.judged?.files ?? []);
  return `${what ? `(${oneLine(what, 100)}) ` : ""}${reasonOf(attempt)}`;
}

export function describeProposal({ id, status, reason, cause, files }: Proposal): string {
  const sentence = /[.!?]$/.test(reason) ? reason : `${reason}.`;
  const where = files.length > 0 ? ` In ${some(files)}.` : "";
  return `${id}, ${status}: ${sentence} ${cause}${where}`;
}

/** What the last examiner wrote for the reviewer. It decides nothing. */
export function examinersNotes({ attempts }: State): string {
  return attempts.findLast((it) => isLastExaminer(it.goal) && isOnBranch(it))?.returned?.notes ?? "";
}

/** What shows that the work is done: each failed before it, and passes now. */
export function proofsOf({ provedBy, tasks }: Status): string[] {
  return [...new Set([...provedBy, ...tasks.flatMap((task) => task.provedBy ?? [])])];
}

function withReason({ id, title, reason }: Status["tasks"][number]): string {
  return `${id === title ? id : `${title} (${id})`}: ${reason}`;
}

/** What a reviewer should look at, as a title and its items. */
export function concerns(state: State, status: Status): [string, string[]][] {
  const undone = state.attempts
    .filter((it) => it.goal.kind !== "examine" && !it.takenBack)
    .flatMap(({ judged }) => judged?.undone.map(({ path }) => path) ?? []);
  const aside = status.tasks.filter((task) => task.status === "set-aside");
  const unproved = status.tasks.filter((task) => task.status === "unproved");
  const snapshot = state.base.commit !== state.origin.commit && state.branch.head.commit !== state.base.commit;
  const all: [string, string[]][] = [
    ["Tasks set aside", aside.map(withReason)],
    ["Tasks that nothing proves", unproved.map(withReason)],
    ["Tasks left", status.tasksLeft > unproved.length ? [`${status.tasksLeft - unproved.length} not done yet`] : []],
    ["Tests gone or retitled", status.lostTests],
    ["Edited tests", status.editedTests],
    ["Changed settings of the checks", status.changedSettings],
    ["Renames that the tests follow", status.renames],
    ["Tests that an examiner wrote", status.agentWrittenTests],
    ["Checks that an agent wrote", state.plan.checks.filter((check) => check.agentWritten).map(({ run }) => run)],
    ["New suppressions", status.suppressions],
    ["Flaky tests", status.flaky.map(({ check, test }) => `${check}: ${test}`)],
    ["Edits that pawl put back", [...new Set(undone)]],
    ["Uncommitted changes that the branch starts with", snapshot ? [`git show ${short(state.base.commit)}`] : []],
  ];
  return all.filter(([, items]) => items.length > 0);
}

export function describeFailure(failure: CheckFailure): string {
  const name = failure.kind === "check" ? failure.check : nameOf(failure);
  const message = oneLine(failure.message, 200);
  return message === name ? name : `${name}: ${message}`;
}

/** The first failures on the branch, one for each cause before any second, and a line that counts the rest. */
export function failuresOf(folder: RunFolder, { branch: { head } }: State, limit: number): string[] {
  const store = new EvidenceStore(folder);
  const failing = head.measurement?.checks.filter(({ failed }) => failed > 0) ?? [];
  const share = Math.max(1, Math.floor(limit / failing.length));
  const shown = failing.slice(0, limit).flatMap(({ name, evidence }) => {
    const causes = byCause(store.has(evidence) ? store.get(evidence).failures : []);
    const varied = [...causes.flatMap((group) => group.slice(0, 1)), ...causes.flatMap((group) => group.slice(1))];
    return varied.slice(0, share).map((failure) => describeFailure({ ...failure, check: name }));
  });
  const more = (head.measurement?.failing ?? 0) - shown.length;
  const rest = shown.length > 0 ? `and ${more} more` : `${plural(more, "failure")}; the evidence is on another machine`;
  return more > 0 ? [...shown, rest] : shown;
}

/** Whether the run has stopped short, so that whoever takes over needs its failures, attempts and notes. */
export function isHandOver({ outcome }: Pick<Status, "outcome">): boolean {
  return !["done", "already-green", "live", "elsewhere"].includes(outcome);
}

/** What a person who takes over should read: the attempts at the tasks that were set aside, or else all. */
export function attemptsThatFailed({ attempts, plan }: State): Attempt[] {
  const atThem = attempts.filter(({ goal }) => goal.task && plan.tasks.get(goal.task.id)?.status === "set-aside");
  return atThem.length > 0 ? atThem : attempts;
}
