import { posix } from "node:path";
import { byName, PART } from "../core/evidence.ts";
import { type Excuse, resultsOf, scopeOf } from "../core/verdict.ts";
import type { Change } from "../git/repository.ts";
import type { Run } from "../run/run.ts";
import { fileOf, LARGEST_SOURCE, rolesIn } from "./tampering.ts";

/** The part of an id that is written in the test's file. */
function nameOf(id: string): string {
  return id.split(PART).at(-1)?.replace(/\[.*/, "").split("::").at(-1) || id;
}

/** For each check, which tests may be gone after these changes to the branch. */
export async function excuses(
  run: Run,
  changes: readonly Change[],
  restored: boolean,
): Promise<(check: string) => Excuse> {
  const { repo, state } = run;
  const roles = rolesIn(run);
  const holdsTests = ({ path }: Change): boolean => roles(path, false) === "test" || path.endsWith(".rs");
  const unprotected = await repo.texts(changes.filter(({ path }) => roles(path, false) === "unprotected"));
  const emptied = changes
    .filter(({ path, after }) => !after && path.endsWith(".go"))
    .map(({ path }) => posix.dirname(path));
  const landed = restored || changes.some(holdsTests) ? await repo.changes(state.frozen.tree, state.head.tree) : [];
  const written = await repo.texts(landed.filter(holdsTests), LARGEST_SOURCE);

  return (check) => {
    let baseline: { ids: Map<string, unknown>; scopes: Set<string> } | undefined;
    return (id, result) => {
      const [name, file] = [nameOf(id), fileOf(run, id)];
      // Where a tool names no file, a test is known by its name in the old text.
      const namesFile = /\.\w{1,4}$/.test(scopeOf(id)) && !id.includes(".rs");
      if (unprotected.some(({ path, old }) => (namesFile ? path === file : old?.includes(name)))) return true;
      // A Go package with no tests passes as itself, and may be moved or removed.
      const isBare = result === "passed" && !id.includes(PART);
      if (isBare && emptied.some((folder) => id.endsWith(`/${posix.basename(folder)}`))) return true;

      if (!baseline) {
        const evidence = byName(run.evidence.of(state.frozen.measurement)).get(check);
        const ids = evidence ? resultsOf(evidence) : new Map<string, unknown>();
        baseline = { ids, scopes: new Set([...ids.keys()].filter((it) => it.includes(PART)).map(scopeOf)) };
      }
      if (baseline.ids.has(id) || !(restored || result === "failed")) return false;
      // A test that the baseline lacks is the agent's own, unless the baseline stopped before it came to that test.
      const ranWhole = baseline.scopes.has(scopeOf(id));
      return written.some(({ path, old, now }) => {
        const isNamed = now?.includes(name) === true && !old?.includes(name);
        return namesFile ? path === file && (old === undefined || ranWhole || isNamed) : isNamed;
      });
    };
  };
}
