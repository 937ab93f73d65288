// The report as one page. It has no script and loads nothing.
import { formatDuration } from "../../core/duration.ts";
import type { Event } from "../../core/events.ts";
import { fold } from "../../core/fold.ts";
import { goalTitle } from "../../core/message.ts";
import { isRefuted } from "../../core/result.ts";
import type { Attempt, State } from "../../core/state.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { Repository } from "../../git/repository.ts";
import type { RunFolder } from "../../store/folder.ts";
import { template } from "../../system/package.ts";
import {
  AMOUNTS,
  attemptsThatFailed,
  examinersNotes,
  isHandOver,
  short,
  STANDINGS,
  type Status,
  storyOf,
  tally,
  TONES,
} from "../account.ts";
import { type Account, accountOf } from "../morning.ts";
import { TASK_TONES } from "../tasks.ts";
import { timeSplit, tokenSplit } from "../totals.ts";
import { attemptPart } from "./attempts.ts";
import { type Pair, readPatches } from "./diffs.ts";
import { failuresPart, stillFailing } from "./failures.ts";
import { changePart, proposalPart } from "./files.ts";
import { grid } from "./grid.ts";
import { aside, h, list, type Part, section } from "./html.ts";
import { lanesPart } from "./lanes.ts";
import { plots, splitBar } from "./plots.ts";
import { questions } from "./questions.ts";

/** In bytes: for all the attempts' diffs together, and likewise their briefings and their transcripts; and for any one. */
const ROOM = { all: 3_000_000, one: 200_000 };

function checksTable({ branch: { baseline } }: State, { checks, commit }: Status): Part {
  const rows = checks.map((check) => {
    const before = baseline?.checks.find(({ name }) => name === check.name);
    const mark = check.status === "passed" ? "✓" : "✗";
    return h`<tr><th scope="row">${check.name}</th><td>${before && tally(before)}</td><td class="${TONES[check.status]}">${mark} ${tally(check)}</td></tr>`;
  });
  const head = h`<thead><tr><th>Check</th><th>At the start</th><th>At ${short(commit)}</th></tr></thead>`;
  return rows.length > 0 && h`<table class="checks">${head}${rows}</table>`;
}

const attemptLinks = (attempts: readonly Attempt[]): Part =>
  attempts.map(({ n }, index) => h`${index > 0 && ", "}<a href="#attempt-${n}">${n}</a>`);

function triedLast({ state, fateOf }: Account): Part {
  const tried = attemptsThatFailed(state)
    .slice(-5)
    .map((it) => h`<li><a href="#attempt-${it.n}">Attempt ${it.n}</a>, ${fateOf(it)[0]}: ${storyOf(it)}</li>`);
  return tried.length > 0 && h`<ul>${tried}</ul>`;
}

/** An item that is a file of the change leads to its diff. */
function lookAt({ concerns, files, state: { attempts } }: Account): Part {
  const places = new Map(
    files.flatMap(({ path, from = path }, index) => [
      [from, index],
      [path, index],
    ]),
  );
  const linked = (item: string): Part => {
    const index = places.get(item) ?? places.get(item.split(": ")[0] ?? "");
    return h`<li>${index === undefined ? item : h`<a href="#file-${index}">${item}</a>`}</li>`;
  };
  const rows = concerns.map(([what, items]) => h`<dt>${what}</dt><dd><ul>${items.map(linked)}</ul></dd>`);
  const refuted = attempts.filter((it) => isRefuted(it, attempts));
  if (refuted.length > 0)
    rows.push(h`<dt>False claims to be done</dt><dd>Attempt${refuted.length > 1 && "s"} ${attemptLinks(refuted)}</dd>`);
  return rows.length > 0 && h`<dl>${rows}</dl>`;
}

function proofsTable({ proofs }: Account): Part {
  const rows = proofs.map(({ name, before, passes }) => {
    const now = passes ? h`<td class="good">✓ passes</td>` : h`<td class="bad">✗ fails</td>`;
    return h`<tr><th scope="row">${name}</th><td>✗ ${oneLine(before ?? "fails without the work", 300)}</td>${now}</tr>`;
  });
  return (
    rows.length > 0 &&
    h`<table class="checks"><thead><tr><th>Test or check</th><th>Before</th><th>Now</th></tr></thead>${rows}</table>`
  );
}

