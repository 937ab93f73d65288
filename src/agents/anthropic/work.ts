// One attempt of the built-in agent: puts the client, the tools and the transcript together.
import { Console } from "node:console";
import { join } from "node:path";
import Anthropic from "@anthropic-ai/sdk";
import type { AgentEnding, Job } from "../../core/agent.ts";
import type { AgentChoice, Settings } from "../../core/settings.ts";
import { contextWindow } from "../prices.ts";
import { answerCalls } from "./calls.ts";
import { converse, type Conversation } from "./converse.ts";
import { hasCredentials } from "./credentials.ts";
import { openMcp } from "./mcp.ts";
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

type Choice = AgentChoice & { model: string; exploreModel: string; surplus: Map<string, number> };

export async function work(job: Job, choice: Choice, settings: Settings, patience: Patience): Promise<AgentEnding> {
  const client = new Anthropic({
    baseURL: choice.baseUrl,
    // A local server wants no key, but the SDK sends nothing without one.
    apiKey: hasCredentials(process.env) ? undefined : "none",
    maxRetries: 0,
    timeout: patience.silenceMs,
    streamIdleTimeout: patience.silenceMs,
    logger: new Console(process.stderr),
  });

  const using = (model: string, tools: Tool[]): Pick<Conversation, "tools" | "contextTokens" | "ask" | "answer"> => ({
    tools: tools.map((tool) => tool.definition),
    contextTokens: Math.min(choice.contextTokens ?? CONTEXT_TOKENS, contextWindow(model) ?? Infinity),
    ask: (prompt) => {
      const effort = model === choice.model ? choice.effort : undefined;
      return request(
        { client, model, effort, prices: settings.prices, patience, surplus: choice.surplus },
        prompt,
        job,
      );
    },
    answer: (calls) => answerCalls(calls, tools, { job, settings, explore }),
  });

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
    const system = systemPrompt(job.root, job.cwd).map(({ text }) => text);
    const transcript = new Transcript(system.join("\n\n"), job.briefing, join(job.records, "conversation.json"));
    const maxTurns = choice.maxTurns ?? MAX_TURNS;
    return await converse({ ...using(choice.model, [...TOOLS, ...mcp.tools]), transcript, maxTurns }, job);
  } finally {
    await mcp.close();
  }
}
