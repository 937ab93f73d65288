// Commit messages and the reasons given with a verdict.
import type { Overruled } from "./attempt-record.ts";
import type { CheckFailure, Evidence } from "./evidence.ts";
import { nameOf } from "./failures.ts";
import { currentFollowUp } from "./follow-ups.ts";
import type { Unready } from "./measurement.ts";
import { DEFAULT_GOAL, LIST_GOAL } from "./settings.ts";
import { type Attempt, isOnBranch, type State } from "./state.ts";
import { clip, oneLine, plural, some } from "./text.ts";
import { describeUnready } from "./unready.ts";

export function label(failure: CheckFailure): string {
  if (failure.kind === "check") return failure.check;
  return failure.kind === "finding" ? nameOf(failure) : (failure.test?.path.at(-1) ?? failure.id);
}

export function describeProgress(
  { fixed, evidence }: { fixed: readonly CheckFailure[]; evidence: Evidence },
  unready?: Unready,
): string {
  const failing = evidence.reduce((count, { failures }) => count + failures.length, 0);
  const numbers = evidence.filter(({ value }) => value !== undefined);
  // A number that has moved and is still short of its target is not fixed.
  const stillShort = new Set(numbers.filter(({ status }) => status !== "passed").map(({ name }) => name));
  const count = fixed.filter(({ check }) => !stillShort.has(check)).length;

  let did = unready ? "Kept" : "Broke nothing";
  if (count > 0) did = `Fixed ${count}`;
  else if (fixed.length > 0) did = "Came closer";

  let left = `${plural(failing, "failure")} left`;
  if (evidence.length === 0) left = "there are no checks yet";
  else if (failing === 0) left = "every check passes";

  const waits = unready ? ` It waits off the branch: ${describeUnready(unready)}.` : "";
  return `${[did, left, ...numbers.map(({ name, value }) => `${name} is at ${value}`)].join("; ")}.${waits}`;
}

export interface Described {
  /** The agent's own subject. */
  summary?: string;
  body?: string;
  files: readonly string[];
  fixed?: readonly CheckFailure[];
  result?: string;
  proposal?: Overruled;
}

const SUBJECT = 72;
const TRAILER = /^[A-Z][a-z]+(-[A-Za-z]+)+: \S/;

const titleOf = (goal: string): string => oneLine(/[^\s#].*/.exec(goal)?.[0] ?? "", 200);
const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1).replace(/\.$/, "");

export function goalTitle({ settings }: State): string {
  return titleOf(settings.goal);
}

/** What an agent's commit message says below its subject. In its workspace it signs off as "agent", for the user. */
export function bodyOf(message: string, name?: string, email?: string): string | undefined {
  const lines = message.split(/\r?\n/).filter((line) => !/^(#|Pawl-\w+:)/.test(line));
  const body = lines.join("\n").trim().split("\n").slice(1).join("\n").trim();
  const signOff = name && email ? `Signed-off-by: ${name} <${email}>` : "";
  return clip(body.replaceAll("Signed-off-by: agent <agent@localhost>", () => signOff).trim(), 4000) || undefined;
}

function describeFixes(fixed: readonly CheckFailure[], where: string): string {
  const [first] = fixed;
  if (!first) return `Update ${where}`;
  const tests = fixed.filter(({ kind }) => kind === "test");
  if (tests.length === 1) return `Make the test "${oneLine(label(tests[0] ?? first), 48)}" pass`;
  if (tests.length > 1) return `Fix ${tests.length} failing tests in ${where}`;
  if (first.kind === "load") return `Make the tests load, with a change to ${where}`;
  // A check with no name of its own is called by its command, which is no phrase.
  const check = /^[\w-]+$/.test(first.check) ? `${first.check} ` : "";
  if (first.kind === "check") return check ? `Make the ${check}check pass` : `Update ${where}`;
  return `Fix ${fixed.length === 1 ? `a ${check}error` : `${fixed.length} ${check}errors`} in ${where}`;
}

/** For an agent that gave no subject. A commit that does all of a task or a goal is named after that. */
function subjectOf(state: State, { goal }: Attempt, aim: string, { files, fixed = [], result }: Described): string {
  const fileNames = files.map((path) => path.split("/").at(-1) ?? "");
  const where = some(fileNames, 2);
  if (goal.kind === "examine")
    return `Add ${goal.goes === "first" ? "failing tests" : "tests of the goal"} in ${where}`;
  const isFirst = !state.attempts.some((it) => it.goal.id === goal.id && isOnBranch(it));
  const isMending = /(closing \d+|work (?!1$)\d+)$/.test(goal.id) || state.branch.merging;
  const isMet = !result && (fixed.length > 0 || (goal.kind !== "measure" && goal.until === "goal"));
  const doesItAll = isFirst && isMet && !isMending;
  const readsAsSubject = aim !== DEFAULT_GOAL && aim.length <= SUBJECT && aim.includes(" ");
  return doesItAll && readsAsSubject ? capitalised(aim) : describeFixes(fixed, where);
}

export function commitMessage(state: State, attempt: Attempt, described: Described): string {
  const { n, goal, agent } = attempt;
  const { summary, body = attempt.returned?.body ?? "", fixed = [], result, proposal } = described;
  const aim = titleOf(goal.task?.title ?? state.plan.followUps[currentFollowUp(state) - 1] ?? state.settings.goal);
  const fixedNames = fixed.map((it) => oneLine(label(it), 80));
  const account = [
    `${goal.task ? "Task" : "Goal"}: ${aim}`,
    result,
    proposal && `Proposed: ${proposal.reason}\n${proposal.cause}`,
    fixed.length > 0 && `Fixed: ${some(fixedNames, 10)}`,
  ];
  // git reads trailers only in the last paragraph, so the agent's join pawl's there.
  const lines = body.split("\n");
  const end = lines.findLastIndex((line) => !TRAILER.test(line)) + 1;
  const trailers = [...lines.slice(end), `Pawl-Run: ${state.run}`, `Pawl-Attempt: ${n}`];
  const paragraphs = [
    oneLine(summary ?? subjectOf(state, attempt, aim, described), SUBJECT),
    lines.slice(0, end).join("\n").trim(),
    account.filter(Boolean).join("\n"),
    [...trailers, `Pawl-Agent: ${oneLine(agent, 60)}`].join("\n"),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

/** One message for all of the branch's, which keeps their subjects and their sign-offs. */
export function squashMessage(state: State, messages: readonly string[]): string {
  const { settings, plan, branch, run } = state;
  const lines = messages.map((message) => message.trim().split("\n"));
  const trailers = lines.flat().filter((line) => TRAILER.test(line) && !line.startsWith("Pawl-"));
  const aim = (branch.merged && plan.followUps.at(-1)) || settings.goal;
  const isList = settings.tasksFile && aim === LIST_GOAL;
  const subject = isList ? `Work through ${settings.tasksFile}` : capitalised(titleOf(aim));
  const paragraphs = [
    oneLine(subject, SUBJECT),
    lines.map(([first]) => `* ${first}`).join("\n"),
    [...new Set(trailers), `Pawl-Run: ${run}`].join("\n"),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
