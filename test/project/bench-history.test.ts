import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { agentScript } from "../../bench/history/agent.ts";
import type { Row } from "../../bench/history/replay.ts";
import { describeTotals } from "../../bench/history/report.ts";
import { world } from "../support/test-world.ts";
import { ROOT } from "../support/world.ts";

test("the history benchmark counts what reaches the branch", async () => {
  const script = join(ROOT, "node_modules/.cache/history-test.mjs");
  const entryPoints = [join(ROOT, "bench/history/main.ts")];
  buildSync({ entryPoints, outfile: script, bundle: true, platform: "node", format: "esm", packages: "external" });
  const w = world({ "value.txt": "good\n", "old/notes.txt": "notes\n" });
  w.git("mv", "old/notes.txt", "new notes.txt");
  w.commit({}, "Move the project's notes");
  w.commit({}, "Change nothing");
  w.commit({ ".mcp.json": "{}\n", "a.txt": "a\n" }, "Add a file, and one that pawl puts back");
  w.commit({ ".claude/settings.json": "{}\n" }, "Add only such a one");
  w.commit({ "value.txt": "bad\n" }, "Break the value");

  const kept = join(w.base, "kept");
  const flags = ["--check", "grep -q good value.txt", "--keep", kept, "--json"];
  const { json } = await w.spawn([process.execPath, script, w.repo, ...flags]).done;

  expect(json.rows.map((row: Row) => [row.subject, row.landing, row.leftOut])).toEqual([
    ["Move the project's notes", "whole", undefined],
    ["Change nothing", "left out", "it is empty"],
    ["Add a file, and one that pawl puts back", "in part", undefined],
    ["Add only such a one", "not landed", undefined],
    ["Break the value", "left out", "run bare, it breaks a check: grep -q good value.txt"],
  ]);
  expect(describeTotals(json.totals)).toContain("Land whole: 1 of 3 (33.3%)");
  expect(readdirSync(kept)).toHaveLength(3);
});

test.each([
  ["asked", "2", "## Read this first\n\nAdd PROPOSE: reason\n", true],
  ["only told the rules", "2", "## Read this first\n\nIt broke.\n\n## How this works\n\nPROPOSE: reason\n", false],
  ["on its first attempt", "1", "## Read this first\n\nAdd PROPOSE: reason\n", false],
])("whether the benchmark's agent gives a reason when %s", async (_, iteration, briefing, gives) => {
  const w = world({ "a.txt": "old\n" });
  w.commit({ "a.txt": "new\n" });
  const commit = { id: w.git("rev-parse", "HEAD"), parent: w.git("rev-parse", "HEAD^"), subject: "It's $new" };
  const folder = join(w.base, "agent");
  mkdirSync(folder);
  writeFileSync(join(folder, "briefing.md"), briefing);

  const env = { PAWL_ITERATION: iteration, PAWL_PROMPT_FILE: join(folder, "briefing.md") };
  await w.spawn(["sh", "-c", agentScript(commit, join(w.repo, ".git"), folder)], { env }).done;

  expect(w.read("STATUS.md")).toBe(gives ? "\nDONE\nPROPOSE: It's $new\n" : "\nDONE\n");
});
