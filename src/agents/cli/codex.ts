import { parse } from "unbash";
import * as z from "zod";
import { codexAccount, codexFolder } from "./codex-account.ts";
import type { Reading } from "./meter.ts";
import { type Fault, kindOfStatus, on, type Preset, type Report, type Rule, stderr } from "./preset.ts";

const KINDS: Record<string, Fault["kind"]> = {
  unauthorized: "credentials",
  api_key_spend_limit_exceeded: "credit",
  project_spend_limit_exceeded: "credit",
  organization_spend_limit_exceeded: "credit",
  model_not_found: "model",
  usage_limit_exceeded: "limited",
  rate_limit_exceeded: "limited",
  server_overloaded: "limited",
  internal_server_error: "limited",
  flex_unavailable: "limited",
};
/** A call that the user's rules forbid leaves no event. */
const REJECTED = /^\S+ ERROR codex_core::tools::router: error=(\w+) failed: .*?Rejected\(\\?"(.*?)\\?"\)/;

export const codex: Preset = {
  title: "Codex",
  package: "@openai/codex",
  oldest: "0.166.0",
  signIn: "run `codex login` or set CODEX_API_KEY",
  hosts: ["api.openai.com", "auth.openai.com", "chatgpt.com"],
  // Stdout has usage only after a turn that succeeds, without sub-agents, and errors only as prose.
  transcripts: "sessions",
  variables: () => /^(OPENAI|CODEX)_/,
  movedTo: (home) => ({ CODEX_HOME: home }),
  borrows: (env) => [
    {
      from: codexFolder(env),
      to: "",
      names: /^(.*\.(toml|md)|\.env|hooks\.json|agents|hooks|packages|plugins|prompts|rules|skills)$/,
      login: "auth.json",
    },
  ],
  account: codexAccount,
  launch: ({ model, withheld }) => ({
    args: [
      ..."exec --json --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox".split(" "),
      ...(model ? ["--model", model] : []),
      ...[
        "features.memories=false",
        "features.daemon_auto_start=false",
        "features.unbounded_connection_retries=false",
        `shell_environment_policy.exclude=${JSON.stringify(withheld)}`,
      ].flatMap((override) => ["-c", override]),
    ],
  }),
  rules: (report) => [...usageRules(report), ...workRules(report), ...faultRules(report)],
};

const count = z.number().catch(0);
/** Its input includes what was read from the cache and written to it. */
const usage = z
  .object({
    input_tokens: z.number(),
    cached_input_tokens: count,
    cache_write_input_tokens: count,
    output_tokens: count,
  })
  .transform((counts): Reading => ({
    inputTokens: counts.input_tokens - counts.cached_input_tokens - counts.cache_write_input_tokens,
    outputTokens: counts.output_tokens,
    cacheReadTokens: counts.cached_input_tokens,
    cacheWriteTokens: counts.cache_write_input_tokens,
  }));

function usageRules({ meter }: Report): Rule[] {
  const models = new Map<string, string>();
  const turn = z.object({ turn_id: z.string(), model: z.string() });
  const payload = z.object({ turn_id: z.string(), response_id: z.string(), usage });
  return [
    on(z.object({ payload: turn }), (record) => models.set(record.payload.turn_id, record.payload.model)),
    on(z.object({ type: z.literal("token_usage_record"), payload }), ({ payload: request }) =>
      meter.request(`${request.turn_id} ${request.response_id}`, {
        ...request.usage,
        model: models.get(request.turn_id),
      }),
    ),
    on(z.object({ type: z.literal("turn.completed"), usage }), (record) => meter.total(record.usage)),
  ];
}

/** The line inside `bash -c '…'`. */
function unwrapped(line: string): string {
  const command = parse(line).commands[0]?.command;
  const [flag, script] = command?.type === "Command" ? command.suffix : [];
  return flag?.type === "Word" && /^-l?c$/.test(flag.value) && script?.type === "Word" ? script.value : line;
}

