// Commit messages and the reasons given with a verdict.
import type { Failure } from "./evidence.ts";
import { PART } from "./evidence.ts";
import { nameOf } from "./failures.ts";
import type { Attempt, State } from "./state.ts";
import { oneLine, plural, some } from "./text.ts";

export type Named = Failure & { check: string };

export function label(failure: Named): string {
  if (failure.kind === "check") return failure.check;
  return failure.kind === "finding" ? nameOf(failure) : (failure.id.split(PART).at(-1) ?? "");
}

export function goalTitle({ settings }: State): string {
  return oneLine(/[^\s#].*/.exec(settings.goal)?.[0] ?? "", 200);
}

export function commitMessage(
  state: State,
  { n, goal, agent }: Attempt,
  {
    summary,
    files,
    fixed = [],
    result,
  }: { summary?: string; files: readonly string[]; fixed?: readonly Named[]; result?: string },
): string {
  const names = some(
    files.map((path) => path.split("/").at(-1) ?? ""),
    2,
  );
  const [first] = fixed;
  const what = fixed.length === 1 && first ? `"${oneLine(label(first), 40)}"` : plural(fixed.length, "failure");
  const derived =
    goal.wants === "red" ? `Add failing tests in ${names}` : first ? `Fix ${what} in ${names}` : `Update ${names}`;
  const body = [
    goal.task ? `Task: ${oneLine(goal.task.title, 200)}` : `Goal: ${goalTitle(state)}`,
    result,
    fixed.length > 0 &&
      `Fixed: ${some(
        fixed.map((it) => oneLine(label(it), 80)),
        10,
      )}`,
  ];
  const trailers = `Pawl-Run: ${state.run}\nPawl-Attempt: ${n}\nPawl-Agent: ${oneLine(agent, 60)}`;
  return `${oneLine(summary ?? derived, 72)}\n\n${body.filter(Boolean).join("\n")}\n\n${trailers}\n`;
}
