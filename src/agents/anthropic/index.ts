import type { Agent } from "../../core/agent.ts";
import { Refusal } from "../../core/errors.ts";
import type { AgentChoice, Settings } from "../../core/settings.ts";
import { costOf, NO_TOKENS } from "../prices.ts";
import { hasCredentials } from "./credentials.ts";
import type { Patience } from "./request.ts";

const DEFAULT_MODEL = "claude-sonnet-5-5";
const PATIENCE: Patience = { tries: 6, firstDelayMs: 1000, silenceMs: 180_000 };

/** The built-in agent. Refuses a choice that it could not run, or could not meter. */
export function anthropicAgent(choice: AgentChoice, settings: Settings, patience: Patience = PATIENCE): Agent {
  const { model = DEFAULT_MODEL, exploreModel = model } = choice;
  if (!choice.baseUrl && !hasCredentials(process.env)) {
    throw new Refusal(
      "The anthropic agent needs a key, and ANTHROPIC_API_KEY is not set. Set it, or pick another agent with --agent.",
    );
  }
  const baseUrl = choice.baseUrl ?? process.env.ANTHROPIC_BASE_URL?.trim();
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    throw new Refusal(`The base URL is "${baseUrl}". Give baseUrl or ANTHROPIC_BASE_URL as in http://localhost:11434.`);
  }
  const unpriced = [model, exploreModel].find((id) => costOf(NO_TOKENS, id, settings.prices) === null);
  if (unpriced !== undefined) {
    throw new Refusal(
      `The model "${unpriced}" has no known price, so pawl cannot hold it to a ceiling. ` +
        `Use a listed model such as ${DEFAULT_MODEL}, or give its dollars per million tokens in pawl.yaml ` +
        `(0 for a local model):\n  prices: { "${unpriced}": { input: 3, output: 15 } }`,
    );
  }
  const surplus = new Map<string, number>();
  return {
    label: `anthropic ${model}`,
    resumes: true,
    async run(job) {
      const { work } = await import("./work.ts");
      return work(job, { ...choice, model, exploreModel, surplus }, settings, patience);
    },
  };
}
