import type { Verdict } from "./attempt-record.ts";
import { totals } from "./ceilings.ts";
import type { Ending, Outcome } from "./events.ts";
import { nameInCheck } from "./failures.ts";
import type { CheckSummary } from "./measurement.ts";
import { type Attempt, branchOf, gaveUp, isJudged, isLastExaminer, isOnBranch, type State } from "./state.ts";
import { tipOf } from "./state/merging.ts";
import type { Proposal } from "./state/people.ts";

/** What `--json` prints and `run()` returns. Totals cover the whole run, resumes included. */
export interface RunResult {
  run: string;
  outcome: Outcome;
  reason: string;
  /** Null when the checks already passed, as no branch is kept then. */
  branch: string | null;
  commit: string;
  iterations: number;
  /** Null when unknown. */
  costUsd: number | null;
  /** The dollars are list price for work that a subscription covers. */
  costEstimated: boolean;
  tokens: number | null;
  elapsedMs: number;
  checks: (Pick<CheckSummary, "name" | "status" | "passed" | "failed" | "skipped" | "value"> & {
    agentWritten?: boolean;
  })[];
  attempts: {
    n: number;
    role: "work" | "examine";
    commit: string | null;
    verdict: Verdict | "unjudged";
    reason: string;
    landed: boolean;
    lane?: number;
  }[];
  /** How often the agent claimed to be done, and how often the checks disagreed. */
  claims: { made: number; refuted: number };
  flaky: { check: string; test: string }[];
  /** For the reviewer: existing tests that were edited, new suppression comments, and tests written red-first. */
  editedTests: string[];
  suppressions: string[];
  agentWrittenTests: string[];
  /** Also for the reviewer: files that define a check, names that the tests followed, and tests that are gone or retitled. */
  changedSettings: string[];
  renames: string[];
  lostTests: string[];
  /** Changes to protected files that only a person can accept. */
  proposals: { id: string; reason: string; files: string[]; tests: string[]; status: Proposal["status"] }[];
  tasks: {
    id: string;
    title: string;
    status: "done" | "unproved" | "set-aside";
    reason?: string;
    provedBy?: string[];
  }[];
  /** How many are neither done nor set aside. The unproved ones count. */
  tasksLeft: number;
  /** What fails on the starting code and passes now, where an examiner closed the goal. */
  provedBy: string[];
  /** The last reason that a worker gave for being blocked. */
  blocked?: string;
  /** The commit that waits for `pawl approve`. */
  holds?: string;
  /** With `push`, when the work did not reach the remote. The exit status is then 1. */
  unpushed?: true;
  notices: string[];
}

/** The id of the one task that no list has: mending what its examiner found. */
export const FINDINGS_TASK = "(examination)";

const EXIT_CODES: Record<Outcome, number> = {
  done: 0,
  "already-green": 0,
  broken: 1,
  ceiling: 3,
  stuck: 4,
  "needs-person": 5,
  interrupted: 130,
};

export const REFUSED = 2;

/** Work that was to be pushed and was not may be lost with its machine, whatever the outcome. */
export function exitCode({ outcome, signal }: Ending, unpushed = false): number {
  if (unpushed && outcome !== "interrupted") return EXIT_CODES.broken;
  return signal === "SIGTERM" ? 143 : EXIT_CODES[outcome];
}

/** It claimed DONE, and the checks or the examiner that followed it showed otherwise. */
export function isRefuted({ n, returned, judged, goal }: Attempt, attempts: readonly Attempt[]): boolean {
  if (!returned?.claimedDone || goal.kind === "examine") return false;
  if (judged?.measurement?.open) return true;
  const next = attempts[n]; // Attempts are numbered from 1.
  const examiner = goal.kind === "work" && next && isLastExaminer(next.goal) ? next : undefined;
  return Boolean(examiner?.judged?.found?.length);
}

function checksOf({ plan, branch: { head } }: State, outcome: Outcome): RunResult["checks"] {
  const written = new Set(plan.checks.filter(({ agentWritten }) => agentWritten).map(({ name }) => name));
  const measurement = head.measurement ?? (outcome === "done" ? head.earlier : undefined);
  return (measurement?.checks ?? []).map(({ name, status, passed, failed, skipped, value }) => {
    return { name, status, passed, failed, skipped, value, agentWritten: written.has(name) || undefined };
  });
}

function attemptOf({ n, goal, judged, returned, landed, takenBack, lane }: Attempt): RunResult["attempts"][number] {
  return {
    n,
    role: goal.kind === "examine" ? "examine" : "work",
    commit: (judged ?? returned)?.commit ?? null,
    verdict: judged?.verdict ?? "unjudged",
    reason: judged?.reason ?? "It was stopped before the checks ran; `pawl resume` judges it.",
    landed: landed && !takenBack,
    lane: lane?.number,
  };
}

export function resultOf(state: State, { outcome, reason, holds }: Ending): RunResult {
  const judged = state.attempts.filter(isJudged);
  const landed = judged.filter(isOnBranch);
  const claims = judged.filter(({ returned, goal }) => returned.claimedDone && goal.kind !== "examine");
  const union = (lists: string[][]): string[] => [...new Set(lists.flat())];
  const worked = [...state.plan.tasks.values()].filter(
    ({ id, status }) => status !== "unproved" && id !== FINDINGS_TASK,
  );
  const blocked = judged.findLast((it) => it.goal.kind !== "examine" && gaveUp(it));
  return {
    run: state.run,
    outcome,
    reason,
    branch: outcome === "already-green" ? null : branchOf(state.run),
    commit: tipOf(state).commit,
    iterations: state.work.iterations,
    ...totals(state),
    costEstimated: state.budget.spend.estimated,
    elapsedMs: state.elapsedMs,
    checks: checksOf(state, outcome),
    attempts: state.attempts.map(attemptOf),
    claims: {
      made: claims.length,
      refuted: claims.filter((it) => isRefuted(it, state.attempts)).length,
    },
    flaky: [...state.branch.flaky].flatMap(([check, tests]) => [...tests].map((test) => ({ check, test }))),
    editedTests: union(landed.map(({ judged }) => judged.editedTests)),
    suppressions: union(landed.map(({ judged }) => judged.suppressions)),
    agentWrittenTests: union(landed.filter(({ goal }) => goal.kind === "examine").map(({ judged }) => judged.files)),
    changedSettings: union(landed.map(({ judged }) => judged.changedSettings ?? [])),
    renames: union(landed.map(({ judged }) => judged.renames ?? [])),
    lostTests: union(landed.map(({ judged }) => judged.lostTests ?? [])),
    proposals: state.people.proposals.map(({ id, reason, files, failures, status }) => {
      return { id, reason, files, tests: failures.map(nameInCheck), status };
    }),
    tasks: [...state.plan.tasks.values()].map(({ id, title, status, reason, provedBy }) => ({
      id,
      title,
      status,
      reason,
      provedBy,
    })),
    tasksLeft: Math.max(0, state.plan.listed.length - worked.length),
    provedBy: state.plan.conclusion?.provedBy ?? [],
    blocked: blocked?.returned.blocked,
    holds,
    unpushed: state.people.unpushed || undefined,
    notices: state.people.notices,
  };
}
