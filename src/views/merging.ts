// The first question of the morning: can I merge?
import { isFinished, type State } from "../core/state.ts";
import { plural, some } from "../core/text.ts";
import type { Outlook } from "../delivery/outlook.ts";
import type { Tone } from "./account.ts";

export interface Answer {
  word: string;
  tone: Tone;
  text: string;
  /** Whether `pawl merge` is worth typing. */
  canTry: boolean;
}

/** How a merge would differ from what the run proved. */
export function cautionsOf({ base, origin, branch }: State, { into, moved, conflicts, unproved }: Outlook): string[] {
  const all = [
    moved > 0 && `${into} has moved by ${plural(moved, "commit")}.`,
    conflicts.length > 0 && `The two conflict in ${some(conflicts)}.`,
    unproved > 0 && `The branch holds ${plural(unproved, "commit")} that pawl never proved.`,
    base.commit !== origin.commit &&
      !branch.merged &&
      "The changes that were uncommitted when the run began are a part of it.",
  ];
  return all.filter((it) => it !== false);
}

/** Why `pawl merge` stopped short, if it did and nothing has mended that since. */
export function failedMerge({ branch: { merging, head } }: State): string | undefined {
  if (merging?.conflicts.length) return `The merge with ${merging.name} conflicts in ${some(merging.conflicts)}.`;
  return merging && head.measurement?.open ? `Together with ${merging.name}, the checks fail.` : undefined;
}

export function canMerge(state: State, outlook: Outlook): Answer {
  const { into, tip, isMerged, change, obstacle, moved, unproved, conflicts } = outlook;
  const { measurement } = state.branch.head;
  const no = (word: string, tone: Tone, text: string): Answer => ({ word, tone, text, canTry: false });
  if (!tip) return no("Not from here", "dim", "Its commits are on another machine.");
  if (isMerged) return no("Merged", "good", `${into} has all of its work.`);
  if (!change) return no("Nothing to merge", "dim", "No work has landed on the branch.");
  const cautions = cautionsOf(state, outlook);
  if (obstacle) return no("Not yet", "bad", [obstacle, ...cautions].join(" "));
  const failed = failedMerge(state);
  if (failed) return no("Not yet", "bad", `${failed} A resume has an agent mend that.`);

  const yes = (word: string, tone: Tone, text: string): Answer => {
    return { word, tone, text: [...cautions, text].join(" "), canTry: true };
  };
  if (conflicts.length > 0)
    return yes("Once it is mended", "warn", "pawl merge sets the conflict up, and a resume has an agent resolve it.");
  const isStale = moved > 0 || unproved > 0 || !measurement?.clean;
  const proof = isStale ? "pawl merge checks the result before it merges." : "It was checked on a clean checkout.";
  if (isFinished(state)) return isStale ? yes("If it still passes", "warn", proof) : yes("Yes", "good", proof);
  if (!measurement || unproved > 0) return yes("If it still passes", "warn", `The run is unfinished. ${proof}`);
  const left = measurement.failing ? `, with ${plural(measurement.failing, "failure")} left` : "";
  return yes("Safe, but unfinished", "warn", `Nothing that passed at the start fails${left}. ${proof}`);
}
