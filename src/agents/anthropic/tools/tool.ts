import type Anthropic from "@anthropic-ai/sdk";
import * as z from "zod";
import type { Job } from "../../../core/agent.ts";
import type { Settings } from "../../../core/settings.ts";
import { type ToolName, WORDING } from "../wording.ts";

export interface Surroundings {
  job: Job;
  settings: Settings;
  explore: (question: string) => Promise<string>;
}

/** A call whose input has been checked. Permissions and the hook see `tool` and `input`. */
export interface Action {
  tool: string;
  input: Record<string, unknown>;
  /** It changes nothing, so it may run beside others like it. */
  reads?: boolean;
  run(surroundings: Surroundings): Promise<string> | string;
}

/** The message of whatever `prepare` or `run` throws goes back to the model, so it should say how to mend the call. */
export interface Tool {
  definition: Anthropic.Tool;
  prepare(input: unknown): Action;
}

export function tool<Shape extends z.ZodRawShape>(
  name: ToolName,
  shape: Shape,
  run: (input: z.infer<z.ZodObject<Shape>>, surroundings: Surroundings) => Promise<string> | string,
  { reads = false } = {},
): Tool {
  const schema = z.strictObject(shape);
  const { properties, required } = z.toJSONSchema(schema);
  const usage = Object.keys(shape).map((key) => (required?.includes(key) ? key : `${key}?`));
  return {
    definition: { name, description: WORDING.tools[name], input_schema: { type: "object", properties, required } },
    prepare(input) {
      const { data, error } = schema.safeParse(input);
      if (error) throw new Error(`${z.prettifyError(error)}\nThe call is ${name}({ ${usage.join(", ")} }).`);
      return { tool: name, input: data, reads, run: (surroundings) => run(data, surroundings) };
    },
  };
}
