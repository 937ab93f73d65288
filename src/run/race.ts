// Attempts that run side by side are judged only once every agent has stopped. Until then, a server that one of them
// has started could answer for another's commit.
import { hasFinished } from "../core/decide.ts";
import type { Left } from "./judged.ts";
import { measure, openFailures, visible } from "./measure.ts";
import type { Run } from "./run.ts";

/** Whether the attempt seems to meet the goal, so that the others need not be paid for. It counts toward no verdict. */
export async function seemsToWin(run: Run, { workspace, attempt, returned }: Left): Promise<boolean> {
  const { goal, from } = attempt;
  const { plan, settings } = run.state;
  if (!("until" in goal) || returned.tree === from.tree) return false;
  if (goal.until === "goal" && !hasFinished(attempt, true, settings)) return false;
  const result = await measure(run, workspace, returned, { checks: visible(plan.checks), afresh: true, doubt: "none" });
  return result.kind === "measured" && openFailures(run, result.evidence) === 0;
}
