// What a fresh agent is told. Every part but the user's own goal has a fixed budget.
import { unspent } from "./ceilings.ts";
import { formatDuration } from "./duration.ts";
import type { Evidence } from "./evidence.ts";
import { describeFailures, nameOf } from "./failures.ts";
import { describeRepeat } from "./repeats.ts";
import { isJudged, type JudgedAttempt, type State } from "./state.ts";
import { clip, dollars, oneLine, plural, some } from "./text.ts";

const HISTORY = 4;

export interface Facts {
  goal: string;
  /** The standing instructions for this kind of goal. */
  rules: string;
  iteration: number;
  elapsedMs: number;
  /** About the files that the agent will find. */
  evidence: Evidence;
  /** The change that is being repeated. */
  repeatedDiff?: string;
}

const bullets = (lines: readonly string[]): string => lines.map((line) => `- ${line}`).join("\n");

export function history({ attempts, goal }: State): string {
  const recent = attempts.slice(-HISTORY * 2).filter(isJudged);
  const lines = recent
    .filter((it) => it.goal.id === goal.id)
    .map(({ n, returned, judged, landed }) => {
      const verdict = judged.verdict === "accepted" && !landed ? "not taken" : judged.verdict;
      const what = [returned.summary, some(judged.files)].filter(Boolean).join("; ");
      return oneLine(`Attempt ${n}${what ? ` (${oneLine(what, 160)})` : ""}: ${verdict}. ${judged.reason}`, 360);
    });
  return bullets(lines.slice(-HISTORY));
}

function regression({ n, judged }: JudgedAttempt, { streaks, head }: State): string {
  const list = judged.broke
    .slice(0, 6)
    .map((it) => oneLine(`${it.check}: ${it.kind === "check" ? "" : `${nameOf(it)}: `}${it.message}`, 240));
  const more = judged.brokeCount > list.length ? `\n- and ${judged.brokeCount - list.length} more` : "";
  const then =
    streaks.regressions > 1 ? "If you do not, its work is dropped." : "After two failed repairs its work is dropped.";
  return (
    `Attempt ${n} broke what passed before, so it did not land:\n${bullets(list)}${more}\n` +
    `Its changes are still here (\`git diff ${head.commit.slice(0, 8)}\`). Repair this first. ${then}`
  );
}

/** What the agent must know about the attempt before it. */
function warnings(state: State, { repeatedDiff }: Facts): string {
  const { last, tip, rewound } = state;
  if (!last) return "";
  const { n, judged, returned } = last;
  const { stop } = returned;
  const listed = (items: { path: string; why: string }[]): string =>
    bullets(items.slice(0, 5).map(({ path, why }) => oneLine(`${path}: ${why}`, 240)));
  const parts = [
    judged.repeat &&
      `You are repeating yourself. Attempt ${n} ${describeRepeat(judged.repeat)}, and the same failures remain. ` +
        `Do not try that again: take a different approach, or write BLOCKED with the reason.` +
        (repeatedDiff
          ? `\nThis was tried and did not help:\n${clip(repeatedDiff, 1200).trimEnd().replaceAll(/^/gm, "    ")}`
          : ""),
    tip?.judged.verdict === "regressed" && regression(tip, state),
    rewound &&
      `The workspace is back at the last accepted commit${rewound === "repairs" ? ", as two repairs failed" : ""}.`,
    judged.verdict === "refused" && `Attempt ${n} was refused, and its files are gone. ${judged.reason}`,
    judged.undone.length > 0 &&
      `These edits of attempt ${n} were undone, because the files are protected:\n${listed(judged.undone)}`,
    returned.leftOut.length > 0 && `These files were left out of the commit:\n${listed(returned.leftOut)}`,
    judged.proofFailed &&
      "The checks passed in the workspace, but the final proof on a clean checkout failed as shown below. " +
        "Only committed files count there: not ignored files, nor edits to installed dependencies.",
    returned.claimedDone && judged.measurement?.open && `Attempt ${n} claimed DONE, and the checks disagreed.`,
    returned.blocked &&
      `Attempt ${n} gave up: "${returned.blocked}". Look for another way; if there is none, say so again.`,
    ["rut", "timeout", "failed"].includes(stop.kind) &&
      `Attempt ${n} was cut short: ${oneLine(stop.reason ?? "", 400)}`,
  ];
  return parts.filter(Boolean).join("\n\n");
}

function remaining(state: State, { iteration, elapsedMs }: Facts): string {
  const { limits } = state.settings;
  const left = unspent(state);
  const time = limits.time - elapsedMs;
  const amounts = [
    `${formatDuration(time)} (${formatDuration(Math.min(time, limits.attempt))} for this attempt)`,
    (state.spend.priced || !state.last) && dollars(left.costUsd),
    limits.tokens !== undefined && plural(left.tokens, "token"),
  ];
  return `This is iteration ${iteration} of ${limits.iterations}. Left: ${amounts.filter(Boolean).join(", ")}.`;
}

export function briefing(state: State, facts: Facts): string {
  const { goal, checks, flaky, said, notes, settings } = state;
  const commands = checks.filter(({ hidden }) => !hidden).map(({ run }) => `\`${oneLine(run, 200)}\``);
  const flakes = [...flaky].flatMap(([check, tests]) => [...tests].map((test) => oneLine(`${check}: ${test}`, 120)));
  const parts: Record<string, [heading: string, text: string]> = {
    task: ["Your task: this one only", goal.task ? clip(goal.task.text, 8000) : ""],
    rules: [
      "How this works",
      `${facts.rules.trim()}${commands.length > 0 ? `\n\nThe checks: ${some([...commands.slice(-8), ...commands.slice(0, -8)], 8)}.` : ""}`,
    ],
    messages: ["From the person running this", clip(bullets(said.slice(-10)), 6000)],
    warnings: ["Read this first", warnings(state, facts)],
    failures: [
      "Failures now",
      describeFailures(facts.evidence) + (flakes.length > 0 ? `\n\nKnown to be flaky: ${some(flakes)}.` : ""),
    ],
    history: ["Recent attempts", history(state)],
    notes: ["Notes from earlier attempts", notes],
    remaining: ["Budget", remaining(state, facts)],
  };
  const numbers = new Map([
    ["iteration", facts.iteration],
    ["maxIterations", settings.limits.iterations],
  ]);
  // A part that the prompt places itself is not said again. Other braces stay as typed.
  const placed = new Set<string>();
  const text = facts.goal.replaceAll(/\{\{(\w+)\}\}/g, (whole, name: string) => {
    placed.add(name);
    return String(numbers.get(name) ?? (Object.hasOwn(parts, name) ? parts[name]?.[1] : whole));
  });
  const sections = Object.entries(parts).filter(([name, [, body]]) => body && !placed.has(name));
  return `${[`# Goal\n\n${text.trim()}`, ...sections.map(([, [heading, body]]) => `## ${heading}\n\n${body}`)].join("\n\n")}\n`;
}
