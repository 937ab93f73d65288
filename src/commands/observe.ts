import { stripVTControlCharacters } from "node:util";
import type { Companion } from "../loop/run.ts";

/** The views of a live run. With `json`, stdout is kept for the result. */
export async function observers({ json }: { json: boolean }): Promise<Companion[]> {
  const say = (line: string): unknown =>
    (json ? process.stderr : process.stdout).write(`${stripVTControlCharacters(line)}\n`);
  const lines: Companion = async ({ journal, state }) => {
    say(
      `Run ${state.run}. Checks: ${state.checks.map(({ run }) => run).join(", ")}. Set-up: ${state.settings.setup || "none"}.`,
    );
    const stop = journal.subscribe((event) => {
      if (event.type === "judged") say(`Attempt ${event.n}: ${event.verdict}. ${event.reason}`);
      if (event.type === "notice") say(event.text);
      if (event.type === "waiting") say(event.reason);
    });
    return {
      end({ outcome, reason }) {
        stop();
        say(`${outcome}: ${reason}`);
      },
    };
  };
  return [lines];
}
