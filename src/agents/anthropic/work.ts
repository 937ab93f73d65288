// One attempt of the built-in agent: puts the client, the tools and the transcript together.
import { Console } from "node:console";
import { join } from "node:path";
import Anthropic from "@anthropic-ai/sdk";
import type { AgentEnding, Job } from "../../core/agent.ts";
import type { AgentChoice, Settings } from "../../core/settings.ts";
import { proxiedFetch } from "../../system/http.ts";
import { contextWindow, costOf, NO_TOKENS } from "../prices.ts";
import { answerCalls } from "./calls.ts";
import { converse, type Conversation } from "./converse.ts";
import { hasCredentials } from "./credentials.ts";
import type { Lessons } from "./lessons.ts";
import { openMcp } from "./mcp.ts";
import { traitsOf } from "./models.ts";
import { rulingOn } from "./permissions.ts";
import { type Patience, request } from "./request.ts";
import { systemPrompt } from "./system-prompt.ts";
import { EXPLORER_TOOLS, TOOLS } from "./tools/index.ts";
import type { Tool } from "./tools/tool.ts";
import { textOf, Transcript } from "./transcript.ts";
import { WORDING } from "./wording.ts";

const MAX_TURNS = 200;
const EXPLORER_TURNS = 25;
/** Larger windows exist, but every turn pays for all that the context holds. */
const CONTEXT_TOKENS = 200_000;

type Choice = AgentChoice & { model: string; exploreModel: string; lessons: Lessons };

export async function work(job: Job, choice: Choice, settings: Settings, patience: Patience): Promise<AgentEnding> {
  const client = new Anthropic({
    baseURL: choice.baseUrl,
    // A local server wants no key, but the SDK sends nothing without one.
    apiKey: hasCredentials(process.env) ? undefined : "none",
    fetch: proxiedFetch,
    maxRetries: 0,
    timeout: patience.silenceMs,
    streamIdleTimeout: patience.silenceMs,
    logger: new Console(process.stderr),
  });

  const { lessons } = choice;
  const { prices } = settings;

  function using(model: string, tools: Tool[]): Omit<Conversation, "transcript" | "maxTurns"> {
    const traits = traitsOf(model);
    const window = traits.window ?? contextWindow(model);
    const contextTokens = Math.min(choice.contextTokens ?? CONTEXT_TOKENS, window ?? Infinity);
    const effort = (model === choice.model ? choice.effort : undefined) ?? traits.effort;
    // An hour's cache costs more than an unpriced model is counted at, and other servers may not know of it.
    const hasLongCache = traits.thinking !== undefined && costOf(NO_TOKENS, model, prices) !== null;
    return {
      tools: tools.map((tool) => tool.definition),
      contextTokens,
      window: traits.window ?? contextTokens,
      room: () => (lessons.cramped.has(model) ? traits.room.most : traits.room.usual),
      cutOff: () => void lessons.cramped.add(model),
      ask(prompt) {
        const cacheLife = hasLongCache && lessons.slowCalls && tools !== EXPLORER_TOOLS ? "1h" : "5m";
        return request({ client, model, effort, prices, patience, cacheLife, surplus: lessons.surplus }, prompt, job);
      },
      async answer(calls) {
        const began = performance.now();
        const results = await answerCalls(calls, tools, { job, settings, explore });
        lessons.slowCalls ||= performance.now() - began > patience.slowCallMs;
        return results;
      },
    };
  }

  async function explore(question: string): Promise<string> {
    const transcript = new Transcript(WORDING.explorer, question);
    const ending = await converse(
      { ...using(choice.exploreModel, EXPLORER_TOOLS), transcript, maxTurns: EXPLORER_TURNS },
      // Messages are for the main agent, and the explorer's words reach the journal as its result.
      { ...job, heard: () => [], emit: (event) => (event.type === "text" ? undefined : job.emit(event)) },
    );
    if (ending.kind === "finished") return textOf(transcript.lastReply());
    const reason = ending.kind === "ceiling" ? `the ${ending.ceiling} ceiling is near` : ending.reason;
    throw new Error(`The assistant gave no answer: ${reason}. Use search and read yourself.`);
  }

  const mcp = await openMcp(settings, job);
  try {
    // An import could name a hidden check or a denied file, which the `read` tool would refuse.
    const mayRead = (path: string): boolean =>
      job.sandbox?.allows(path, "read") !== false &&
      !rulingOn({ tool: "read", input: { path } }, settings.permissions, job.cwd);
    const system = systemPrompt(job.root, job.cwd, job.role, mayRead).map(({ text }) => text);
    const transcript = new Transcript(system.join("\n\n"), job.briefing, join(job.records, "conversation.json"));
    const maxTurns = choice.maxTurns ?? MAX_TURNS;
    return await converse({ ...using(choice.model, [...TOOLS, ...mcp.tools]), transcript, maxTurns }, job);
  } finally {
    await mcp.close();
  }
}
