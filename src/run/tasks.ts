// A task list: one task after another, each proved by its check or by experiment, and one examination to close it.
import type { Ending, Happening, TaskNote } from "../core/events.ts";
import { TO_A_LANE } from "../core/lanes.ts";
import { FINDINGS_TASK } from "../core/result.ts";
import type { Check } from "../core/settings.ts";
import { isJudged, isOnBranch, type JudgedAttempt, type State } from "../core/state.ts";
import type { Head } from "../core/state/branch.ts";
import type { Task } from "../core/task.ts";
import { oneLine, plural, some } from "../core/text.ts";
import { provedSince } from "./achievement.ts";
import { checksFor } from "./judge-examiner.ts";
import { Lanes } from "./lanes/index.ts";
import { carryFromLane } from "./lanes/join.ts";
import { carryEvidence } from "./measure.ts";
import type { Run } from "./run.ts";
import { isOpen, takeInNewTasks, tasksOf, tickFinished } from "./task-file.ts";
import { aimOfTask, blockerOf, goalIdOf } from "./task-goal.ts";
import { examinationOf, NO_CHECKS, redThenGreen, toward } from "./toward.ts";

type Outcome = Omit<Extract<Happening, { type: "task" }>, "type" | "id" | "title">;

const FINDINGS: TaskNote = {
  id: FINDINGS_TASK,
  title: "Mend what the examiner found",
  text: "An examiner has tested the tasks of the list, and some of its checks fail. Make them pass.",
};

/** The stored evidence of what fails already, which is not a new task's business. */
function failingAt({ measurement }: Head, except?: string): string[] {
  const checks = measurement?.checks ?? [];
  return checks.filter(({ name, failed }) => failed > 0 && name !== except).map(({ evidence }) => evidence);
}

async function workOn(run: Run, task: Task): Promise<Ending> {
  const { state } = run;
  const isBack = state.work.postponed.has(goalIdOf(task.id)) && !isInTheMiddle(state);
  const id = `before task ${task.id}${isBack ? `, after ${state.plan.goals.size} goals` : ""}`;
  const before = await toward(run, { id, kind: "measure" });
  if (before.outcome !== "done") return before;
  const { goal, check } = aimOfTask(state, task);
  if (check) carryFromLane(run, goal, check);
  // The failures of its own check are this task's business.
  const tolerates = failingAt(examinationOf(run, `${goal.id}: tests`)?.head ?? state.branch.head, check?.name);
  if (!check && state.settings.redFirstTasks) return redThenGreen(run, { ...goal, tolerates, until: "checks" });
  return toward(run, { ...goal, tolerates });
}

/** The attempts that were made at the current goal since it was last taken up. */
function attemptsAtIt({ work: { taken: attempts }, plan }: State): JudgedAttempt[] {
  const from = attempts.findLastIndex(({ goal }) => goal.id !== plan.goal.id) + 1;
  return attempts
    .slice(from)
    .filter(isJudged)
    .filter(({ takenBack }) => !takenBack);
}

/** A task with no check is done if a new test or `CHECK:` fails on the code as it was before the task, and passes now. */
async function byExperiment(run: Run): Promise<Outcome> {
  const { state } = run;
  const attempts = attemptsAtIt(state);
  // Other tasks may have landed between the attempt that wrote a line and its repair.
  const all = state.work.taken.filter(({ goal, takenBack }) => goal.id === state.plan.goal.id && !takenBack);
  const lines = new Set(all.flatMap(({ returned }) => returned?.checks ?? []));
  const before = attempts[0]?.head ?? state.branch.head;
  const { provedBy, proving } = await provedSince(run, before, checksFor(state, state.plan.goal, [...lines]));
  if (provedBy.length > 0) return { status: "done", provedBy, adds: proving };
  const reason = attempts.some(isOnBranch)
    ? "No new test or CHECK fails without its work."
    : "Its worker found nothing to change.";
  return { status: "unproved", reason };
}

/** Undefined where the ending is the whole run's. */
async function outcomeOf(run: Run, id: string, { outcome, reason, holds }: Ending): Promise<Outcome | undefined> {
  const { goal } = run.state.plan;
  const restsOnWorker = goal.kind === "task" && goal.until === "goal";
  if (outcome === "done") return restsOnWorker ? byExperiment(run) : { status: "done" };
  if (outcome !== "stuck" && (outcome !== "needs-person" || holds)) return undefined;
  // Some of it is done and nothing fails, so it is for a person to say whether that will do.
  const isPartDone =
    restsOnWorker && run.state.branch.head.measurement?.open === 0 && attemptsAtIt(run.state).some(isOnBranch);
  return isPartDone ? { status: "unproved", reason } : { status: "set-aside", reason, outcome, drops: goalIdOf(id) };
}

/** What is under way is finished first. */
function isInTheMiddle({ work, plan }: State): boolean {
  const { id, task } = plan.goal;
  return work.open.length > 0 || (task !== undefined && !plan.tasks.has(task.id) && !plan.unmet.has(id));
}

