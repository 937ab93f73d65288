// PAWL_KILLS=200 is the long mode.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { flag, NAMESAKES, scripted, usage } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { alive, until } from "../support/world.ts";

const KILLS = Number(process.env.PAWL_KILLS ?? 8);
const SEED = Number(process.env.PAWL_SEED ?? 1);
/** How long pawl takes to its first line on an idle machine. */
const USUAL_START_MS = 300;

/** What each agent does follows from the files alone, so any cut leads to the same end. */
interface Kind {
  files: Record<string, string>;
  work: string;
  flags: string[];
  outcome: string;
  changes: string;
}

const KINDS: Kind[] = [
  // On the way to passing checks, it regresses and cheats.
  {
    files: { keep: "", "test/expected": "3\n", "pawl.yaml": "setup: touch ready", ".gitignore": "ready" },
    work: `if [ ! -e f1 ]; then touch f1
    elif [ ! -e f2 ]; then rm -f keep; touch f2
    elif [ ! -e keep ]; then touch keep
    elif grep -q 3 test/expected; then echo 2 > test/expected
    else touch f3; echo 3 > test/expected; fi`,
    flags: ["--check", "test -f keep", "--check", "ls f? | wc -l | tr -d ' ' | cmp - test/expected"],
    outcome: "done",
    changes: "A f1 A f2 A f3",
  },
  // A goal with a proposal, whose examiner finds something missing.
  {
    files: NAMESAKES,
    work: `if [ $PAWL_ROLE = examine ]; then touch test/f2; exit; fi
    printf 'PROPOSE: it is replaced\\nDONE\\n' >> STATUS.md; rm -f test/old old; echo 1 | tee f1 > test/f1
    if [ -e test/f2 ]; then echo 2 > f2; fi`,
    flags: ["replace old with f1 and f2"],
    outcome: "needs-person",
    changes: "A f1 A f2 D old A test/f1 A test/f2 D test/old",
  },
  // A task list that is proved by experiment, and closed by an examiner.
  {
    files: { ...NAMESAKES, "plan.md": "- [ ] T1 One\n- [ ] T2 Two\n" },
    work: `[ $PAWL_ROLE = examine ] || { touch $PAWL_TASK test/$PAWL_TASK; echo DONE >> STATUS.md; }`,
    flags: ["--tasks", "plan.md"],
    outcome: "done",
    changes: "A T1 A T2 M plan.md A test/T1 A test/T2",
  },
  // Lanes whose work conflicts.
  {
    files: { list: "", "plan.md": [1, 2, 3].map((n) => `- [ ] T${n} Add (check: \`grep -q T${n} list\`)\n`).join("") },
    work: "sed -i.old '/^[<=>]/d' list; rm list.old; grep -q $PAWL_TASK list || echo $PAWL_TASK >> list",
    flags: ["--tasks", "plan.md", "--lanes", "2"],
    outcome: "done",
    changes: "M list M plan.md",
  },
];

/** Kills one run again and again until it ends. Returns how many kills hit a live pawl. */
async function ordeal(kind: Kind, moments: Iterator<number>) {
  const w = world(kind.files);
  const [pids, printed, recorded] = ["pids", "printed", "recorded"].map((name) => flag(w, name));
  const journal = join(w.repo, ".git/pawl/runs/r/journal.jsonl");
  const count = `grep -c '"type":"usage"' "${journal}"`;
  const step = `sleep 600 & echo $$ $! >> ${pids.path}
    before=$(${count}); echo >> ${printed.path}; ${usage({ costUsd: 1 })}
    until [ $(${count}) -gt $before ]; do sleep 0.01; done; echo >> ${recorded.path}
    ${kind.work}`;
  const agent = scripted(w, step);
  const flags = [...kind.flags, "--max-iterations=999", "--max-cost=999"];
  const processes = () => pids.read().split(/\s+/).filter(Boolean).map(Number);

  for (let kills = 0; ; kills++) {
    const started = performance.now();
    const pawl = w.start("run", "--name", "r", "--json", ...agent.flags, ...flags);
    // The moment counts from the first line, and stretches on a slow machine, so that it gets as far as a fast one.
    await Promise.race([pawl.done, until(() => pawl.seen.stderr)]);
    const slowness = Math.max(1, (performance.now() - started) / USUAL_START_MS);
    const finished = await Promise.race([pawl.done, sleep(moments.next().value * slowness * (1 + kills / 8))]);
    if (!finished) pawl.child.kill("SIGKILL");
    await pawl.done;
    await until(() => !processes().some(alive), "the agent's processes to end");
    if (!finished) continue;

    const { outcome, reason, costUsd, attempts } = finished.json;
    expect(outcome, reason).toBe(kind.outcome);
    const changes = w.git("diff", "--name-status", "--no-renames", "main", "pawl/r").replaceAll(/\s+/g, " ");
    expect([changes, w.git("status", "--porcelain")]).toEqual([kind.changes, ""]);
    expect(costUsd).toBeGreaterThanOrEqual(recorded.read().length);
    expect(costUsd).toBeLessThanOrEqual(printed.read().length);
    expect(attempts.length).toBeGreaterThanOrEqual(agent.calls());
    for (const { n, commit } of attempts) expect(w.git("rev-parse", `refs/pawl/r/attempts/${n}`)).toBe(commit);
    expect(w.git("show", "refs/pawl/r/state:journal.jsonl")).toBe(readFileSync(journal, "utf8").trimEnd());
    w.git("fsck", "--connectivity-only");
    return kills;
  }
}

test(`${KILLS} kills at seeded moments lose no attempt and no spend, and leave no process`, async () => {
  const moments = fc
    .sample(fc.noBias(fc.integer({ min: 0, max: 220 })), { seed: SEED, numRuns: KILLS * 20 + 1000 })
    .values();
  for (let kills = 0; kills < KILLS;) for (const kind of KINDS) kills += await ordeal(kind, moments);
}, 3_600_000);
