// Who pays, and what each account is given. Shell scripts stand in for the CLIs, and every token is made up.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type CliName, cliAgent, PRESETS } from "../../src/agents/cli/index.ts";
import { sandboxProblem } from "../../src/system/sandbox/index.ts";
import { attempt, writeHome } from "../support/cli-job.ts";
import { QUICK } from "../support/scripted.ts";
import { serve } from "../support/serve.ts";
import { enter, world } from "../support/test-world.ts";
import { until } from "../support/world.ts";

const noSandbox = process.platform !== "linux" || (await sandboxProblem());
const CLAUDE = { ".claude/.credentials.json": { claudeAiOauth: { refreshToken: "one", subscriptionType: "max" } } };
const CODEX = { ".codex/auth.json": { tokens: { refresh_token: "one" } } };
const OPENCODE_LOGIN = ".local/share/opencode/auth.json";
const OPENCODE = { [OPENCODE_LOGIN]: { openai: { type: "oauth" } } };
const KEY = "dummy-key-9876543210";

function having(name: CliName, files: Parameters<typeof writeHome>[1], env: object = {}, script = "") {
  const w = world();
  delete w.env.ANTHROPIC_API_KEY;
  Object.assign(w.env, env);
  writeHome(w, files);
  w.link("bwrap");
  const text = `#!/bin/sh\n[ "$1" = --version ] && { echo ${PRESETS[name].oldest}; exit; }\n${script}\n`;
  writeFileSync(join(w.bin, name), text, { mode: 0o755 });
  return w;
}

test.each<[CliName, Parameters<typeof writeHome>[1], object, RegExp]>([
  ["claude", CLAUDE, {}, /by your Claude (subscription \(max\)|login in the Keychain)\.$/],
  ["claude", {}, { ANTHROPIC_API_KEY: KEY }, /by the key in ANTHROPIC_API_KEY\.$/],
  ["claude", CLAUDE, { ANTHROPIC_API_KEY: KEY }, /NOT by your subscription.*unset ANTHROPIC_API_KEY/],
  ["claude", { ".claude/settings.json": { env: { CLAUDE_CODE_USE_BEDROCK: 1 } } }, {}, /Amazon Bedrock/],
  ["claude", CLAUDE, { CLAUDE_CODE_USE_VERTEX: "0" }, /by your Claude/],
  ["codex", CODEX, { OPENAI_API_KEY: KEY }, /by your ChatGPT subscription/],
  ["codex", CODEX, { CODEX_API_KEY: KEY }, /NOT by your subscription.*unset CODEX_API_KEY/],
  ["codex", {}, { CODEX_ACCESS_TOKEN: KEY }, /ChatGPT account in CODEX_ACCESS_TOKEN/],
  ["codex", { ...CODEX, ".codex/config.toml": 'model_provider = "mine"' }, {}, /provider that its settings name/],
  ["gemini", { ".gemini/settings.json": { selectedType: "oauth-personal" } }, { GEMINI_API_KEY: KEY }, /Google login/],
  ["gemini", {}, { GOOGLE_GENAI_USE_VERTEXAI: "true", GOOGLE_CLOUD_PROJECT: "p" }, /Vertex AI, in the project p/],
  ["opencode", OPENCODE, { OPENAI_API_KEY: KEY }, /your openai subscription/],
  ["opencode", OPENCODE, { OPENCODE_AUTH_CONTENT: '{"openai":{"type":"api"}}' }, /the openai key that/],
  ["opencode", {}, { OPENAI_API_KEY: KEY }, /the key in OPENAI_API_KEY/],
])("%s with %j and %j says who pays", async (use, files, env, words) => {
  enter(having(use, files, env));
  const { notes } = await cliAgent({ use, model: "openai/m" }, { prices: {} } as never);
  expect(notes).toEqual([expect.stringMatching(words)]);
});

test("a run and the doctor both say that a key is billed in place of a subscription", async () => {
  const w = having("claude", CLAUDE, { ANTHROPIC_API_KEY: KEY });
  await serve(w, [{ error: { status: 401 } }]);
  const words = /the key in ANTHROPIC_API_KEY.*NOT by your subscription.*--agent claude/;
  expect((await w.pawl("run", ...QUICK, "--no-sandbox", "--json")).stderr).toMatch(words);
  expect((await w.pawl("doctor")).stdout).toMatch(words);
});

test.skipIf(noSandbox).each([
  [{}, "true", /^- +claude .*no key or login was found/m],
  [CLAUDE, "true", /^ok +claude .*your Claude subscription/m],
  [{ ...CLAUDE, ".ssh/needed": "" }, "cat ~/.ssh/needed", /^- +claude .*`claude auth status` fails in the sandbox/m],
  [{ ".claude/settings.json": { apiKeyHelper: "echo locked >&2" } }, "true", /^- +claude .*gave no key \(locked\)/m],
])("the doctor looks from inside the sandbox: %j, %s", async (files, script, line) => {
  expect((await having("claude", files, {}, script).pawl("doctor")).stdout).toMatch(line);
});