function tasksPart({ tasks }: Account): Part {
  return tasks.map(({ id, title, status, reason, commits, attempts, failures }) => {
    const work = attempts.length > 0 && h`Attempt${attempts.length > 1 && "s"} ${attemptLinks(attempts)}. `;
    const shown = commits.map((it) => h`<code>${short(it)}</code> `);
    return h`<div class="task"><b class="tag ${TASK_TONES[status]}">${status}</b><div><b>${id}</b> ${id !== title && title}${work && aside([work, shown])}${reason && h`<p>${reason}</p>`}${failuresPart(failures)}</div></div>`;
  });
}

async function attemptsPart(
  repo: Repository,
  folder: RunFolder,
  { state: { attempts }, fateOf }: Account,
): Promise<Part> {
  const pairs = attempts
    .toSorted((a, b) => (a.judged?.fileCount ?? 0) - (b.judged?.fileCount ?? 0))
    .flatMap(({ from, returned }): Pair[] => (returned ? [[from, returned]] : []));
  const patches = await readPatches(repo, pairs);
  const limit = Math.floor(Math.min(ROOM.one, ROOM.all / attempts.length));
  const bound = `Each diff, briefing and transcript is shown up to ${Math.round(limit / 1000)} kB. A file over 512 KiB is treated as binary.`;
  return (
    attempts.length > 0 && [attempts.map((it) => attemptPart(folder, it, fateOf(it), patches, limit)), aside(bound)]
  );
}

export async function htmlReport(repo: Repository, folder: RunFolder, events: Event[], live: boolean): Promise<string> {
  const state = fold(events);
  const { run, settings, plan, people, work } = state;
  const account = await accountOf(repo, folder, state, live);
  const { status } = account;
  const [title, tone] = STANDINGS[status.outcome];
  const handOver = isHandOver(status);
  const commands = account.commands.map(([what, line]) => h`<dt>${what}</dt><dd><code>${line}</code></dd>`);
  const notes = examinersNotes(state);

  return h`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}: ${run} · pawl</title><style>${{ markup: template("report.css") }}</style>
<main><header>${aside(`pawl · run ${run} · started ${state.startedAt.slice(0, 16).replace("T", " ")} UTC`)}
<h1><b class="tag ${tone}">${title}</b> ${settings.tasksFile ? `The tasks of ${settings.tasksFile}` : goalTitle(state)}</h1>${plan.followUps.map((it) => h`<p>Follow-up: ${oneLine(it, 300)}</p>`)}<p class="reason">${status.reason}</p>
${questions(account)}${checksTable(state, status)}</header>
${section("Proposals", await Promise.all(people.proposals.map((it) => proposalPart(repo, it))))}
${section("A worker was blocked", status.blocked && h`<p>${status.blocked}</p>`)}
${section("Look at", lookAt(account))}
${section("Still failing", stillFailing(folder, account))}
${section("Tasks", tasksPart(account))}
${section("Lanes", lanesPart(account))}
${section("Tried last", handOver && triedLast(account))}
${section("The agent's notes", handOver && work.notes && h`<pre>${work.notes}</pre>`)}
${section("Proved by", proofsTable(account))}
${section("The examiner's notes", notes && h`<pre>${notes}</pre>`)}
${section("Next", commands.length > 0 && h`<dl>${commands}</dl>`)}
${section("The change", await changePart(repo, account))}
${section("Progress", [plots(state, status), grid(folder, state)])}
${section("Spent", [splitBar("Time", timeSplit(events), formatDuration), splitBar("Tokens", tokenSplit(state.budget.spend), AMOUNTS.tokens)])}
${section("The goal", settings.goal.includes("\n") && h`<details><summary>As it was at the start</summary><pre>${clip(settings.goal, ROOM.one)}</pre></details>`)}
${section("Notices", list(status.notices))}
${section("Attempts", await attemptsPart(repo, folder, account))}
</main></html>
`.markup;
}
