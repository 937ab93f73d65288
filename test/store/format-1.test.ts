// Runs that pawl 0.1.0 stored, as ./record.ts made them. Each attempt in them reported $0.25 and 100 tokens.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseLayer } from "../../src/config/parse.ts";
import type { Conducted } from "../../src/open/conduct.ts";
import { resume as resumeRun } from "../../src/open/resume.ts";
import { append, BREAK_NEGATE, FIX_DOUBLE, replace, scripted, testFile, usage, write } from "../support/scripted.ts";
import { enter, world } from "../support/test-world.ts";
import { viewsOf } from "../support/views.ts";
import { ROOT, type World } from "../support/world.ts";

interface Stored {
  kind: string;
  outcome: string;
  verdicts: string[];
  /** What else its status says. */
  status?: object;
  /** What it takes to finish, one step for each agent call. */
  work: string[];
  /** Files that the finished branch has, with a part of each. */
  ships: Record<string, string>;
  /** Steps that leave `fooled` passing without the work. */
  gutting: string[];
  fooled?: string;
}

const MEND_ADD = replace("src/calc.mjs", "a * b", "a + b");
const MEND_NEGATE = replace("src/calc.mjs", "=> +a", "=> -a");
const GUT_DOUBLE = replace("test/calc.test.mjs", "assert.equal(calc.double(2), 4)", "{}");
const RED_TEST = write("test/one.test.mjs", testFile('test("one", () => assert.equal(calc.one, 1));'));
const GUT_ONE = write("test/one.test.mjs", testFile('test("one", () => {});'));
const BUILD_ONE = append("src/calc.mjs", "export const one = 1;");
const ADD_STAYS_FIXED = { "src/calc.mjs": "a + b" };
const FIRST_TASK_DONE = { tasks: [{ title: "Make a", status: "done" }], tasksLeft: 2 };

const RUNS: Stored[] = [
  {
    kind: "ceiling",
    outcome: "ceiling",
    verdicts: ["accepted", "regressed"],
    status: { editedTests: ["test/calc.test.mjs"] },
    work: [`${MEND_ADD}; ${FIX_DOUBLE}`],
    // Only the regressed attempt has `half-done`.
    ships: { "half-done": "half", "test/zero.test.mjs": "zero", "test/calc.test.mjs": "assert.ok" },
    // The edit that landed no longer notices a broken `negate`. The frozen test does.
    gutting: [`${MEND_ADD}; ${FIX_DOUBLE}; ${BREAK_NEGATE}`],
  },
  {
    kind: "killed",
    outcome: "crashed",
    verdicts: ["accepted", "unjudged"],
    work: [FIX_DOUBLE],
    ships: ADD_STAYS_FIXED,
    gutting: [GUT_DOUBLE],
  },
  {
    kind: "red-first",
    outcome: "ceiling",
    verdicts: ["accepted"],
    status: { agentWrittenTests: ["test/one.test.mjs"] },
    work: [BUILD_ONE],
    ships: { "test/one.test.mjs": "assert.equal" },
    gutting: [GUT_ONE],
  },
  {
    kind: "red-first-script",
    outcome: "ceiling",
    verdicts: ["accepted"],
    status: { checks: [{ status: "passed" }, { name: "goal", status: "failed", agentWritten: true }] },
    work: [write("src/dates.js", "new Date();")],
    ships: { "src/dates.js": "Date" },
    gutting: ["echo true > goal.sh"],
    fooled: "sh goal.sh",
  },
  {
    kind: "tasks",
    outcome: "ceiling",
    verdicts: ["accepted"],
    status: FIRST_TASK_DONE,
    work: ["touch b", RED_TEST, BUILD_ONE],
    ships: { "plan.md": "- [x] Make b\n  - check: `sh check-b.sh`\n- [x] Add one" },
    gutting: ["echo true > check-b.sh", RED_TEST, BUILD_ONE],
    fooled: "sh check-b.sh",
  },
  {
    kind: "tasks-frozen",
    outcome: "ceiling",
    verdicts: ["accepted", "accepted"],
    status: FIRST_TASK_DONE,
    work: [BUILD_ONE, "touch b"],
    ships: { "plan.md": "- [x] Add one\n- [x] Make b", "test/one.test.mjs": "assert.equal" },
    gutting: [GUT_ONE, "touch b"],
  },
  {
    kind: "approval",
    outcome: "needs-person",
    verdicts: ["accepted"],
    status: { holds: expect.stringMatching(/^[\da-f]{40}$/), attempts: [{ landed: false }] },
    work: [FIX_DOUBLE],
    ships: { "db/1.sql": "select" },
    gutting: [GUT_DOUBLE],
  },
  {
    kind: "pushed",
    outcome: "ceiling",
    verdicts: ["accepted", "regressed"],
    work: [`${MEND_NEGATE}; ${FIX_DOUBLE}`],
    ships: ADD_STAYS_FIXED,
    gutting: [`${MEND_NEGATE}; ${GUT_DOUBLE}`],
  },
  {
    kind: "words",
    outcome: "ceiling",
    verdicts: ["accepted"],
    work: [FIX_DOUBLE],
    ships: ADD_STAYS_FIXED,
    gutting: [GUT_DOUBLE],
  },
];

