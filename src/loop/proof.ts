import { canSway, rolesOf } from "../checks/protection.ts";
import { Broken } from "../core/errors.ts";
import type { Commit } from "../core/events.ts";
import type { Evidence } from "../core/evidence.ts";
import { some } from "../core/text.ts";
import { withFailures } from "../core/verdict.ts";
import { measure, visible } from "./measure.ts";
import type { Run } from "./run.ts";
import { PROOF, Workspace } from "./workspace.ts";

/** Evidence from a new checkout with its own set-up, where nothing but the commit can have an effect. */
export async function prove(run: Run, commit: Commit, signal: AbortSignal, withHidden: boolean): Promise<Evidence> {
  const { state } = run;
  const workspace = new Workspace(run.repo, run.folder, state, PROOF);
  const roles = rolesOf(state, new Set());
  let forged: string[] = [];
  const onRewritten = (paths: string[]): void => {
    const matters = (path: string): boolean =>
      roles(path, false) === "definition" || (roles(path, false) === "test" && canSway(path));
    forged = paths.filter((path) => matters(path) && !state.rewritten.has(path));
  };
  await workspace.remove();
  try {
    const checks = withHidden ? state.checks : visible(state.checks);
    const evidence = await measure(run, workspace, commit, { checks, signal, afresh: true, onRewritten });
    const dead = evidence.find((it, index) => checks[index]?.hidden && it.status === "unrun" && it.exitCode !== null);
    if (dead) throw new Broken(`Hidden check "${dead.name}" cannot start. Its log is in ${run.folder.hidden}.`);
    const message = `Protected files were changed while the checks ran: ${some(forged)}`;
    const failure = { id: "(protected files)", kind: "check", message } as const;
    return evidence.map((it, index) =>
      index === 0 && forged.length > 0 ? withFailures(it, [...it.failures, failure]) : it,
    );
  } finally {
    // A run that must end now leaves the folder to the next proof, or to `pawl clean`.
    if (signal.aborted) workspace.sandbox?.close();
    else await workspace.remove();
  }
}
