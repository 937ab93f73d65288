// What passes in the checkout passes in the workspace, or pawl says why before it calls an agent.
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandboxProblem } from "../../src/system/sandbox/index.ts";
import { CALC, FIX_ALL, flag, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { until } from "../support/world.ts";

const yaml = (settings: object) => ({ "pawl.yaml": JSON.stringify(settings) });

test("a file that the checks need is brought, also for the proof after a resume, and no other is", async () => {
  const w = world({ ".gitignore": "version.txt\nnotes.txt", ...yaml({ checks: "cat version.txt && cat fixed" }) });
  w.write({ "version.txt": "1", "notes.txt": "mine" });
  const steps = ["test -e notes.txt || touch first", "touch fixed"];
  const run = await runWith(w, steps, "--max-iterations=1");
  expect(run.result.notices).toEqual([expect.stringContaining("The checks need version.txt,")]);
  await w.pawl("clean");
  expect((await w.pawl("resume", "--max-iterations=2")).code).toBe(0);
  expect(run.changed()).toEqual(["first", "fixed"]);
});

test("a test that skips itself for want of a secret file gives no green", async () => {
  const skips = 'require("node:test")("db", { skip: !require("node:fs").existsSync(".env") }, () => { throw 1; });';
  const w = world({ ".gitignore": ".env", "a.test.js": skips, ...yaml({ checks: "node --test" }) });
  w.write({ ".env": "DB=dev" });
  const run = await runWith(w, [""]);
  expect([run.result.outcome, run.calls()]).toEqual(["broken", 0]);
  expect(run.result.reason).toMatch(/Skipped for that: a.test.js > db[^]*\n {2}copy: \[.env\]/);

  w.write(yaml({ checks: "node --test", tolerate: [".env"] }));
  expect((await w.pawl("check")).stdout).toContain("found no test");
  w.write({ "b.test.js": 'require("node:test")("other", () => {});' });
  expect((await w.pawl("check")).stdout).toContain("1 passed, 1 skipped");
  w.write(yaml({ checks: "node --test", copy: [".env"] }));
  await w.pawl("resume", "--max-iterations=1");
  expect(run.briefing(1)).toContain("a.test.js > db");
});

test("stale build output is never brought, and is no excuse for a build that fails", async () => {
  const uses = { name: "test", run: "cat dist/app" };
  const w = world({ ".gitignore": "dist/", ...yaml({ checks: [uses] }) });
  w.write({ "dist/app": "old" });
  const { code, json } = await w.pawl("check", "--json", "--no-sandbox");
  expect([code, json.reason]).toEqual([1, expect.stringContaining("dist/ is not there. It looks like a build's")]);

  w.write(yaml({ checks: [{ name: "build", run: "cat source" }, uses] }));
  const { checks } = (await w.pawl("check", "--json", "--no-sandbox")).json;
  expect(checks.map(({ status }: any) => status)).toEqual(["failed", "failed"]);
});

test.each([
  ["no run where only caches are ignored", "node_modules/a/index.js", 1],
  ["one run where data is", "rows.csv", 2],
])("a real failure costs %s", async (_, ignored, runs) => {
  const w = world({ ".gitignore": "node_modules\n*.csv" });
  const count = flag(w, "count");
  w.write({ [ignored]: "" });
  await w.pawl("check", "--no-sandbox", "--check", `printf x >> ${count.path}; cat fixed`);
  expect(count.read()).toHaveLength(runs);
});

test("what is still wrong once a file is brought is not tried again", async () => {
  const w = world({ ".gitignore": "*.csv" });
  w.write({ "rows.csv": "", "other.csv": "" });
  const { stderr } = await w.pawl("check", "--check", "cat rows.csv fixed", "--check", "no-such-linter");
  expect(stderr.match(/Trying whether|The checks need/g)).toEqual(["Trying whether", "The checks need"]);
});

test("a set-up that needs an ignored file gets it", async () => {
  const w = world({ ".gitignore": "pins\nmade", ...yaml({ setup: "cp pins made", checks: "cat made" }) });
  w.write({ pins: "" });
  expect((await w.pawl("check")).code).toBe(0);
});

test("a run that starts with no set-up proves with none", async () => {
  const manifest = JSON.stringify({ dependencies: { "in-no-registry": "1" } });
  const w = world({ ".gitignore": "node_modules", "package.json": manifest });
  w.write({ "node_modules/in-no-registry/index.js": "" });
  expect((await runWith(w, ["touch fixed"], "--check", "test -f fixed")).result.outcome).toBe("done");
});

test("a withheld variable is named, but not given to code that the user has not checked out", async () => {
  const w = world({ "check.sh": "sh -c 'exit ${#SHOP_TOKEN}'; [ $? = 9 ]" });
  w.commit();
  w.env.SHOP_TOKEN = "abc123xyz";
  const check = () => w.pawl("check", "--no-sandbox", "--check", "sh check.sh; node -e process.exit\\($?\\)");
  expect((await check()).stdout).toContain("  passEnv: [SHOP_TOKEN]");
  w.write(yaml({ base: "HEAD~" }));
  expect((await check()).stdout).toMatch(/^failed/);
});

test("`pawl check` leaves the checkout alone and keeps no workspace, unless it is to work in place", async () => {
  const w = world();
  await w.pawl("check", "--check", "touch made");
  expect(w.exists("made")).toBe(false);
  await until(() => readdirSync(join(w.home, "pawl-workspaces")).length === 0, "the workspace to go");
  await w.pawl("check", "--check", "touch made", "--in-place");
  expect(w.exists("made")).toBe(true);
});

describe.skipIf(process.platform !== "linux" || (await sandboxProblem()))("in the sandbox", () => {
  function confined(files: Record<string, string>) {
    const w = world(files);
    w.link("bwrap");
    return w;
  }

  test("a folder beside the repository can be read by agent and proof, and not written", async () => {
    const w = confined({ "check.sh": "cat ../common/value fixed" });
    w.write({ "../common/value": "theirs" });
    const step = "echo mine > ../common/value; cp ../common/value fixed";
    const run = await runWith(w, [step], "--sandbox", "--check", "sh check.sh");
    expect([run.code, run.onBranch("fixed"), w.read("../common/value")]).toEqual([0, "theirs", "theirs"]);
  });

  test("what the user hides is not brought unasked", async () => {
    const w = confined({
      ".gitignore": "clients",
      ...yaml({ checks: "cat clients/a", sandbox: { hide: ["clients"] } }),
    });
    w.write({ "clients/a": "" });
    expect((await w.pawl("check")).stdout).toContain("  copy: [clients]");
  });

  test("a plain wrong value costs a run no trial", async () => {
    const run = await runWith(confined(CALC), [FIX_ALL], "--sandbox", "--check", "node --test");
    expect([run.code, run.stderr.includes("Trying whether")]).toEqual([0, false]);
  });

  test("a folder beside it that a tool builds in is copied", async () => {
    const w = confined({ "check.sh": "cp ../common/value ../common/built && cat fixed" });
    w.write({ "../common/value": "" });
    const run = await runWith(w, ["touch fixed"], "--sandbox", "--check", "sh check.sh");
    expect([run.code, w.exists("../common/built")]).toEqual([0, false]);
  });

  test("a link gives way to a copy that a resume asks for", async () => {
    const w = confined({ "check.sh": "cat ../common/value fixed" });
    w.write({ "../common/value": "theirs" });
    const steps = ["touch first", "echo mine > ../common/value && touch fixed"];
    await runWith(w, steps, "--sandbox", "--check", "sh check.sh", "--max-iterations=1");
    w.write(yaml({ copy: ["../common"] }));
    expect([(await w.pawl("resume", "--max-iterations=2")).code, w.read("../common/value")]).toEqual([0, "theirs"]);
  });

  test("a cache in the home folder is named, and that line mends it", async () => {
    const checks = "touch ~/.cache/tool/lock";
    const w = confined(yaml({ checks }));
    mkdirSync(join(w.home, ".cache/tool"), { recursive: true });
    const [line = ""] = /sandbox: .*/.exec((await w.pawl("check")).stdout) ?? [];
    expect(line).toBe("sandbox: { write: [~/.cache/tool] }");
    w.write({ "pawl.yaml": `checks: ${checks}\n${line}` });
    expect((await w.pawl("check")).code).toBe(0);
  });

  test("a set-up that would fail in the proof stops the run before the agent", async () => {
    const w = confined(yaml({ setup: "mkdir -p ~/.tool && touch ~/.tool/x", checks: "test -f fixed" }));
    const run = await runWith(w, ["touch fixed"], "--sandbox");
    expect([run.calls(), run.result.reason]).toEqual([0, expect.stringContaining("sandbox: { write: [~/.tool] }")]);
  });
});
