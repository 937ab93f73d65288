// The four real CLIs, each set up to talk to a scripted model on loopback and to nothing else.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { CliName } from "../../src/agents/cli/index.ts";
import { writeHome } from "../support/cli-job.ts";
import type { Reply, Script } from "../support/model-server.ts";
import { geminiFormat, responsesFormat } from "../support/openai-gemini-formats.ts";
import { serve } from "../support/serve.ts";
import { world } from "../support/test-world.ts";
import { DUMMY_KEY, type World } from "../support/world.ts";

const CACHE = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
const INSTALLED = join(process.env.PAWL_AGENTS_DIR || join(CACHE, "pawl-test-agents"), "node_modules/.bin");

type Call = NonNullable<Reply["calls"]>[number];

export interface RealCli {
  name: CliName;
  model: string;
  /** Dollars for one reply with `USAGE`, worked out from the provider's list prices. */
  replyCost: number;
  /** The project's instructions, and the user's. */
  instructions: [string, string];
  setUp(w: World, url: string): void;
  shell(command: string): Call;
  delegate(prompt: string): Call;
  /** How a sub-agent ends. */
  report?: Reply;
  /** Makes the user's settings forbid `touch`. */
  forbidTouch(w: World): void;
  limit(seconds: number): Reply["error"];
  /** What it takes for the CLI to honour `limit`. */
  subscribe?(w: World): void;
  /** Makes it give up on a failing request in seconds rather than minutes. */
  impatient?(w: World): void;
  overloaded: Reply["error"];
  badKey: Reply["error"];
  noCredit: Reply["error"];
  noModel: Reply["error"];
}

const USAGE = { inputTokens: 10_000, outputTokens: 100, cacheReadTokens: 2000, cacheWriteTokens: 0 };

const epochIn = (seconds: number) => String(Math.ceil(Date.now() / 1000) + seconds);
const anthropic = {
  replyCost: (10_000 * 3 + 100 * 15 + 2000 * 0.3) / 1e6,
  overloaded: { status: 529, headers: { "retry-after-ms": "1" } },
  badKey: { status: 401, message: "invalid x-api-key" },
  noCredit: { status: 400, message: "Your credit balance is too low to access the Anthropic API." },
  noModel: { status: 404, message: "model: claude-sonnet-4-6" },
};

