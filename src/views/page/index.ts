// The report as one page. It has no script and loads nothing.
import { formatDuration } from "../../core/duration.ts";
import type { Event } from "../../core/events.ts";
import { nameInCheck } from "../../core/failures.ts";
import { fold } from "../../core/fold.ts";
import { goalTitle } from "../../core/message.ts";
import { isRefuted } from "../../core/result.ts";
import type { State } from "../../core/state.ts";
import { clip, plural } from "../../core/text.ts";
import type { Repository } from "../../git/repository.ts";
import type { RunFolder } from "../../store/folder.ts";
import { template } from "../../system/package.ts";
import * as account from "../account.ts";
import { changesOf, timeSplit, tokenSplit } from "../totals.ts";
import { attemptPart } from "./attempts.ts";
import { diff, type Pair, readPatches } from "./diffs.ts";
import { grid } from "./grid.ts";
import { aside, h, list, type Part, section } from "./html.ts";
import { plots, splitBar } from "./plots.ts";

/** In bytes: for all the attempts' diffs together, and likewise their briefings and their transcripts; and for any one. */
const ROOM = { all: 3_000_000, one: 200_000 };

function checksTable({ branch: { baseline } }: State, { checks, commit }: account.Status): Part {
  const rows = checks.map((check) => {
    const before = baseline?.checks.find(({ name }) => name === check.name);
    const mark = check.status === "passed" ? "✓" : "✗";
    return h`<tr><th scope="row">${check.name}</th><td>${before && account.tally(before)}</td><td class="${account.TONES[check.status]}">${mark} ${account.tally(check)}</td></tr>`;
  });
  const head = h`<thead><tr><th>Check</th><th>At the start</th><th>At ${account.short(commit)}</th></tr></thead>`;
  return rows.length > 0 && h`<table class="checks">${head}${rows}</table>`;
}

function figures({ settings }: State, status: account.Status): Part {
  const { iterations, elapsedMs, costUsd, costEstimated, claims } = status;
  const all = [
    [iterations, `of ${plural(settings.limits.iterations, "iteration")}`],
    [formatDuration(elapsedMs), `of ${formatDuration(settings.limits.time)}`],
    [costUsd === null ? "unknown" : account.AMOUNTS.cost(costUsd), costEstimated ? "at list price" : "cost"],
    claims.made ? [`${claims.refuted} of ${claims.made}`, "claims to be done were false"] : [0, "claims to be done"],
  ];
  return h`<div class="figures">${all.map(([figure, what]) => h`<p><b>${figure}</b> ${what}</p>`)}</div>`;
}

function handOver(folder: RunFolder, state: State): Part {
  const failures = account
    .failuresOf(folder, state, 10)
    .map(({ line, detail }) =>
      detail ? h`<details><summary>${line}</summary><pre>${detail}</pre></details>` : h`<p>${line}</p>`,
    );
  const tried = state.attempts
    .slice(-5)
    .map(
      (it) =>
        h`<li><a href="#attempt-${it.n}">Attempt ${it.n}</a>, ${it.judged?.verdict ?? "unjudged"}: ${account.storyOf(it)}</li>`,
    );
  return [
    section("Still failing", failures),
    section("Tried last", tried.length > 0 && h`<ul>${tried}</ul>`),
    section("The agent's notes", state.work.notes && h`<pre>${state.work.notes}</pre>`),
  ];
}

async function proposals(repo: Repository, { people }: State): Promise<Part> {
  const pairs = people.proposals.map(({ before, after }): Pair => [before, after]);
  const patches = await readPatches(repo, pairs);
  return people.proposals.map((it) => {
    const tests = list(it.failures.map((failure) => `${nameInCheck(failure)}: ${failure.message}`));
    return h`<h3>${it.id}, ${it.status}</h3><p>${it.reason}</p><p>${it.cause}</p>${tests}${diff(patches, [it.before, it.after], ROOM.one)}`;
  });
}

export async function htmlReport(repo: Repository, folder: RunFolder, events: Event[], live: boolean): Promise<string> {
  const state = fold(events);
  const { run, attempts, base, settings } = state;
  const { head } = state.branch;
  const status = account.statusOf(state, live);
  const [title, tone] = account.STANDINGS[status.outcome];
  const pairs = attempts
    .toSorted((a, b) => (a.judged?.fileCount ?? 0) - (b.judged?.fileCount ?? 0))
    .flatMap(({ from, returned }): Pair[] => (returned ? [[from, returned]] : []));
  const [patches, whole, changes] = await Promise.all([
    readPatches(repo, pairs),
    readPatches(repo, [[base, head]]),
    changesOf(repo, state),
  ]);
  const limit = Math.floor(Math.min(ROOM.one, ROOM.all / attempts.length));
  const bound = `Each diff, briefing and transcript is shown up to ${Math.round(limit / 1000)} kB. A file over 512 KiB is treated as binary.`;
  const concerns = account.concerns(state, status).map(([what, items]) => h`<dt>${what}</dt><dd>${list(items)}</dd>`);
  const refuted = attempts.filter((it) => isRefuted(it, attempts)).slice(-40);
  const links = refuted.map(({ n }, index) => h`${index > 0 && ", "}<a href="#attempt-${n}">${n}</a>`);
  if (links.length > 0)
    concerns.push(h`<dt>False claims to be done</dt><dd>Attempt${links.length > 1 && "s"} ${links}</dd>`);
  const commands = account
    .commandsOf(state, status)
    .map(([what, line]) => h`<dt>${what}</dt><dd><code>${line}</code></dd>`);
  const files = changes?.files.map(([path, lines]) => `${path} (${lines})`) ?? [];

  return h`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}: ${run} · pawl</title><style>${{ markup: template("report.css") }}</style>
<main><header>${aside(`pawl · run ${run} · started ${state.startedAt.slice(0, 16).replace("T", " ")} UTC`)}
<h1><b class="tag ${tone}">${title}</b> ${goalTitle(state)}</h1><p class="reason">${status.reason}</p>
${figures(state, status)}${checksTable(state, status)}</header>
${section("Proposals", state.people.proposals.length > 0 && (await proposals(repo, state)))}
${section("Proved by", list(account.proofsOf(status)))}
${section("The examiner's notes", account.examinersNotes(state) && h`<pre>${account.examinersNotes(state)}</pre>`)}
${section("A worker was blocked", status.blocked && h`<p>${status.blocked}</p>`)}
${section("Look at", concerns.length > 0 && h`<dl>${concerns}</dl>`)}
${account.isHandOver(status) && handOver(folder, state)}
${section("Next", commands.length > 0 && h`<dl>${commands}</dl>`)}
${section("Progress", [plots(state, status), grid(folder, state)])}
${section(
  "Tasks",
  list(
    status.tasks.map((task) => `${task.title}: ${task.status}`),
    1000,
  ),
)}
${section("Spent", [splitBar("Time", timeSplit(events), formatDuration), splitBar("Tokens", tokenSplit(state.budget.spend), account.AMOUNTS.tokens)])}
${section("The branch", changes && h`<details><summary>${changes.title}</summary>${list(files)}${diff(whole, [base, head], ROOM.one)}</details>`)}
${section("The goal", settings.goal.includes("\n") && h`<details><summary>As it was at the start</summary><pre>${clip(settings.goal, ROOM.one)}</pre></details>`)}
${section("Notices", list(status.notices))}
${attempts.length > 0 && h`<section><h2>Attempts</h2>${attempts.map((it) => attemptPart(folder, it, patches, limit))}${aside(bound)}</section>`}
</main></html>
`.markup;
}