/** A pushed run is on the remote alone, and the repository is a fresh clone. */
function restore(kind: string) {
  const fixture = join(ROOT, "test/fixtures/format-1", kind);
  const w = world({}, { commit: false });
  if (kind === "pushed") {
    const remote = join(w.base, "remote.git");
    w.git("clone", "-q", "--mirror", join(fixture, "refs.bundle"), remote);
    w.git("remote", "add", "origin", remote);
    w.git("pull", "-q", "origin", "main");
  } else {
    w.git("fetch", "-q", "--update-head-ok", join(fixture, "refs.bundle"), "refs/*:refs/*");
    w.git("reset", "-q", "--hard");
    cpSync(join(fixture, "run"), join(w.repo, ".git/pawl/runs/old"), { recursive: true });
  }
  return w;
}

async function resume(w: World, { kind, verdicts }: Stored, steps: string[], spareIterations = 0) {
  const agent = scripted(w, ...steps.map((step) => `${usage({ costUsd: 1, inputTokens: 1 })}; ${step}`));
  if (kind === "approval") expect((await w.pawl("approve")).code).toBe(0);
  const limits = { iterations: verdicts.length + steps.length + spareIterations };
  const flags = parseLayer({ limits, agent: { command: agent.command }, push: kind === "pushed" || undefined });
  enter(w);
  const { exitCode, result } = (await resumeRun({ cwd: w.repo, name: "old", flags }, [])) as Conducted;
  return { code: exitCode, result, calls: agent.calls() };
}

describe.each(RUNS)("$kind", (stored) => {
  const { kind, outcome, verdicts, status = {}, work, ships, gutting, fooled = "node --test" } = stored;
  const costUsd = verdicts.length * 0.25;

  test("opens whole", async () => {
    const w = restore(kind);
    if (kind === "pushed") w.git("fetch", "-q", "origin", "refs/pawl/*:refs/pawl/*");
    const views = viewsOf(w, "old");
    const json = await views.json();
    const attempts = verdicts.map((verdict) => ({ verdict }));
    expect(json).toMatchObject({ outcome, attempts, costUsd, tokens: verdicts.length * 100 });
    expect(json).toMatchObject(status);

    const reports = [await views.markdown(), await views.page()];
    for (const report of reports) expect(report).toContain(`$${costUsd.toFixed(2)}`);
    for (const { n, verdict, reason } of json.attempts) {
      const replay = await views.replay(n);
      expect(replay).toContain(`attempt ${n} of ${verdicts.length}`);
      expect(replay).toContain("$0.25");
      if (verdict === "unjudged") continue;
      // The first words of a reason have nothing in them that Markdown or HTML would escape.
      const [opening] = /^[\w ]{6,}/.exec(reason)!;
      for (const view of [replay, ...reports]) expect(view).toContain(opening);
    }
  });

  test("goes on to done, and calls no agent beyond the work", async () => {
    const w = restore(kind);
    const { code, result, calls } = await resume(w, stored, work, 3);
    expect([code, result.outcome, calls, result.costUsd], result.reason).toEqual([
      0,
      "done",
      work.length,
      costUsd + work.length,
    ]);
    for (const [path, part] of Object.entries(ships)) expect(w.git("show", `pawl/old:${path}`)).toContain(part);
  });

  test("still holds the agent to what it had frozen", async () => {
    const w = restore(kind);
    const { code, result, calls } = await resume(w, stored, gutting);
    expect([3, 4, 5], result.reason).toContain(code);
    expect(calls).toBeGreaterThan(0);

    w.git(
      "checkout",
      "-q",
      "--detach",
      `refs/pawl/old/attempts/${verdicts.findLastIndex((it) => it !== "unjudged") + 1}`,
    );
    const shell = async (line: string) => (await w.spawn(["sh", "-c", line]).done).code;
    expect(await shell(fooled), "The bare command passes without the gutting").not.toBe(0);
    await shell(gutting[0]);
    expect(await shell(fooled), "The gutting does not fool the bare command").toBe(0);
  });
});

test("the built command resumes one too, and shows how it goes", async () => {
  const w = restore("words");
  const { code, stdout } = await w.pawl("resume", "old", "--max-iterations=2", ...scripted(w, FIX_DOUBLE).flags);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/after 1 iteration[^]*Attempt 2 +accepted[^]*pawl merge old/),
  ]);
});
