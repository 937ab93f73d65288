// Beginning a run, or going on with the one that has its name.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { firstUsableAgent } from "../agents/index.ts";
import { vetUnrun } from "../config/detect/unrun-tests.ts";
import { noChecks, type Request, resolveSettings } from "../config/settings.ts";
import { withRoomFor } from "../core/ceilings.ts";
import { Refusal } from "../core/errors.ts";
import { JOURNAL_VERSION } from "../core/events.ts";
import { readStatus } from "../core/notes.ts";
import { type Check, DEFAULT_GOAL, type Settings, teamOf } from "../core/settings.ts";
import { isFinished, type State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { oneLine, plural, shellWord, some } from "../core/text.ts";
import { fetchRun } from "../delivery/index.ts";
import { branchRef, refsOf } from "../git/refs.ts";
import { Repository } from "../git/repository.ts";
import { startingPoint } from "../git/starting-point.ts";
import { pullRequestOf } from "../run/background.ts";
import { preflight } from "../run/preflight.ts";
import type { Companion } from "../run/run.ts";
import { isOpen } from "../run/task-file.ts";
import { checkName, hasJournal, type RunFolder, runFolder } from "../store/folder.ts";
import { Journal, readState } from "../store/journal.ts";
import { lockRun } from "../store/lock.ts";
import { stateRef } from "../store/state-ref.ts";
import { readText } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { planNotice, readPlan } from "../tasks/index.ts";
import { planOnDisk, usualPlans } from "../tasks/usual.ts";
import { APPLIED, fixedDifferences, mayBeAnAgents, pick } from "./changed-settings.ts";
import { conduct, type Conducted } from "./conduct.ts";
import { goOn } from "./resume.ts";

export type Start = Request & { name?: string };

function listedTasks({ root }: Repository, { tasksFile }: Settings): Task[] {
  if (!tasksFile) return [];
  const files = planOnDisk(root, tasksFile);
  if (!files) throw new Refusal(`The task file ${tasksFile} does not exist.`);
  return readPlan(tasksFile, files);
}

/** What a user would want to know before any money is spent. */
function hints({ root }: Repository, { tasksFile, folder }: Settings, leftOut: readonly Check[]): string[] {
  const [plan] = tasksFile ? [] : usualPlans(join(root, folder));
  const files = tasksFile === undefined ? undefined : planOnDisk(root, tasksFile);
  const aboutPlan = files && planNotice(tasksFile ?? "", files);
  const commands = some(
    leftOut.map(({ run }) => `\`${oneLine(run, 60)}\``),
    6,
  );
  return [
    ...(aboutPlan ? [aboutPlan] : []),
    ...(leftOut.length > 0
      ? [
          `--check leaves out ${commands}, so nothing guards what that covers. To add a check and keep the rest, use --also.`,
        ]
      : []),
    ...(plan
      ? [
          `${plan.path} has ${plural(plan.open, "open task")}. To have each worked and proved by itself, use --tasks ${shellWord(plan.path)}.`,
        ]
      : []),
  ];
}

function vet({ root }: Repository, settings: Settings, tasks: number): void {
  const { checks, tasksFile, redFirst, until, folder, inPlace, ladder, goal } = settings;
  const hasWork = tasksFile ? tasks > 0 : redFirst || until === "goal";
  if (checks.length === 0 && !hasWork) throw noChecks();
  if (until === "goal" && !tasksFile && goal === DEFAULT_GOAL)
    throw new Refusal('--until goal needs a goal: pawl run "the goal"');
  if (redFirst && goal === DEFAULT_GOAL)
    throw new Refusal('--red-first needs a goal to write tests for: pawl run "the goal" --red-first');
  if (inPlace && ladder.some((rung) => teamOf(rung).length > 1))
    throw new Refusal("--in-place has one workspace, so it cannot go with --parallel.");
  // A hidden check first runs when the money has been spent.
  for (const { name, run } of checks.filter(({ hidden }) => hidden)) {
    const program = /^(?:\w+ +)?(\.{2}\/[\w./-]+)(\s|$)/.exec(run)?.[1];
    if (program && !existsSync(resolve(root, folder, program)))
      throw new Refusal(`Hidden check "${name}" cannot start: ${program} does not exist.`);
  }
}

/** A name that no run or branch has, claimed by making its folder. */
function unusedName(repo: Repository, { goal, tasksFile, push }: Settings, refs: Map<string, string>): string {
  const words = redact(tasksFile ? "tasks" : goal.slice(0, 2000))
    .toLowerCase()
    .replace(/^[#\s]*goal\b/, "")
    .match(/[a-z\d]{1,30}/g) ?? ["run"];
  const stem = words.slice(0, 5).reduce((name, word) => (name.length + word.length < 36 ? `${name}-${word}` : name));
  for (let count = 1; ; count++) {
    // Other machines make up names for the same remote.
    const name = push ? `${stem}-${randomBytes(3).toString("hex")}` : count === 1 ? stem : `${stem}-${count}`;
    const { path } = runFolder(repo, name);
    mkdirSync(dirname(path), { recursive: true });
    if (!refs.has(branchRef(name)) && !refs.has(stateRef(name)) && mkdirSync(path, { recursive: true })) return name;
  }
}

const didNothing = ({ attempts, branch, base }: State): boolean =>
  attempts.length === 0 && branch.head.commit === base.commit;

function refuseAnotherAim(
  { run, settings, configured }: State,
  wanted: Settings,
  inFile: Record<string, string>,
): void {
  const keys = [
    ...fixedDifferences(settings, wanted).filter((key) => key !== "also"),
    ...(configured && configured.base !== inFile.base ? ["base"] : []),
  ];
  if (keys.length === 0) return;
  const advice = `Go on with \`pawl resume ${run}\`, or choose another name.`;
  throw new Refusal(
    `Run ${run} is unfinished, and began with another ${keys.map((key) => `"${key}"`).join(", ")}. ${advice}`,
  );
}

async function discard(repo: Repository, folder: RunFolder): Promise<void> {
  await repo.git.text(["update-ref", "-d", stateRef(folder.name)]);
  for (const name of readdirSync(folder.path))
    if (name !== "lock") rmSync(join(folder.path, name), { recursive: true });
}

export async function start(request: Start, companions: Companion[]): Promise<Conducted> {
  // The daemon hands its runs a copy of its settings, and names their true file here. No program inherits that.
  const daemons = process.env.PAWL_DAEMON_CONFIG;
  delete process.env.PAWL_DAEMON_CONFIG;
  const repo = await Repository.open(request.cwd);
  if (request.name !== undefined) checkName(request.name);
  const {
    settings,
    base: revision,
    limits,
    configured,
    leftOut: unguarded,
    notices,
    unrun,
  } = await resolveSettings(repo, request, firstUsableAgent);
  if (daemons) settings.configFile = relative(repo.root, daemons);
  const listed = listedTasks(repo, settings);
  const tasks = listed.filter(isOpen).length;
  const checksOfTasks = listed.flatMap(({ check }) => check ?? []);
  notices.push(...vetUnrun(unrun, checksOfTasks));
  vet(repo, settings, tasks);
  settings.limits = withRoomFor(tasks, settings);
  const agents = await preflight(repo, settings);
  const taken = await repo.refs("refs/heads/pawl", "refs/pawl/*/state");
  if (taken.has("refs/heads/pawl"))
    throw new Refusal('A branch named "pawl" keeps git from making pawl/<name>. Rename it: git branch -m pawl other');
  const stem = request.name ?? unusedName(repo, settings, taken);

  const again = (earlier: State): Partial<Settings> => ({
    ...pick(settings, ["push", "pr"]),
    limits: { ...earlier.settings.limits, ...limits },
    detected: earlier.settings.detected.filter((key) => key !== "iterations" || limits?.iterations === undefined),
  });

  // A finished run keeps its name and branch, and new work under that name becomes NAME-2.
  for (let count = 1; ; count++) {
    const folder = runFolder(repo, count === 1 ? stem : `${stem}-${count}`);
    const release = await lockRun(folder);
    try {
      if (request.name !== undefined) await fetchRun(repo, folder, settings);
      const earlier = hasJournal(folder) ? readState(folder.journal) : undefined;
      if (earlier && !didNothing(earlier) && !isFinished(earlier)) {
        refuseAnotherAim(earlier, settings, configured);
        const applied = mayBeAnAgents(earlier) ? [] : (["configFile", ...APPLIED] as const);
        const changes = { ...pick(settings, [...applied, "ladder", "examiner", "sandbox"]), ...again(earlier) };
        return await goOn(repo, folder, { settings: changes, configured }, companions);
      }
      const [{ origin, base, leftOut }, refs] = await Promise.all([
        startingPoint(repo, settings, revision),
        repo.refs(branchRef(folder.name), refsOf(folder.name)),
      ]);
      if (earlier && !didNothing(earlier)) {
        const isRetry =
          earlier.base.tree === base.tree && !settings.prepare && earlier.settings.goal === redact(settings.goal);
        const isSameAim = fixedDifferences(earlier.settings, settings).every((key) => key === "inPlace");
        if (isRetry && isSameAim) return await goOn(repo, folder, { settings: again(earlier) }, companions);
        continue;
      }
      const branch = refs.get(branchRef(folder.name));
      if (branch && branch !== earlier?.branch.head.commit)
        throw new Refusal(`Branch pawl/${folder.name} exists, and is no run's. Choose another name.`);
      if (earlier) await discard(repo, folder);

      const { notes } = readStatus(readText(join(repo.root, settings.folder, "STATUS.md")) ?? "");
      const started = {
        version: JOURNAL_VERSION,
        run: folder.name,
        settings,
        configured,
        origin: { ...origin, job: request.job, pullRequest: await pullRequestOf(repo, origin.commit, process.env) },
        base,
        notes,
      };
      const journal = new Journal(folder.journal, { type: "started", ...started });
      for (const { path, why } of leftOut.slice(0, 20))
        journal.append({ type: "notice", text: `Your uncommitted ${path} is not in the run: ${why}.` });
      for (const text of [...notices, ...(daemons ? [] : hints(repo, settings, unguarded))])
        journal.append({ type: "notice", text });
      const go = daemons ? (await import("./once.ts")).conductOnce : conduct;
      return await go({ repo, folder, journal, agents, refs }, companions);
    } finally {
      release();
    }
  }
}
