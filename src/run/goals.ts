// A run as a series of goals: passing checks, red first, a goal that an examiner closes, or a task list.
import { haltedBy } from "../core/decide.ts";
import type { Ending, Goal } from "../core/events.ts";
import { currentFollowUp, followUpPrefix } from "../core/follow-ups.ts";
import { DEFAULT_GOAL } from "../core/settings.ts";
import { provedSince } from "./achievement.ts";
import { mendMerge } from "./bring-in.ts";
import type { Run } from "./run.ts";
import { workThrough } from "./tasks.ts";
import { examinationOf, MET, NO_CHECKS, redThenGreen, toward } from "./toward.ts";
import { startFromWaitingFix } from "./waiting-fix.ts";

const MOST_EXAMINATIONS = 3;

async function untilChecks(run: Run): Promise<Ending> {
  const { state } = run;
  const goal: Goal = { id: "goal", kind: "work", until: "checks" };
  if (state.settings.redFirst) return redThenGreen(run, goal);
  const cutShort = await startFromWaitingFix(run);
  if (cutShort) return cutShort;
  const second: Goal = { ...goal, id: "red first" };
  if (!state.plan.goals.has(`${second.id}: tests`)) {
    const ending = await toward(run, goal);
    const offer = ending.outcome === "already-green" && state.settings.goal !== DEFAULT_GOAL && run.ask;
    if (!offer || !(await offer("The checks already pass. Have the agent write failing tests for the goal first?")))
      return ending;
  }
  return redThenGreen(run, second);
}

/** Records what proves the goal. `doubt` is a reason, known already, why that is not enough. */
async function conclude(run: Run, doubt?: string): Promise<void> {
  const { plan, branch } = run.state;
  if (plan.conclusion) return;
  const lines = plan.checks.filter(({ agentWritten }) => agentWritten);
  const { provedBy } = await provedSince(run, branch.start, lines);
  const worked = run.state.attempts.some(({ goal, landed, takenBack }) => goal.kind === "work" && landed && !takenBack);
  const unproved = worked
    ? "No test or check fails on the starting code and passes now, so nothing proves the goal."
    : "The workers changed nothing, and the examiner found nothing missing. The goal may have been met already.";
  run.journal.append({
    type: "concluded",
    goal: plan.goal.id,
    provedBy,
    doubt: doubt ?? (provedBy.length > 0 ? undefined : unproved),
  });
}

/** Workers and an examiner take turns, until the examiner finds nothing. Each round's goals are named after it. */
async function untilGoal(run: Run, prefix = ""): Promise<Ending> {
  const { plan, attempts } = run.state;
  let faulted = 0;
  let needsWorker = true;
  for (let round = 1; ; round++) {
    const named = (step: string): string => `${prefix}${step} ${round}`;
    const [working, examining, closing] = [named("work"), named("examination"), named("closing")];
    const worked = needsWorker ? await toward(run, { id: working, kind: "work", until: "goal" }) : undefined;
    if (worked && worked.outcome !== "done") return worked;
    const examined = await toward(run, { id: examining, kind: "examine", goes: "last" });
    if (examined.outcome !== "done") return examined;

    const examination = examinationOf(run, examining);
    const found = examination?.judged.found?.length ?? 0;
    faulted += Number(found > 0);
    const isLastChance = found > 0 && faulted % MOST_EXAMINATIONS === 0;
    needsWorker = true;
    if (found > 0 && !isLastChance) continue;

    const closed = await toward(run, { id: closing, kind: "work", until: "checks" });
    if (closed.outcome !== "done") return closed;
    // The examiner has not seen what was done since, as when the linter objected to its tests.
    const isUnseen = !isLastChance && attempts.some(({ goal }) => goal.id === closing);
    const wentOn = plan.goal.id !== closing;
    needsWorker = wentOn ? plan.goals.has(`${prefix}work ${round + 1}`) : !isUnseen;
    if (wentOn || isUnseen || plan.conclusion?.approved === false) continue;
    if (plan.checks.length === 0) {
      // A resume has the workers go on, once.
      if (run.state.budget.justResumed) continue;
      return NO_CHECKS;
    }
    const stillFaulted = `Examination ${round} still found failures. They are mended, but nobody has looked for more.`;
    await conclude(run, isLastChance ? stillFaulted : examination ? undefined : "No examination ended normally.");
    return closed;
  }
}

function firstGoal(run: Run): Promise<Ending> {
  const { tasksFile, until, redFirst } = run.state.settings;
  if (tasksFile) return workThrough(run, tasksFile);
  return until === "goal" && !redFirst ? untilGoal(run) : untilChecks(run);
}

/** A merge that waits to be mended, the first goal, and then each follow-up, from the branch as it then is. */
async function inTurn(run: Run): Promise<Ending> {
  const { plan, branch } = run.state;
  const mended = branch.merging && (await mendMerge(run));
  if (mended && mended.outcome !== "done") return mended;
  const current = currentFollowUp(run.state);
  const owesTasks = plan.listed.some(({ id }) => !plan.tasks.has(id));
  let ending = current === 0 || owesTasks ? await firstGoal(run) : MET;
  for (let n = Math.max(1, current); n <= plan.followUps.length; n++) {
    if (ending.outcome !== "done" && ending.outcome !== "already-green") break;
    const { commit, tree } = branch.head;
    if (n > current) run.journal.append({ type: "moved", why: "follow-up", to: { commit, tree } });
    ending = await untilGoal(run, followUpPrefix(n));
  }
  return ending;
}

export async function pursue(run: Run): Promise<Ending> {
  try {
    return await inTurn(run);
  } catch (error) {
    // A halt in an experiment between two goals is one like any other.
    const { halt } = run.control;
    const ending = halt.aborted && error === halt.reason ? haltedBy(run.state, run.control.now()) : undefined;
    if (!ending) throw error;
    return ending;
  }
}
