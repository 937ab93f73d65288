import { canSway, rolesOf } from "../checks/protection.ts";
import { Broken } from "../core/errors.ts";
import type { Commit } from "../core/events.ts";
import { byName, type Evidence } from "../core/evidence.ts";
import { failing } from "../core/flakes.ts";
import { some } from "../core/text.ts";
import { SET_UP, withFailures } from "../core/verdict.ts";
import { measure, noteFlips, visible } from "../run/measure.ts";
import type { Run } from "../run/run.ts";
import { PROOF, Workspace } from "../workspace/workspace.ts";

/** A set-up that fails on the commit that the agents started from as well is not theirs to mend. */
async function ruleOutSurroundings({ state, control }: Run, workspace: Workspace): Promise<void> {
  await workspace.remove();
  const problem = await workspace.ready(state.attempts[0]?.head ?? state.head, control.halt, true);
  if (!problem) return;
  const advice =
    'It fails without the agent\'s work too. The proof runs it in the sandbox, with no secrets but those under "passEnv".';
  throw new Broken(
    `${problem.message} ${state.settings.sandbox ? advice : "It fails without the agent's work too."}\n${problem.detail}`,
  );
}

/** Evidence from a new checkout with its own set-up, where nothing but the commit can have an effect. */
export async function prove(run: Run, commit: Commit, withHidden: boolean): Promise<Evidence> {
  const { state } = run;
  const workspace = new Workspace(run.repo, run.folder, run.journal, PROOF);
  const roles = rolesOf(state, new Set());
  let forged: string[] = [];
  const onRewritten = (paths: string[]): void => {
    const matters = (path: string): boolean =>
      roles(path, false) === "definition" || (roles(path, false) === "test" && canSway(path));
    forged = paths.filter((path) => matters(path) && !state.rewritten.has(path));
  };
  run.journal.append({ type: "began", step: "proof" });
  await workspace.remove();
  try {
    const checks = withHidden ? state.checks : visible(state.checks);
    const evidence = await measure(run, workspace, commit, { checks, afresh: true, doubt: "proof", onRewritten });
    if (evidence[0]?.failures[0]?.id === SET_UP) await ruleOutSurroundings(run, workspace);
    const dead = evidence.find((it, index) => checks[index]?.hidden && it.status === "unrun" && it.exitCode !== null);
    if (dead) throw new Broken(`Hidden check "${dead.name}" cannot start. Its log is in ${run.folder.hidden}.`);
    const message = `Protected files were changed while the checks ran: ${some(forged)}`;
    const failure = { id: "(protected files)", kind: "check", message } as const;
    return evidence.map((it, index) =>
      index === 0 && forged.length > 0 ? withFailures(it, [...it.failures, failure]) : it,
    );
  } finally {
    // A run that must end now leaves the folder to the next proof, or to `pawl clean`.
    if (run.control.halt.aborted) workspace.sandbox?.close();
    else await workspace.remove();
  }
}

/**
 * Tests that passed in the workspace and failed the proof are flaky if they now fail in the workspace too.
 * Otherwise something there that is not committed makes them pass. Returns whether any was flaky.
 */
export async function lookForFlakes(run: Run, workspace: Workspace, commit: Commit, proof: Evidence): Promise<boolean> {
  const failed = byName(proof.filter(({ failures }) => failures.length > 0));
  const checks = visible(run.state.checks).filter(({ name }) => failed.has(name));
  let found = false;
  for (const again of await measure(run, workspace, commit, { checks, afresh: true, expectFailures: true })) {
    const inProof = failing(failed.get(again.name) ?? again);
    const tests = [...failing(again)].filter((test) => inProof.has(test) && !run.state.goal.tolerates);
    noteFlips(run, again.name, tests, false);
    found ||= tests.length > 0;
  }
  return found;
}
