import { expect, onTestFinished, test } from "vitest";
import { terminal } from "../support/displays.ts";
import { flag, QUICK, runWith, scripted, usage } from "../support/scripted.ts";
import { serve } from "../support/serve.ts";
import { world } from "../support/test-world.ts";
import { until } from "../support/world.ts";

function open(...args: Parameters<typeof terminal>) {
  const screen = terminal(...args);
  onTestFinished(screen.close);
  return screen;
}

const count = (text: string, word: string) => text.split(word).length - 1;

test("the panel fits, survives resizes and keys, can be followed, and leaves only the summary", async () => {
  const w = world();
  const go = flag(w, "go");
  const says = `printf '\\033[2J\\033[35m%s\\n' "Reading ${"漢字 ".repeat(40)}"`;
  const agent = scripted(w, `touch a; ${usage({ costUsd: 5 })}`, `${says}; ${go.await}; touch fixed`);
  const screen = open(w, ["run", "--name", "r", ...QUICK, ...agent.flags]);
  const panel =
    /Attempt 2 +working.*\n +says Reading .*…\nChecks +✗.*\nFailures.*\nIterations +━+─+ 2 of 20\nTime.*\nCost +━+─+ \$5\.00/;
  await screen.shows(panel);
  expect(screen.text("-e")).toContain("\x1b[32m");
  expect(screen.text("-e")).not.toContain("\x1b[35m");
  await open(w, ["status", "--follow"]).shows(panel);

  for (const [width, bar] of [
    [50, 10],
    [120, 36],
  ]) {
    screen.resize(width);
    const text = await screen.shows(new RegExp(`Iterations +[━─]{${bar}} `));
    expect([count(text, "working"), count(text, "Reading"), count(text, "accepted")]).toEqual([1, 1, 1]);
  }
  screen.type("Enter");
  go.set();
  const text = await screen.shows(/exit 0/);
  expect(text).toMatch(/Baseline.*\nAttempt 1 +accepted[^]*Done +Every check passes/);
  expect(text).not.toMatch(/working|━/);
});

test("NO_COLOR keeps the panel and drops the colour; a wait shows its reason and its end", async () => {
  const w = world({ "pawl.yaml": "limits: { attemptsPerHour: 1 }\n" });
  const screen = open(w, ["run", ...QUICK, ...scripted(w, "touch a").flags], { env: { NO_COLOR: "1" } });
  await screen.shows(/\n\nWaiting +until \d\d:\d\d:\d\d, in .*: at most 1 attempt an hour\nChecks/);
  expect(screen.text("-e")).not.toContain("\x1b");
  screen.type("C-c");
  expect(await screen.shows(/exit 130/)).toMatch(/Interrupted[^]*pawl resume/);
});

test("red-first is offered at a terminal, and never in CI", async () => {
  const w = world({ fixed: "" });
  const agent = scripted(w, "");
  const args = ["run", "Add a thing", "--until", "checks", ...QUICK, ...agent.flags, "--max-iterations", "1"];
  expect(await open(w, args, { env: { CI: "true" } }).shows(/exit 0/)).toMatch(/\dZ Nothing done/);
  for (const [key, ending] of [
    ["Enter", /Nothing done[^]*exit 0/],
    ["C-c", /counts as no[^]*exit 0/],
  ] as const) {
    const screen = open(w, args);
    await screen.shows(/y\/N/);
    screen.type(key);
    await screen.shows(ending);
  }
  expect(agent.calls()).toBe(0);
  const screen = open(w, args);
  await screen.shows(/y\/N/);
  screen.type("y", "Enter");
  await screen.shows(/Red first[^]*exit 3/);
  expect(agent.calls()).toBe(1);
});

test("a permission is asked exactly, takes no answer typed beforehand, and is refused when the run stops", async () => {
  const w = world({ "pawl.yaml": "permissions: { ask: [bash] }\n" });
  const typed = flag(w, "typed");
  const commands = ["touch one\u202e", "touch two", "touch three"];
  const server = await serve(w, async ({ step }) => {
    await until(typed.isSet);
    return { calls: [{ name: "bash", input: { command: commands[step] } }] };
  });
  const screen = open(w, ["run", ...QUICK, "--agent", "anthropic", "--model", "claude-haiku-5-5", "--no-sandbox"]);
  await screen.shows(/working/);
  screen.type("y", "Enter", "y");
  typed.set();
  expect(await screen.shows(/y\/N/)).toContain('"touch one\\u{202e}"');
  screen.type("Enter");
  await screen.shows(/touch two.*\n.y\/N/);
  screen.type("yes", "Enter");
  await screen.shows(/touch three.*\n.y\/N/);
  expect(server.requests.slice(1).map(({ results }) => results[0].isError)).toEqual([true, false]);
  await w.pawl("stop");
  await screen.shows(/counts as no[^]*Interrupted[^]*exit 143/);
});

test("a replay waits for a key at each step", async () => {
  const w = world();
  await runWith(w, ["echo First; echo Second; touch fixed"], ...QUICK);
  const screen = open(w, ["replay"]);
  await screen.shows(/1\/4 +Enter/);
  screen.type("Enter");
  expect(await screen.shows(/says First\n2\/4/)).not.toContain("Second");
  screen.type("a", "Enter");
  await screen.shows(/says First\n.*says Second\nAttempt 1 +accepted[^]*exit 0/);
});
