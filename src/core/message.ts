// Commit messages and the reasons given with a verdict.
import type { Overruled } from "./events.ts";
import type { CheckFailure, Evidence } from "./evidence.ts";
import { nameOf } from "./failures.ts";
import type { Attempt, State } from "./state.ts";
import { oneLine, plural, some } from "./text.ts";

export function label(failure: CheckFailure): string {
  if (failure.kind === "check") return failure.check;
  return failure.kind === "finding" ? nameOf(failure) : (failure.test?.path.at(-1) ?? failure.id);
}

export function describeProgress({ fixed, evidence }: { fixed: readonly CheckFailure[]; evidence: Evidence }): string {
  const failing = evidence.reduce((count, { failures }) => count + failures.length, 0);
  const numbers = evidence.filter(({ value }) => value !== undefined);
  const count = fixed.filter(
    ({ check }) => !numbers.some(({ name, status }) => name === check && status !== "passed"),
  ).length;
  const did = count > 0 ? `Fixed ${count}` : fixed.length > 0 ? "Came closer" : "Broke nothing";
  const left =
    evidence.length === 0
      ? "there are no checks yet"
      : failing === 0
        ? "every check passes"
        : `${plural(failing, "failure")} left`;
  return `${[did, left, ...numbers.map(({ name, value }) => `${name} is at ${value}`)].join("; ")}.`;
}

export interface Described {
  /** The agent's own subject. */
  summary?: string;
  files: readonly string[];
  fixed?: readonly CheckFailure[];
  result?: string;
  proposal?: Overruled;
}

export function goalTitle({ settings }: State): string {
  return oneLine(/[^\s#].*/.exec(settings.goal)?.[0] ?? "", 200);
}

export function commitMessage(state: State, { n, goal, agent }: Attempt, described: Described): string {
  const { summary, files, fixed = [], result, proposal } = described;
  const names = some(
    files.map((path) => path.split("/").at(-1) ?? ""),
    2,
  );
  const [first] = fixed;
  const what = fixed.length === 1 && first ? `"${oneLine(label(first), 40)}"` : plural(fixed.length, "failure");
  const derived =
    goal.kind === "examine"
      ? `Add ${goal.goes === "first" ? "failing tests" : "tests of the goal"} in ${names}`
      : first
        ? `Fix ${what} in ${names}`
        : `Update ${names}`;
  const body = [
    goal.task ? `Task: ${oneLine(goal.task.title, 200)}` : `Goal: ${goalTitle(state)}`,
    result,
    proposal && `Proposed: ${proposal.reason}\n${proposal.cause}`,
    fixed.length > 0 &&
      `Fixed: ${some(
        fixed.map((it) => oneLine(label(it), 80)),
        10,
      )}`,
  ];
  const trailers = `Pawl-Run: ${state.run}\nPawl-Attempt: ${n}\nPawl-Agent: ${oneLine(agent, 60)}`;
  return `${oneLine(summary ?? derived, 72)}\n\n${body.filter(Boolean).join("\n")}\n\n${trailers}\n`;
}
