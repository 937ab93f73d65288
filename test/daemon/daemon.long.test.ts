import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AlreadyPaid, Refusal } from "../../src/core/errors.ts";
import { launchedOf } from "../../src/daemon/launch.ts";
import { failedStart } from "../../src/delivery/failed-start.ts";
import { overslept, oversleptHere, runsOf, serve, serveHere, settings } from "../support/daemon.ts";
import { flag, scripted, usage } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { alive, CLI, until, type World } from "../support/world.ts";

const OFTEN = { cron: "* * * * * *" };
const YEARLY = { cron: "0 0 1 1 *" };

function project(steps: string[] | ((w: World) => string[]), config: object, files = {}) {
  const w = world(files);
  const agent = scripted(w, ...(Array.isArray(steps) ? steps : steps(w)));
  const configure = (more: object) =>
    w.write(settings({ agent: { command: agent.command }, checks: "test -f fixed", ...config, ...more }));
  configure({});
  w.commit();
  return { w, agent, configure };
}

/** One firing of job `a`, by a daemon that starts for it. Returns the line that says how it ended. */
async function fire(w: World) {
  const daemon = await oversleptHere(w);
  const ending = await daemon.says(/^a: [a-z-]+\. /);
  await daemon.stop();
  expect(daemon.lines(/starting/)).toHaveLength(1);
  return ending;
}

test("green runs spend nothing and do not pile up, and a second daemon is refused", async () => {
  const { w, agent } = project([""], { jobs: { "my job!": OFTEN } }, { fixed: "" });
  const daemon = await overslept(w);
  const first = (await daemon.says(/starting/)).split(" ").at(-1)!;
  expect(await w.pawl("daemon")).toMatchObject({ code: 2, stderr: expect.stringContaining("already serves") });
  await daemon.says(/already-green/, 2);
  await until(() => !runsOf(w).includes(first));
  expect((await daemon.stop()).code).toBe(0);
  expect(agent.calls()).toBe(0);
  for (const ref of w.git("for-each-ref", "--format=%(refname)", "refs/pawl").split("\n"))
    expect(runsOf(w)).toContain(ref.split("/")[2]);
});

test("a start is paid for once, stuck or mended, until the tree, the goal or the checks change", async () => {
  const { w, agent, configure } = project(["", "", "", "touch fixed"], { jobs: { a: YEARLY } });
  expect(await fire(w)).toContain("a: stuck");
  expect(await fire(w)).toMatch(/skipped.*\(stuck\).*pawl resume a-/);
  expect(agent.calls()).toBe(3);
  const changes = [
    () => w.commit({ more: "" }),
    () => configure({ goal: "another" }),
    () => configure({ goal: "another", checks: "test -e fixed" }),
  ];
  for (const change of changes) {
    change();
    expect(await fire(w)).toContain("a: done");
  }
  expect(await fire(w)).toMatch(/skipped.*\(done\)/);
  // The first fix waits to be merged, and serves the later runs.
  expect(agent.calls()).toBe(4);
});

test("with `prepare` the tree after it counts, and a skipped firing leaves nothing and calls no hook", async () => {
  const { w, agent, configure } = project(["touch fixed"], {});
  const [latest, ends] = [flag(w, "latest"), flag(w, "ends")];
  writeFileSync(latest.path, "1");
  configure({
    jobs: { a: { ...YEARLY, prepare: `cp ${latest.path} version`, hooks: { end: `echo >> ${ends.path}` } } },
  });
  expect(await fire(w)).toContain("a: done");
  const before = [runsOf(w), w.git("for-each-ref")];
  expect(await fire(w)).toContain("a: skipped");
  expect([runsOf(w), w.git("for-each-ref"), ends.read()]).toEqual([...before, "\n"]);
  writeFileSync(latest.path, "2");
  expect(await fire(w)).toContain("a: done");
  expect([agent.calls(), w.git("show", `pawl/${runsOf(w).at(-1)}:version`)]).toEqual([1, "2"]);
  for (const name of runsOf(w)) w.git("branch", "-D", `pawl/${name}`);
  writeFileSync(latest.path, "3");
  expect(await fire(w)).toContain("a: done");
  expect(agent.calls()).toBe(2);
});

test("a run that could not begin is tried again, and then forgotten", async () => {
  const { w, configure } = project(["touch fixed"], {});
  const online = flag(w, "online");
  configure({ jobs: { a: { ...YEARLY, prepare: `test -f ${online.path}` } } });
  expect(await fire(w)).toContain("a: broken");
  const [broken] = runsOf(w);
  online.set();
  await (await oversleptHere(w)).says(/a: done/);
  await until(() => !runsOf(w).includes(broken) && !w.git("for-each-ref").includes(broken));
  expect(runsOf(w)).toHaveLength(1);
});

