import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { init } from "../../src/commands/init.ts";
import { run } from "../../src/index.ts";
import { onPath } from "../../src/system/files.ts";
import { flag } from "../support/scripted.ts";
import { enter, world } from "../support/test-world.ts";
import { printedBy } from "../support/views.ts";

const project = (scripts: object) => ({ "package.json": JSON.stringify({ scripts }), "a.test.js": "" });
const agent = { command: "touch mended" };

test("a guessed linter that cannot start is left out, and the run goes on", async () => {
  const w = world(project({ test: "test -f mended", lint: "no-such-linter ." }));
  const { code, stdout } = await w.pawl("run", "--agent-cmd", agent.command);
  expect([code, stdout]).toEqual([0, expect.stringContaining('The detected check "lint" is left out')]);
});

test("tests that cannot start stop the run", async () => {
  const w = world(project({ test: "no-such-runner", lint: "true" }));
  enter(w);
  expect(await run({ cwd: w.repo, agent })).toMatchObject({
    outcome: "broken",
    reason: expect.stringContaining('Check "test" cannot start'),
  });
});

const UNRUN = "The repository has tests, such as a.test.js, and no detected check runs them.";

test("tests that no check runs stop a run, after init too", async () => {
  const w = world(project({ build: "node --check a.test.js" }));
  enter(w);
  expect(await printedBy(() => init(w.repo))).toContain(UNRUN);
  expect(w.read("pawl.yaml")).toContain("  #   run: npm run build");
  await expect(run({ cwd: w.repo, agent })).rejects.toThrow(UNRUN);
});

test("init writes a long command on one line", async () => {
  const check = `node --test --test-name-pattern=${"x".repeat(60)} a.test.js`;
  const workflow = `on: push\njobs: { a: { steps: [{ run: ${check} }] } }`;
  const w = world({ "a.test.js": "", ".github/workflows/ci.yml": workflow });
  enter(w);
  await printedBy(() => init(w.repo));
  expect(w.read("pawl.yaml")).toContain(`run: ${check}\n`);
});

test.each([{ also: "sh own.sh" }, { tasks: "plan.md" }])(
  "with %j the run goes on, and its result says so",
  async (given) => {
    const w = world({
      "a.test.js": "",
      "own.sh": "cmp mended a.test.js",
      "plan.md": "- [ ] Mend\n  - check: `sh own.sh`\n",
    });
    enter(w);
    expect(await run({ cwd: w.repo, agent, ...given })).toMatchObject({
      outcome: "done",
      notices: expect.arrayContaining([expect.stringContaining(UNRUN)]),
    });
  },
);

test("a run lists the checkout's files once, for detection and all its workspaces", async () => {
  const w = world();
  const calls = flag(w, "calls");
  rmSync(join(w.bin, "git"));
  w.write({ "../bin/git": `#!/bin/sh\necho "$*" >> ${calls.path}\nexec ${onPath("git")} "$@"\n` });
  enter(w);
  expect((await run({ cwd: w.repo, agent, also: "test -f mended" })).outcome).toBe("done");
  expect(calls.read().match(/ls-files .*--cached --others/g)).toHaveLength(1);
});
