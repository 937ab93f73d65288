import { Refusal } from "../core/errors.ts";
import { jsonLine, some } from "../core/text.ts";
import { type Merge, type MergeResult, mergeRun } from "../delivery/merge.ts";
import type { Run } from "../run/run.ts";
import { findRun, type RunFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { openRecords } from "../store/recorded.ts";
import { ancestors } from "../system/marks.ts";
import { failuresOf, short } from "../views/account.ts";
import { rowOf } from "../views/progress.ts";
import { commandRow, openScreen, type Row, type Screen, under } from "../views/screen.ts";

const NEEDS_MENDING = 5;

function rowsOf(folder: RunFolder, { run, outcome, into, commit, conflicts }: MergeResult): Row[] {
  const remove = commandRow(["Remove", `pawl rm ${run}`]);
  if (outcome === "already-merged") return [{ label: "Merged", tone: "good", text: `${into} has it already.` }, remove];
  if (outcome === "merged") {
    const text = `${into} is at ${short(commit ?? "")}, whose files were checked on a clean checkout.`;
    return [{ label: "Merged", tone: "good", text }, remove];
  }
  const failures = failuresOf(folder, readState(folder.journal), 10);
  const why =
    outcome === "red"
      ? `Together with ${into}, the checks fail.`
      : `It conflicts with ${into} in ${some(conflicts, 8)}.`;
  return [
    { label: "Not merged", tone: "bad", text: `${why} ${into} is as it was.` },
    ...under("Fails", failures),
    commandRow(["Mend it", `pawl resume ${run}`]),
  ];
}

function watching(screen: Screen): (run: Run) => () => void {
  return ({ journal, state, control }) => {
    const halt = (): void => void control.interrupt("SIGTERM");
    process.on("SIGINT", halt).on("SIGTERM", halt);
    const stop = journal.subscribe((event) => screen.print([rowOf(event, state) ?? []].flat()));
    return () => {
      stop();
      process.off("SIGINT", halt).off("SIGTERM", halt);
    };
  };
}

export async function merge(cwd: string, name: string | undefined, flags: Merge & { json?: boolean }): Promise<number> {
  if (ancestors().length > 0) throw new Refusal("Only a person can merge, and this was started from inside a run.");
  const repo = await openRecords(cwd);
  const folder = findRun(repo, name);
  const screen = await openScreen(flags.json ? process.stderr : process.stdout);
  const result = await mergeRun(repo, folder, flags, watching(screen)).catch((error: unknown) => {
    // A halt is thrown as the reason that it was given.
    throw error instanceof Error ? error : new Refusal("Stopped on request. Nothing was merged.");
  });
  screen.print(rowsOf(folder, result));
  if (flags.json) console.log(jsonLine(result));
  return result.outcome === "red" || result.outcome === "conflict" ? NEEDS_MENDING : 0;
}