/** Records the list as it is now, and has the checks that it names protected. Returns the tasks that are left. */
async function readList(run: Run, path: string): Promise<Task[] | Ending> {
  const { state, journal } = run;
  const { plan } = state;
  const isBusy = isInTheMiddle(state);
  const { tree } = state.branch.head;
  if (!isBusy) await tickFinished(run, path);
  const seen = isBusy ? plan.seen : await takeInNewTasks(run, path);
  carryEvidence(run, tree, state.branch.head.tree);

  const all = await tasksOf(run, path);
  const tasks = all.filter((task) => isOpen(task) || plan.tasks.has(task.id)).map(({ id, title }) => ({ id, title }));
  if (seen !== plan.seen || JSON.stringify(tasks) !== JSON.stringify(plan.listed))
    journal.append({ type: "listed", tasks, seen });

  const known = [
    ...plan.checks,
    ...[...plan.goals.values()].flatMap((goal) => (goal.kind === "measure" && goal.foresees) || []),
  ];
  const checksOf = (done: boolean): Check[] => {
    const byLine = new Map(all.flatMap((it) => (it.check && it.done === done ? [[it.check, `task ${it.id}`]] : [])));
    return [...byLine]
      .map(([line, name]) => ({ name, run: line }))
      .filter((check) => !known.some((it) => it.run === check.run));
  };
  // A box that was ticked before the run proves nothing, so its check guards the rest.
  const [adds, foresees] = [checksOf(true), checksOf(false)];
  const isNews = plan.goals.has("tasks") && !isBusy && adds.length + foresees.length > 0;
  const measured = await toward(run, {
    id: isNews ? `tasks ${plan.goals.size}` : "tasks",
    kind: "measure",
    adds,
    foresees,
  });
  if (measured.outcome !== "done") return measured;
  const left = all.filter((task) => isOpen(task) && !plan.tasks.has(task.id));
  return left.toSorted((a, b) => Number(b.id === plan.goal.task?.id) - Number(a.id === plan.goal.task?.id));
}

/** Examines the list if a task rests on its worker's own tests, and was finished since the last examination. */
async function examineList(run: Run): Promise<Ending | undefined> {
  const { state, journal } = run;
  const { plan } = state;
  const resting = [...plan.tasks.values()].filter(({ provedBy }) => provedBy);
  if (resting.length === 0) return undefined;
  const id = `examination of ${plural(resting.length, "task")}`;
  const before = await toward(run, { id: `before the ${id}`, kind: "measure" });
  const examined = before.outcome === "done" ? await toward(run, { id, kind: "examine", goes: "last" }) : before;
  if (examined.outcome !== "done") return examined;
  const examination = examinationOf(run, id);
  if (!examination?.judged.found?.length) return undefined;

  const tolerates = failingAt(examination.head);
  const ending = await toward(run, {
    id: `task after the ${id}`,
    kind: "task",
    until: "checks",
    task: FINDINGS,
    tolerates,
  });
  const { title } = FINDINGS;
  if (ending.outcome !== "done") return ending;
  if (!plan.tasks.has(FINDINGS.id)) journal.append({ type: "task", id: FINDINGS.id, title, status: "done" });
  return undefined;
}

async function withTasksSetAside(run: Run): Promise<Ending | undefined> {
  const { plan } = run.state;
  const aside = [...plan.tasks.values()].filter(({ status }) => status === "set-aside");
  if (aside.length === 0) return undefined;
  const measured = await toward(run, { id: `after ${plan.goals.size} goals`, kind: "measure" });
  if (measured.outcome !== "done") return measured;
  const reason = `${plural(aside.length, "task")} set aside: ${some(aside.map(({ title }) => `"${oneLine(title, 60)}"`))}. ${aside[0]?.reason}`;
  return { outcome: aside.some(({ outcome }) => outcome === "stuck") ? "stuck" : "needs-person", reason };
}

/** Every check must pass in the end, on the branch as it then is. */
async function close(run: Run): Promise<Ending> {
  const { plan } = run.state;
  const id =
    plan.goal.kind === "work" ? plan.goal.id : plan.goals.has("goal") ? `goal after ${plan.goals.size} goals` : "goal";
  const ending = await toward(run, { id, kind: "work", until: "checks" });
  if (ending.outcome !== "done") return ending;
  if (plan.checks.length === 0) return NO_CHECKS;
  const last = [...plan.goals.values()].findLast((goal) => goal.kind === "examine" && goal.goes === "last");
  if (last && !examinationOf(run, last.id) && !plan.conclusion) {
    run.journal.append({
      type: "concluded",
      goal: id,
      provedBy: [],
      doubt: "No examination of the list ended normally.",
    });
  }
  return ending;
}

/** A ceiling or a first Ctrl-C keeps the next agent from starting, and no finished work from being judged. */
function leavesTimeToLand({ state, control }: Run, { outcome }: Ending): boolean {
  const isSoft = outcome === "ceiling" || outcome === "interrupted";
  return isSoft && !control.halt.aborted && state.work.open.length === 0 && state.plan.goal.kind === "task";
}

/** Undefined once no task is left. */
async function workEach(run: Run, path: string, lanes: Lanes): Promise<Ending | undefined> {
  const { state, journal } = run;
  for (;;) {
    const left = await readList(run, path);
    if (!Array.isArray(left)) return left;
    const begun = left.find(({ id }) => isInTheMiddle(state) && id === state.plan.goal.task?.id);
    const task = await lanes.next(left, begun);
    if (!task) return undefined;
    const { id, title } = task;
    const blocker = blockerOf(state, task);
    const ending = blocker === undefined ? await workOn(run, task) : undefined;
    const outcome = ending
      ? await outcomeOf(run, id, ending)
      : ({ status: "set-aside", reason: `It depends on task ${blocker}, which was set aside.` } as const);
    if (outcome) journal.append({ type: "task", id, title, ...outcome });
    else if (ending === TO_A_LANE) journal.append({ type: "postponed", toLane: true });
    else if (ending && lanes.hasWork && leavesTimeToLand(run, ending)) journal.append({ type: "postponed" });
    else return ending;
  }
}

export async function workThrough(run: Run, path: string): Promise<Ending> {
  const lanes = new Lanes(run);
  const ending = await workEach(run, path, lanes).catch(async (error: unknown) => {
    await lanes.close(true);
    throw error;
  });
  await lanes.close(ending?.outcome === "broken");
  return ending ?? (await examineList(run)) ?? (await withTasksSetAside(run)) ?? close(run);
}
