// The task file: on the branch, where pawl ticks it, and in the user's checkout, where tasks may be added.
import { Refusal } from "../core/errors.ts";
import type { Attempt, State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { digest, oneLine, plural } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { isPlanFile, type PlanFiles, readPlan, tickPlan } from "../tasks/index.ts";
import { planOnDisk } from "../tasks/usual.ts";
import { filesIn } from "./lab.ts";
import { notice, type Run } from "./run.ts";

type Recorded = Pick<Run, "repo" | "state" | "journal">;

export const isOpen = ({ done, optional }: Task): boolean => !done && !optional;

async function planIn(repo: Repository, tree: string, path: string): Promise<PlanFiles | undefined> {
  if (path.startsWith("../")) return undefined;
  const listed = await repo.git.list(["ls-tree", "-r", "-z", "--name-only", "--full-tree", tree, "--", path]);
  const paths = listed.filter((it) => it === path || isPlanFile(path, it));
  const texts = await repo.read(paths.map((it) => `${tree}:${it}`));
  return paths.length > 0 ? new Map(paths.map((it, index) => [it, texts[index] ?? ""])) : undefined;
}

/** As the branch has them, or else the checkout. */
export async function tasksOf({ repo, state }: Recorded, path: string): Promise<Task[]> {
  const files = (await planIn(repo, state.branch.head.tree, path)) ?? planOnDisk(repo.root, path);
  if (!files) throw new Refusal(`The task file ${path} is gone.`);
  return readPlan(path, files);
}

/** An agent that ticks its own box says that it is done, as it would in a loop of any other kind. */
export async function tickedItsTask(
  { repo, state }: Run,
  { goal }: Attempt,
  tree: string,
  changed: readonly string[],
): Promise<boolean> {
  const path = state.settings.tasksFile;
  if (!path || goal.kind !== "task" || !changed.some((it) => it === path || it.startsWith(`${path}/`))) return false;
  const tasks = parsed(path, await planIn(repo, tree, path));
  return !(tasks instanceof Refusal) && tasks.some(({ id, done }) => id === goal.task.id && done);
}

function parsed(path: string, files: PlanFiles | undefined): Task[] | Refusal {
  try {
    return files ? readPlan(path, files) : [];
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** The files with each task ticked that the run has finished. */
function withTicks({ plan }: State, path: string, files: PlanFiles): { ticked: PlanFiles; tasks: Task[] } {
  const tasks = readPlan(path, files).filter(({ id, done }) => !done && plan.tasks.get(id)?.status === "done");
  const ticked = new Map(files);
  for (const { id } of tasks) {
    const file = tickPlan(path, ticked, id);
    ticked.set(file.path, file.text);
  }
  return { ticked, tasks };
}

async function commit(
  { repo, state, journal }: Recorded,
  old: PlanFiles,
  now: PlanFiles,
  why: "tick" | "tasks",
  subject: string,
): Promise<void> {
  const { head } = state.branch;
  const changed = [...now].filter(([path, text]) => old.get(path) !== text).map(([path, text]) => ({ path, text }));
  const gone = [...old.keys()].filter((path) => !now.has(path)).map((path) => ({ path }));
  const tree = await filesIn(repo).overlay(head.tree, [...changed, ...gone]);
  if (tree === head.tree) return;
  journal.append({
    type: "moved",
    why,
    to: await repo.commit(tree, head.commit, `${oneLine(subject, 72)}\n\nPawl-Run: ${state.run}\n`),
  });
}

/** Ticks the finished tasks on the branch, in a commit of their own. */
export async function tickFinished(run: Recorded, path: string): Promise<void> {
  const { state, repo } = run;
  if (![...state.plan.tasks.values()].some(({ status }) => status === "done")) return;
  const files = await planIn(repo, state.branch.head.tree, path);
  if (!files) return notice(run, `${path} is not on the branch, so its boxes are not ticked.`);
  const { ticked, tasks } = withTicks(state, path, files);
  await commit(run, files, ticked, "tick", `Tick off: ${tasks.map(({ title }) => title).join("; ")}`);
}

/**
 * Brings the checkout's task file onto the branch if the user has added tasks to it since it was last read.
 * Returns its digest. In place, the checkout's file is the branch's.
 */
export async function takeInNewTasks(run: Recorded, path: string): Promise<string | undefined> {
  const { state, repo } = run;
  const theirs = state.settings.inPlace ? undefined : planOnDisk(repo.root, path);
  const seen = theirs && digest(...[...theirs].flat());
  if (!theirs || state.plan.seen === undefined || seen === state.plan.seen) return seen;
  const tasks = parsed(path, theirs);
  if (tasks instanceof Refusal) {
    notice(run, `The run keeps its list, as your edit to ${path} cannot be read. ${tasks.message}`);
    return state.plan.seen;
  }
  const ours = await planIn(repo, state.branch.head.tree, path);
  const known = new Set((ours ? readPlan(path, ours) : tasks).map(({ id }) => id));
  const added = tasks.filter((task) => isOpen(task) && !known.has(task.id));
  if (ours && added.length > 0)
    await commit(
      run,
      ours,
      withTicks(state, path, theirs).ticked,
      "tasks",
      `Take in ${plural(added.length, "new task")}`,
    );
  return seen;
}
