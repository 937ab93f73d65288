// From what an examiner left to the journal's verdict. It is the same role whether it goes first or last.
import { posix, relative } from "node:path";
import { executedFiles } from "../checks/programs.ts";
import { type Freeze, type Goal, LISTED } from "../core/events.ts";
import { label } from "../core/message.ts";
import { findRepeat } from "../core/repeats.ts";
import type { Check } from "../core/settings.ts";
import { isLastExaminer, type JudgedAttempt, type State, wasCutShort } from "../core/state.ts";
import { oneLine, plural, some } from "../core/text.ts";
import { type Examination, examine, onlyNewChecks, withExamination } from "../judge/examination.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { groundsOf } from "./grounds.ts";
import { changeOf, commitFor, type Left, type Judgement, unmeasured, withoutDetail } from "./judged.ts";
import { filesIn, labFor } from "./lab.ts";
import { summarise } from "./measure.ts";
import type { Run } from "./run.ts";

/** The checks that an agent's `CHECK:` lines ask for, less those that the run has. */
export function checksFor({ plan }: State, { task }: Goal, lines: readonly string[] = []): Check[] {
  const stem = task ? `task ${task.id}` : "goal";
  const taken = new Set(plan.checks.map(({ name }) => name));
  return lines
    .filter((run) => !plan.checks.some((it) => it.run === run && !it.hidden))
    .map((run) => {
      let name = stem;
      for (let copy = 2; taken.has(name); copy++) name = `${stem} #${copy}`;
      taken.add(name);
      return { name, run, agentWritten: true };
    });
}

/** The files that a line executes, in a workspace that holds them. */
export function scriptsOf({ root, cwd }: Workspace, { run: line }: Check): string[] {
  const named = line.split(/\s+/).filter((word, index) => index < 2 && /^[\w./-]+$/.test(word));
  return [...new Set([...executedFiles(line, cwd), ...named.map((word) => posix.join(cwd, word))])].map((path) =>
    relative(root, path),
  );
}

function objectionTo(
  { attempt, returned }: Left,
  adds: readonly Check[],
  { found, objection }: Examination,
): string | undefined {
  if (objection) return objection;
  if (isLastExaminer(attempt.goal)) {
    const isWhole = returned.stop.kind === "finished" || found.length > 0;
    return isWhole ? undefined : `It did not get to its end. ${returned.stop.reason ?? ""}`.trim();
  }
  const idle = adds.find(({ name }) => !found.some(({ check }) => check === name));
  if (idle) return `\`${idle.run}\` passes without the change, so it proves nothing.`;
  const advice = "If the suite fails already and names no tests, run yours with a CHECK line.";
  return found.length > 0
    ? undefined
    : `No new test fails without the change, so nothing would prove the goal. ${advice}`;
}

function reasonFor(goal: Goal, { found, passing }: Examination): string {
  const names = some(found.map((it) => oneLine(label(it), 60)));
  if (!isLastExaminer(goal)) return `${plural(found.length, "new failure")} will prove the goal: ${names}.`;
  if (found.length > 0) return `The examiner found ${plural(found.length, "failure")}: ${names}.`;
  return `The examiner found nothing wrong${passing > 0 ? `, and added ${plural(passing, "passing check")}` : ""}.`;
}

export async function judgeExaminer(run: Run, left: Left): Promise<Judgement> {
  const { workspace, attempt, returned } = left;
  const { state } = run;
  const grounds = groundsOf(state, run.evidence);
  await workspace.moveTo(returned);
  const asked = checksFor(state, attempt.goal, returned.checks).map((check) => ({
    check,
    executes: scriptsOf(workspace, check),
  }));
  const kept = await onlyNewChecks(
    filesIn(run.repo),
    grounds,
    returned.tree,
    new Set(asked.flatMap(({ executes }) => executes)),
  );
  const adds = asked.map(({ check, executes }): Check => {
    const paths = executes.filter((path) => kept.scripts.includes(path));
    return paths.length > 0 ? { ...check, scripts: { commit: returned.commit, paths } } : check;
  });
  const why = "an examiner can only add tests, and scripts for its CHECK lines";
  const leftOut = kept.dropped.map((path) => ({ path, why }));
  const { paths, onlyAdds: _, ...change } = await changeOf(run, kept.tree, leftOut);
  const own = await commitFor(run, attempt, kept.tree, { files: paths });

  const examination = await examine(labFor(run, grounds.protection, workspace, own), grounds, kept.tree, adds);
  const measurement = summarise(run, examination.evidence, false);
  const objection = objectionTo(left, adds, examination);
  if (objection) {
    const repeat = findRepeat(state, attempt, { ...change, files: paths, measurement });
    const verdict = wasCutShort(attempt) && returned.tree === attempt.from.tree ? "unchanged" : "refused";
    return { ...unmeasured(run, own, verdict, objection), ...change, undone: [], measurement, repeat };
  }
  const written = [...paths, ...adds.map((it) => it.run)];
  const needs =
    state.settings.approve.tests && written.length > 0 ? `it adds agent-written checks (${some(written)}).` : undefined;
  const found = withoutDetail(examination.found, LISTED);
  return {
    ...unmeasured(run, own, "accepted", reasonFor(attempt.goal, examination)),
    ...change,
    measurement,
    needs,
    found,
    adds,
  };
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
