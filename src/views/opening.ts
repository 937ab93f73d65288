// What is printed when a run starts: what it is to do, and within what bounds.
import { ceilingsOf } from "../core/ceilings.ts";
import { formatDuration } from "../core/duration.ts";
import { goalTitle } from "../core/message.ts";
import { isDetected, type Settings } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import { dollars, oneLine, plural, some } from "../core/text.ts";
import { describeRung, noticeRow } from "./progress.ts";
import { type Row, under } from "./screen.ts";

function describeSandbox({ sandbox }: Settings): string {
  if (!sandbox) return "off";
  const { network } = sandbox;
  if (Array.isArray(network)) return `on, network only to ${some(network)}`;
  return `on, network ${network ? "open" : "cut"}`;
}

function checkLines({ settings, plan }: State): string[] {
  if (plan.checks.length === 0) return ["none yet; they are detected as they appear"];
  // A run that is resumed also has the checks of its tasks and its examiners.
  const ofGoals = new Set([...plan.goals.values()].flatMap(({ adds = [] }) => adds.map(({ name }) => name)));
  return plan.checks.map((check) => {
    const { name, run, hidden, agentWritten } = check;
    if (hidden) return `${name} (hidden)`;
    const line = oneLine(oneLine(run, 60) === name ? run : `${name}: ${run}`, 200);
    return isDetected(settings, check) && !agentWritten && !ofGoals.has(name) ? `${line} (detected)` : line;
  });
}

export function opening(state: State): Row[] {
  const { settings } = state;
  const { iterations } = state.work;
  const { detected, limits, setup } = settings;
  const chosen = (what: Settings["detected"][number]): string => (detected.includes(what) ? " (detected)" : "");
  const { cost, tokens } = ceilingsOf(limits);
  const ceilings = [plural(limits.iterations, "iteration"), formatDuration(limits.time), dollars(cost)];
  if (limits.tokens) ceilings.push(plural(tokens, "token"));
  return [
    {
      label: "Run",
      word: state.run,
      tone: "strong",
      text: iterations ? `after ${plural(iterations, "iteration")}` : "",
    },
    settings.tasksFile ? { label: "Tasks", text: settings.tasksFile } : { label: "Goal", text: goalTitle(state) },
    ...under(
      "Follow-up",
      state.plan.followUps.map((it) => oneLine(it, 200)),
    ),
    ...under("Checks", checkLines(state)),
    ...under(
      "Until",
      settings.until === "goal" && !settings.tasksFile && !settings.redFirst
        ? ["an examiner finds the goal met (--until checks stops when the checks pass)"]
        : [],
    ),
    ...under("Examiner", settings.examiner ? [describeRung(settings.examiner)] : []),
    { label: "Set-up", text: setup ? setup + chosen("setup") : "none" },
    { label: "Agent", text: settings.ladder.map(describeRung).join(", then ") + chosen("agent") },
    ...under("Lanes", (settings.lanes ?? 1) > 1 ? [`up to ${settings.lanes} tasks at once`] : []),
    { label: "Sandbox", text: describeSandbox(settings) },
    { label: "Ceilings", text: `${ceilings.join(" · ")} · ${formatDuration(limits.attempt)} an attempt` },
    ...state.people.notices.map(noticeRow),
    {},
  ];
}
