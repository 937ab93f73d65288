// A run as a series of goals, each handed to the loop. After a crash this starts from the top and passes over what is done.
import { join } from "node:path";
import { Refusal } from "../core/errors.ts";
import type { Commit, Ending, Goal } from "../core/events.ts";
import { type Check, DEFAULT_GOAL } from "../core/settings.ts";
import type { Task } from "../core/task.ts";
import { oneLine, plural, some } from "../core/text.ts";
import { readText } from "../system/files.ts";
import { proposedCheck } from "../judge/judge-red.ts";
import { loop } from "./loop.ts";
import { notice, type Run } from "./run.ts";

const MET: Ending = { outcome: "done", reason: "An earlier process met this goal." };

async function toward(run: Run, goal: Goal): Promise<Ending> {
  const { state } = run;
  if (state.goal.id === goal.id) return loop(run);
  const earlier = state.goals.get(goal.id);
  if (earlier && !state.unmet.has(goal.id)) return MET;
  run.journal.append({ type: "goal", goal: earlier ? { ...earlier, freezes: undefined } : goal });
  return loop(run);
}

/** The frozen files, with these as they are in `tree`. Other edits that have landed never become the reference. */
async function freeze({ repo, state }: Run, tree: string, paths: readonly string[]): Promise<Commit> {
  const { frozen } = state;
  const changes = (await repo.changes(frozen.tree, tree)).filter(({ path }) => paths.includes(path));
  const patched = await repo.patch(
    frozen.tree,
    changes.map(({ path, after }) => ({ path, entry: after })),
  );
  return repo.commit(patched, frozen.commit, `Protected files of run ${state.run}\n`);
}

/** Has the agent write a failing check, freezes it, and then has it made to pass. */
async function redThenGreen(run: Run, green: Goal): Promise<Ending> {
  const red = await toward(run, { ...green, id: `${green.id}: tests`, wants: "red" });
  if (red.outcome !== "done") return red;
  const { goals, head, last } = run.state;
  if (goals.has(green.id) || !last) return toward(run, green);
  const written = (await run.repo.changes(last.head.tree, head.tree)).map(({ path }) => path);
  const adds = proposedCheck(green, last.returned.proposedCheck);
  return toward(run, { ...green, adds, freezes: await freeze(run, head.tree, written) });
}

async function workOn(run: Run, { id, title, text, check }: Task): Promise<Ending> {
  const { state } = run;
  const before = await toward(run, { id: `before task ${id}`, wants: "evidence" });
  if (before.outcome !== "done") return before;
  const failing = state.head.measurement?.checks.filter(({ failed }) => failed > 0) ?? [];
  // A check that the run has already is not added twice, and its failures are this task's business.
  const shared = state.checks.find((it) => it.run === check && !it.hidden);
  const tolerates =
    state.goal.task?.id === id
      ? state.goal.tolerates
      : failing.filter(({ name }) => name !== shared?.name).map(({ evidence }) => evidence);
  const goal: Goal = { id: `task ${id}`, wants: "green", task: { id, title, text }, tolerates };
  if (!check) return redThenGreen(run, goal);
  return toward(run, { ...goal, adds: shared ? [] : [{ name: goal.id, run: check }] });
}

async function tick(run: Run, path: string, { id, title }: Task): Promise<void> {
  const { repo, state } = run;
  const { tickTask } = await import("../tasks/index.ts");
  const text = await repo.file(state.head.commit, path);
  if (text === undefined) return notice(run, `${path} is not on the branch, so its boxes are not ticked.`);
  const ticked = tickTask(path, text, id);
  if (ticked === text) return;
  const tree = await repo.patch(state.head.tree, [{ path, entry: await repo.write(ticked) }]);
  const to = await repo.commit(
    tree,
    state.head.commit,
    `${oneLine(`Tick off: ${title}`, 72)}\n\nPawl-Run: ${state.run}\n`,
  );
  // A tick changes no result, so the checks need not run for it. The next proof covers it.
  for (const { name } of state.checks) {
    const known = run.judged.get(`${state.head.tree} ${name}`);
    if (known) run.judged.set(`${tree} ${name}`, known);
  }
  run.journal.append({ type: "moved", to, why: "tick", frozen: await freeze(run, tree, [path]) });
}

async function workThrough(run: Run, path: string): Promise<Ending> {
  const { state, repo, journal } = run;
  const { readTasks } = await import("../tasks/index.ts");
  const text = (await repo.file(state.frozen.tree, path)) ?? readText(join(repo.root, path));
  if (text === undefined) throw new Refusal(`The task file ${path} is gone.`);
  const isAside = (id: string): boolean => state.tasks.get(id)?.status === "set-aside";

  const tasks = readTasks(path, text);
  const checksOf = (done: boolean): Check[] => {
    const byLine = new Map(tasks.flatMap((it) => (it.check && it.done === done ? [[it.check, `task ${it.id}`]] : [])));
    return [...byLine]
      .map(([line, name]) => ({ name, run: line }))
      .filter((check) => !state.checks.some((it) => it.run === check.run));
  };
  // A box that was ticked before the run proves nothing, so its check guards the rest.
  const surveyed = await toward(run, {
    id: "tasks",
    wants: "evidence",
    adds: checksOf(true),
    foresees: checksOf(false),
    taskCount: tasks.filter(({ done, optional }) => !done && !optional).length,
  });
  if (surveyed.outcome !== "done") return surveyed;

  for (const task of tasks.filter(({ id, done, optional }) => !done && !optional && !state.tasks.has(id))) {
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

  const aside = [...state.tasks.values()].filter(({ id }) => isAside(id));
  if (aside.length === 0) return toward(run, { id: "goal", wants: "green" });
  const measured = await toward(run, { id: `after ${state.goals.size} goals`, wants: "evidence" });
  if (measured.outcome !== "done") return measured;
  const reason = `${plural(aside.length, "task")} set aside: ${some(aside.map(({ title }) => `"${oneLine(title, 60)}"`))}. ${aside[0]?.reason}`;
  return { outcome: aside.some(({ outcome }) => outcome === "stuck") ? "stuck" : "needs-person", reason };
}

export async function pursue(run: Run): Promise<Ending> {
  const { state } = run;
  const { tasksFile, redFirst } = state.settings;
  if (tasksFile) return workThrough(run, tasksFile);
  const goal: Goal = { id: "goal", wants: "green" };
  if (redFirst) return redThenGreen(run, goal);
  const second: Goal = { id: "red first", wants: "green" };
  if (!state.goals.has(`${second.id}: tests`)) {
    const ending = await toward(run, goal);
    const offer = ending.outcome === "already-green" && state.settings.goal !== DEFAULT_GOAL && run.ask;
    if (!offer || !(await offer("The checks already pass. Have the agent write failing tests for the goal first?")))
      return ending;
  }
  return redThenGreen(run, second);
}
