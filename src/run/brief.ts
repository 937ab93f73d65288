import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { briefing } from "../core/briefing.ts";
import { messageOf } from "../core/errors.ts";
import { aimOf } from "../core/follow-ups.ts";
import { LONGEST_GOAL } from "../core/settings.ts";
import { type Attempt, isLastExaminer } from "../core/state.ts";
import { clip } from "../core/text.ts";
import { readTyped } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { backgroundOf, describeChange } from "./background.ts";
import { protectedFilesOf, rulesFor } from "./rules.ts";
import { notice, type Run } from "./run.ts";
import { tasksOf } from "./task-file.ts";

/** The prompt file as the user has it now, so that an edit reaches the next attempt. */
function currentGoal(run: Run): string {
  const { promptFile, goal } = run.state.settings;
  try {
    return (promptFile && readTyped(join(run.repo.root, promptFile), LONGEST_GOAL)?.trim()) || goal;
  } catch (error) {
    notice(run, `The run keeps its first prompt. ${messageOf(error)}`);
    return goal;
  }
}

/** The examiner of a list is given its tasks as the goal. */
async function goalOf(run: Run): Promise<string> {
  const { settings, plan } = run.state;
  if (!settings.tasksFile || !isLastExaminer(plan.goal)) return currentGoal(run);
  const worked = (await tasksOf(run, settings.tasksFile)).filter(
    ({ id }) => (plan.tasks.get(id)?.status ?? "set-aside") !== "set-aside",
  );
  const texts = worked.map(({ text }) => clip(text, Math.max(300, Math.floor(24_000 / worked.length))));
  return `These tasks of ${settings.tasksFile} are said to be finished. Examine them, and none of its others.\n\n${clip(texts.join("\n\n"), 32_000)}`;
}

/** Writes an attempt's briefing into its records, and returns it. */
export async function brief(run: Run, { n, iteration }: Attempt): Promise<string> {
  const { state } = run;
  const { last, tip } = state.work;
  const { head } = state.branch;
  const { goal } = state.plan;
  const repeat = last?.judged.repeat;
  const tried =
    repeat && [last, state.attempts[repeat.of - 1]].find((it) => it?.judged?.fileCount && it.judged.fileCount < 20);
  const text = briefing(state, {
    goal: aimOf(state, await goalOf(run)),
    rules: rulesFor(state, await protectedFilesOf(run)),
    background: await backgroundOf(run.repo, state),
    work: isLastExaminer(goal) ? await describeChange(run.repo, state.branch.start, head, 16_000) : undefined,
    iteration,
    elapsedMs: run.journal.clock(),
    evidence: run.evidence.of(tip?.judged.measurement ?? head.measurement, true),
    repeatedDiff:
      tried?.judged &&
      (await run.repo.diff(tried.head.tree, tried.judged.tree, "-U1")).replaceAll(/^(diff|index|---) .*\n/gm, ""),
  });
  const masked = redact(text);
  mkdirSync(run.folder.attempt(n), { recursive: true });
  writeFileSync(join(run.folder.attempt(n), "briefing.md"), masked);
  return masked;
}
