import { fileURLToPath } from "node:url";
import * as z from "zod";
import type { Report, Result } from "../../stacks/report.ts";

const Rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: z.string().optional() }).optional() });
const Place = z.object({
  artifactLocation: z.object({ uri: z.string().optional() }).optional(),
  region: z.object({ startLine: z.number().optional() }).optional(),
});
const Finding = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.number().optional(),
  kind: z.string().default("fail"),
  level: z.string().optional(),
  baselineState: z.string().optional(),
  message: z.object({ text: z.string().optional(), id: z.string().optional() }),
  locations: z.array(z.object({ physicalLocation: Place.optional() })).nullish(),
  suppressions: z.array(z.object({ status: z.string().default("accepted") })).nullish(),
});
const Log = z.object({
  runs: z.array(
    z.object({
      tool: z.object({ driver: z.object({ rules: z.array(Rule).optional() }) }),
      invocations: z.array(z.object({ executionSuccessful: z.boolean().optional() })).optional(),
      results: z.array(Finding).nullish(),
    }),
  ),
});

/** Errors are failures. Warnings are too when the command failed and there is no error to account for that. */
export function readSarif(text: string, commandFailed: boolean): Report {
  const parsed = Log.safeParse(JSON.parse(text));
  if (!parsed.success) throw new Error(`it is JSON but not SARIF 2.1: ${z.prettifyError(parsed.error)}`);
  const { runs } = parsed.data;
  const atLevel = (wanted: string, stage: number): Result[] =>
    runs.flatMap(({ tool: { driver }, results }) => {
      const rules = new Map(driver.rules?.map((rule) => [rule.id, rule]));
      return (results ?? []).flatMap(({ ruleId, ruleIndex = -1, level, message, locations, ...finding }): Result[] => {
        const rule = driver.rules?.[ruleIndex] ?? rules.get(ruleId ?? "");
        const isLive =
          finding.kind === "fail" &&
          finding.baselineState !== "absent" &&
          !finding.suppressions?.some(({ status }) => status === "accepted");
        if (!isLive || (level ?? rule?.defaultConfiguration?.level ?? "warning") !== wanted) return [];
        const { artifactLocation: { uri } = {}, region } = locations?.[0]?.physicalLocation ?? {};
        const file = uri?.startsWith("file:") ? fileURLToPath(uri) : uri && decodeURI(uri);
        return [
          {
            status: "failed",
            kind: "finding",
            file,
            line: region?.startLine,
            names: [ruleId ?? rule?.id ?? ""],
            message: message.text ?? message.id,
            stage,
          },
        ];
      });
    });
  const errors = atLevel("error", 0);
  const finished = runs.every(
    (run) => !run.invocations?.some(({ executionSuccessful }) => executionSuccessful === false),
  );
  return { tool: "SARIF", finished, results: errors.length === 0 && commandFailed ? atLevel("warning", 1) : errors };
}
