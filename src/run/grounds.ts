// What the judge is told of a run.
import { posix } from "node:path";
import type { Frozen } from "../core/events.ts";
import { testsOf } from "../core/evidence.ts";
import { isNumber } from "../core/regressions.ts";
import type { State } from "../core/state.ts";
import type { Grounds, Known } from "../judge/lab.ts";
import type { Protection } from "../judge/roles.ts";
import { holdsOnlyTests } from "../stacks/files.ts";
import type { EvidenceStore } from "../store/evidence.ts";

/** Evidence that stayed on another machine is not known. */
export function knownOf(store: EvidenceStore, { tree, measurement }: Frozen): Known {
  const isHere = measurement?.checks.every(({ evidence }) => store.has(evidence));
  return { tree, evidence: isHere ? store.of(measurement) : undefined };
}

export function protectionOf({ settings, branch }: State, store: EvidenceStore): Protection {
  const { folder, protect, unprotect, configFile, promptFile, tasksFile } = settings;
  const evidence = [branch.start, ...branch.frozen].flatMap(({ measurement }) => store.of(measurement, true));
  const named = new Set(evidence.flatMap(testsOf).flatMap(({ file }) => file ?? []));
  const testFiles = new Set([...named].filter(holdsOnlyTests).map((file) => posix.join(folder, file)));
  const { defining } = branch.learned;
  return {
    folder,
    protect,
    unprotect,
    configFile,
    promptFile,
    tasksFile,
    defining,
    testFiles,
    examined: branch.examined,
  };
}

export function groundsOf(state: State, store: EvidenceStore): Grounds {
  const { head, frozen, start, learned } = state.branch;
  const isSinceStart = (n: number): boolean => state.attempts[n - 1]?.surroundings.start.commit === start.commit;
  const { checks, goals } = state.plan;
  const foreseen = [...goals.values()].flatMap((goal) => (goal.kind === "measure" && goal.foresees) || []);
  return {
    checks,
    toCome: foreseen.filter((check) => !checks.some(({ run }) => run === check.run)),
    kindOf(check) {
      if (learned.searches.has(check.name)) return "searches";
      return learned.static.has(check.name) || isNumber(check) ? "static" : "tests";
    },
    protection: protectionOf(state, store),
    branch: { tree: head.tree, evidence: store.of(head.measurement ?? head.earlier, true) },
    frozen: frozen.map((it) => knownOf(store, it)),
    start: knownOf(store, start),
    inOutage: state.branch.outage?.keys,
    proposals: state.people.proposals
      .filter(({ n }) => isSinceStart(n))
      .map(({ files, failures, after, status }) => ({
        files,
        failures,
        tree: after.tree,
        rejected: status === "rejected",
      })),
  };
}
