import * as z from "zod";
import { parseDuration } from "../../core/duration.ts";
import { vertex } from "./clouds.ts";
import { exit, type Fault, inHome, kindOfStatus, on, type Preset, type Report, type Rule, stderr } from "./preset.ts";

const SHARED =
  /^(.*\.md|\.env|(settings|google_accounts|gemini-credentials|trusted_hooks)\.json|agents|commands|extensions|hooks|policies|skills)$/;
const NOT_SIGNED_IN = 41;

export const gemini: Preset = {
  title: "Gemini CLI",
  package: "@google/gemini-cli",
  oldest: "0.61.0",
  signIn: "run `gemini` once or set GEMINI_API_KEY",
  hosts: ["generativelanguage", "cloudcode-pa", "aiplatform", "oauth2", "www"].map((name) => `${name}.googleapis.com`),
  // Stdout has usage only at the end, and nothing of sub-agents.
  transcripts: ".gemini/tmp",
  variables: () => /^(GEMINI_|GOOGLE_(API_KEY|GEMINI_|GENAI_|CLOUD_ACCESS_TOKEN))/,
  movedTo: (home) => ({ GEMINI_CLI_HOME: home }),
  borrows: (env) => [
    { from: `${env.GEMINI_CLI_HOME || inHome(env)}/.gemini`, to: ".gemini", names: SHARED, login: "oauth_creds.json" },
    { from: env.GEMINI_CLI_HOME || inHome(env), to: "", names: /^\.agents$/ },
  ],
  account({ env, userSettings }) {
    const type =
      /"selectedType"\s*:\s*"([^"]+)/.exec(userSettings)?.[1] ??
      (env.GOOGLE_GENAI_USE_GCA === "true" ? "oauth-personal" : undefined) ??
      (env.GOOGLE_GENAI_USE_VERTEXAI === "true" ? "vertex-ai" : undefined);
    if (type === "oauth-personal") return { payer: "your Google login", isSubscription: true };
    if (type === "vertex-ai") return vertex(env);
    const toSubscribe = userSettings.includes('"refresh_token"') ? "choose it with /auth in `gemini`" : undefined;
    if (env.GEMINI_API_KEY || /^(export )?GEMINI_API_KEY=/m.test(userSettings))
      return { payer: "the key in GEMINI_API_KEY", toSubscribe };
    return type || env.GOOGLE_GEMINI_BASE_URL ? { payer: "the account that its settings name" } : undefined;
  },
  launch: ({ model, restoreScript, sandboxed }) => ({
    args: ["--output-format", "stream-json", "--approval-mode", "yolo", ...(model ? ["--model", model] : [])],
    env: {
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
      BASH_ENV: restoreScript,
      ...(sandboxed ? { GEMINI_SANDBOX: "false" } : {}),
    },
  }),
  rules: (report) => [...usageRules(report), ...workRules(report), ...faultRules(report)],
};

/** Its input includes what was cached, and only its total includes thinking. */
function usageRules({ meter }: Report): Rule[] {
  const tokens = z.object({ input: z.number(), cached: z.number(), total: z.number() });
  const totals = z.object({ input_tokens: z.number(), cached: z.number(), total_tokens: z.number() });
  const reading = (model: string, input: number, cached: number, total: number): Parameters<typeof meter.total>[0] => ({
    model,
    inputTokens: input - cached,
    cacheReadTokens: cached,
    outputTokens: total - input,
  });
  return [
    on(z.object({ id: z.string(), model: z.string(), tokens }), ({ id, model, tokens: { input, cached, total } }) =>
      meter.request(id, reading(model, input, cached, total)),
    ),
    on(z.object({ stats: z.object({ models: z.record(z.string(), totals) }) }), ({ stats }) => {
      for (const [model, each] of Object.entries(stats.models)) {
        meter.total(reading(model, each.input_tokens, each.cached, each.total_tokens));
      }
    }),
  ];
}

function workRules(report: Report): Rule[] {
  const said = new Set<string>();
  const response = z.object({ output: z.string().optional(), error: z.string().optional() });
  const call = z.object({
    id: z.string(),
    name: z.string(),
    args: z.unknown(),
    status: z.string(),
    resultDisplay: z.string().optional().catch(undefined),
    result: z.array(z.object({ functionResponse: z.object({ response }).optional() })).catch([]),
  });
  const denial = z.object({
    tool_id: z.string(),
    error: z.object({ type: z.literal("policy_violation"), message: z.string() }),
  });
  return [
    // A message is written again each time that one of its calls moves on.
    on(z.object({ id: z.string(), type: z.literal("gemini"), content: z.string().min(1) }), ({ id, content }) => {
      if (!said.has(id)) report.emit({ type: "text", text: content });
      said.add(id);
    }),
    on(z.object({ toolCalls: z.array(call) }), ({ toolCalls }) => {
      for (const { id, name, args, status, resultDisplay, result } of toolCalls) {
        const shell = name === "run_shell_command";
        report.emit({ type: "call", id, tool: shell ? "bash" : name, input: args });
        if (!["success", "error", "cancelled"].includes(status)) continue;
        const { error, output = error ?? "" } = result[0]?.functionResponse?.response ?? {};
        const isError = status !== "success" || (shell && /^Exit Code: [1-9]/m.test(output.slice(-200)));
        // What the model sees of a command includes a process id, which would hide a repeat.
        report.emit({ type: "result", id, output: (shell ? resultDisplay : undefined) ?? output, isError });
      }
    }),
    on(denial, ({ tool_id: id, error }) =>
      report.emit({ type: "denied", tool: id.split("__")[0] ?? id, reason: error.message }),
    ),
  ];
}

/** It exits with the provider's HTTP status modulo 256, but with 1 for a 404 or a failed connection. */
function faultRules(report: Report): Rule[] {
  let message: string | undefined;
  let noModel = false;
  return [
    on(z.object({ type: z.literal("result"), error: z.object({ message: z.string() }) }), ({ error }) => {
      message = error.message;
    }),
    on(stderr(/^Attempt \d+ failed.*Retrying/), (line) => report.retrying(line.stderr)),
    on(stderr(/^Error when talking to Gemini API .* ModelNotFoundError: /), () => (noModel = true)),
    on(exit, ({ exitCode: code }) => {
      if (code === NOT_SIGNED_IN) report.fault({ kind: "credentials", message: message ?? "it is not signed in" });
      else if (message !== undefined && code !== 0) {
        const wait = parseDuration(/(?:retry|reset) (?:after|in) ((?:[\d.]+(?:ms|[hms]))+)/.exec(message)?.[1] ?? "");
        report.fault({ kind: noModel ? "model" : kindOf(code, message), message, until: wait && Date.now() + wait });
      }
    }),
  ];
}

function kindOf(code: number, message: string): Fault["kind"] {
  if (/API_KEY_INVALID|API key (not valid|expired)/.test(message)) return "credentials";
  if (/fetch failed/.test(message)) return "limited";
  return code > 128 ? kindOfStatus(code + 256) : "failed";
}
