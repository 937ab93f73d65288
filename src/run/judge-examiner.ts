// From what an examiner left to the journal's verdict.
import { posix, relative } from "node:path";
import { executedFiles } from "../checks/programs.ts";
import type { Freeze, Goal, Returned } from "../core/events.ts";
import { label } from "../core/message.ts";
import { findRepeat } from "../core/repeats.ts";
import type { Check } from "../core/settings.ts";
import type { JudgedAttempt } from "../core/state.ts";
import { oneLine, plural, some } from "../core/text.ts";
import { examine, onlyNewChecks, withExamination } from "../judge/examination.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { groundsOf } from "./grounds.ts";
import { changeOf, commitFor, type Left, type Ruling, unmeasured } from "./judged.ts";
import { filesIn, labFor } from "./lab.ts";
import { summarise } from "./measure.ts";
import type { Run } from "./run.ts";

/** The check that an agent's `CHECK:` line asks for. */
export function checksOf({ task }: Goal, { proposedCheck: run }: Returned): Check[] {
  return run ? [{ name: task ? `task ${task.id}` : "goal", run, agentWritten: true }] : [];
}

/** The files that a line executes, in a workspace that holds them. */
function scriptsOf({ root, cwd }: Workspace, { run: line }: Check): string[] {
  const named = line.split(/\s+/).filter((word, index) => index < 2 && /^[\w./-]+$/.test(word));
  return [...executedFiles(line, cwd), ...named.map((word) => posix.join(cwd, word))].map((path) =>
    relative(root, path),
  );
}

export async function judgeExaminer(run: Run, { workspace, attempt, returned }: Left): Promise<Ruling> {
  const { state } = run;
  const grounds = groundsOf(state, run.evidence);
  const added = checksOf(attempt.goal, returned);
  await workspace.moveTo(returned);
  const scripts = new Set(added.flatMap((check) => scriptsOf(workspace, check)));
  const { tree, dropped } = await onlyNewChecks(filesIn(run.repo), grounds, returned.tree, scripts);
  const why = "only new tests and the check's script are kept at this stage";
  const { paths, ...change } = await changeOf(
    run,
    tree,
    dropped.map((path) => ({ path, why })),
  );
  const own = await commitFor(run, attempt, tree, { files: paths });

  const examination = await examine(labFor(run, grounds.protection, workspace, own), grounds, tree, added);
  const { evidence, found } = examination;
  const idle = added.find(({ name }) => !found.some(({ check }) => check === name));
  const objection =
    examination.objection ??
    (idle && `\`${idle.run}\` passes without the change, so it proves nothing.`) ??
    (found.length > 0
      ? undefined
      : "No new test fails without the change, so nothing would prove the goal. If the suite fails already and names no tests, run yours with a CHECK line.");
  const measurement = summarise(run, evidence, false);
  if (objection) {
    const repeat = findRepeat(state, attempt, { ...change, files: paths, measurement, tree });
    return { ...unmeasured(run, own, "refused", objection), ...change, undone: [], measurement, repeat };
  }
  const reason = `${plural(found.length, "new failure")} will prove the goal: ${some(found.map((it) => oneLine(label(it), 60)))}.`;
  const written = some([...paths, ...added.map((it) => it.run)]);
  const needs = state.settings.approve.tests ? `it adds agent-written checks (${written}).` : undefined;
  return { ...unmeasured(run, own, "accepted", reason), ...change, measurement, needs };
}

/** Protects what an examiner has landed. */
export async function freezeOf({ repo, state }: Run, { head, judged }: JudgedAttempt): Promise<Freeze> {
  const known = state.branch.frozen;
  const trees = await withExamination(filesIn(repo), known, head.tree, judged.tree);
  const frozen = [];
  for (const { tree } of trees) {
    const same = [...known, { commit: judged.commit, tree: judged.tree }].find((it) => it.tree === tree);
    frozen.push(same ?? (await repo.commit(tree, judged.commit, `Protected files of run ${state.run}\n`)));
  }
  return { frozen, files: (await repo.changes(head.tree, judged.tree)).map(({ path }) => path) };
}
