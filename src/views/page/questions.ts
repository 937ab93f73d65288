// The first screen: can I merge, what must I look at, and what did it cost.
import { formatDuration } from "../../core/duration.ts";
import { isRefuted } from "../../core/result.ts";
import { plural } from "../../core/text.ts";
import { doubtsOf } from "../../core/waiting.ts";
import { costOf } from "../account.ts";
import type { Account } from "../morning.ts";
import { h, type Part } from "./html.ts";

function canIMerge({ answer, commands }: Account): Part {
  const next = ["Decide", "Merge", "Approve", "Push", "Resume", "Watch", "Remove"]
    .map((purpose) => commands.find(([it]) => it === purpose)?.[1])
    .find(Boolean);
  return h`<h2>Can I merge?</h2><b class="${answer.tone}">${answer.word}</b><p>${answer.text}</p>${next && h`<p><code>${next}</code></p>`}`;
}

function whatToLookAt({ state, status, concerns, files }: Account): Part {
  const open = state.people.proposals.filter((it) => it.status === "open").length;
  const failing = state.branch.head.measurement?.failing ?? 0;
  const refuted = state.attempts.filter((it) => isRefuted(it, state.attempts));
  const all: [count: number, title: string, anchor: string][] = [
    [open, "Open proposals", "proposals"],
    [Number(doubtsOf(state).goal !== undefined), "Work that nothing proves", "the-change"],
    [failing, "Failures", "still-failing"],
    [Number(status.blocked !== undefined), "A worker was blocked", "a-worker-was-blocked"],
    ...concerns.map(([title, items]): [number, string, string] => [
      title === "Tasks left" ? 1 : items.length,
      title,
      "look-at",
    ]),
    [refuted.length, "False claims to be done", `attempt-${refuted[0]?.n}`],
  ];
  const items = all.filter(([count]) => count > 0);
  const links = items.map(
    ([count, title, anchor]) => h`<li><a href="#${anchor}">${title}</a>${count > 1 && ` (${count})`}</li>`,
  );
  const change = files.length > 0 && h`<li><a href="#the-change">The change</a>: ${plural(files.length, "file")}</li>`;
  return h`<h2>What must I look at?</h2><b>${items.length > 0 ? plural(items.length, "thing") : "Nothing unusual"}</b><ul>${links}${change}</ul>`;
}

function whatItCost({ state: { settings }, status }: Account): Part {
  const { iterations, elapsedMs, tokens } = status;
  const parts = [
    `${iterations} of ${plural(settings.limits.iterations, "iteration")}`,
    `${formatDuration(elapsedMs)} of ${formatDuration(settings.limits.time)}`,
    ...(tokens ? [plural(tokens, "token")] : []),
  ];
  return h`<h2>What did it cost?</h2><b>${costOf(status).replace(/^./, (it) => it.toUpperCase())}</b><ul>${parts.map((it) => h`<li>${it}</li>`)}</ul>`;
}

export function questions(account: Account): Part {
  return h`<div class="questions">${[canIMerge, whatToLookAt, whatItCost].map((answer) => h`<div>${answer(account)}</div>`)}</div>`;
}
