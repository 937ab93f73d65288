// One attempt by each real CLI, with no loop and no sandbox: what pawl makes of all that the CLI does.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { attempt, spendOf, writeHome } from "../support/cli-job.ts";
import { DUMMY_KEY, until } from "../support/world.ts";
import { CLIS, withSubAgent, worldWith } from "./clis.ts";
import { record } from "./record.ts";

describe.each(CLIS)("$name", (cli) => {
  const choice = { use: cli.name, model: cli.model };

  test("reports text, calls and every request, a sub-agent's too", async () => {
    const { w, server } = await worldWith(cli, withSubAgent(cli));
    record(w, cli.name, "work");
    const { ending, events } = await attempt(w, choice);
    expect(await ending).toEqual({ kind: "finished" });
    const commands = events.flatMap((event) => (event.type === "call" && event.tool === "bash" ? [event.input] : []));
    expect(commands).toHaveLength(3);
    expect(commands[0]).toMatchObject({ command: "echo 'usage limit: 429'; exit 3" });
    expect(commands).toContainEqual(expect.objectContaining({ command: "echo from the sub-agent" }));
    expect(events.find((event) => event.type === "result")).toMatchObject({
      output: expect.stringContaining("usage limit: 429"),
      isError: true,
    });
    expect(events.filter((event) => event.type === "text" && event.text === "Looking.")).toHaveLength(1);
    const requests = server.requests.length;
    expect(requests).toBeGreaterThanOrEqual(6);
    expect(spendOf(events)).toMatchObject({
      inputTokens: requests * 10_000,
      outputTokens: requests * 100,
      cacheReadTokens: requests * 2000,
      costUsd: expect.closeTo(requests * cli.replyCost, 8),
      unpriced: false,
      estimated: false,
    });
  });

  test("reads the user's instructions and rules, hides its key from commands, and changes nothing at home", async () => {
    const script = [{ calls: [cli.shell("env")] }, { calls: [cli.shell("touch forbidden")] }];
    const { w, server } = await worldWith(cli, script, { [cli.instructions[0]]: "PROJECT-RULE" });
    writeHome(w, { [cli.instructions[1]]: "USER-RULE" });
    cli.forbidTouch(w);
    const home = () =>
      readdirSync(w.home, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && !entry.parentPath.includes(".npm"))
        .map((entry) => [entry.name, readFileSync(join(entry.parentPath, entry.name), "utf8")]);
    const before = home();
    const { ending, events, scratch } = await attempt(w, choice);
    expect(await ending).toEqual({ kind: "finished" });

    expect(JSON.stringify(server.requests[0].body)).toContain("PROJECT-RULE");
    expect(JSON.stringify(server.requests[0].body)).toContain("USER-RULE");
    expect(JSON.stringify(server.requests[0].headers)).toContain(DUMMY_KEY);
    const environment = server.requests[1].results[0].text;
    expect(environment).toContain(`HOME=${w.home}`);
    expect(environment).not.toContain(DUMMY_KEY);
    expect(environment).not.toMatch(/^XDG_/m);
    expect(w.exists("forbidden")).toBe(false);
    expect(events.filter((event) => event.type === "denied")).toHaveLength(1);
    expect(home()).toEqual(before);
    expect(readdirSync(scratch)).toEqual([]);
  });

  test.each([
    ["badKey", /To sign in/],
    ["noCredit", /no credit/],
    ["noModel", /--model/],
  ] as const)("ends as broken on %s", async (fault, fix) => {
    const { w } = await worldWith(cli, () => ({ error: cli[fault] }));
    record(w, cli.name, fault);
    expect(await (await attempt(w, choice)).ending).toEqual({ kind: "broken", reason: expect.stringMatching(fix) });
  });

  test("takes an overload that outlasts the CLI's retries for a limit with no stated end", async () => {
    const { w } = await worldWith(cli, () => ({ error: cli.overloaded }));
    cli.impatient?.(w);
    expect(await (await attempt(w, choice)).ending).toEqual({ kind: "limited", reason: expect.any(String) });
  });

  test("says how to sign in when there is no key", async () => {
    const { w } = await worldWith(cli, () => ({ error: cli.badKey }));
    for (const name of Object.keys(w.env)) if (name.endsWith("_KEY")) delete w.env[name];
    const ending = await (await attempt(w, choice)).ending;
    expect(ending).toEqual({ kind: "broken", reason: expect.stringContaining("To sign in") });
  });

  test("passes arguments on, and ends as broken on one that the CLI refuses", async () => {
    const { w } = await worldWith(cli, []);
    const ending = await (await attempt(w, { ...choice, args: ["--no-such-flag"] })).ending;
    expect(ending).toEqual({ kind: "broken", reason: expect.stringContaining("`args`") });
  });

  test("names the reset of a usage limit", async () => {
    const { w } = await worldWith(cli, () => ({ error: cli.limit(7200) }));
    cli.subscribe?.(w);
    record(w, cli.name, "limit");
    const ending = await (await attempt(w, choice)).ending;
    expect(ending).toMatchObject({ kind: "limited", until: expect.closeTo(Date.now() + 7_200_000, -5.4) });
  });
});

test("Claude Code's default model is metered before its total arrives, though the price table may lack it", async () => {
  const [claude] = CLIS;
  const { w } = await worldWith(claude, [{ calls: [claude.shell("true")] }, { hang: true }]);
  const { ending, events, abort } = await attempt(w, { use: "claude" });
  await until(() => events.some((event) => event.type === "result"));
  expect(spendOf(events)).toMatchObject({ priced: true, unpriced: false });
  abort();
  expect(await ending).toEqual({ kind: "finished" });
});

test("Claude Code takes a refused connection for a limit", async () => {
  const [claude] = CLIS;
  const { w, server } = await worldWith(claude, []);
  claude.impatient?.(w);
  server.close();
  expect(await (await attempt(w, { use: "claude" })).ending).toMatchObject({ kind: "limited" });
});

test("Claude Code runs a command in the background", async () => {
  const call = { name: "Bash", input: { command: "sleep 1; touch late", run_in_background: true } };
  const { w } = await worldWith(CLIS[0], [{ calls: [call] }]);
  record(w, "claude", "background");
  expect(await (await attempt(w, { use: "claude" })).ending).toEqual({ kind: "finished" });
  expect(w.exists("late")).toBe(true);
});

test("Codex's different edits to one file are different calls", async () => {
  const [, codex] = CLIS;
  const patch = (body: string) => ({
    calls: [{ name: "apply_patch", input: `*** Begin Patch\n${body}\n*** End Patch` }],
  });
  const edits = ["*** Update File: a\n@@\n-1\n+2", "*** Update File: a\n@@\n-2\n+3"];
  const { w } = await worldWith(codex, edits.map(patch), { a: "1\n" });
  const { ending, events } = await attempt(w, { use: "codex", model: codex.model });
  await ending;
  const [first, second] = events.flatMap((event) => (event.type === "call" ? [event.input] : []));
  expect(w.read("a")).toBe("3\n");
  expect(JSON.stringify(first)).toContain("+2");
  expect(JSON.stringify(second)).toContain("+3");
});

test("OpenCode names a model that it does not know", async () => {
  const { w } = await worldWith(CLIS[3], []);
  const { ending } = await attempt(w, { use: "opencode", model: "anthropic/nope" });
  expect(await ending).toEqual({ kind: "broken", reason: expect.stringContaining("Model not found: anthropic/nope") });
});