test.skipIf(noSandbox).each([
  ["CLAUDE_CODE_USE_BEDROCK", "variable aws"],
  ["CLAUDE_CODE_USE_VERTEX", "google"],
  ["NEITHER", ""],
])("with %s the CLI sees %j, and a check sees nothing", async (cloud, seen) => {
  const files = { ".aws/credentials": "aws", ".config/gcloud/application_default_credentials.json": "google" };
  const look = "echo ${AWS_SECRET_ACCESS_KEY:+variable} $(cat ~/.aws/* ~/.config/gcloud/* 2>/dev/null)";
  const w = having("claude", files, { [cloud]: "1", AWS_SECRET_ACCESS_KEY: KEY }, `${look} > seen`);
  const { json } = await w.pawl("run", "--json", "--agent", "claude", "--check", `test -e seen -a -z "$(${look})"`);
  expect([json.outcome, w.git("show", `${json.branch}:seen`)]).toEqual(["done", seen]);
});

test("a proxy's password reaches the CLI, and not its commands", async () => {
  const script = 'echo "$HTTPS_PROXY" > cli; . "$CLAUDE_ENV_FILE"; echo "$HTTPS_PROXY" > command';
  const w = having("claude", {}, { HTTPS_PROXY: "http://me:dummy-password@proxy.invalid" }, script);
  await (
    await attempt(w, { use: "claude" })
  ).ending;
  expect([w.read("cli"), w.read("command")]).toEqual([`${w.env.HTTPS_PROXY}\n`, "\n"]);
});

const MINUTE = 60_000;
const inMinutes = (minutes: number) => Date.now() + minutes * MINUTE;

/** As OpenCode does, it reads its login before each of two requests, 20 minutes apart, and refreshes a lapsed token. */
function refreshing(minutesLeft: number, life: number) {
  const program = `const file = process.env.XDG_DATA_HOME + "/opencode/auth.json";
    const pause = () => new Promise((resolve) => setTimeout(resolve, 300));
    for (const now of [Date.now(), Date.now() + 20 * ${MINUTE}]) {
      const { openai } = JSON.parse(fs.readFileSync(file));
      if (openai.expires > now) continue;
      fs.appendFileSync("spent", openai.refresh + " ");
      await pause();
      Object.assign(openai, { refresh: openai.refresh + "+", expires: Date.now() + ${life * MINUTE} });
      fs.writeFileSync(file, JSON.stringify({ openai }));
      await pause();
    }`;
  const openai = { type: "oauth", refresh: "r", expires: inMinutes(minutesLeft) };
  const script = `exec node -e '(async () => { ${program} })()'`;
  return having("opencode", { [OPENCODE_LOGIN]: { openai } }, {}, script);
}

test.each([
  ["has lapsed", -1, 600, "r "],
  ["would lapse in mid-attempt", 10, 600, "r "],
  ["is always shorter than an attempt", 10, 15, "r r+ r++ r+++ "],
  ["outlasts the attempts", 600, 600, ""],
])("no refresh token is spent twice when the login %s", async (_, minutesLeft, life, spent) => {
  const w = refreshing(minutesLeft, life);
  w.write({ spent: "" });
  await Promise.all([0, 1].map(async () => (await attempt(w, { use: "opencode", model: "openai/m" })).ending));
  expect(w.read("spent")).toBe(spent);
});

test("an attempt waits only until the login is refreshed, and can be stopped while it waits", async () => {
  const login = (minutes: number) => ({ [OPENCODE_LOGIN]: { openai: { type: "oauth", expires: inMinutes(minutes) } } });
  const w = having("opencode", login(10), {}, "echo >> started; until [ -e go ]; do sleep 0.05; done");
  const waiting = async () => {
    const started = await attempt(w, { use: "opencode" });
    await until(() => started.events.some(({ type }) => type === "notice"));
    return started;
  };
  const first = await attempt(w, { use: "opencode" });
  await until(() => w.exists("started"));
  const [second, stopped] = [await waiting(), await waiting()];
  stopped.abort();
  expect([await stopped.ending, w.read("started")]).toEqual([{ kind: "finished" }, "\n"]);
  writeHome(w, login(600));
  await until(() => w.read("started") === "\n\n");
  w.write({ go: "" });
  await Promise.all([first.ending, second.ending]);
});

test("a copy that was made to look lapsed does not change the user's login", async () => {
  const login = { openai: { type: "oauth", refresh: "r", expires: inMinutes(10) } };
  const w = having("opencode", { [OPENCODE_LOGIN]: login }, {}, 'echo >> "$XDG_DATA_HOME/opencode/auth.json"');
  await (
    await attempt(w, { use: "opencode" })
  ).ending;
  expect(JSON.parse(readFileSync(join(w.home, OPENCODE_LOGIN), "utf8"))).toEqual(login);
});

test.runIf(process.platform === "linux")(
  "attempts of Claude Code share one login, and none is left behind",
  async () => {
    const said = { type: "assistant", parent_tool_use_id: null, message: { content: [{ type: "text", text: "Hi" }] } };
    const script = `grep -l one "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json" >> logins
    echo '${JSON.stringify(said)}'; until [ -e go ]; do sleep 0.05; done`;
    const w = having("claude", { ...CLAUDE, ".cache/pawl/sandbox/login-4999999-crashed/token": "" }, {}, script);
    const endings = [0, 1].map(async () => (await attempt(w, { use: "claude" })).ending);
    await until(() => w.exists("logins") && w.read("logins").split("\n").length === 3);
    w.write({ go: "" });
    await Promise.all(endings);
    const [first, second] = w.read("logins").split("\n");
    expect([second, existsSync(first), readdirSync(join(w.home, ".cache/pawl/sandbox"))]).toEqual([first, false, []]);
  },
);
