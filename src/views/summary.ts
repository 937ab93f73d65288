// What is printed when a run ends.
import { oneLine, plural, some } from "../core/text.ts";
import type { RunFolder } from "../store/folder.ts";
import {
  attemptsThatFailed,
  describeClaims,
  describeFailure,
  describeProposal,
  describeSpend,
  failuresOf,
  isHandOver,
  proofsOf,
  STANDINGS,
  type Status,
  storyOf,
  tally,
  TONES,
} from "./account.ts";
import { hiddenOutput } from "./hidden.ts";
import type { Account } from "./morning.ts";
import { commandRow, type Row, under } from "./screen.ts";

const LISTED = 5;

/** The failing checks come first. */
export function checkRows(checks: Status["checks"], limit: number): Row[] {
  const rows = checks
    .toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"))
    .map((check) => ({
      word: check.status === "passed" ? "✓" : "✗",
      tone: TONES[check.status],
      text: `${oneLine(check.name, 40)}: ${tally(check)}`,
    }));
  return under("Checks", rows.length > limit ? [...rows.slice(0, limit), `and ${rows.length - limit} more`] : rows);
}

/** A task that was set aside has its own failures, which are no longer the branch's. */
function failureLines(folder: RunFolder, { state, tasks }: Account): string[] {
  const ofTasks = tasks.flatMap(({ failures }) => failures.slice(0, 1).map(describeFailure));
  const ofHidden = [...hiddenOutput(folder, state)].map(
    ([name, output]) => `${name}, which is hidden, printed: ${output.slice(-120)}`,
  );
  const more = ofTasks.length > LISTED ? [`and those of ${plural(ofTasks.length - LISTED, "more task")}`] : [];
  return [...ofTasks.slice(0, LISTED), ...more, ...failuresOf(folder, state, LISTED), ...ofHidden];
}

/** "3 done, 0 set aside, 2 left" */
function countTasks({ tasks, tasksLeft }: Status): string {
  const count = (wanted: string): number => tasks.filter(({ status }) => status === wanted).length;
  const unproved = count("unproved");
  const parts = [`${count("done")} done`, `${count("set-aside")} set aside`];
  if (unproved > 0) parts.push(`${unproved} unproved`);
  if (tasksLeft > unproved) parts.push(`${tasksLeft - unproved} left`);
  return parts.join(", ");
}

export function summary(folder: RunFolder, account: Account): Row[] {
  const { state, status, outlook, answer } = account;
  const [label, tone] = STANDINGS[status.outcome];
  const { attempts, run } = state;
  const { notes } = state.work;
  const handOver = isHandOver(status);
  const failures = handOver ? failureLines(folder, account).map((line) => oneLine(line, 160)) : [];
  const tried = (handOver ? attemptsThatFailed(state).slice(-3) : []).map((attempt): Row => {
    const [fate, its] = account.fateOf(attempt);
    return { word: `${attempt.n}, ${fate}:`, tone: its, text: oneLine(storyOf(attempt), 160) };
  });
  const concerns = account.concerns.map(([title, items]) => oneLine(`${title}: ${some(items)}`, 200));
  const commands = [...account.commands];
  if (attempts.length > 0) commands.push(["Report", `pawl report ${run} --html`]);
  const proofs = proofsOf(status).map((it) => oneLine(it, 80));
  return [
    { label, tone, text: status.reason },
    ...under(
      "Proposals",
      state.people.proposals.map((it): Row => ({ tone: "warn", text: oneLine(describeProposal(it), 400) })),
    ),
    ...checkRows(status.checks, LISTED),
    ...under("Tasks", status.tasks.length + status.tasksLeft > 0 ? [countTasks(status)] : []),
    ...under("Proved by", proofs.length > 0 ? [`${some(proofs)}, which failed before the work`] : []),
    ...under("Blocked", status.blocked ? [{ tone: "warn", text: `A worker said: ${status.blocked}` }] : []),
    ...under("Still fails", failures),
    ...under("Tried last", tried),
    ...under("Its notes", handOver && notes ? [oneLine(notes, 300)] : []),
    ...under("Claims", attempts.length > 0 ? [describeClaims(status)] : []),
    ...under("Look at", concerns).map((row): Row => ({ ...row, tone: "warn" })),
    ...under("Can I merge", outlook.change ? [{ word: `${answer.word}.`, tone: answer.tone, text: answer.text }] : []),
    { label: "Spent", text: describeSpend(status) },
    {},
    ...commands.map(commandRow),
  ];
}
