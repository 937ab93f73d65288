// Times the views of a large run: 1,000 real attempts by a script, with 100 kB of transcript each and one 50 MB diff.
// Running 100,000 tests 1,000 times would take long, so their evidence is put into the journal afterwards.
import { linkSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { QUICK } from "../test/support/scripted.ts";
import { createWorld } from "../test/support/world.ts";

const [ATTEMPTS, TESTS, RUNS] = [1000, 100_000, 5];
const w = createWorld();
const large = "mkdir large; for i in $(seq 500); do seq $i 9999999 | head -c 100000 > large/$i.txt; done";
const talk = `yes "$(seq -s ' ' 270)" | head -100`;
const step = `${talk}; echo "f$PAWL_ITERATION()" > $PAWL_ITERATION.txt; [ $PAWL_ITERATION != 900 ] || { ${large}; }`;
const flags = ["--name", "r", "--json", "--agent-cmd", step, "--max-iterations", String(ATTEMPTS)];
const { json: result } = await w.pawl("run", ...QUICK, ...flags);
if (result.attempts.length !== ATTEMPTS) throw new Error(result.reason);

const folder = join(w.repo, ".git/pawl/runs/r");
const ids = Array.from({ length: TESTS }, (_, n) => `test/module-${n % 997}.test.js > suite > case ${n}`);
const failures = ids.splice(0, 1000).map((id) => ({ id, kind: "test", message: "1 == 2" }));
const evidence = { name: result.checks[0].name, status: "failed", passed: ids, skipped: [], failures };
writeFileSync(join(folder, "large.gz"), gzipSync(JSON.stringify(evidence)));
const journal = readFileSync(join(folder, "journal.jsonl"), "utf8").replaceAll(/.+/g, (line, at) => {
  const event = JSON.parse(line);
  if (!event.measurement) return line;
  linkSync(join(folder, "large.gz"), join(folder, "evidence", `large${at}.json.gz`));
  Object.assign(event.measurement.checks[0], { passed: ids.length, failed: failures.length, evidence: `large${at}` });
  return JSON.stringify({ ...event, measurement: { ...event.measurement, failing: failures.length } });
});
writeFileSync(join(folder, "journal.jsonl"), journal);

const page = join(w.base, "report.html");
for (const args of [["--version"], ["status"], ["status", "r"], ["replay"], ["report"], ["report", "--html", page]]) {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const began = performance.now();
    const { code, stderr } = await w.pawl(...args);
    if (code !== 0) throw new Error(stderr);
    times.push(Math.round(performance.now() - began));
  }
  console.log(
    `pawl ${args.slice(0, 2).join(" ")}: median ${times.sort((a, b) => a - b)[RUNS >> 1]} ms of ${times.join(", ")}`,
  );
}
console.log(`The page has ${(statSync(page).size / 1e6).toFixed(1)} MB.`);
if (process.argv.includes("--keep")) console.log(`Kept ${w.base}`);
else w.remove();
