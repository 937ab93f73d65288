import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../src/config/parse.ts";
import { QUICK, runWith, scripted } from "./support/scripted.ts";
import { world } from "./support/test-world.ts";

test.each<[string, string[], RegExp, Record<string, string>?]>([
  ["no checks", [], /No checks .* --check/],
  ["a time with no unit", [...QUICK, "--max-time", "10"], /--max-time.*a unit/],
  ["a negative cost", [...QUICK, "--max-cost=-1"], /dollars above zero/],
  ["an unknown flag", [...QUICK, "--max-iteration", "3"], /Did you mean --max-iterations/],
  ["a missing prompt", [...QUICK, "--prompt", "nope.md"], /nope.md does not exist/],
  ["an empty prompt", QUICK, /PROMPT.md is empty/, { "PROMPT.md": "\n" }],
  ["a huge prompt", QUICK, /limit is 1048576/, { "PROMPT.md": "x".repeat(2 ** 20 + 1) }],
  ["a missing settings file", ["--config", "x.yaml"], /x.yaml does not exist/],
  ["a bad name", [...QUICK, "--name", "../x"], /cannot name a run/],
  [
    "a misspelt key",
    [],
    /pawl.yaml:2: unknown key "limts"; the nearest valid key is "limits"/,
    { "pawl.yaml": "checks: x\nlimts: {}" },
  ],
  [
    "checks in a circle",
    [],
    /a → b → a/,
    { "pawl.yaml": "checks: [{name: a, run: x, after: b}, {name: b, run: y, after: a}]" },
  ],
  [
    "a hidden check that is missing",
    [],
    /cannot start/,
    { "pawl.yaml": "checks: [{run: ../secret/check.sh, hidden: true}]" },
  ],
  ["a file with no tasks", ["--tasks", "plan.md"], /plan.md/, { "plan.md": "# Plan\n" }],
  ["uncommitted work in place", [...QUICK, "--in-place"], /at risk: notes.txt/, { "notes.txt": "" }],
])("%s is refused before any agent runs", async (_, flags, message, files = {}) => {
  const w = world();
  w.write(files);
  const agent = scripted(w, "touch fixed");
  const { code, stderr, stdout } = await w.pawl("run", ...flags, ...agent.flags, "--json");
  expect([code, stderr, agent.calls()]).toEqual([2, expect.stringMatching(message), 0]);
  // Flags that cannot be read leave it unknown whether JSON is wanted.
  expect(stdout).toMatch(/^$|^\{"run":.*"outcome":"refused".*\}\n$/);
});

test("no repository, no commit, no agent and no sandbox each name the way on", async () => {
  const w = world({}, { commit: false });
  const refusal = async (...flags: string[]) => {
    const { code, stderr } = await w.pawl("run", ...QUICK, ...flags);
    return code === 2 && stderr;
  };
  expect(await refusal("--agent-cmd", "true")).toContain("has no commit yet");
  w.commit();
  w.git("branch", "pawl");
  expect(await refusal("--agent-cmd", "true")).toContain("git branch -m pawl");
  expect(await refusal()).toMatch(/needs a sandbox[^]*--no-sandbox/);
  delete w.env.ANTHROPIC_API_KEY;
  expect(await refusal()).toContain("No agent is usable here");
  rmSync(join(w.repo, ".git"), { recursive: true });
  expect(await refusal("--agent-cmd", "true")).toContain("git init");
});

test("a check, a set-up or an agent that cannot start breaks the run, and the name can be used again", async () => {
  const w = world();
  const check = await runWith(w, ["touch fixed"], "--check", "no-such-tool --all");
  expect([check.code, check.calls(), check.result.reason]).toEqual([1, 0, expect.stringContaining("no-such-tool")]);
  w.write({ "pawl.yaml": "setup: echo no registry; exit 9" });
  const setUp = await runWith(w, ["touch fixed"], ...QUICK);
  expect([setUp.code, setUp.calls(), setUp.result.reason]).toEqual([
    1,
    0,
    expect.stringMatching(/status 9.\nno registry/),
  ]);
  w.write({ "pawl.yaml": "" });
  const agent = await runWith(w, ["no-such-agent"], ...QUICK);
  expect([agent.code, agent.calls(), agent.result.reason]).toEqual([1, 1, expect.stringContaining("no-such-agent")]);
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
    const run = await runWith(world(), ["mkdir scripts; touch chekc.sh scripts/check.js"], "--check", check);
    expect([run.code, run.calls()]).toEqual([1, 0]);
  },
);
