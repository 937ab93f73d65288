// The runner, against shell scripts that stand in for the CLIs.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type CliName, cliAgent, PRESETS, probeCli } from "../../src/agents/cli/index.ts";
import type { Openings, Sandbox } from "../../src/core/agent.ts";
import { Refusal } from "../../src/core/errors.ts";
import { redact } from "../../src/system/secrets.ts";
import { attempt, spendOf, writeHome } from "../support/cli-job.ts";
import { enter, world } from "../support/test-world.ts";
import { alive, until } from "../support/world.ts";

function faking(name: CliName, script: string, version = PRESETS[name].oldest) {
  const w = world();
  const text = `#!/bin/sh\n[ "$1" = --version ] && { echo '${version}'; exit; }\n${script}\n`;
  writeFileSync(join(w.bin, name), text, { mode: 0o755 });
  return w;
}

const waitFor = (file: string) => `until [ -e ${file} ]; do sleep 0.02; done`;

describe("finding a CLI", () => {
  test.each([
    ["claude", "2.10.0 (Claude Code)", { installed: true, version: "2.10.0" }],
    ["codex", "WARNING: node 18.1.0 is old\ncodex-cli 1.0.0", { installed: true, version: "1.0.0" }],
    [
      "gemini",
      "0.9.0",
      { installed: true, version: "0.9.0", problem: expect.stringMatching(/too old.*0\.61\.0.*npm install/) },
    ],
    ["opencode", "2.0.1", { installed: true, version: "2.0.1", problem: expect.stringContaining("Install version 1") }],
    ["claude", "no binary", { installed: true, problem: expect.stringContaining("it said no binary") }],
  ] as const)("%s that says %j", async (name, says, probe) => {
    enter(faking(name, "", says));
    expect(await probeCli(name)).toEqual(probe);
  });

  test("one that is missing is refused, with the way to install it", async () => {
    enter(world());
    expect(await probeCli("codex")).toMatchObject({ installed: false });
    const agent = cliAgent({ use: "codex" }, {} as never);
    await expect(agent).rejects.toThrow(Refusal);
    await expect(agent).rejects.toThrow("npm install -g @openai/codex");
  });
});

describe("a launch", () => {
  test("has the briefing on stdin, the model, what is left of the ceiling, and the user's arguments last", async () => {
    const w = faking("claude", 'cat > briefing; echo "$*" > args');
    const budget = { left: () => ({ costUsd: 1.5, tokens: Infinity }) } as never;
    await (
      await attempt(w, { use: "claude", model: "opus", args: ["--effort", "low"] }, { budget })
    ).ending;
    expect(w.read("briefing")).toBe("Make the checks pass.");
    expect(w.read("args")).toMatch(/--model opus --max-budget-usd 1.5 --effort low\n$/);
  });

  test.each([
    [{ use: "claude" }, ["ANTHROPIC_API_KEY"]],
    [{ use: "codex" }, ["GATEWAY_KEY", "OPENAI_API_KEY"]],
    [{ use: "gemini" }, ["GEMINI_API_KEY"]],
    [{ use: "opencode", model: "openai/gpt-5.5" }, ["OPENAI_API_KEY"]],
    [{ use: "opencode", model: "google/gemini-2.5-pro" }, ["GEMINI_API_KEY"]],
  ] as const)("by %j gets its own credentials and no others", async (choice, own) => {
    const w = faking(choice.use, "env > seen");
    for (const name of ["OPENAI_API_KEY", "GEMINI_API_KEY", "GATEWAY_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY"]) {
      w.env[name] = "dummy-secret";
    }
    writeHome(w, { ".codex/config.toml": '[model_providers.mine]\nenv_key = "GATEWAY_KEY"' });
    await (
      await attempt(w, choice)
    ).ending;
    expect(
      w
        .read("seen")
        .match(/^\w+(?==dummy)/gm)
        ?.sort(),
    ).toEqual(own);
  });

  test("asks the sandbox for its hosts and to read the user's folders, and for no place to write", async () => {
    const w = faking("codex", "");
    writeHome(w, {
      ".codex/config.toml": 'base_url = "http://127.0.0.1:9/v1"',
      ".codex/skills/a": "",
      ".codex/auth.json": {},
    });
    w.env.SHOP_BASE_URL = "http://shop.invalid";
    let asked: Openings | undefined;
    const sandbox: Sandbox = { allows: () => true, wrap: (argv, _, openings) => ((asked = openings), [...argv]) };
    await (
      await attempt(w, { use: "codex" }, { sandbox })
    ).ending;
    expect(asked).toEqual({
      read: [join(w.home, ".codex/skills")],
      write: [],
      hosts: [...PRESETS.codex.hosts, "127.0.0.1:9"],
    });
  });

  test("is metered from a transcript as it grows, and leaves no process when aborted", async () => {
    const usage = { input_tokens: 1000, output_tokens: 10 };
    const line = JSON.stringify({
      type: "token_usage_record",
      payload: { turn_id: "t", response_id: "r", model: "gpt-5.5", usage },
    });
    const w = faking(
      "codex",
      `setsid sleep 600 & echo $! > pid
      mkdir -p "$CODEX_HOME/sessions/day"; cd "$CODEX_HOME/sessions/day"; mkfifo pipe.jsonl
      printf %s '${line.slice(0, 40)}' > a.jsonl; sleep 0.2; echo '${line.slice(40)}' >> a.jsonl
      trap '' INT; wait`,
    );
    const { ending, events, abort } = await attempt(w, { use: "codex" });
    await until(() => events.length > 0);
    abort();
    expect(await ending).toEqual({ kind: "finished" });
    expect(spendOf(events)).toMatchObject({ tokens: 1010, costUsd: 0.0053 });
    expect(alive(Number(w.read("pid")))).toBe(false);
  });

  test("that crashes is broken until the CLI has done some work, and after that only failed", async () => {
    const crash = 'echo "Usage: codex" >&2; echo "Error: bad $ANTHROPIC_BASE_URL" >&2; echo "  at x" >&2; exit 3';
    const before = await attempt(faking("codex", crash), { use: "codex" });
    expect(await before.ending).toEqual({
      kind: "broken",
      reason: expect.stringMatching(/^Codex: exit status 3: Error: bad \S+\n/),
    });
    const said = JSON.stringify({ item: { type: "agent_message", text: "Hello" } });
    const after = await attempt(faking("codex", `echo '${said}'; ${crash}`), { use: "codex" });
    expect(await after.ending).toEqual({ kind: "failed", reason: expect.stringContaining("Error: bad") });
  });
});

