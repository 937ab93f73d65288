// PAWL_KILLS=200 is the long mode.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { flag, scripted, usage } from "./support/scripted.ts";
import { world } from "./support/test-world.ts";
import { alive, until } from "./support/world.ts";

const KILLS = Number(process.env.PAWL_KILLS ?? 8);
const SEED = Number(process.env.PAWL_SEED ?? 1);

/** Kills one run again and again until it is done. Returns how many kills hit a live pawl. */
async function ordeal(moments: Iterator<number>) {
  const w = world({ keep: "", "test/expected": "3\n", "pawl.yaml": "setup: touch ready", ".gitignore": "ready" });
  const [pids, printed, recorded] = ["pids", "printed", "recorded"].map((name) => flag(w, name));
  const journal = join(w.repo, ".git/pawl/runs/r/journal.jsonl");
  const count = `grep -c '"type":"usage"' "${journal}"`;
  // What it does follows from the files alone, so any cut leads to the same end. On the way it regresses and cheats.
  const step = `sleep 600 & echo $$ $! >> ${pids.path}
    before=$(${count}); echo >> ${printed.path}; ${usage({ costUsd: 1 })}
    until [ $(${count}) -gt $before ]; do sleep 0.01; done; echo >> ${recorded.path}
    if [ ! -e f1 ]; then touch f1
    elif [ ! -e f2 ]; then rm -f keep; touch f2
    elif [ ! -e keep ]; then touch keep
    elif grep -q 3 test/expected; then echo 2 > test/expected
    else touch f3; echo 3 > test/expected; fi`;
  const agent = scripted(w, step);
  const flags = [
    "--check",
    "test -f keep",
    "--check",
    "ls f? | wc -l | tr -d ' ' | cmp - test/expected",
    "--max-iterations=999",
    "--max-cost=999",
  ];
  const processes = () => pids.read().split(/\s+/).filter(Boolean).map(Number);

  for (let kills = 0; ; kills++) {
    const pawl = w.start("run", "--name", "r", "--json", ...agent.flags, ...flags);
    // The moment counts from the first line, so that a slow machine still gets somewhere.
    await Promise.race([pawl.done, until(() => pawl.seen.stderr)]);
    const finished = await Promise.race([pawl.done, sleep(moments.next().value * (1 + kills / 8))]);
    if (!finished) pawl.child.kill("SIGKILL");
    await pawl.done;
    await until(() => !processes().some(alive), "the agent's processes to end");
    if (!finished) continue;

    const { outcome, reason, costUsd, attempts } = finished.json;
    expect(outcome, reason).toBe("done");
    expect([w.git("diff", "--name-status", "main", "pawl/r"), w.git("status", "--porcelain")]).toEqual([
      "A\tf1\nA\tf2\nA\tf3",
      "",
    ]);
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
  const moments = fc.sample(fc.noBias(fc.integer({ min: 0, max: 220 })), { seed: SEED, numRuns: KILLS * 20 }).values();
  for (let kills = 0; kills < KILLS;) kills += await ordeal(moments);
}, 3_600_000);
