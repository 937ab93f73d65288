// Answers the calls of one reply. Every call gets a result, whatever goes wrong.
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type Anthropic from "@anthropic-ai/sdk";
import { messageOf } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { redact } from "../../system/secrets.ts";
import { objectionTo } from "./gate.ts";
import { PAGE_BYTES } from "./tools/files.ts";
import type { Action, Surroundings, Tool } from "./tools/tool.ts";
import { WORDING } from "./wording.ts";

const RESULT_BYTES = 8000;

type Call = Anthropic.ToolUseBlockParam;
type Result = Anthropic.ToolResultBlockParam;

/** Neighbouring calls that only read run side by side. Any other waits for those before it, and holds up the rest. */
export async function answerCalls(calls: Call[], tools: Tool[], surroundings: Surroundings): Promise<Result[]> {
  const results: Result[] = [];
  let reading: Promise<Result>[] = [];
  for (const call of calls) {
    const action = actionFor(call, tools);
    if (action instanceof Error || action.reads) {
      reading.push(answer(call, action, surroundings));
    } else {
      results.push(...(await Promise.all(reading)), await answer(call, action, surroundings));
      reading = [];
    }
  }
  return [...results, ...(await Promise.all(reading))];
}

function actionFor({ name, input }: Call, tools: Tool[]): Action | Error {
  const names = tools.map(({ definition }) => definition.name);
  try {
    return (
      tools[names.indexOf(name)]?.prepare(input) ?? new Error(`There is no tool ${name}. Use ${names.join(", ")}.`)
    );
  } catch (error) {
    return new Error(messageOf(error));
  }
}

async function answer(call: Call, action: Action | Error, surroundings: Surroundings): Promise<Result> {
  const { job } = surroundings;
  job.emit({ type: "call", id: call.id, tool: call.name, input: call.input });
  const outcome = action instanceof Error ? action : await perform(action, surroundings);
  const isError = outcome instanceof Error;
  const text = redact(isError ? outcome.message : outcome);
  // A page of a file has its own way to go on.
  const output = fitted(text, call.name === "read" ? 2 * PAGE_BYTES : RESULT_BYTES, job.scratch) || "(empty)";
  job.emit({ type: "result", id: call.id, output, isError });
  return { type: "tool_result", tool_use_id: call.id, content: output, is_error: isError || undefined };
}

async function perform(action: Action, surroundings: Surroundings): Promise<string | Error> {
  const { job } = surroundings;
  try {
    const objection = job.signal.aborted ? undefined : await objectionTo(action, surroundings);
    if (job.signal.aborted) return new Error(WORDING.unstarted);
    if (objection) {
      job.emit({ type: "denied", tool: action.tool, reason: objection });
      return new Error(`Refused, and nothing of it ran: ${objection}`);
    }
    const output = await action.run(surroundings);
    // What a reading tool or the checks say after being stopped is not the whole story.
    if (action.reads || action.tool === "checks") job.signal.throwIfAborted();
    return output;
  } catch (error) {
    return new Error(job.signal.aborted ? WORDING.unfinished : messageOf(error));
  }
}

function fitted(text: string, limit: number, scratch: string): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const file = join(scratch, `result-${randomBytes(4).toString("hex")}.txt`);
  try {
    // The agent can write in this folder, so a link that is there already must not be followed.
    writeFileSync(file, text, { flag: "wx" });
    return `${clip(text, limit)}\n[The whole result is in ${file}]`;
  } catch {
    return clip(text, limit); // The agent has removed or filled the folder.
  }
}
