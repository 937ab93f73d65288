import { rmSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { runFlags } from "../../src/commands/flags.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { Refusal, run, type RunOptions } from "../../src/index.ts";
import { QUICK, scripted } from "../support/scripted.ts";
import { enter, world } from "../support/test-world.ts";
import type { World } from "../support/world.ts";

const checks = QUICK[1];

/** The message of the refusal, for which the command exits 2. */
async function refusalOf(w: World, options: RunOptions) {
  enter(w);
  const error = await run({ cwd: w.repo, ...options }).catch((it) => it);
  expect(error).toBeInstanceOf(Refusal);
  return error.message;
}

async function runHere(w: World, step: string, options: RunOptions) {
  enter(w);
  const { command, calls } = scripted(w, step);
  const { outcome, reason } = await run({ cwd: w.repo, name: "r", agent: { command }, ...options });
  return [outcome, calls(), reason];
}

test.each([
  ["a refused run", ["--name", "../x"], /cannot name a run/, /^\{"run":.*"outcome":"refused".*\}\n$/],
  // Flags that cannot be read leave it unknown whether JSON is wanted.
  ["a bad flag", ["--max-time", "10"], /--max-time.*a unit/, /^$/],
])("%s makes the command exit 2", async (_, flags, message, json) => {
  expect(await world().pawl("run", ...QUICK, "--agent-cmd=true", "--json", ...flags)).toEqual({
    code: 2,
    stderr: expect.stringMatching(message),
    stdout: expect.stringMatching(json),
  });
});

test.each([
  ["--max-cost=-1", /dollars above zero/],
  ["--max-iteration=3", /Did you mean --max-iterations/],
])("the flag %s is refused", (flag, message) => {
  const command = runFlags(new Command())
    .exitOverride()
    .configureOutput({ writeErr: () => undefined });
  expect(() => command.parse(flag.split(/=(?=\d)/), { from: "user" })).toThrow(message);
});

test.each<[string, RunOptions, RegExp, Record<string, string>?]>([
  ["no checks", {}, /No checks .* --check/],
  ["a missing prompt", { checks, prompt: "nope.md" }, /nope.md does not exist/],
  ["an empty prompt", { checks }, /PROMPT.md is empty/, { "PROMPT.md": "\n" }],
  ["a huge prompt", { checks }, /limit is 1048576/, { "PROMPT.md": "x".repeat(2 ** 20 + 1) }],
  ["a missing settings file", { config: "x.yaml" }, /x.yaml does not exist/],
  [
    "a misspelt key",
    {},
    /pawl.yaml:2: unknown key "limts"; the nearest valid key is "limits"/,
    { "pawl.yaml": "checks: x\nlimts: {}" },
  ],
  [
    "checks in a circle",
    {},
    /a → b → a/,
    { "pawl.yaml": "checks: [{name: a, run: x, after: b}, {name: b, run: y, after: a}]" },
  ],
  ["a hidden check that is missing", { checks: { run: "../secret/check.sh", hidden: true } }, /cannot start/],
  ["a file with no tasks", { tasks: "plan.md" }, /plan.md/, { "plan.md": "# Plan\n" }],
  ["uncommitted work in place", { checks, inPlace: true }, /at risk: notes.txt/, { "notes.txt": "" }],
])("%s is refused before any agent runs", async (_, options, message, files = {}) => {
  const w = world();
  w.write(files);
  const { command, calls } = scripted(w, "touch fixed");
  expect(await refusalOf(w, { agent: { command }, ...options })).toMatch(message);
  expect(calls()).toBe(0);
});

test("no repository, no commit, no agent and no sandbox each name the way on", async () => {
  const w = world({}, { commit: false });
  const own = { checks, agent: { command: "true" } };
  expect(await refusalOf(w, own)).toContain("has no commit yet");
  w.commit();
  w.git("branch", "pawl");
  expect(await refusalOf(w, own)).toContain("git branch -m pawl");
  expect(await refusalOf(w, { checks })).toMatch(/needs a sandbox[^]*--no-sandbox/);
  delete w.env.ANTHROPIC_API_KEY;
  expect(await refusalOf(w, { checks })).toContain("No agent is usable here");
  rmSync(join(w.repo, ".git"), { recursive: true });
  expect(await refusalOf(w, own)).toContain("git init");
});

test("a check, a set-up or an agent that cannot start breaks the run, and the name can be used again", async () => {
  const w = world();
  expect(await runHere(w, "touch fixed", { checks: "no-such-tool --all" })).toEqual([
    "broken",
    0,
    expect.stringContaining("no-such-tool"),
  ]);
  expect(await runHere(w, "touch fixed", { checks, setup: "echo no registry; exit 9" })).toEqual([
    "broken",
    0,
    expect.stringMatching(/status 9.\nno registry/),
  ]);
  expect(await runHere(w, "no-such-agent", { checks })).toEqual([
    "broken",
    1,
    expect.stringContaining("no-such-agent"),
  ]);
});

test.each([
  [
    "checks:\n  - npm test\n  - name: a\n    run: b\n    atmost: 1",
    ':5: checks.1: unknown key "atmost"; the nearest valid key is "atMost"',
  ],
  ["limits:\n  time: 10", ":2: limits.time: expected a duration with a unit"],
  ["agent: cluade", /:1: agent: .*"claude".*got "cluade"/],
  ["agent:\n  - model: x", ':2: agent.0: an agent needs either "use" or "command"'],
  ["jobs:\n  a:\n    corn: x", ':3: jobs.a: unknown key "corn"; the nearest valid key is "cron"'],
  ["checks:\n\t- a", ":2: Tabs are not allowed"],
  ["checks: a\nchecks: b", ":2: Map keys must be unique"],
  ["- a", "expected object"],
  ["checks:\u00A0a\nprotect: b", ":1: a no-break space"],
  ["```yaml\nchecks: a\n```", ":1: this line is a Markdown code fence"],
  ["c\0h\0", "not UTF-8"],
])("settings %j are refused with their line", (text, message) => {
  expect(() => parseConfig("pawl.yaml", text)).toThrow(message);
});

test("settings as people type and save them", () => {
  const text =
    "\uFEFF# mine\r\n---\r\nchecks: npm test\r\nprotect:\r\nlimits: { cost: $2.50, tokens: 1.5M, time: 1h 30m }\r\n";
  expect(parseConfig("pawl.yaml", text)).toEqual({
    checks: [{ name: "npm test", run: "npm test" }],
    limits: { cost: 2.5, tokens: 1_500_000, time: 5_400_000 },
  });
});

test.each(["sh chekc.sh", "node scripts/check.js"])(
  "the missing script of `%s` is not the agent's to write",
  async (check) => {
    const [outcome, calls] = await runHere(world(), "mkdir scripts; touch chekc.sh scripts/check.js", {
      checks: check,
    });
    expect([outcome, calls]).toEqual(["broken", 0]);
  },
);
