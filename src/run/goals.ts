// A run as a series of goals, each handed to the loop. After a crash this starts from the top and passes over what is done.
import { join } from "node:path";
import { Refusal } from "../core/errors.ts";
import type { Ending, Freeze, Goal } from "../core/events.ts";
import { type Check, DEFAULT_GOAL } from "../core/settings.ts";
import type { Task } from "../core/task.ts";
import { oneLine, plural, some } from "../core/text.ts";
import { readText } from "../system/files.ts";
import { checksOf, freezeOf } from "./judge-examiner.ts";
import { carryEvidence } from "./measure.ts";
import { loop } from "./loop.ts";
import { notice, type Run } from "./run.ts";

const MET: Ending = { outcome: "done", reason: "An earlier process met this goal." };

async function toward(run: Run, goal: Goal, freeze?: Freeze): Promise<Ending> {
  const { plan } = run.state;
  if (plan.goal.id === goal.id) return loop(run);
  const earlier = plan.goals.get(goal.id);
  if (earlier && !plan.unmet.has(goal.id)) return MET;
  run.journal.append({ type: "goal", goal: earlier ?? goal, freeze });
  return loop(run);
}

/** Has an examiner write a failing check, freezes it, and then has it made to pass. */
async function redThenGreen(run: Run, green: Goal): Promise<Ending> {
  const red = await toward(run, { id: `${green.id}: tests`, kind: "examine", task: green.task });
  if (red.outcome !== "done") return red;
  const { last } = run.state.work;
  if (run.state.plan.goals.has(green.id) || !last) return toward(run, green);
  return toward(run, { ...green, adds: checksOf(green, last.returned) }, await freezeOf(run, last));
}

async function workOn(run: Run, { id, title, text, check }: Task): Promise<Ending> {
  const { state } = run;
  const before = await toward(run, { id: `before task ${id}`, kind: "measure" });
  if (before.outcome !== "done") return before;
  const failing = state.branch.head.measurement?.checks.filter(({ failed }) => failed > 0) ?? [];
  // A check that the run has already is not added twice, and its failures are this task's business.
  const shared = state.plan.checks.find((it) => it.run === check && !it.hidden);
  const tolerates =
    state.plan.goal.kind === "task" && state.plan.goal.task.id === id
      ? state.plan.goal.tolerates
      : failing.filter(({ name }) => name !== shared?.name).map(({ evidence }) => evidence);
  const goal: Goal = { id: `task ${id}`, kind: "task", task: { id, title, text }, tolerates };
  if (!check) return redThenGreen(run, goal);
  return toward(run, { ...goal, adds: shared ? [] : [{ name: goal.id, run: check }] });
}

async function tick(run: Run, path: string, { id, title }: Task): Promise<void> {
  const { repo, state } = run;
  const { tickTask } = await import("../tasks/index.ts");
  const text = await repo.file(state.branch.head.commit, path);
  if (text === undefined) return notice(run, `${path} is not on the branch, so its boxes are not ticked.`);
  const ticked = tickTask(path, text, id);
  if (ticked === text) return;
  const tree = await repo.patch(state.branch.head.tree, [{ path, entry: await repo.write(ticked) }]);
  const to = await repo.commit(
    tree,
    state.branch.head.commit,
    `${oneLine(`Tick off: ${title}`, 72)}\n\nPawl-Run: ${state.run}\n`,
  );
  carryEvidence(run, state.branch.head.tree, tree);
  run.journal.append({ type: "moved", to, why: "tick" });
}

async function workThrough(run: Run, path: string): Promise<Ending> {
  const { state, repo, journal } = run;
  const { readTasks } = await import("../tasks/index.ts");
  const text = (await repo.file(state.branch.start.tree, path)) ?? readText(join(repo.root, path));
  if (text === undefined) throw new Refusal(`The task file ${path} is gone.`);
  const isAside = (id: string): boolean => state.plan.tasks.get(id)?.status === "set-aside";

  const tasks = readTasks(path, text);
  const listedChecks = (done: boolean): Check[] => {
    const byLine = new Map(tasks.flatMap((it) => (it.check && it.done === done ? [[it.check, `task ${it.id}`]] : [])));
    return [...byLine]
      .map(([line, name]) => ({ name, run: line }))
      .filter((check) => !state.plan.checks.some((it) => it.run === check.run));
  };
  // A box that was ticked before the run proves nothing, so its check guards the rest.
  const measuredFirst = await toward(run, {
    id: "tasks",
    kind: "measure",
    adds: listedChecks(true),
    foresees: listedChecks(false),
    taskCount: tasks.filter(({ done, optional }) => !done && !optional).length,
  });
  if (measuredFirst.outcome !== "done") return measuredFirst;

  for (const task of tasks.filter(({ id, done, optional }) => !done && !optional && !state.plan.tasks.has(id))) {
    const { id, title } = task;
    const waitsFor = task.after.find(isAside);
    const ending = waitsFor ? undefined : await workOn(run, task);
    if (ending?.outcome === "done") {
      await tick(run, path, task);
      journal.append({ type: "task", id, title, status: "done" });
    } else if (!ending || ending.outcome === "stuck" || (ending.outcome === "needs-person" && !ending.holds)) {
      const reason = ending?.reason ?? `It depends on task ${waitsFor}, which was set aside.`;
      journal.append({
        type: "task",
        id,
        title,
        status: "set-aside",
        reason,
        outcome: ending?.outcome,
        drops: `task ${id}`,
      });
    } else return ending;
  }

  const aside = [...state.plan.tasks.values()].filter(({ id }) => isAside(id));
  if (aside.length === 0) return toward(run, { id: "goal", kind: "work" });
  const measured = await toward(run, { id: `after ${state.plan.goals.size} goals`, kind: "measure" });
  if (measured.outcome !== "done") return measured;
  const reason = `${plural(aside.length, "task")} set aside: ${some(aside.map(({ title }) => `"${oneLine(title, 60)}"`))}. ${aside[0]?.reason}`;
  return { outcome: aside.some(({ outcome }) => outcome === "stuck") ? "stuck" : "needs-person", reason };
}

export async function pursue(run: Run): Promise<Ending> {
  const { state } = run;
  const { tasksFile, redFirst } = state.settings;
  if (tasksFile) return workThrough(run, tasksFile);
  const goal: Goal = { id: "goal", kind: "work" };
  if (redFirst) return redThenGreen(run, goal);
  const second: Goal = { id: "red first", kind: "work" };
  if (!state.plan.goals.has(`${second.id}: tests`)) {
    const ending = await toward(run, goal);
    const offer = ending.outcome === "already-green" && state.settings.goal !== DEFAULT_GOAL && run.ask;
    if (!offer || !(await offer("The checks already pass. Have the agent write failing tests for the goal first?")))
      return ending;
  }
  return redThenGreen(run, second);
}
