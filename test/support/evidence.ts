import { join } from "node:path";
import { runCheck } from "../../src/checks/run-check.ts";
import type { CheckEvidence } from "../../src/core/evidence.ts";
import type { Check } from "../../src/core/settings.ts";
import { keyOf } from "../../src/core/test-id.ts";
import type { World } from "./world.ts";

/** Runs one check in a world's repository. */
export function check(w: World, run: string, more: Partial<Check> = {}, signal = new AbortController().signal) {
  const place = { root: w.repo, cwd: w.repo, env: w.env, scratch: w.env.TMPDIR, log: join(w.base, "check.log") };
  return runCheck({ name: "it", run, ...more }, { ...place, signal, timeoutMs: more.timeout ?? 100_000 });
}

/** Every id, sorted, after a word for what became of it. */
export function outline({ passed, skipped, failures }: CheckEvidence) {
  return [
    ...passed.map((id) => `passed ${keyOf(id)}`),
    ...skipped.map((id) => `skipped ${keyOf(id)}`),
    ...failures.map(({ id, kind }) => `${kind} ${id}`),
  ].sort();
}
