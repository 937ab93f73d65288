import { join } from "node:path";
import { oneLine } from "../core/text.ts";
import { redactedJson, reveal } from "../system/secrets.ts";
import { run as runProgram } from "../system/spawn.ts";
import type { Run } from "./run.ts";

const TIME_LIMIT_MS = 60_000;

/**
 * Runs a hook with the event as JSON on its input, and returns what went wrong, if anything did.
 * A hook runs unconfined, so it runs in the user's checkout and not among the agent's files.
 */
export async function runHook(run: Run, event: "before" | "after" | "end", facts: object): Promise<string | undefined> {
  const { settings, run: name } = run.state;
  const command = settings.hooks[event];
  if (!command) return undefined;
  const { code, output } = await runProgram({
    command: reveal(command),
    cwd: join(run.repo.root, settings.folder),
    env: process.env,
    input: `${redactedJson({ event, run: name, ...facts })}\n`,
    timeoutMs: TIME_LIMIT_MS,
    signal: event === "end" ? undefined : run.control.halt,
  });
  return code === 0
    ? undefined
    : oneLine(`The ${event} hook failed${output.trim() ? `: ${output.slice(-300)}` : "."}`, 340);
}
