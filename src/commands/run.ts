// `pawl run` and `pawl resume` at the command line: signals in, progress and an exit status out.
import { jsonLine } from "../core/text.ts";
import { reportFailedStart } from "../delivery/actions.ts";
import { failedStart } from "../delivery/failed-start.ts";
import type { Conducted } from "../open/conduct.ts";
import { type Resume, resume } from "../open/resume.ts";
import { type Start, start } from "../open/start.ts";
import type { Companion } from "../run/run.ts";
import { observers } from "../views/live.ts";
import { reportBack } from "./detach.ts";
import { steadyMemory } from "./steady-memory.ts";
import { followTerminal } from "./terminal-signals.ts";

const signals: Companion = async ({ control, journal, state }) => {
  const on = (signal: "SIGINT" | "SIGTERM") => (): void => {
    if (control.interrupt(signal) || state.ended) return;
    journal.append({
      type: "waiting",
      reason: "Finishing this attempt, then stopping. Press Ctrl-C again to stop now.",
    });
  };
  process.on("SIGINT", on("SIGINT")).on("SIGTERM", on("SIGTERM"));
  followTerminal(on("SIGTERM"));
  return { end: () => undefined };
};

async function companions(json: boolean): Promise<Companion[]> {
  return [signals, steadyMemory, reportBack, ...(await observers({ json }))];
}

function finish({ result, exitCode }: Conducted, json: boolean): number {
  if (json) console.log(jsonLine(result));
  return exitCode;
}

/** The error still goes up, to be printed and to set the exit status. */
const tellingPrograms =
  (name: string | undefined, json: boolean) =>
  async (error: unknown): Promise<never> => {
    const result = failedStart(name, error);
    if (json) console.log(jsonLine(result));
    if (process.env.GITHUB_ACTIONS) reportFailedStart(result);
    throw error;
  };

export async function runWatched(request: Start, json: boolean): Promise<Conducted> {
  return start(request, await companions(json));
}

export async function runCommand(request: Start, json: boolean): Promise<number> {
  return finish(await runWatched(request, json).catch(tellingPrograms(request.name, json)), json);
}

export async function resumeCommand(request: Resume, json: boolean): Promise<number> {
  const conducted = await resume(request, await companions(json)).catch(tellingPrograms(request.name, json));
  if (typeof conducted !== "string") return finish(conducted, json);
  console.log(json ? JSON.stringify({ run: conducted, paused: false }) : `Run ${conducted} goes on.`);
  return 0;
}