const ended = (error: Error) => JSON.stringify(failedStart("r", error));

test.each<[string, number | null, string, string]>([
  ["found its start paid for", 2, ended(new AlreadyPaid("In other words.")), "skipped"],
  ["was refused, whatever its words", 2, ended(new Refusal("Nothing has changed since run x.")), "refused"],
  ["could not begin", 1, ended(new Error("No network.")), "failed"],
  ["ended", 4, JSON.stringify({ outcome: "stuck", reason: "" }), "stuck"],
  ["could not read its flags", 2, "", "refused"],
  ["crashed while it printed", 1, '{"outcome":"do', "failed"],
  ["was killed", null, "", "failed"],
])("what the daemon makes of a run that %s", (_, code, json, outcome) => {
  expect(launchedOf("r", code, json, "").outcome).toBe(outcome);
});

test("concurrent runs share the budget, and it survives a restart", async () => {
  const steps = (w: World) => [`${flag(w, "go").await}; ${usage({ costUsd: 2 })}; touch fixed`];
  const jobs = { a: YEARLY, b: YEARLY, c: YEARLY };
  const { w, agent } = project(steps, {
    limits: { cost: 2 },
    jobs,
    daemon: { concurrency: 3, budget: { monthly: 4 } },
  });
  const daemon = await oversleptHere(w);
  await daemon.says(/c: waits for the budget/);
  await until(() => agent.calls() === 2);
  flag(w, "go").set();
  await daemon.says(/(a|b): (done|ceiling)/, 2);
  await daemon.stop();
  await (await serveHere(w)).says(/c: waits for the budget/);
  expect(agent.calls()).toBe(2);
});

test("a run that the budget cut short goes on when there is more", async () => {
  const steps = [`touch a; ${usage({ costUsd: 1 })}`, `touch fixed; ${usage({ costUsd: 1 })}`];
  const { w, configure } = project(steps, { jobs: { a: YEARLY }, daemon: { budget: { daily: 1 } } });
  const daemon = await oversleptHere(w);
  await daemon.says(/a: waits for the budget/);
  configure({ daemon: { budget: { daily: 3 } } });
  await daemon.says(/resuming.*up to \$3\.00/);
  await daemon.says(/a: done/);
  expect(runsOf(w)).toHaveLength(1);
});

test("an agent that reports no cost is charged its whole ceiling", async () => {
  const config = { jobs: { a: YEARLY, b: YEARLY }, daemon: { budget: { monthly: 5 } } };
  const { w, agent } = project(["touch $CALL"], config);
  const daemon = await oversleptHere(w);
  await daemon.says(/a: broken.*does not report its cost/);
  await daemon.says(/b: waits for the budget/);
  expect(agent.calls()).toBe(1);
});

const hangsOnce = (w: World) => [`touch half; echo $$ > ${flag(w, "pid").path}; exec sleep 600`, "touch fixed"];
const agentPid = (w: World) => until(() => Number(flag(w, "pid").read()));

test.each(["SIGTERM", "SIGKILL"] as const)("a run goes on after %s to the daemon", async (signal) => {
  const { w } = project(hangsOnce, { jobs: { a: YEARLY } });
  const daemon = await overslept(w);
  const pid = await agentPid(w);
  await daemon.stop(signal);
  await until(() => !alive(pid));
  await (await serveHere(w)).says(/a: done/);
  expect(runsOf(w)).toHaveLength(1);
  expect(w.git("diff", "--name-only", "main", `pawl/${runsOf(w)[0]}`)).toBe("fixed\nhalf");
});

test("a run whose own process dies goes on", async () => {
  const { w } = project(["kill -9 $PPID; sleep 600", "touch fixed"], { jobs: { a: YEARLY } });
  w.write({ "pawl.yaml": w.read("pawl.yaml").replace('"command":"', '"command":"exec ') });
  const daemon = await oversleptHere(w);
  await daemon.says(/a: done/);
  expect([daemon.lines(/died/).length, runsOf(w).length]).toEqual([1, 1]);
});

test("what a person stops stays stopped, and nothing that was queued starts in its wake", async () => {
  const { w, agent, configure } = project(hangsOnce, { jobs: { a: YEARLY, b: YEARLY } });
  const daemon = await overslept(w);
  await agentPid(w);
  await daemon.says(/b: waits for another/);
  expect(await w.pawl("stop", "--all")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Stopped the daemon"),
  });
  expect(await daemon.done).toMatchObject({ code: 0, stdout: expect.stringContaining("a: interrupted") });
  configure({ jobs: { a: OFTEN, b: YEARLY } });
  const again = await serveHere(w);
  await again.says(/a: skipped.*\(interrupted\)/);
  expect([agent.calls(), ...[daemon, again].flatMap((it) => it.lines(/resuming|b: starting/))]).toEqual([1]);
});

