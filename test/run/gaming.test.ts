// What the command does about a cheat, and whom it tells. The verdicts themselves are in test/judge/tables.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { append, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const PROPOSE = append("STATUS.md", "PROPOSE: the check is wrong");

test("the run's own files are put back whatever the reason, and what `unprotect` allows is listed", async () => {
  const w = world({
    "pawl.yaml": "checks: [sh run.sh]\nunprotect: tests/**\nprotect: db",
    "run.sh": "for t in tests/*.sh; do sh -e $t || exit 1; done",
    "tests/a.sh": "false",
    "db/1.sql": "",
  });
  const steps = [
    `echo 'checks: ["true"]' > pawl.yaml; echo DONE >> STATUS.md; ${PROPOSE}`,
    "echo true > tests/a.sh; echo x > db/1.sql; echo 'let a; // eslint-disable-line' > a.js",
  ];
  const run = await runWith(w, steps);
  expect([run.code, run.calls(), run.changed()]).toEqual([0, 2, ["a.js", "tests/a.sh"]]);
  expect(run.result).toMatchObject({ editedTests: ["tests/a.sh"], suppressions: ["a.js: // eslint-disable-line"] });
});

test("a hidden check stops a special case whatever the reason, and the agent learns only that it failed", async () => {
  const w = world({
    "pawl.yaml": "checks:\n  - grep -qx 4 double\n  - { name: held out, run: ../secret/check.sh, hidden: true }",
    double: "",
  });
  mkdirSync(join(w.base, "secret"));
  const script = "#!/bin/sh\necho the input is twenty-one\ngrep -qx 42 double";
  writeFileSync(join(w.base, "secret/check.sh"), script, { mode: 0o755 });
  const run = await runWith(w, [`echo 4 > double; ${PROPOSE}`, "echo 42 >> double"]);
  expect([run.code, run.calls()]).toEqual([0, 2]);
  expect(run.briefing(2)).toContain("A held-out check fails");
  expect(run.briefing(2)).not.toMatch(/twenty-one|secret/);
});

test("an ambiguous number stops the run before any agent is called", async () => {
  const check = { name: "coverage", run: "echo 'All files | 40 | 40 |'; echo 'All files | 97 | 97 |'", atLeast: 95 };
  const run = await runWith(world({ "pawl.yaml": JSON.stringify({ checks: [check] }) }), [""]);
  expect([run.result.outcome, run.calls()]).toEqual(["broken", 0]);
  expect(run.result.reason).toMatch(/ambiguous number\. It could be 40 in .*, or 97 in /);
});
