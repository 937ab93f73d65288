import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { briefing } from "../core/briefing.ts";
import { messageOf } from "../core/errors.ts";
import { LONGEST_GOAL } from "../core/settings.ts";
import type { Attempt } from "../core/state.ts";
import { readTyped } from "../system/files.ts";
import { template } from "../system/package.ts";
import { redact } from "../system/secrets.ts";
import { notice, type Run } from "./run.ts";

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

/** Writes an attempt's briefing into its records, and returns it. */
export async function brief(run: Run, { n, iteration }: Attempt): Promise<string> {
  const { state } = run;
  const { last, tip, head, goal } = state;
  const repeat = last?.judged.repeat;
  const tried =
    repeat && [last, state.attempts[repeat.of - 1]].find((it) => it?.judged?.fileCount && it.judged.fileCount < 20);
  const text = briefing(state, {
    goal: currentGoal(run),
    rules: template(goal.wants === "red" ? "red-first.md" : "rules.md"),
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
