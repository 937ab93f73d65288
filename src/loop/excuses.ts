import { byName, PART } from "../core/evidence.ts";
import { type Excuse, resultsOf } from "../core/verdict.ts";
import type { Change } from "../git/repository.ts";
import type { Run } from "./run.ts";
import { fileOf, rolesIn } from "./tampering.ts";

/** For each check, which tests may be gone after these changes to the branch. */
export async function excuses(
  run: Run,
  changes: readonly Change[],
  restored: boolean,
): Promise<(check: string) => Excuse> {
  const roles = rolesIn(run);
  const unprotected = await run.repo.texts(changes.filter(({ path }) => roles(path, false) === "unprotected"));
  const touchedTests = changes.some(({ path }) => roles(path, false) === "test" || path.endsWith(".rs"));
  return (check) => {
    let baseline: { ids: Map<string, unknown>; whole: boolean } | undefined;
    return (id, result) => {
      const parts = id.split(PART);
      // Where a tool names no file, a test is known by its name in the old text.
      const name =
        parts
          .at(-1)
          ?.split(/::|\//)
          .findLast((part, index) => index === 0 || !id.includes("/")) ?? id;
      const namesFile = /\.\w{1,4}$/.test(parts[0] ?? "") && !id.includes(".rs");
      if (unprotected.some(({ path, old }) => (namesFile ? path === fileOf(run, id) : old?.includes(name))))
        return true;

      if (!baseline) {
        const evidence = byName(run.evidence.of(run.state.frozen.measurement)).get(check);
        const whole = evidence?.failures.every(({ kind }) => kind === "test" || kind === "load") ?? true;
        baseline = { ids: evidence ? resultsOf(evidence) : new Map(), whole };
      }
      if (baseline.ids.has(id)) return false;
      // It is the agent's own, unless the baseline stopped before it came to this test.
      const own = touchedTests || (baseline.whole && !baseline.ids.has(parts[0] ?? ""));
      return restored || (result === "failed" && own);
    };
  };
}
