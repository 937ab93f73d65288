// What stands between a call and its running: the rules, a person, and the hook.
import { clip } from "../../core/text.ts";
import { redact, redactedJson } from "../../system/secrets.ts";
import { run } from "../../system/spawn.ts";
import { unlessAborted } from "./abort.ts";
import { rulingOn } from "./permissions.ts";
import type { Action, Surroundings } from "./tools/tool.ts";

const HOOK_MS = 60_000;

/** Why the call may not run, if it may not. */
export async function objectionTo(
  action: Pick<Action, "tool" | "input">,
  { job, settings }: Pick<Surroundings, "job" | "settings">,
): Promise<string | undefined> {
  const { tool, input } = action;
  const { checkout, cwd, env, sandbox, signal } = job;
  const ruling = rulingOn(action, settings.permissions, cwd);
  if (ruling?.effect === "deny") return `the rule "${ruling.rule}" denies ${ruling.subject}.`;

  if (settings.hooks.tool) {
    const stdin = `${redactedJson({ tool, input })}\n`;
    const hook = await run({
      command: settings.hooks.tool,
      // In the user's checkout the agent cannot edit it. In place it can, so there the hook is confined like the agent.
      ...(checkout === cwd ? { cwd, env, sandbox } : { cwd: checkout, env: process.env }),
      signal,
      input: stdin,
      timeoutMs: HOOK_MS,
    });
    const said = clip(hook.output.trim(), 2000) || (hook.stopped ? "it gave no answer" : `exit status ${hook.code}`);
    if (hook.code !== 0 || hook.stopped) return `the tool hook vetoed it: ${said}`;
  }

  if (!ruling) return undefined;
  if (!job.ask) return `the rule "${ruling.rule}" needs a person to allow ${ruling.subject}, and nobody is there.`;
  // As JSON, a control character cannot hide part of the call from the person.
  const allowed = await unlessAborted(job.ask(redact(`Allow this one call? ${tool} ${JSON.stringify(input)}`)), signal);
  return allowed ? undefined : "the person said no.";
}
