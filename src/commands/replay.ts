import { join } from "node:path";
import { createInterface } from "node:readline";
import { formatDuration } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import type { Attempt } from "../core/state.ts";
import { plural } from "../core/text.ts";
import { findRun, type RunFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { openRecords } from "../store/recorded.ts";
import { readTranscript } from "../store/transcript.ts";
import { readText } from "../system/files.ts";
import { reasonOf } from "../views/account.ts";
import { verdictRow } from "../views/progress.ts";
import { isTerminal, openScreen, type Row } from "../views/screen.ts";
import { describeEffort, NOT_HERE, stepsOf } from "../views/steps.ts";

function rowsOf(folder: RunFolder, attempt: Attempt): Row[] {
  const briefing = readText(join(folder.attempt(attempt.n), "briefing.md"));
  const steps = stepsOf(readTranscript(folder, attempt.n)).map(({ at, ...step }) => ({
    ...step,
    label: `+${formatDuration(at - Date.parse(attempt.at))}`,
  }));
  return [
    briefing === undefined ? { label: "Notice", tone: "warn", text: NOT_HERE } : { label: "Briefing", text: briefing },
    ...steps,
    verdictRow(attempt, `${reasonOf(attempt)}\n${describeEffort(attempt)}`),
  ];
}

export async function replay(
  cwd: string,
  name: string | undefined,
  flags: { attempt?: number; all?: boolean },
): Promise<number> {
  const folder = findRun(await openRecords(cwd), name);
  const { attempts } = readState(folder.journal);
  const attempt = attempts.at((flags.attempt ?? 0) - 1);
  if (!attempt) {
    const advice =
      attempts.length > 0 ? `; --attempt takes 1 to ${attempts.length}` : ", so there is nothing to replay";
    throw new Refusal(`Run ${folder.name} has made ${plural(attempts.length, "attempt")}${advice}.`);
  }
  const screen = await openScreen(process.stdout);
  const rows = rowsOf(folder, attempt);
  const title = `attempt ${attempt.n} of ${attempts.length} (--attempt picks another), by ${attempt.agent}`;
  screen.print([{ label: "Replay", word: folder.name, tone: "strong", text: title }, {}]);

  if (!flags.all && isTerminal(process.stdin) && isTerminal(process.stdout)) {
    const total = rows.length;
    const keys = createInterface({ input: process.stdin, output: process.stdout, historySize: 0 });
    const show = (): void => {
      screen.print(rows.splice(0, 1));
      keys.setPrompt(`${total - rows.length}/${total}  Enter: next · a: all · q: quit `);
      keys.prompt();
    };
    show();
    let wantsRest = false;
    for await (const answer of keys) {
      process.stdout.moveCursor(0, -1);
      process.stdout.clearLine(0);
      wantsRest = answer.trim() !== "q" && (answer.trim() === "a" || rows.length === 1);
      if (wantsRest || answer.trim() === "q") break;
      show();
    }
    keys.close();
    if (!wantsRest) return 0;
  }
  screen.print(rows);
  return 0;
}