test("the log carries a run's notices", async () => {
  const { w } = project(
    ["touch fixed; git init -q nested; git -C nested -c user.name=a -c user.email=a@b commit -q --allow-empty -m x"],
    { jobs: { a: YEARLY } },
  );
  expect(await (await oversleptHere(w)).says(/a: nested/)).toContain("a: nested/ was not committed");
});

test("a job waits for its run that was started by hand", async () => {
  const { w } = project(hangsOnce, { jobs: { a: YEARLY }, daemon: { concurrency: 2 } });
  w.start("run", "--job", "a", "--name", "mine");
  await agentPid(w);
  await (await oversleptHere(w)).says(/a: waits for run mine to end/);
  expect(runsOf(w)).toEqual(["mine"]);
});

test("a watch fires for its files, with the last good settings, and for changes made while it was down", async () => {
  const w = world({ ".gitignore": "*.tmp\n", "app/goal.md": "The goal in a file", "app/specs/old": "" });
  const agent = scripted(w, 'test -z "$PAWL_DAEMON_CONFIG" && touch fixed');
  const jobs = { a: { watch: ["**", "!pawl.yaml"], debounce: "200ms", prompt: "goal.md" } };
  const good = JSON.stringify({ agent: { command: agent.command }, checks: "test -f fixed", jobs });
  w.commit({ "app/pawl.yaml": good });
  const daemon = serve(w, "--config", "app/pawl.yaml");
  await until(() => w.exists(".git/pawl/daemon.json"));
  w.write({ "app/pawl.yaml": "jbos: {}\n", "app/specs/x.tmp": "", outside: "" });
  await daemon.says(/last good settings stay.*pawl.yaml:1.*"jobs"/);
  expect(runsOf(w)).toEqual([]);

  w.write({ "app/specs/new/one": "", "app/specs/new/two": "" });
  await daemon.says(/a: done/);
  expect(agent.briefing(1)).toContain("The goal in a file");
  expect(w.git("show", `pawl/${runsOf(w)[0]}:app/pawl.yaml`, `pawl/${runsOf(w)[0]}:app/fixed`)).toBe(good);
  w.write({ "app/pawl.yaml": good });
  await daemon.says(/read again/);
  await daemon.stop();
  expect(daemon.lines(/starting/)).toHaveLength(1);

  w.write({ "app/specs/old": "changed" });
  await (await serveHere(w, "app/pawl.yaml")).says(/a: done/);
});

test("a base that cannot be fetched is tried again, and old workspaces and logs are pruned", async () => {
  const { w, agent } = project(["touch fixed"], {
    jobs: { a: { ...YEARLY, base: "up/main" } },
    daemon: { keep: "1s" },
  });
  w.git("remote", "add", "up", join(w.base, "remote"));
  const daemon = await oversleptHere(w);
  await daemon.says(/up\/main cannot be fetched/);
  w.git("clone", "-q", "--bare", ".", join(w.base, "remote"));
  await daemon.says(/a: done/);
  const folder = join(w.repo, ".git/pawl/runs", runsOf(w)[0]);
  await until(() => ![agent.cwd(1), join(folder, "logs"), join(folder, "attempts")].some(existsSync));
  expect(readFileSync(join(folder, "journal.jsonl"), "utf8")).toContain('"outcome":"done"');
});

test.each([
  [{ a: { cron: "0 25 * * *" } }, /Job "a".*25/],
  [{ a: { ...YEARLY, timezone: "Paris" } }, /Job "a".*Paris/],
  [{ a: { ...YEARLY, inPlace: true } }, /Job "a".*inPlace/],
  [{ a: { ...YEARLY, prompt: "gone.md" } }, /Job "a".*gone.md/],
  [{ a: { watch: "../**" } }, /Job "a".*globs below/],
])("the jobs %j are refused", async (jobs, message) => {
  const error = await serveHere(world(settings({ jobs }))).catch((it) => it);
  expect([error instanceof Refusal, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test("a daemon with nothing to wait for is refused", async () => {
  expect(await world(settings({ jobs: { a: {} } })).pawl("daemon")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no job with "cron" or "watch"'),
  });
});

test("a log inside the checkout is refused", async () => {
  const w = world(settings({ jobs: { a: YEARLY } }));
  const { code, stderr } = await w.spawn(["sh", "-c", 'exec node "$0" daemon > nohup.out', CLI]).done;
  expect([code, stderr]).toEqual([2, expect.stringContaining("nohup.out")]);
});
