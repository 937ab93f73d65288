// For `pawl doctor`: opens a session and sends no prompt.
import { client } from "@agentclientprotocol/sdk";
import type { AgentChoice } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { redact } from "../../system/secrets.ts";
import { unlessAborted } from "../anthropic/abort.ts";
import { connect, type Place } from "./connection.ts";
import { programFor } from "./programs.ts";
import { faultOf, openSession } from "./session.ts";

/** Says what went wrong, if anything did. */
export async function sessionProblem(
  choice: AgentChoice,
  place: Place,
  signal: AbortSignal,
): Promise<string | undefined> {
  const program = programFor(choice);
  const connection = connect(program, choice, place);
  const problem = await client({ name: "pawl" })
    .connectWith(connection.stream, (agent) => unlessAborted(openSession(agent, place.cwd, program.model), signal))
    .then(
      (sessionId) => (sessionId === undefined ? "it gave no answer" : undefined),
      (error: unknown) => faultOf(error).message,
    );
  await connection.close();
  if (!problem) return undefined;
  const said = oneLine(redact([problem, connection.lastWords()].filter(Boolean).join("; ")), 300);
  return `It opens no session (${said}). To sign in, ${program.signIn}.`;
}