export const CLIS: RealCli[] = [
  {
    ...anthropic,
    name: "claude",
    model: "claude-sonnet-4-6",
    instructions: ["CLAUDE.md", ".claude/CLAUDE.md"],
    setUp(w) {
      for (const name of ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"]) {
        w.env[name] = "1";
      }
    },
    shell: (command) => ({ name: "Bash", input: { command } }),
    delegate: (prompt) => ({ name: "Agent", input: { description: "Help", prompt, subagent_type: "general-purpose" } }),
    forbidTouch: (w) => writeHome(w, { ".claude/settings.json": { permissions: { deny: ["Bash(touch *)"] } } }),
    impatient: (w) => void (w.env.CLAUDE_CODE_MAX_RETRIES = "1"),
    subscribe(w) {
      delete w.env.ANTHROPIC_API_KEY;
      w.env.CLAUDE_CODE_OAUTH_TOKEN = DUMMY_KEY;
    },
    limit: (seconds) => ({
      status: 429,
      headers: {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": epochIn(seconds),
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
    }),
  },
  {
    name: "codex",
    model: "gpt-5.5",
    replyCost: (10_000 * 5 + 100 * 30 + 2000 * 0.5) / 1e6,
    instructions: ["AGENTS.md", ".codex/AGENTS.md"],
    setUp(w, url) {
      w.env.SCRIPTED_KEY = DUMMY_KEY;
      const config = `model_provider = "scripted"
        check_for_update_on_startup = false
        web_search = "disabled"
        allow_login_shell = false
        analytics.enabled = false
        feedback.enabled = false
        otel.metrics_exporter = "none"
        features = { plugins=false, remote_plugin=false, apps=false, daemon_updates=false, api_key_model_discovery=false }
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        env_key = "SCRIPTED_KEY"
        wire_api = "responses"
        `;
      writeHome(w, { ".codex/config.toml": config });
    },
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
    delegate: (message) => ({ name: "spawn_agent", namespace: "multi_agent_v1", input: { message } }),
    forbidTouch: (w) =>
      writeHome(w, { ".codex/rules/mine.rules": 'prefix_rule(pattern=["touch"], decision="forbidden")' }),
    limit: (seconds) => ({
      status: 429,
      type: "usage_limit_reached",
      code: epochIn(seconds),
      headers: {
        "x-codex-primary-used-percent": "100",
        "x-codex-primary-window-minutes": "300",
        "x-codex-primary-reset-at": epochIn(seconds),
      },
    }),
    overloaded: { status: 503, type: "server_is_overloaded" },
    badKey: { status: 401, type: "invalid_api_key", message: "Incorrect API key provided" },
    noCredit: { status: 429, type: "insufficient_quota", message: "You exceeded your current quota" },
    noModel: { status: 404, type: "model_not_found", message: "The model does not exist" },
  },
  {
    name: "gemini",
    model: "gemini-2.5-pro",
    replyCost: (10_000 * 1.25 + 100 * 10 + 2000 * 0.125) / 1e6,
    instructions: ["GEMINI.md", ".gemini/GEMINI.md"],
    setUp(w, url) {
      Object.assign(w.env, { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: url });
      writeHome(w, {
        ".gemini/settings.json": {
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          security: { auth: { selectedType: "gemini-api-key" } },
        },
      });
    },
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    delegate: (prompt) => ({ name: "invoke_agent", input: { agent_name: "generalist", prompt } }),
    report: { calls: [{ name: "complete_task", input: { result: { response: "Helped." } } }] },
    forbidTouch: (w) =>
      writeHome(w, {
        ".gemini/policies/mine.toml":
          '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 100\n',
      }),
    limit: (seconds) => ({ status: 429, type: "RESOURCE_EXHAUSTED", message: "Quota spent.", code: `${seconds}s` }),
    overloaded: { status: 503, type: "UNAVAILABLE", message: "The model is overloaded." },
    badKey: { status: 400, type: "INVALID_ARGUMENT", message: "API key not valid. Please pass a valid API key." },
    noCredit: { status: 402, type: "PAYMENT_REQUIRED", message: "Billing is not enabled." },
    noModel: { status: 404, type: "NOT_FOUND", message: "models/gemini-2.5-pro is not found for API version v1beta" },
  },
  {
    ...anthropic,
    name: "opencode",
    model: "anthropic/claude-sonnet-4-6",
    instructions: ["AGENTS.md", ".config/opencode/AGENTS.md"],
    setUp(w, url) {
      for (const name of ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"]) {
        w.env[`OPENCODE_DISABLE_${name}`] = "1";
      }
      const provider = { anthropic: { options: { baseURL: `${url}/v1` } } };
      writeHome(w, {
        ".config/opencode/opencode.json": { share: "disabled", enabled_providers: ["anthropic"], provider },
      });
    },
    shell: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
    delegate: (prompt) => ({ name: "task", input: { description: "Help", prompt, subagent_type: "general" } }),
    forbidTouch: (w) => void (w.env.OPENCODE_CONFIG_CONTENT = '{"permission":{"bash":{"touch *":"deny"}}}'),
    limit: (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) } }),
  },
];

/** A world with this one CLI on its PATH. Every reply of the script uses `USAGE`. */
export async function worldWith(
  cli: Pick<RealCli, "setUp"> & { name: string },
  script: Script,
  files: Record<string, string> = {},
) {
  const program = join(INSTALLED, cli.name);
  if (!existsSync(program)) throw new Error(`${program} is missing. Run .ci/install-agents first.`);
  const w = world(files);
  w.link(cli.name, program);
  for (const tool of ["bwrap", "socat", "rg"]) w.link(tool);
  const server = await serve(
    w,
    async (request) => ({
      usage: USAGE,
      ...(typeof script === "function" ? await script(request) : (script[request.step] ?? { text: "Finished." })),
    }),
    { formats: [responsesFormat, geminiFormat] },
  );
  Object.assign(w.env, {
    npm_config_registry: server.url,
    METADATA_SERVER_DETECTION: "none",
    AWS_EC2_METADATA_DISABLED: "true",
  });
  cli.setUp(w, server.url);
  return { w, server };
}

/** The model runs a command that fails, has a sub-agent run another, waits for it, and ends. */
export function withSubAgent(cli: RealCli): Script {
  const { promise: helped, resolve } = resolvers();
  return async ({ first, step }) => {
    if (first.includes("SUB-TASK")) {
      if (step === 0) return { calls: [cli.shell("echo from the sub-agent")] };
      resolve();
      return cli.report ?? { text: "Helped." };
    }
    if (step === 0) return { text: "Looking.", calls: [cli.shell("echo 'usage limit: 429'; exit 3")] };
    if (step === 1) return { calls: [cli.delegate("SUB-TASK")] };
    await helped;
    return step === 2 ? { calls: [cli.shell("sleep 1")] } : { text: "Finished." };
  };
}

function resolvers() {
  let resolve!: () => void;
  return { promise: new Promise<void>((done) => (resolve = done)), resolve };
}
