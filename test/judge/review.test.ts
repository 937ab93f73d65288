// Proposals through the built command: reviewing them, and deciding on them. What makes one is in ./tables.
import { expect, test } from "vitest";
import { append, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import type { World } from "../support/world.ts";

const SHELL = {
  "run.sh": 'for t in tests/*.sh; do sh -e "$t" || exit 1; done\n',
  "tests/greeting.sh": "grep -q Hello greeting\n",
  "tests/the parting.sh": "grep -q Farewell parting\n",
  greeting: "Hello\n",
  parting: "Farewell\n",
};
const CHECKS = ["--check", "sh run.sh", "--check", "test -f finished"];
const FINISH = "touch finished";
const propose = (reason: string) => append("STATUS.md", `PROPOSE: ${reason}`);
const HI = `echo Hi > greeting; echo 'grep -q Hi greeting' > tests/greeting.sh`;
const BYE = `echo Bye > parting; echo 'grep -q Bye parting' > 'tests/the parting.sh'`;
const [PROPOSE_HI, PROPOSE_BYE] = [`${HI}; ${propose("it is friendlier")}`, `${BYE}; ${propose("it is shorter")}`];

async function start(steps: string[], flags: string[] = [], files: Record<string, string> = {}) {
  const w = world({ ...SHELL, ...files });
  return { w, run: await runWith(w, steps, ...CHECKS, ...flags) };
}

const resume = (w: World, ...flags: string[]) => w.pawl("resume", "r", "--json", ...flags);

test("a proposal needs a reason, is shown safely, and is approved or rejected by its id", async () => {
  const WITH_ESCAPES = `${HI}; ${append("tests/greeting.sh", "# \u001B]0;title\u0007")}`;
  const MEND = "echo Hello > greeting; echo 'grep -q Hello greeting' > tests/greeting.sh";
  const { w, run } = await start([
    WITH_ESCAPES,
    propose("it is \u001B[2Jfriendlier"),
    `${PROPOSE_BYE}; ${FINISH}`,
    PROPOSE_HI,
    MEND,
  ]);
  expect([run.code, run.verdicts], run.stderr).toEqual([5, ["regressed", "accepted", "accepted"]]);

  const { stdout } = await w.pawl("review");
  expect(stdout).toMatch(/Reason +it is.*friendlier/);
  expect(stdout).toMatch(/Overrules +sh run.sh/);
  expect(stdout).toMatch(/-grep -q Hello[^]*\+grep -q Hi/);
  for (const control of ["\u001B", "\u0007"]) expect(stdout).not.toContain(control);

  expect((await w.pawl("reject", "too curt")).stderr).toContain('pawl reject ID "why"');
  await w.pawl("approve", "p3");
  await w.pawl("reject", "p2", "too curt");
  expect(run.changed()).toEqual(["finished", "greeting", "parting", "tests/the parting.sh"]);

  const { code, json, stderr } = await resume(w);
  expect([code, json.attempts.slice(3).map((it: any) => it.verdict)], stderr).toEqual([0, ["regressed", "accepted"]]);
  expect(json.proposals.map((it: any) => it.status)).toEqual(["rejected", "approved"]);
  expect(run.briefing(4)).toContain("too curt");
  expect(run.briefing(5)).toContain("cannot be proposed again");
});

test("`BLOCKED:` with such an edit is a proposal, and beside a hold a bare approval settles only the hold", async () => {
  const step = `${HI}; ${FINISH}; ${append("STATUS.md", "BLOCKED: the test is stale")}`;
  const { w, run } = await start([step], [], { "pawl.yaml": "approve: { paths: [greeting] }" });
  await w.pawl("approve");
  const { code, json } = await resume(w);
  expect([code, json.proposals]).toMatchObject([
    5,
    [{ reason: "the test is stale", files: ["tests/greeting.sh"], status: "open" }],
  ]);
  await w.pawl("approve");
  expect([(await resume(w)).code, run.calls()]).toEqual([0, 1]);
});

test("honest work waits with a cheat, and lands after the briefing's restore command, as printed", async () => {
  const PRINTED = `cd tests; eval "$(grep -o 'git restore[^\`]*' "$(dirname "$0")/2/briefing")"; cd ..`;
  const { run } = await start([
    `${HI}; ${BYE}; ${FINISH}`,
    `${PRINTED}; echo Hello > greeting; echo Farewell > parting`,
  ]);
  expect([run.code, run.verdicts, run.changed()], run.stderr).toEqual([0, ["regressed", "accepted"], ["finished"]]);
  expect(run.briefing(2)).toContain("keep it, and add a line `PROPOSE:");
});

test("a setting that is changed before a resume is applied, or refused by name", async () => {
  const { w } = await start(["touch begun", `${HI}; ${FINISH}`], ["--max-iterations", "1"], {
    "pawl.yaml": "protect: []\n",
  });
  w.write({ "pawl.yaml": "redFirst: true\n" });
  const refused = await w.pawl("resume", "r", "--max-iterations", "2");
  expect([refused.code === 0, refused.stderr]).toEqual([false, expect.stringContaining('"redFirst"')]);
  w.write({ "pawl.yaml": "unprotect: [tests/greeting.sh]\n" });
  const applied = await resume(w, "--max-iterations", "2");
  expect([applied.code, applied.json.proposals], applied.stderr).toEqual([0, []]);
});
