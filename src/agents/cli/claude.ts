import * as z from "zod";
import { shellWord } from "../../core/text.ts";
import { claudeAccount, configFolder, loginFolder, settingsOf } from "./claude-account.ts";
import type { Reading } from "./meter.ts";
import { type Fault, inHome, kindOfStatus, on, type Preset, type Report, type Rule } from "./preset.ts";

const SHARED = /^(settings\.json|\.claude\.json|.*\.md|agents|commands|hooks|output-styles|plugins|rules|skills)$/;
const KINDS: Record<string, Fault["kind"]> = {
  authentication_failed: "credentials",
  oauth_org_not_allowed: "credentials",
  billing_error: "credit",
  model_not_found: "model",
  rate_limit: "limited",
  overloaded: "limited",
  connection_failed: "limited",
  server_error: "limited",
};

export const claude: Preset = {
  title: "Claude Code",
  package: "@anthropic-ai/claude-code",
  oldest: "2.1.286",
  signIn: "run `claude auth login` or set ANTHROPIC_API_KEY",
  hosts: ["api.anthropic.com", "platform.claude.com", "claude.ai"],
  transcripts: "projects",
  variables: () => /^(ANTHROPIC_|CLAUDE_CODE_|AWS_BEARER_TOKEN_BEDROCK$)/,
  movedTo: (home) => ({ CLAUDE_CONFIG_DIR: home }),
  borrows: (env) => [
    { from: configFolder(env), to: "", names: SHARED },
    ...(env.CLAUDE_CONFIG_DIR ? [] : [{ from: inHome(env), to: "", names: /^\.claude\.json$/ }]),
  ],
  account: claudeAccount,
  loginStatus: ["auth", "status"],
  sharedLogin: ({ env, platform }) =>
    platform === "darwin" ? undefined : { from: loginFolder(env), to: "claude", login: ".credentials.json" },
  launch({ env, loginFolder: shared, keyFile, model, restoreScript, sandboxed, dollarsLeft }) {
    return {
      args: [
        ..."-p --output-format stream-json --verbose --include-partial-messages".split(" "),
        ..."--permission-mode bypassPermissions --permission-prompts none".split(" "),
        ...(model ? ["--model", model] : []),
        ...(dollarsLeft ? ["--max-budget-usd", String(dollarsLeft)] : []),
        ...(sandboxed ? ["--settings", '{"sandbox":{"enabled":false}}'] : []),
      ],
      env: {
        // On macOS the Keychain item's name follows from the user's own folder.
        CLAUDE_SECURESTORAGE_CONFIG_DIR: shared ?? env.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? env.CLAUDE_CONFIG_DIR ?? "",
        CLAUDE_ENV_FILE: restoreScript,
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
        DISABLE_AUTOUPDATER: "1",
        IS_SANDBOX: "1", // Without it, root is refused these permissions.
      },
      files: keyFile
        ? { "settings.json": JSON.stringify({ ...settingsOf(env), apiKeyHelper: `cat ${shellWord(keyFile)}` }) }
        : undefined,
    };
  },
  rules: (report) => [...usageRules(report), ...workRules(report), ...faultRules(report)],
};

const count = z.number().nullish();
const usage = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
  })
  .transform((counts) => ({
    inputTokens: counts.input_tokens ?? 0,
    outputTokens: counts.output_tokens ?? 0,
    cacheReadTokens: counts.cache_read_input_tokens ?? 0,
    cacheWriteTokens: counts.cache_creation_input_tokens ?? 0,
  }));
const message = z.object({ id: z.string(), model: z.string(), usage });
const modelTotal = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadInputTokens: z.number(),
  cacheCreationInputTokens: z.number(),
  costUSD: z.number(),
  costBasis: z.string().optional(),
});

/** Claude Code's default is often newer than the price table. These are the earlier models of its family, latest first. */
function forerunners(model: string | undefined): string[] {
  const [, family, major, minor = 0] = /(claude-[a-z]+)-(\d+)(?:-(\d)\b)?/.exec(model ?? "") ?? [];
  if (!family) return [];
  // Version 4.5 counts as 45, and 4.0 is spelled "4".
  const version = Number(major) * 10 + Number(minor);
  const nameOf = (tenths: number): string => `${family}-${Math.floor(tenths / 10)}-${tenths % 10}`.replace(/-0$/, "");
  return Array.from({ length: 15 }, (_, back) => nameOf(version - back));
}

