// One iteration: launch its attempts, commit what each leaves, and have each judged.
import { join } from "node:path";
import pLimit from "p-limit";
import type { Returned, Stop } from "../core/attempt-record.ts";
import { notesFor } from "../core/briefing.ts";
import { spentCeiling, unmeasurable } from "../core/ceilings.ts";
import { Broken } from "../core/errors.ts";
import { bodyOf, commitMessage } from "../core/message.ts";
import { readStatus } from "../core/notes.ts";
import { type AgentChoice, teamAt } from "../core/settings.ts";
import { type Attempt, isLastExaminer, type State, wasCutShort } from "../core/state.ts";
import { oneLine } from "../core/text.ts";
import { refsOf } from "../git/refs.ts";
import { keepSetAside } from "../git/set-aside.ts";
import { redact } from "../system/secrets.ts";
import { agentsFile } from "../workspace/inside.ts";
import { layScripts, liftScripts } from "../workspace/scripts.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { brief } from "./brief.ts";
import { isHeld, keepLeftOut, layLeftOut } from "./held.ts";
import { runHook } from "./hooks.ts";
import { judgeExaminer } from "./judge-examiner.ts";
import { judgeWorker } from "./judge-worker.ts";
import { type Left, unmeasured } from "./judged.ts";
import { inConflict } from "./lanes/join.ts";
import { seemsToWin } from "./race.ts";
import { notice, type Run } from "./run.ts";
import { layStatus, liftStatus, readStatusFile } from "./status-file.ts";
import { work } from "./supervise.ts";
import { tickedItsTask } from "./task-file.ts";

/** A hook that objects is asked again after two seconds, then after twice as long each time, up to a minute. */
function hookDelay({ people: { waiting } }: State): number {
  return Math.min(60_000, Math.max(2000, waiting?.until ? 2 * (waiting.until - Date.parse(waiting.at)) : 0));
}

/** Whether the hook `before` lets an agent start. */
export async function hookAllows(run: Run, iteration: number): Promise<boolean> {
  const objection = await runHook(run, "before", { iteration });
  run.control.halt.throwIfAborted();
  if (objection) run.journal.append({ type: "waiting", reason: objection, until: Date.now() + hookDelay(run.state) });
  return !objection;
}

export function choiceFor({ state }: Run, rung: number): AgentChoice[] {
  const { goal } = state.plan;
  const team = teamAt(state.settings, rung, goal.kind === "examine" ? "examine" : "work");
  return isLastExaminer(goal) ? team.slice(0, 1) : team;
}

/** Throws if the agent has shown that a ceiling cannot be held with it. */
export async function meteredLabel(run: Run, choice: AgentChoice): Promise<string> {
  const { state } = run;
  const { label } = await run.agent(choice);
  const hasFinished = state.attempts.some((it) => it.agent === label && !wasCutShort(it));
  const blind = unmeasurable(state, label, hasFinished);
  if (blind) throw new Broken(blind);
  return label;
}

/** Journals the launches once every workspace is ready, so that after a crash a workspace's files are its attempt. */
async function launch(run: Run, rung: number): Promise<void> {
  const { state, journal, control } = run;
  const [made, iterations] = [state.attempts.length, state.work.iterations];
  const iteration = iterations + Number(!isLastExaminer(state.plan.goal));
  if (!(await hookAllows(run, iteration))) return;

  const { commit, tree } = state.work.tip?.judged ?? state.branch.head;
  const from = { commit, tree };
  const labels: string[] = [];
  for (const [slot, choice] of choiceFor(run, rung).entries()) {
    labels.push(await meteredLabel(run, choice));
    await run.workspace(slot).ready(from, control.halt);
  }
  // An agent outside the sandbox could write into the proof's checkout while that is being set up.
  const prepared = run.cleanCheckouts.prepare(from);
  if (!state.settings.sandbox) await prepared;
  control.halt.throwIfAborted();
  // A lane that has started meanwhile may have had the last iteration.
  if (control.now().interrupt || state.attempts.length !== made || state.work.iterations !== iterations) return;
  for (const slot of labels.keys()) layStatus(run, run.workspace(slot));
  for (const slot of state.plan.goal.kind === "examine" ? [] : labels.keys()) layLeftOut(run, run.workspace(slot));
  for (const [slot, agent] of labels.entries()) {
    journal.append({ type: "launched", n: state.attempts.length + 1, iteration, rung, slot, agent, from });
  }
}

