// The rows that are printed as a run goes: one for each event that a person would want to see.
import { formatDuration } from "../core/duration.ts";
import type { Event, EventOf } from "../core/events.ts";
import { nameOf } from "../core/failures.ts";
import { currentFollowUp } from "../core/follow-ups.ts";
import { type AgentChoice, teamOf } from "../core/settings.ts";
import type { Attempt, State } from "../core/state.ts";
import { oneLine, some } from "../core/text.ts";
import { reasonOf, tally, TONES } from "./account.ts";
import type { Row } from "./screen.ts";

const REWINDS = { repairs: "The repairs failed", rut: "The agent repeats itself", stall: "The failures do not move" };
const STEPS = {
  "set-up": { label: "Set-up", text: "Preparing a workspace." },
  proof: { label: "Proof", text: "Checking a clean checkout." },
  comparison: { label: "Baseline", text: "Trying whether it goes better with what your checkout has." },
};
const WHY_BROUGHT = {
  included: "listed in .worktreeinclude",
  named: "beside the repository, and named in it",
};

export const noticeRow = (text: string): Row => ({ label: "Notice", tone: "warn", text });

export function describeRung(rung: AgentChoice): string {
  const team = teamOf(rung).map(({ use, command, model }) => [command ?? use, model].filter(Boolean).join(" "));
  return `${oneLine([...new Set(team)].join(" and "), 200)}${team.length > 1 ? `, ${team.length} at a time` : ""}`;
}

export function verdictRow({ n, judged }: Attempt, text: string): Row {
  const verdict = judged?.verdict ?? "unjudged";
  return { label: `Attempt ${n}`, word: `${verdict}:`, tone: TONES[verdict], text };
}

export function describeWait({ reason, until }: NonNullable<State["people"]["waiting"]>): string {
  if (!until) return reason;
  const clock = new Date(until).toLocaleTimeString("en-GB");
  return `until ${clock}, in ${formatDuration(Math.ceil((until - Date.now()) / 1000) * 1000)}: ${reason}`;
}

function goalRow({ goal }: EventOf<"goal">): Row | undefined {
  const { task } = goal;
  if (goal.kind !== "examine") return task && { label: "Task", word: `${task.id}:`, tone: "strong", text: task.title };
  if (goal.goes === "last") return { label: "Examiner", text: "Looking for what is unmet." };
  return { label: "Red first", text: `Writing failing tests for: ${task?.title ?? "the goal"}` };
}

function measuredRow({ measurement }: EventOf<"measured">, { branch }: State): Row {
  const { checks, clean, open } = measurement;
  const tallies = checks.map((check) => `${check.name}: ${tally(check)}`);
  const text = some(tallies, 8) || "no checks yet";
  if (measurement === branch.baseline) return { label: "Baseline", text };
  return { label: clean && open === 0 ? "Proof" : "Measured", text };
}

function movedRow(event: EventOf<"moved">, state: State): Row | undefined {
  switch (event.why) {
    case "follow-up":
      return { label: "Follow-up", text: oneLine(state.plan.followUps[currentFollowUp(state)] ?? "", 200) };
    case "merging":
      return { label: "Merging", text: `Bringing in ${event.incoming.name} as it is now.` };
    case "rejection":
      return { label: "Put back", text: "The files of the proposals that you rejected." };
    default:
      return undefined;
  }
}

/** The row for an event that is already folded into the state. */
export function rowOf(event: Event, state: State): Row | undefined {
  switch (event.type) {
    case "goal":
      return goalRow(event);
    case "measured":
      return event.same ? undefined : measuredRow(event, state);
    case "launched": {
      const { id = "", task } = event.ahead ?? {};
      const does = state.work.postponed.get(id)?.last ? "goes on with" : "starts on";
      return task && { label: `Lane ${event.slot}`, text: `attempt ${event.n} ${does} ${task.id}: ${task.title}` };
    }
    case "postponed":
      if (event.toLane) return undefined;
      return { label: "Task", word: "left for later:", tone: "warn", text: state.plan.goal.task?.title };
    case "judged": {
      const attempt = state.attempts[event.n - 1];
      return attempt && verdictRow(attempt, reasonOf(attempt));
    }
    case "rewound": {
      const rung = state.settings.ladder[event.rung];
      const next = rung && event.rung > 0 ? ` Next: ${describeRung(rung)}.` : "";
      return { label: "Rolled back", text: `${REWINDS[event.why]}, so it starts again from the branch.${next}` };
    }
    case "task": {
      const text = [event.title, event.reason].filter(Boolean).join(": ");
      return { label: "Task", word: `${event.status}:`, tone: event.status === "done" ? "good" : "warn", text };
    }
    case "moved":
      return movedRow(event, state);
    case "detected": {
      const commands = event.checks.map(({ run }) => run);
      return commands.length > 0 ? { label: "Checks", text: `${some(commands, 8)} (detected)` } : undefined;
    }
    case "withdrawn":
      return noticeRow(`The detected check "${event.check}" is left out: a program that it needs is not installed.`);
    case "began":
      return event.command ? { label: "Set-up", text: `${event.command} (detected)` } : STEPS[event.step];
    case "brought":
      if (event.why === "needed") return undefined;
      return { label: "Brought", text: `${some([...event.files, ...event.beside], 8)}: ${WHY_BROUGHT[event.why]}` };
    case "flipped":
      return { label: "Flaky", tone: "warn", text: `${event.check}: ${some(event.tests) || "it now runs by itself"}` };
    case "outage":
      return { label: "Outage", tone: "warn", text: `The branch fails too: ${some(event.failures.map(nameOf))}` };
    case "waiting":
      return { label: "Waiting", tone: "warn", text: describeWait(event) };
    case "paused":
      return { label: event.paused ? "Paused" : "Going on" };
    case "said":
      return { label: "You said", text: event.text };
    case "notice":
      return noticeRow(event.text);
    default:
      return undefined;
  }
}
