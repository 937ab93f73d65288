// Four real agents over the Agent Client Protocol, through the built command, in the sandbox, against a scripted model.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeHome } from "../support/cli-job.ts";
import { DUMMY_KEY, type World } from "../support/world.ts";
import { CLIS, worldWith } from "./clis.ts";

const [, , gemini, opencode] = CLIS;

const AGENTS = [
  {
    name: "qwen",
    shell: (command: string) => ({ name: "run_shell_command", input: { command, is_background: false } }),
    setUp: (w: World) =>
      writeHome(w, {
        ".qwen/settings.json": {
          general: { enableAutoUpdate: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          security: { auth: { selectedType: "anthropic" } },
        },
      }),
    agent: { use: "qwen", model: "claude-sonnet-4-6" },
  },
  {
    name: "copilot",
    shell: (command: string) => ({ name: "bash", input: { command, description: "Run it" } }),
    setUp: (w: World, url: string) =>
      void Object.assign(w.env, {
        COPILOT_OFFLINE: "true",
        COPILOT_PROVIDER_TYPE: "anthropic",
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
      }),
    agent: { use: "copilot", model: "claude-sonnet-4-6" },
  },
  {
    ...gemini,
    agent: {
      use: "acp",
      command: `gemini --acp --skip-trust -m ${gemini.model}`,
      passEnv: "GEMINI_API_KEY",
      write: "~/.gemini",
    },
  },
  {
    ...opencode,
    agent: {
      use: "acp",
      command: `OPENCODE_PERMISSION='{"bash":"ask"}' opencode acp`,
      model: opencode.model,
      passEnv: "ANTHROPIC_API_KEY",
      write: [".config", ".cache", ".local/share", ".local/state"].map((folder) => `~/${folder}/opencode`),
    },
  },
];

test.each(AGENTS)("$name takes a check from red to green, confined, metered and under pawl's rules", async (each) => {
  const commands = ["touch ~/escaped; echo 42 > answer", "touch forbidden"];
  const config = { agent: each.agent, checks: "grep -qx 42 answer", permissions: { deny: "touch forbidden" } };
  const script = commands.map((command) => ({ calls: [each.shell(command)] }));
  const { w } = await worldWith(each, script, { answer: "41\n", "pawl.yaml": JSON.stringify(config) });
  const { code, json, stderr } = await w.pawl("run", "--json", "--max-iterations", "1", "--max-time", "100s");
  expect(code, stderr).toBe(0);
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("answer");
  expect(json.notices).toContainEqual(expect.stringContaining("denied a call"));
  expect(json.tokens).toBeGreaterThanOrEqual(12_100);
  expect(existsSync(join(w.home, "escaped"))).toBe(false);
});
