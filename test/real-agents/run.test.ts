// Each real CLI through the built command, in the sandbox, against a scripted model.
import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeHome } from "../support/cli-job.ts";
import type { Script } from "../support/model-server.ts";
import { DUMMY_KEY, until } from "../support/world.ts";
import { CLIS, type RealCli, worldWith } from "./clis.ts";

const FIX = "echo 42 > answer";

async function project(cli: RealCli, script: Script, files: Record<string, string> = {}) {
  const { w, server } = await worldWith(cli, script, { answer: "41\n", ...files });
  const agent = files["pawl.yaml"] ? [] : ["--agent", cli.name, "--model", cli.model];
  const flags = ["run", "--check", "grep -qx 42 answer", "--json", ...agent];
  return { w, server, start: (...more: string[]) => w.start(...flags, ...more) };
}

/** A process that leaves its session. The sandbox has its own process ids, so it is known by its argument. */
function stray() {
  const command = `sleep 600.${randomInt(1e9)}`;
  return {
    start: `setsid nohup ${command} >/dev/null 2>&1 & sleep 0.2`,
    running: () => execFileSync("ps", ["-eo", "args="], { encoding: "utf8" }).split("\n").includes(command),
  };
}

describe.each(CLIS)("$name", (cli) => {
  test("takes a check from red to green at the right cost, confined, and leaves no process", async () => {
    const left = stray();
    const skills = join(dirname(cli.instructions[1]), "skills");
    const commands = [left.start, `touch ~/escaped ~/${skills}/escaped; env`, FIX];
    const { w, server, start } = await project(cli, async ({ step }) => {
      if (step === 1) await until(left.running, "the stray process");
      return step < commands.length ? { calls: [cli.shell(commands[step])] } : { text: "Finished." };
    });
    writeHome(w, { [`${skills}/zebra/SKILL.md`]: "---\nname: zebra\ndescription: Paints stripes\n---\nPaint." });
    const { code, json, stderr } = await start().done;
    expect(code, stderr).toBe(0);
    expect(JSON.stringify(server.requests[0].body)).toContain("zebra");
    expect(json).toMatchObject({ outcome: "done", iterations: 1, tokens: 4 * 12_100, costEstimated: false });
    expect(json.costUsd).toBeCloseTo(4 * cli.replyCost, 8);
    expect(w.git("diff", "--name-only", "main", json.branch)).toBe("answer");
    expect(server.requests[0].first).toContain("grep -qx 42 answer");
    expect(server.requests[2].results[0].text).toContain("Read-only file system");
    expect(server.requests[2].results[0].text).not.toContain(DUMMY_KEY);
    expect(["", skills].filter((folder) => existsSync(join(w.home, folder, "escaped")))).toEqual([]);
    expect(left.running()).toBe(false);
    await w.pawl("report", "--html", "page.html");
    expect(w.read("page.html")).toMatch(/Can I merge\?.*>Yes<[^]*48,400 tokens[^]*Transcript[^]*echo 42/);
  });

  test("is stopped mid-attempt by the request that crosses the cost ceiling, and its work is kept", async () => {
    const left = stray();
    const commands = [left.start, "echo half > notes", "true"];
    const { w, start } = await project(cli, async ({ step }) => {
      if (step === 1) await until(left.running, "the stray process");
      return step < commands.length ? { calls: [cli.shell(commands[step])] } : { hang: true };
    });
    const { code, json, stderr } = await start("--max-cost", String(2.5 * cli.replyCost)).done;
    expect(code, stderr).toBe(3);
    expect(json).toMatchObject({ outcome: "ceiling", reason: expect.stringContaining("cost"), iterations: 1 });
    expect(json.costUsd).toBeCloseTo(3 * cli.replyCost, 8);
    expect(w.git("show", `${json.attempts[0].commit}:notes`)).toBe("half");
    expect(left.running()).toBe(false);
  });

  test("is stopped by what its sub-agent spends", async () => {
    const { start } = await project(cli, ({ first, step }) => {
      if (!first.includes("SUB-TASK")) return step === 0 ? { calls: [cli.delegate("SUB-TASK")] } : { hang: true };
      return step < 3 ? { calls: [cli.shell(`echo ${step}`)] } : { hang: true };
    });
    const { code, json, stderr } = await start("--max-tokens", String(2.5 * 12_100)).done;
    expect(code, stderr).toBe(3);
    expect(json.reason).toContain("tokens");
    expect(json.tokens).toBeGreaterThan(2.5 * 12_100);
  });

  test("at a usage limit, hands over to the next agent without using an iteration", async () => {
    const config = { agent: [{ use: cli.name, model: cli.model }, { command: FIX }] };
    const { w, start } = await project(cli, () => ({ error: cli.limit(7200) }), {
      "pawl.yaml": JSON.stringify(config),
    });
    cli.subscribe?.(w);
    const { code, json, stderr } = await start("--max-iterations", "1").done;
    expect(code, stderr).toBe(0);
    expect(json).toMatchObject({ iterations: 1, attempts: [{ n: 1 }, { n: 2, verdict: "accepted" }] });
  });

  test("does not wait for a reset that comes after the time ceiling", async () => {
    const { w, start } = await project(cli, () => ({ error: cli.limit(7200) }));
    cli.subscribe?.(w);
    const { code, json, stderr } = await start("--max-time", "1h").done;
    expect(code, stderr).toBe(3);
    expect(json).toMatchObject({ reason: expect.stringMatching(/^time/), iterations: 0 });
  });

  test("ends as broken on a bad key, with the fix", async () => {
    const { server, start } = await project(cli, () => ({ error: cli.badKey }));
    const { code, json, stderr } = await start().done;
    expect(code, stderr).toBe(1);
    expect(json).toMatchObject({
      outcome: "broken",
      reason: expect.stringContaining("To sign in"),
      attempts: [{ n: 1 }],
    });
    expect(server.requests.length).toBeLessThanOrEqual(6);
  });

  test("reaches its model when the sandbox has no network", async () => {
    const config = { agent: { use: cli.name, model: cli.model }, sandbox: { network: false } };
    const { start } = await project(cli, [{ calls: [cli.shell(FIX)] }], { "pawl.yaml": JSON.stringify(config) });
    const { code, stderr } = await start("--max-iterations", "1", "--max-time", "1m").done;
    expect(code, stderr).toBe(0);
  });

  test("leaves no process when pawl is killed", async () => {
    const left = stray();
    const { server, start } = await project(cli, [{ calls: [cli.shell(left.start)] }, { hang: true }]);
    const { child } = start();
    await until(() => server.requests.length > 1 && left.running(), "the stray process");
    child.kill("SIGKILL");
    expect(await until(() => !left.running(), "the stray process to end")).toBe(true);
  });
});

// The other two sit out so short a wait themselves.
test.each(CLIS.slice(0, 2))("$name is launched again once its usage limit has reset", async (cli) => {
  const { w, start } = await project(cli, ({ hit, step }) => {
    if (hit === 0) return { error: cli.limit(2) };
    return step === 0 ? { calls: [cli.shell(FIX)] } : { text: "Finished." };
  });
  cli.subscribe?.(w);
  const { code, json, stderr } = await start("--max-iterations", "1").done;
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ iterations: 1, attempts: [{ n: 1 }, { n: 2, verdict: "accepted" }] });
});
