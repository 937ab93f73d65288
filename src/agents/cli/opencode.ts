import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "jsonc-parser";
import * as z from "zod";
import type { Env } from "../../core/agent.ts";
import { template } from "../../system/package.ts";
import { folder, FOLDERS, opencodeAccount } from "./opencode-account.ts";
import { type Fault, kindOfStatus, on, type Preset, type Report, type Rule } from "./preset.ts";

const PROVIDERS = ["anthropic", "openai", "google", "openrouter"];
/** It sits out any wait in silence. Past this, pawl does the waiting. */
const LONGEST_WAIT_MS = 60_000;

function movedTo(home: string): Env {
  return Object.fromEntries(Object.keys(FOLDERS).map((kind) => [`XDG_${kind}_HOME`, join(home, kind)]));
}

export const opencode: Preset = {
  title: "OpenCode",
  package: "opencode-ai",
  oldest: "1.18.33",
  tooNew: 2,
  signIn: "run `opencode auth login` or set the provider's key, such as ANTHROPIC_API_KEY",
  hosts: [
    ..."opencode.ai models.dev api.anthropic.com api.openai.com auth.openai.com chatgpt.com".split(" "),
    ..."generativelanguage.googleapis.com openrouter.ai api.githubcopilot.com".split(" "),
  ],
  // Stdout has nothing of sub-agents, running tools or waits, so a plugin writes these down.
  transcripts: "events",
  variables(model, userSettings) {
    const chosen = [
      model ?? "",
      ...[...userSettings.matchAll(/model"\s*:\s*"([^"]+)/g)].map((match) => match[1] ?? ""),
    ];
    const named = chosen.flatMap((id) => /^[\w-]+(?=\/)/.exec(id) ?? []);
    const prefixes = (named.length > 0 ? named : PROVIDERS).map((name) => name.replaceAll("-", "_").toUpperCase());
    if (prefixes.includes("GOOGLE")) prefixes.push("GEMINI", "GOOGLE_GENERATIVE_AI");
    return new RegExp(`^OPENCODE_|^(${prefixes.join("|")})_(API_KEY|BASE_URL)$`);
  },
  movedTo,
  borrows: (env) => [
    { ...folder(env, "CONFIG"), names: /./ },
    { ...folder(env, "DATA"), login: "auth.json" },
    { ...folder(env, "STATE"), names: /^model\.json$/ },
    { ...folder(env, "CACHE"), names: /^models\.json$/ },
  ],
  account: opencodeAccount,
  launch({ home, env, model, withheld }) {
    const config = z
      .looseObject({ plugin: z.array(z.unknown()).catch([]) })
      .parse(parse(env.OPENCODE_CONFIG_CONTENT ?? "") ?? {});
    const changed = [
      ...Object.keys(movedTo(home)),
      "OPENCODE_CONFIG_CONTENT",
      "OPENCODE_DB",
      "npm_config_fetch_retries",
    ];
    const options = {
      file: join(home, "events", "events.jsonl"),
      unset: [...withheld, ...changed],
      restore: Object.fromEntries(changed.map((name) => [name, withheld.includes(name) ? undefined : env[name]])),
    };
    const plugin = [...config.plugin, [pathToFileURL(join(home, "pawl.mjs")).href, options]];
    return {
      args: ["run", "--format", "json", "--auto", "--title", "pawl", ...(model ? ["--model", model] : [])],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin, autoupdate: false, snapshot: false }),
        OPENCODE_DB: ":memory:",
        // Plugins wait for an npm install at its start, which retries for over a minute where there is no network.
        npm_config_fetch_retries: "0",
      },
      files: { "pawl.mjs": template("opencode-plugin.mjs"), "events/events.jsonl": "" },
    };
  },
  rules: (report) => [...partRules(report), ...faultRules(report)],
};

function partRules(report: Report): Rule[] {
  const models = new Map<string, string>();
  const said = new Set<string>();
  const count = z.number().catch(0);
  const tokens = z.object({
    input: count,
    output: count,
    reasoning: count,
    cache: z.object({ read: count, write: count }),
  });
  const state = z.object({
    status: z.enum(["running", "completed", "error"]),
    input: z.unknown(),
    output: z.string().optional(),
    error: z.string().optional(),
    metadata: z.object({ exit: count }).catch({ exit: 0 }),
  });
  const parts = [
    on(z.object({ id: z.string(), messageID: z.string(), cost: count, tokens }), (step) => {
      // It prices at nothing both a subscription's work and a model that it does not know.
      report.meter.estimated = step.cost === 0;
      report.meter.request(step.id, {
        model: models.get(step.messageID),
        costUsd: step.cost || undefined,
        inputTokens: step.tokens.input,
        outputTokens: step.tokens.output + step.tokens.reasoning,
        cacheReadTokens: step.tokens.cache.read,
        cacheWriteTokens: step.tokens.cache.write,
      });
    }),
    on(
      z.object({ id: z.string(), type: z.literal("text"), text: z.string(), time: z.object({ end: z.number() }) }),
      (part) => {
        if (!said.has(part.id)) report.emit({ type: "text", text: part.text });
        said.add(part.id);
      },
    ),
    on(
      z.object({ id: z.string(), tool: z.string(), state }),
      ({ id, tool, state: { status, input, output, error, metadata } }) => {
        report.emit({ type: "call", id, tool, input });
        if (status === "running") return;
        if (error?.startsWith("The user has specified a rule")) {
          report.emit({ type: "denied", tool, reason: "a permission rule in OpenCode's settings" });
        }
        report.emit({
          type: "result",
          id,
          output: output ?? error ?? "",
          isError: status === "error" || metadata.exit !== 0,
        });
      },
    ),
  ];
  return [
    on(
      z.object({ properties: z.object({ info: z.object({ id: z.string(), modelID: z.string() }) }) }),
      ({ properties }) => models.set(properties.info.id, properties.info.modelID),
    ),
    on(z.object({ properties: z.object({ part: z.object({}).loose() }) }), ({ properties }) =>
      parts.forEach((rule) => rule(properties.part)),
    ),
  ];
}

function faultRules(report: Report): Rule[] {
  const retry = z.object({ type: z.literal("retry"), message: z.string(), next: z.number() });
  const data = z.object({
    message: z.string(),
    statusCode: z.number().optional(),
    isRetryable: z.boolean().optional(),
    responseBody: z.string().catch(""),
  });
  const kindOf = (name: string, { statusCode, isRetryable, responseBody }: z.infer<typeof data>): Fault["kind"] => {
    if (name === "ProviderAuthError") return "credentials";
    if (/insufficient_quota|billing_error|credit balance/.test(responseBody)) return "credit";
    return isRetryable ? "limited" : kindOfStatus(statusCode);
  };
  return [
    on(z.object({ properties: z.object({ status: retry }) }), ({ properties: { status } }) => {
      const { message, next: until } = status;
      if (until - Date.now() > LONGEST_WAIT_MS) report.stop({ kind: "limited", message, until });
      else report.retrying(message);
    }),
    // On stdout this is only "Unexpected server error".
    on(z.object({ properties: z.object({ error: z.object({ data }) }) }), ({ properties: { error } }) => {
      if (error.data.message.startsWith("Model not found")) report.stop({ kind: "model", message: error.data.message });
    }),
    on(z.object({ type: z.literal("error"), error: z.object({ name: z.string(), data }) }), ({ error }) =>
      report.fault({ kind: kindOf(error.name, error.data), message: error.data.message }),
    ),
  ];
}