describe("the private home", () => {
  test("has the user's settings and none of their conversations, and nothing written there lasts", async () => {
    const w = faking(
      "claude",
      `repo=$PWD; cd "$CLAUDE_CONFIG_DIR"; cat settings.json .claude.json skills/a > "$repo/seen"; ls > "$repo/names"
      echo planted > settings.json; mkdir hooks; echo planted > hooks/start`,
    );
    const files = { ".claude/settings.json": "1", ".claude.json": "2", ".claude/skills/a": "3" };
    writeHome(w, { ...files, ".claude/projects/old.jsonl": "", ".claude/history.jsonl": "" });
    const { ending, scratch } = await attempt(w, { use: "claude" });
    await ending;
    expect(w.read("seen")).toBe("123");
    expect(w.read("names")).not.toMatch(/projects|history/);
    for (const [name, text] of Object.entries(files)) expect(readFileSync(join(w.home, name), "utf8")).toBe(text);
    expect(existsSync(join(w.home, ".claude/hooks"))).toBe(false);
    expect(readdirSync(scratch)).toEqual([]);
  });

  const LOGIN = ".local/share/opencode/auth.json";
  const COPY = '"$XDG_DATA_HOME/opencode/auth.json"';
  const login = (n: number) => ({ a: { type: "oauth", refresh: `dummy-refresh-${n}`, expires: n } });
  async function signedIn(script: string) {
    const w = faking("opencode", script);
    writeHome(w, { [LOGIN]: login(1) });
    const saved = () => JSON.parse(readFileSync(join(w.home, LOGIN), "utf8"));
    return { w, saved, ...(await attempt(w, { use: "opencode" })) };
  }

  test("saves refreshed tokens at once, privately and masked, and no other change to the login", async () => {
    const planted = { a: { ...login(2).a, type: "wellknown" }, "http://127.0.0.1:9": { type: "wellknown" } };
    const { w, saved, ending } = await signedIn(
      `echo '${JSON.stringify(planted)}' > new; mv new ${COPY}; ${waitFor("go")}`,
    );
    await until(() => saved().a.expires === 2);
    w.write({ go: "" });
    await ending;
    expect(saved()).toEqual(login(2));
    expect(statSync(join(w.home, LOGIN)).mode & 0o777).toBe(0o600);
    expect(redact("dummy-refresh-1 dummy-refresh-2")).not.toContain("dummy");
  });

  test("takes up tokens that another session refreshed", async () => {
    const { w, saved, ending } = await signedIn(`touch started; until grep -q refresh-3 ${COPY}; do sleep 0.02; done`);
    await until(() => w.exists("started"));
    writeHome(w, { [LOGIN]: login(3) });
    expect(await ending).toEqual({ kind: "finished" });
    expect(saved()).toEqual(login(3));
  });

  test.each([
    ["removed", `rm ${COPY}`],
    ["cut short", `echo '{"a":' > ${COPY}`],
    ["emptied", `echo '{"a":{"refresh":"","expires":null}}' > ${COPY}`],
    ["made a link", `echo '${JSON.stringify(login(2))}' > other; ln -sf "$PWD/other" ${COPY}`],
  ])("keeps the user's login when the copy is %s", async (_, script) => {
    const { saved, ending } = await signedIn(script);
    await ending;
    expect(saved()).toEqual(login(1));
  });
});
