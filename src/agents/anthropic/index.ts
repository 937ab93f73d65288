import type { Agent } from "../../core/agent.ts";
import { Refusal } from "../../core/errors.ts";
import type { AgentChoice, Settings } from "../../core/settings.ts";
import { whoPays } from "../payer.ts";
import { costOf, NO_TOKENS } from "../prices.ts";
import { builtInAccount } from "./account.ts";
import { hasCredentials } from "./credentials.ts";
import { noLessons } from "./lessons.ts";
import { DEFAULT_MODEL, modelId } from "./models.ts";
import type { Patience } from "./request.ts";

const PATIENCE: Patience = { tries: 6, freeTries: 25, firstDelayMs: 1000, silenceMs: 180_000, slowCallMs: 240_000 };

/** The built-in agent. Refuses a choice that it could not run, or could not hold to the user's cost ceiling. */
export function anthropicAgent(choice: AgentChoice, settings: Settings, patience: Patience = PATIENCE): Agent {
  const model = modelId(choice.model ?? DEFAULT_MODEL, settings.prices);
  const exploreModel = modelId(choice.exploreModel ?? model, settings.prices);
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
  if (unpriced !== undefined && settings.limits.cost !== undefined) {
    throw new Refusal(
      `The model "${unpriced}" has no known price, so pawl cannot hold it to your cost ceiling. ` +
        `Use a listed model such as ${DEFAULT_MODEL}, or give its dollars per million tokens in pawl.yaml ` +
        `(0 for a local model):\n  prices: { "${unpriced}": { input: DOLLARS, output: DOLLARS } }`,
    );
  }
  const lessons = noLessons();
  return {
    label: `anthropic ${model}`,
    resumes: true,
    notes: [`The built-in agent is ${whoPays(builtInAccount(choice))}.`],
    async run(job) {
      const { work } = await import("./work.ts");
      return work(job, { ...choice, model, exploreModel, lessons }, settings, patience);
    },
  };
}
