// Starts the agent in the sandbox, and carries the protocol's messages over its stdin and stdout.
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Job } from "../../core/agent.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { oneLine, shellWord } from "../../core/text.ts";
import { boundedLog, lines } from "../../system/output.ts";
import { redact } from "../../system/secrets.ts";
import { type Exit, start } from "../../system/spawn.ts";
import { prepareLaunch, userOf } from "../cli/launch.ts";
import { parsed } from "../json.ts";
import type { Program } from "./programs.ts";

const SYNC_MS = 200;
const READ = new Set(["agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update", "usage_update"]);
/** The SDK would complain on pawl's own stderr of each update that is newer than itself. */
const unread = z.object({
  params: z.object({ update: z.object({ sessionUpdate: z.string().refine((kind) => !READ.has(kind)) }) }),
});

export type Place = Pick<Job, "cwd" | "env" | "scratch" | "sandbox">;

export interface Connection {
  stream: Stream;
  /** The last thing that it printed outside the protocol, an error for choice. */
  lastWords(): string;
  /** Ends it, with all that it started. */
  close(): Promise<Exit>;
}

export function connect(program: Program, choice: AgentChoice, place: Place, logFile?: string): Connection {
  const user = userOf(program, choice);
  const launch = prepareLaunch(program, user, program.account(user), place);
  const command = [program.command, ...(choice.args ?? []).map(shellWord)].join(" ");
  const agent = start({ command, cwd: place.cwd, sandbox: place.sandbox, env: launch.env, openings: launch.openings });
  const log = boundedLog(logFile);
  const syncLogins = (): void => {
    try {
      launch.syncLogins();
    } catch {
      // The user's login is read-only, and the agent goes on with its copy.
    }
  };
  const timer = setInterval(syncLogins, SYNC_MS);

  let said = "";
  const hear = (line: string): void => {
    if (line.trim() && (/error/i.test(line) || !/error/i.test(said))) said = line;
  };
  let isOpen = true;
  const readable = new ReadableStream<AnyMessage>({
    start(messages) {
      const stdout = lines((line) => {
        const message = parsed(line);
        if (!Object.hasOwn(Object(message) as object, "jsonrpc")) hear(line);
        else if (isOpen && !unread.safeParse(message).success) messages.enqueue(message as AnyMessage);
      });
      const stderr = lines(hear);
      agent.stdout.on("data", (chunk: Buffer) => (log.write(chunk), stdout.write(chunk)));
      agent.stderr.on("data", (chunk: Buffer) => (log.write(chunk), stderr.write(chunk)));
      void agent.exit.then(() => isOpen && messages.close());
    },
    cancel: () => void (isOpen = false),
  });
  const writable = new WritableStream<AnyMessage>({
    write: (message) => void agent.stdin.write(`${JSON.stringify(message)}\n`),
  });

  return {
    stream: { readable, writable },
    lastWords: () => oneLine(redact(said), 300),
    async close() {
      agent.stop();
      const exit = await agent.exit;
      clearInterval(timer);
      syncLogins();
      launch.remove();
      log.end();
      return exit;
    },
  };
}