/** Commits whatever is in the workspace. */
async function collect(
  run: Run,
  workspace: Workspace,
  attempt: Attempt,
  stop: Stop,
  agentMs: number,
): Promise<Returned> {
  const { state, repo } = run;
  const { from, head, n } = attempt;
  liftScripts(workspace, state.plan.checks);
  const { tree, paths, leftOut } = await workspace.snapshot(from);
  keepLeftOut(run.folder, workspace, n, leftOut);
  const prefix = `${refsOf(state.run)}/set-aside/${n}`;
  const aside = workspace.root === repo.root ? [] : await keepSetAside(repo, workspace.root, from.commit, prefix);
  for (const { name, ref } of aside) notice(run, `Attempt ${n} left work in its ${name}. It is kept as ${ref}.`);
  const { notes, ...claims } = readStatus(readStatusFile(workspace) ?? notesFor(state));
  claims.claimedDone ||= await tickedItsTask(run, attempt, tree, paths);
  const message = agentsFile(workspace, join(workspace.root, ".git", "COMMIT_EDITMSG"), Date.parse(attempt.at));
  const subject = claims.summary ?? /^[^#\s].*/m.exec(message ?? "")?.[0];
  const summary = subject && oneLine(redact(subject), 72);
  const body = bodyOf(redact(message ?? ""), await repo.config("user.name"), await repo.config("user.email"));
  const known = [head, from].find((it) => it.tree === tree);
  const { commit } =
    known ?? (await repo.commit(tree, head.commit, commitMessage(state, attempt, { summary, body, files: paths })));
  for (const { path, why } of leftOut.slice(0, 20)) notice(run, `${path} was not committed: ${why}.`);
  const changedNotes = notes === notesFor(state) ? undefined : notes;
  const returned = {
    commit,
    tree,
    stop,
    agentMs,
    notes: changedNotes,
    ...claims,
    summary,
    body,
    leftOut,
    setAside: aside.length > 0 ? aside : attempt.returned?.setAside,
  };
  run.journal.append({ type: "returned", n, ...returned });
  return returned;
}

export function isUnfinished({ returned }: Attempt): boolean {
  return !returned || returned.stop.kind === "interrupted" || returned.stop.ceiling === "time";
}

/** Has the agent work, unless the attempt is a dead process's and its agent cannot go on with it. */
async function produce(
  run: Run,
  workspace: Workspace,
  attempt: Attempt,
  isNew: boolean,
  signal: AbortSignal,
): Promise<Returned> {
  const { returned, rung, slot, from } = attempt;
  const choices = choiceFor(run, rung);
  const agent = await run.agent(choices[slot % choices.length] as AgentChoice);
  // A conversation from a lane knows another folder, and the files as they were before it joined the branch.
  const unfinished = isUnfinished(attempt) && !attempt.lane?.left;
  await workspace.open(returned ?? from, run.control.halt);
  const intact = returned !== undefined || !workspace.pristine;
  const goesOn =
    !isNew && unfinished && intact && agent.resumes && agent.label === attempt.agent && !spentCeiling(run.state);
  if (!isNew && !goesOn)
    return returned ?? collect(run, workspace, attempt, { kind: "crashed", reason: "pawl died while it ran." }, 0);

  if (returned) {
    await workspace.ready(returned, run.control.halt);
    layStatus(run, workspace);
    layLeftOut(run, workspace, attempt);
  }
  workspace.pristine = false;
  workspace.emptyScratch();
  await layScripts(run.repo, workspace, run.state.plan.checks);
  const briefing = await brief(run, attempt);
  const began = performance.now();
  const stop = await work(run, workspace, attempt, agent, briefing, signal);
  return collect(run, workspace, attempt, stop, (returned?.agentMs ?? 0) + Math.round(performance.now() - began));
}

/** The agent's work as a commit, with the workspace holding just that. */
export async function workAndCommit(
  run: Run,
  attempt: Attempt,
  isNew: boolean,
  signal: AbortSignal,
): Promise<Returned> {
  const workspace = run.workspace(attempt.slot);
  const returned = await produce(run, workspace, attempt, isNew, signal);
  liftStatus(run, workspace);
  await (await workspace.open(returned)).takeOut(returned.leftOut.filter(isHeld).map(({ path }) => path));
  await run.refs.follow();
  return returned;
}

export async function iterate(run: Run, rung: number): Promise<void> {
  const { state, journal, control } = run;
  const isNew = state.work.open.length === 0;
  if (isNew) await launch(run, rung);
  const [race, fault] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([control.halt, race.signal, fault.signal]);
  // One at a time, so that two workspaces' checks never fight over a port.
  const bench = pLimit(1);

  let working = 0;
  let isWon = false;

  async function obtain(attempt: Attempt): Promise<Left> {
    const workspace = run.workspace(attempt.slot);
    working += 1;
    const returned = await workAndCommit(run, attempt, isNew, signal).finally(() => (working -= 1));
    const left = { workspace, attempt, returned };
    if (await bench(() => working > 0 && !signal.aborted && seemsToWin(run, left)))
      race.abort({ kind: "cancelled" } satisfies Stop);
    return left;
  }

  async function complete(left: Left): Promise<void> {
    const { attempt, returned } = left;
    const { n, iteration } = attempt;
    control.halt.throwIfAborted();
    const judge = attempt.goal.kind === "examine" ? judgeExaminer : judgeWorker;
    const began = performance.now();
    const ruling = isWon
      ? unmeasured(run, returned, "cancelled", "Another attempt was proved first.")
      : ((await inConflict(run, left)) ?? (await judge(run, left)));
    journal.append({ type: "judged", n, ...ruling, checksMs: Math.round(performance.now() - began) });
    if (state.work.ahead.length > 0) void run.cleanCheckouts.prepare(returned);
    isWon ||= ruling.verdict === "accepted" && ruling.measurement?.clean === true && ruling.measurement.open === 0;
    const { verdict, reason, commit } = attempt.judged ?? {};
    const problem = await runHook(run, "after", {
      iteration,
      n,
      verdict,
      reason,
      commit,
      costUsd: attempt.spend.priced ? attempt.spend.costUsd : null,
    });
    if (problem) notice(run, problem);
  }

  const outcomes = state.work.open.filter(({ judged }) => !judged).map(obtain);
  // If one fails the others stop too, and the next resume judges them.
  await Promise.allSettled(
    outcomes.map((outcome) => outcome.catch(() => fault.abort({ kind: "interrupted" } satisfies Stop))),
  );
  const wasCancelled = ({ returned }: Left): number => Number(returned.stop.kind === "cancelled");
  for (const left of (await Promise.all(outcomes)).toSorted((a, b) => wasCancelled(a) - wasCancelled(b)))
    await complete(left);
}
