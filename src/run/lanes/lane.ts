// One lane: an agent's attempt at a task that the run is not at.
import { rungForLane } from "../../core/decide.ts";
import type { Goal } from "../../core/events.ts";
import type { CheckEvidence } from "../../core/evidence.ts";
import type { AgentChoice, Check } from "../../core/settings.ts";
import type { Attempt } from "../../core/state.ts";
import type { Head } from "../../core/state/branch.ts";
import { newRut } from "../../core/state/rut.ts";
import { choiceFor, hookAllows, meteredLabel, workAndCommit } from "../attempt.ts";
import { measure } from "../measure.ts";
import type { Run } from "../run.ts";
import { layStatus } from "../status-file.ts";
import type { Aim } from "../task-goal.ts";

/** The run as a lane's agent is told of it: at its own task, with nothing of the one that the run is at. */
function seenFrom(run: Run, goal: Goal, head: Head, own: readonly CheckEvidence[]): Run {
  const { plan, branch, work } = run.state;
  const { tip, last, rewound, rut = newRut() } = work.postponed.get(goal.id) ?? {};
  const added = [...(plan.goal.adds ?? []), ...(goal.adds ?? [])];
  const isGeneral = ({ name }: Pick<Check, "name">): boolean => !added.some((it) => it.name === name);
  const known = head.measurement ?? head.earlier;
  const checks = [...(known?.checks.filter(isGeneral) ?? []), ...own.map((it) => run.evidence.save(it))];
  const taken = work.taken.filter((it) => it.goal.id === goal.id);
  const state = {
    ...run.state,
    plan: { ...plan, goal, checks: [...plan.checks.filter(isGeneral), ...(goal.adds ?? [])] },
    branch: { ...branch, head: { ...head, measurement: known && { ...known, checks } } },
    work: { ...work, open: [], taken, tip, last, rewound },
    rut,
  };
  return { ...run, state, lanesAtRest: undefined };
}

/** The branch that the goal's next attempt is to build on. A repair stays on the one that its work was judged on. */
const branchFor = ({ state }: Run, { id }: Goal, now: Head): Head => state.work.postponed.get(id)?.tip?.head ?? now;

/**
 * It is `declined` where the task's check passes already or cannot start, say. The run's own loop knows what to do
 * about each such case, and has done so for a task that it postponed.
 */
export async function startAhead(
  run: Run,
  slot: number,
  { goal, check }: Aim,
  signal: AbortSignal,
): Promise<"declined" | undefined> {
  const { state, journal, control } = run;
  const postponed = state.work.postponed.get(goal.id);
  const head = branchFor(run, goal, state.branch.head);
  const { commit, tree } = postponed?.tip?.judged ?? head;
  const from = { commit, tree };
  const workspace = run.workspace(slot);
  if ((await workspace.ready(head, signal)) && !postponed) return "declined";
  const result = await measure(run, workspace, head, { checks: check ? [check] : [], doubt: "none" });
  const own = result.kind === "measured" ? result.evidence : undefined;
  if (!postponed && !own?.every(({ status }) => status === "failed")) return "declined";
  if (postponed?.tip) await workspace.ready(from, signal);
  if (!(await hookAllows(run, state.work.iterations + 1))) return undefined;

  const seen = seenFrom(run, goal, head, (goal.adds?.length && own) || []);
  const rung = rungForLane(state, control.now(), goal.id);
  if (rung === undefined) return undefined;
  const agent = await meteredLabel(run, choiceFor(seen, rung)[0] as AgentChoice);
  // Another lane may have had the last iteration meanwhile.
  if (signal.aborted || rungForLane(state, control.now(), goal.id) !== rung) return undefined;
  void run.cleanCheckouts.prepare(from);
  layStatus(seen, workspace);
  const [n, iteration] = [state.attempts.length + 1, state.work.iterations + 1];
  journal.append({ type: "launched", n, iteration, rung, slot, agent, from, ahead: goal });
  await workAndCommit(seen, { ...(state.attempts[n - 1] as Attempt), head }, true, signal);
  return undefined;
}

/** After a crash or a stop: commits what the lane holds, or has an agent that can go on do so. */
export async function goOnAhead(run: Run, attempt: Attempt, signal: AbortSignal): Promise<undefined> {
  const head = branchFor(run, attempt.goal, attempt.head);
  await workAndCommit(seenFrom(run, attempt.goal, head, []), { ...attempt, head }, false, signal);
}
