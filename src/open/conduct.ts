// Wires a run's parts together, lets the loop have it, and records how it ended.
import { messageOf, Refusal } from "../core/errors.ts";
import type { Ending } from "../core/events.ts";
import { unlessHollow } from "../core/hollow.ts";
import { exitCode, resultOf, type RunResult } from "../core/result.ts";
import { agentsOf } from "../core/settings.ts";
import { branchOf, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { delivery } from "../delivery/index.ts";
import type { Repository } from "../git/repository.ts";
import { Control } from "../run/control.ts";
import { pursue } from "../run/goals.ts";
import { letThrough } from "../run/held.ts";
import { runHook } from "../run/hooks.ts";
import type { Agents } from "../run/preflight.ts";
import { awaitingPerson } from "../run/proposals.ts";
import { type Companion, notice } from "../run/run.ts";
import { statusOf } from "../run/status-file.ts";
import { settleWaitingWork, unshelve } from "../run/waiting-work.ts";
import { wire } from "../run/wire.ts";
import type { RunFolder } from "../store/folder.ts";
import type { Journal } from "../store/journal.ts";
import { pruneIfFinished } from "../store/prune.ts";
import { writeWhole } from "../system/files.ts";
import { redact } from "../system/secrets.ts";

export interface Conducted {
  result: RunResult;
  exitCode: number;
}

export interface Opened {
  repo: Repository;
  folder: RunFolder;
  journal: Journal;
  agents: Agents;
  /** The run's refs as they are now. */
  refs: Map<string, string>;
  /** How a resumed run had ended, which a refusal leaves as it was. */
  earlier?: Ending;
}

function heldUp(state: State): string {
  const catchUp = `git merge ${tipOf(state).commit.slice(0, 12)}`;
  return `Branch ${branchOf(state.run)} is checked out, so pawl has not moved it. For the rest of the work: \`${catchUp}\`.`;
}

/** The caller holds the run's lock. */
export async function conduct(
  { repo, folder, journal, agents, refs, earlier }: Opened,
  companions: Companion[],
): Promise<Conducted> {
  const { state } = journal;
  const [run, workspaces] = wire({ repo, folder, journal, agents, refs }, new Control(folder, journal));
  const along: Awaited<ReturnType<Companion>>[] = [];
  let refusal: Refusal | undefined;
  let ending: Ending;
  try {
    for (const companion of [...companions, delivery]) along.unshift(await companion(run));
    await letThrough(run);
    for (const choice of agentsOf(state.settings))
      for (const text of (await agents(choice)).notes ?? []) notice(run, text, true);
    await unshelve(run);
    await run.refs.follow();
    if (state.settings.inPlace) await run.workspace(0).open(state.branch.head);
    ending = unlessHollow(state, awaitingPerson(state, run.evidence, await pursue(run)));
    await settleWaitingWork(run);
    await run.refs.sync();
    if (run.refs.isHeldUp) notice(run, heldUp(state), true);
  } catch (error) {
    if (error instanceof Refusal) refusal = error;
    ending = {
      outcome: "broken",
      reason: redact(process.env.PAWL_DEBUG && error instanceof Error ? String(error.stack) : messageOf(error)),
    };
  }

  if (refusal && earlier) ending = earlier;

  // Each of these is tried whatever became of the others: the disk may be full.
  const problems: string[] = [];
  const attempt = async (step: () => unknown): Promise<void> => {
    try {
      await step();
    } catch (error) {
      problems.push(redact(messageOf(error)));
    }
  };
  await attempt(() => journal.append({ type: "ended", ...ending }));
  run.control.close(state.ended !== undefined);
  await attempt(() => writeWhole(folder.status, statusOf(state)));
  await attempt(() => run.refs.sync());
  await attempt(() => Promise.all([...workspaces.values()].map((workspace) => workspace.close())));
  await attempt(async () => {
    const problem = await runHook(run, "end", resultOf(state, ending));
    for (const text of [...problems.splice(0), ...(problem ? [problem] : [])]) notice(run, text);
  });
  for (const companion of along) await attempt(() => companion.end(ending));
  await attempt(() => run.cleanCheckouts.close());
  await attempt(() => pruneIfFinished(folder, state));
  await attempt(() => journal.close());
  if (refusal) throw refusal;
  const result = resultOf(state, ending);
  return {
    result: { ...result, notices: [...result.notices, ...problems] },
    exitCode: exitCode(ending, state.people.unpushed),
  };
}