function usageRules({ meter }: Report): Rule[] {
  let streaming: z.infer<typeof message> | undefined;
  const read = ({ id, model, usage: counts }: z.infer<typeof message>): void =>
    meter.request(id, { ...counts, model, pricedLike: forerunners(model) });
  return [
    // On stdout these carry a placeholder for the output. The true count comes in a delta or, for a sub-agent, its transcript.
    on(z.object({ type: z.literal("assistant"), message }), (record) => read(record.message)),
    on(z.object({ event: z.object({ type: z.literal("message_start"), message }) }), ({ event }) =>
      read((streaming = event.message)),
    ),
    on(z.object({ event: z.object({ type: z.literal("message_delta"), usage }) }), ({ event }) => {
      if (streaming) read({ ...streaming, usage: event.usage });
    }),
    on(z.object({ type: z.literal("result"), modelUsage: z.record(z.string(), modelTotal) }), ({ modelUsage }) => {
      const models = Object.values(modelUsage);
      const all = (field: Exclude<keyof z.infer<typeof modelTotal>, "costBasis">): number =>
        models.reduce((total, model) => total + model[field], 0);
      const total: Reading = {
        inputTokens: all("inputTokens"),
        outputTokens: all("outputTokens"),
        cacheReadTokens: all("cacheReadInputTokens"),
        cacheWriteTokens: all("cacheCreationInputTokens"),
        costUsd: models.some(({ costBasis }) => costBasis === "unknown") ? undefined : all("costUSD"),
      };
      meter.total(total);
    }),
  ];
}

function workRules(report: Report): Rule[] {
  const texts = z.array(z.object({ text: z.string().optional() }));
  const output = z.union([z.string(), texts.transform((parts) => parts.map((part) => part.text ?? "").join("\n"))]);
  const blocks = [
    on(z.object({ type: z.literal("text"), text: z.string() }), (text) => report.emit(text)),
    on(z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }), (call) =>
      report.emit({ type: "call", id: call.id, tool: call.name === "Bash" ? "bash" : call.name, input: call.input }),
    ),
  ];
  const result = on(
    z.object({ tool_use_id: z.string(), content: output.catch(""), is_error: z.boolean().catch(false) }),
    (block) => report.emit({ type: "result", id: block.tool_use_id, output: block.content, isError: block.is_error }),
  );
  // Transcripts repeat these records, and only stdout's have this field.
  const said = z.object({
    type: z.string(),
    parent_tool_use_id: z.string().nullable(),
    error: z.undefined().optional(),
    message: z.object({ content: z.array(z.unknown()) }),
  });
  const tasks = z.array(z.object({ task_type: z.string() }));
  return [
    on(z.object({ subtype: z.literal("background_tasks_changed"), tasks }), (record) =>
      report.busy(record.tasks.some((task) => task.task_type === "local_bash")),
    ),
    on(said, (record) => {
      const rules = record.type === "assistant" ? blocks : [result];
      for (const block of record.message.content) rules.forEach((rule) => rule(block));
    }),
    on(
      z.object({ subtype: z.literal("permission_denied"), tool_name: z.string(), message: z.string().catch("") }),
      (denial) => report.emit({ type: "denied", tool: denial.tool_name, reason: denial.message }),
    ),
  ];
}

function faultRules(report: Report): Rule[] {
  let error = "";
  let until: number | undefined;
  const limit = z.object({ status: z.string(), resetsAt: z.number().optional() });
  const retry = z.object({ subtype: z.literal("api_retry"), attempt: z.number(), error: z.string() });
  const result = z.object({
    type: z.literal("result"),
    subtype: z.string(),
    is_error: z.boolean(),
    api_error_status: count,
    api_error: z.string().nullish(),
    result: z.string().optional(),
  });
  return [
    // With no key named, a login or a subscription's token pays, unless a gateway or a cloud does.
    on(z.object({ subtype: z.literal("init"), apiKeySource: z.string() }), ({ apiKeySource }) => {
      report.meter.estimated &&= apiKeySource === "none";
    }),
    on(z.object({ type: z.literal("rate_limit_event"), rate_limit_info: limit }), ({ rate_limit_info: info }) => {
      until = info.status === "rejected" && info.resetsAt ? info.resetsAt * 1000 : undefined;
    }),
    on(
      z.object({ type: z.literal("assistant"), parent_tool_use_id: z.null(), error: z.string().catch("") }),
      (record) => {
        error = record.error;
      },
    ),
    on(retry, ({ attempt, error: name }) => {
      // It would retry a refused key for three minutes. The first retry may follow a refreshed token.
      if (KINDS[name] === "credentials" && attempt > 1) report.stop({ kind: "credentials", message: name });
      else report.retrying(name === "unknown" ? "no answer" : name);
    }),
    on(result, (record) => {
      const kind = KINDS[error] ?? KINDS[record.api_error ?? ""] ?? kindOfStatus(record.api_error_status);
      report.fault(record.is_error ? { kind, message: record.result || record.subtype, until } : undefined);
    }),
  ];
}
