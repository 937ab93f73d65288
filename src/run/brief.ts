import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { briefing } from "../core/briefing.ts";
import { messageOf } from "../core/errors.ts";
import { LONGEST_GOAL } from "../core/settings.ts";
import type { Attempt } from "../core/state.ts";
import { describeProtection } from "../judge/protected.ts";
import { readTyped } from "../system/files.ts";
import { template } from "../system/package.ts";
import { redact } from "../system/secrets.ts";
import { protectionOf } from "./grounds.ts";
import { filesIn } from "./lab.ts";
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

async function workersRules({ repo, state, evidence }: Run): Promise<string> {
  const files = await filesIn(repo).files(state.branch.frozen.at(-1)?.tree ?? state.base.tree);
  return template("rules.md").replace("{{protected}}", () => describeProtection(protectionOf(state, evidence), files));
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
    goal: currentGoal(run),
    rules: goal.kind === "examine" ? template("red-first.md") : await workersRules(run),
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
