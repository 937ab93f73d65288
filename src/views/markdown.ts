// The report as Markdown. It is also a pull request's body and a CI summary, so other people read it.
import { formatDuration } from "../core/duration.ts";
import { goalTitle } from "../core/message.ts";
import type { State } from "../core/state.ts";
import { plural, some } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import type { RunFolder } from "../store/folder.ts";
import { readEvents } from "../store/journal.ts";
import { isLive } from "../store/lock.ts";
import {
  AMOUNTS,
  describeClaims,
  describeFailure,
  describeSpend,
  examinersNotes,
  failuresOf,
  isHandOver,
  proofsOf,
  short,
  STANDINGS,
  storyOf,
  tally,
} from "./account.ts";
import { describeFiles, linesOf } from "./change.ts";
import { LISTED, type SafeMarkdown, safeMarkdown } from "./markdown-text.ts";
import { type Account, accountOf } from "./morning.ts";
import { fetchCommand } from "./next.ts";
import { nameOfFile } from "./patch.ts";
import { inWords, timeSplit, tokenSplit } from "./totals.ts";

const LONGEST = 60_000;
const ROOM_FOR_NOTES = 1500;
const LISTED_TASKS = 2 * LISTED;

function table(head: string[], rows: string[][]): string {
  return rows.length > 0
    ? [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n")
    : "";
}

const section = (title: string, body: string): string => body && `### ${title}\n\n${body}`;

function checksTable({ state, status }: Account, { text }: SafeMarkdown): string {
  const rows = status.checks.slice(0, LISTED).map((check) => {
    const before = state.branch.baseline?.checks.find(({ name }) => name === check.name);
    const mark = check.status === "passed" ? "✅" : "❌";
    return [text(check.name, 80), before ? tally(before) : "", `${mark} ${tally(check)}`];
  });
  return table(["Check", "At the start", `At ${short(status.commit)}`], rows);
}

function tasksTable({ tasks }: Account, { text }: SafeMarkdown): string {
  const rows = tasks.slice(0, LISTED_TASKS).map(({ id, title, status, commits, attempts }) => {
    const numbers = attempts.map(({ n, lane }) => (lane ? `${n} (lane ${lane.number})` : String(n)));
    return [text(id, 40), text(title, 120), status, some(commits.map(short), 5), some(numbers, 10)];
  });
  return table(["Task", "Title", "Status", "Commits", "Attempts"], rows);
}

function attemptsSection({ state: { attempts }, status, fateOf }: Account, { text }: SafeMarkdown): string {
  const rows = attempts.slice(-LISTED).map((it) => [String(it.n), fateOf(it)[0], text(storyOf(it), 300)]);
  const title = isHandOver(status) ? "What was tried" : "Attempts";
  const which = attempts.length > LISTED ? `: the last ${LISTED} of ${attempts.length}` : "";
  return section(title + which, table(["Attempt", "Outcome", "What happened"], rows));
}

function commandList({ state, outlook, commands }: Account): string {
  // Whoever reads a pull request does not have the run yet.
  const fetch = state.settings.push ? [["Fetch", fetchCommand(state.run, outlook)] as const] : [];
  const byPurpose = new Map([...fetch, ...commands]);
  return Array.from(byPurpose, ([purpose, command]) => `- ${purpose}: \`${command}\``).join("\n");
}

function spendList(folder: RunFolder, { state, status }: Account, { text }: SafeMarkdown): string {
  const { spend, byAgent } = state.budget;
  const items = [describeSpend(status), `Time: ${inWords(timeSplit(readEvents(folder.journal)), formatDuration)}`];
  if (status.tokens) items.push(`Tokens: ${inWords(tokenSplit(spend), AMOUNTS.tokens)}`);
  if (state.attempts.length > 0) items.push(`Agent: ${text([...byAgent.keys()].join(", "))}`);
  return items.map((item) => `- ${item}`).join("\n");
}

const beyond = (limit: number, count: number, noun: string): string =>
  count > limit ? `And ${plural(count - limit, `more ${noun}`)}.` : "";

/** Parts go in whole or not at all, so that a cut leaves no fence open. */
function fitted(parts: readonly string[], end: string): string {
  const [first = "", ...rest] = parts.filter(Boolean);
  let report = first;
  for (const part of rest) {
    const fits = report.length + part.length + end.length <= LONGEST - ROOM_FOR_NOTES;
    const [heading = ""] = /^### .*\n\n/.exec(part) ?? [];
    report += fits ? `\n\n${part}` : `\n\n${heading}Left out, for want of room.`;
  }
  return report + end;
}

/** At most 60,000 characters, with no local path, and nothing from an agent, a test or a user that GitHub acts on. */
export async function markdownReport(repo: Repository, folder: RunFolder, state: State): Promise<string> {
  const safe = safeMarkdown(repo.root, folder);
  const { text, list, fenced } = safe;
  const account = await accountOf(repo, folder, state, isLive(folder));
  const { status, answer, files: changed, outlook } = account;
  const concerns = account.concerns.map(([title, items]) => `- **${title}**\n${list(items, 10, "  ")}`);
  const proposals = state.people.proposals.map(({ id, status: standing, reason, cause, files }) => {
    return `- **${id}, ${standing}:** ${text(reason, 600)}\n${list([cause, ...files], 11, "  ")}`;
  });
  const ofTasks = account.tasks.flatMap(({ failures }) => failures.slice(0, 2).map(describeFailure));
  const failures = [...ofTasks, ...failuresOf(folder, state, 20)];

  const parts = [
    `## ${STANDINGS[status.outcome][0]}: ${text(goalTitle(state))}`,
    text(status.reason, 2000),
    section("Proposals", proposals.join("\n")),
    outlook.change ? `**Can I merge? ${answer.word}.** ${text(answer.text, 1000)}` : "",
    checksTable(account, safe),
    beyond(LISTED, status.checks.length, "check"),
    state.attempts.length > 0 ? describeClaims(status) : "",
    section("Proved by", list(proofsOf(status), 10)),
    section("A worker was blocked", text(status.blocked ?? "", 600)),
    section("The examiner's notes", fenced(examinersNotes(state))),
    section("Look at", concerns.join("\n")),
    section("Still failing", list(failures)),
    section("The agent's notes", isHandOver(status) ? fenced(state.work.notes) : ""),
    section("Next", commandList(account)),
    section("Tasks", tasksTable(account, safe)),
    beyond(LISTED_TASKS, account.tasks.length, "task"),
    section(describeFiles(changed), list(changed.map((it) => `${nameOfFile(it)} (${linesOf(it)})`))),
    attemptsSection(account, safe),
    section("Spent", spendList(folder, account, safe)),
    section("Notices", list(status.notices, 10)),
  ];
  const end = `\n\nFrom run \`${state.run}\` of pawl. \`pawl report ${state.run} --html\` has every attempt in full.\n`;
  return fitted(parts, end);
}