function workRules(report: Report): Rule[] {
  const subAgents = new Set<string>();
  const item = z.looseObject({
    id: z.string(),
    type: z.string(),
    status: z.string(),
    command: z.string().optional(),
    aggregated_output: z.string().catch(""),
  });
  const subAgentCommand = z.object({
    thread_id: z.string(),
    item: item.extend({ type: z.literal("CommandExecution"), command: z.array(z.string()) }),
  });
  const call = ({ id, type, status, command, aggregated_output: output, ...input }: z.infer<typeof item>): void => {
    const tool = command === undefined ? type : "bash";
    report.emit({ type: "call", id, tool, input: command === undefined ? input : { command } });
    if (status !== "in_progress") report.emit({ type: "result", id, output, isError: status !== "completed" });
  };
  return [
    on(z.object({ item }), ({ item: one }) => {
      if (one.type !== "file_change") call({ ...one, command: one.command && unwrapped(one.command) });
    }),
    // Stdout names only the files, so that different edits to one file would look like a repeat.
    on(z.object({ payload: z.object({ item: item.extend({ type: z.literal("FileChange") }) }) }), ({ payload }) =>
      call({ ...payload.item, type: "apply_patch" }),
    ),
    on(z.object({ item: z.object({ type: z.literal("agent_message"), text: z.string() }) }), (record) =>
      report.emit({ type: "text", text: record.item.text }),
    ),
    on(z.object({ item: z.object({ type: z.literal("error"), message: z.string() }) }), (record) =>
      report.emit({ type: "notice", text: record.item.message }),
    ),
    on(stderr(REJECTED), (line) => {
      const [, tool = "", reason = ""] = REJECTED.exec(line.stderr) ?? [];
      report.emit({ type: "denied", tool: tool === "exec_command" ? "bash" : tool, reason });
    }),
    on(z.object({ payload: z.object({ id: z.string(), parent_thread_id: z.string() }) }), ({ payload }) =>
      subAgents.add(payload.id),
    ),
    on(z.object({ payload: subAgentCommand }), ({ payload }) => {
      if (subAgents.has(payload.thread_id)) call({ ...payload.item, command: payload.item.command.at(-1) });
    }),
  ];
}

const cause = z.union([z.string(), z.record(z.string(), z.object({ http_status_code: z.number().nullable() }))]);

function kindOf(info: z.infer<typeof cause>, message: string): Fault["kind"] {
  // A failure with no status is a connection that could not be made or kept.
  if (typeof info !== "string") return kindOfStatus(Object.values(info)[0]?.http_status_code ?? 503);
  // Only Codex's own wording sets these two apart from a usage limit and from "other".
  if (message.startsWith("Quota exceeded")) return "credit";
  if (message.startsWith("Missing environment variable")) return "credentials";
  return KINDS[info] ?? "failed";
}

function faultRules(report: Report): Rule[] {
  let until: number | undefined;
  let classified = false;
  const window = z.object({ used_percent: z.number(), resets_at: z.number() }).nullable().catch(null);
  const ended = z.object({
    type: z.literal("task_complete"),
    turn_id: z.string(),
    root_turn_id: z.string(),
    error: z.object({ message: z.string(), codex_error_info: cause }),
  });
  return [
    on(
      z.object({ payload: z.object({ rate_limits: z.object({ primary: window, secondary: window }) }) }),
      ({ payload }) => {
        const resets = Object.values(payload.rate_limits).map((each) =>
          each && each.used_percent >= 100 ? each.resets_at : 0,
        );
        until = Math.max(...resets) * 1000 || undefined;
      },
    ),
    on(z.object({ type: z.literal("error"), message: z.string().startsWith("Reconnecting") }), ({ message }) =>
      report.retrying(message),
    ),
    on(z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }), ({ error }) => {
      if (!classified) report.fault({ kind: "failed", message: error.message });
    }),
    on(z.object({ payload: ended }), ({ payload }) => {
      if (payload.turn_id !== payload.root_turn_id) return;
      const { message, codex_error_info: info } = payload.error;
      classified = true;
      report.fault({ kind: kindOf(info, message), message, until });
    }),
  ];
}
