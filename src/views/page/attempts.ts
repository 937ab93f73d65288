// Each attempt, folded, so that a browser lays out only those that are opened.
import { statSync } from "node:fs";
import { join } from "node:path";
import { formatDuration } from "../../core/duration.ts";
import type { Attempt } from "../../core/state.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { RunFolder } from "../../store/folder.ts";
import { transcriptPath } from "../../store/transcript.ts";
import { reasonOf } from "../account.ts";
import type { Fate } from "../fates.ts";
import { describeEffort, entriesIn, NOT_HERE, readPart, stepsOf } from "../steps.ts";
import { diff, type Patches } from "./diffs.ts";
import { aside, h, type Html, list, type Part } from "./html.ts";

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Both ends of it, if it is longer than `limit` bytes. */
function transcript(folder: RunFolder, { n, at }: Attempt, limit: number): Part {
  const rows = (from: number, length: number): Part =>
    stepsOf(entriesIn(folder, n, from, length)).map(
      ({ word, tone, text, at: time }) =>
        h`<li><time>+${formatDuration(time - Date.parse(at))}</time><b class="${tone}">${word}</b><pre>${text}</pre></li>`,
    );
  const size = sizeOf(transcriptPath(folder, n));
  if (size <= limit) return size > 0 ? h`<ol>${rows(0, limit)}</ol>` : aside("The agent printed nothing.");
  const half = Math.floor(limit / 2);
  const gap = aside(h`The middle is left out. All of it: <code>pawl replay ${folder.name} --attempt ${n}</code>`);
  return h`<ol>${rows(0, half)}</ol>${gap}<ol>${rows(-half, half)}</ol>`;
}

function byline({ agent, goal, lane, iteration }: Attempt): string {
  const parts = [`By ${agent}`, goal.kind === "examine" && "as the examiner", lane && `in lane ${lane.number}`];
  return `${parts.filter(Boolean).join(", ")}. Iteration ${iteration}.`;
}

/** `limit` bounds each of its diff, briefing and transcript. */
export function attemptPart(
  folder: RunFolder,
  attempt: Attempt,
  [fate, tone]: Fate,
  patches: Patches,
  limit: number,
): Html {
  const { n, goal, from, returned, judged } = attempt;
  const briefing = readPart(join(folder.attempt(n), "briefing.md"), 0, 2 ** 21);
  const facts = [
    goal.task && `Task: ${goal.task.title}`,
    returned?.summary && `In its own words: ${returned.summary}`,
    ...(judged?.broke.map(
      ({ check, id, message }) => `${judged.overruled ? "Hid" : "Broke"} ${check}: ${id}: ${message}`,
    ) ?? []),
    ...(judged?.undone.map(({ path, why }) => `Undone: ${path}: ${why}`) ?? []),
    ...(returned?.leftOut.map(({ path, why }) => `Not committed: ${path}: ${why}`) ?? []),
  ].flatMap((fact) => (fact ? [oneLine(fact, 300)] : []));
  const records = briefing
    ? h`<h4>Transcript</h4>${transcript(folder, attempt, limit)}<details><summary>Briefing</summary><pre>${clip(briefing, limit)}</pre></details>`
    : aside(NOT_HERE);
  return h`<details class="attempt"><summary><span>${n}</span><b class="tag ${tone}">${fate}</b><span>${oneLine(reasonOf(attempt), 500)}</span><small>${describeEffort(attempt)}</small></summary>
<div id="attempt-${n}">${aside(byline(attempt))}${list(facts)}
${returned && h`<h4>What it changed</h4>${diff(patches, [from, returned], limit)}`}${records}</div></details>\n`;
}
