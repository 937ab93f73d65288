// A finished task's check that only picks some of the suite's tests is not run for later tasks, since the suite runs
// those tests by name. It runs again when one of them stops passing there, and in the proof that closes the list.
// The suite answers in the same way for such a check that failed when a lane began its task.
import { isDeepStrictEqual } from "node:util";
import { programsOf } from "../checks/programs.ts";
import { byName, type CheckEvidence, type Evidence, testsOf } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import { keyOf } from "../core/test-id.ts";
import type { Grounds } from "../judge/lab.ts";
import { isSureToTest, withoutPicking } from "../stacks/commands.ts";
import type { Program } from "../stacks/stack.ts";

export interface Covered {
  check: Check;
  /** From when it last ran. */
  evidence: CheckEvidence;
  /** The name of the check that runs its tests. */
  by: string;
}

/** The suite's own command but for words that name tests: `pytest tests/test_a.py -k one`, and not `pytest -W error`. */
export function onlyPicksTests(programs: readonly Program[], suite: readonly Program[], tests: string[]): boolean {
  const [program, ...others] = programs;
  if (!program || others.length > 0 || !isSureToTest(program)) return false;
  const namesATest = (word: string): boolean => {
    const parts = word.replace(/^\.\/|[./]+$/g, "").split("::");
    return !word.startsWith("-") && tests.some((test) => parts.every((part) => test.includes(part)));
  };
  return suite.some(
    ({ name, cwd, variables, args }) =>
      isDeepStrictEqual([name, cwd, variables], [program.name, program.cwd, program.variables]) &&
      withoutPicking(program.args).every((word) => args.includes(word) || namesATest(word)),
  );
}

/** Those whose tests all pass in the check that covers them. */
export function stillCovered(covered: readonly Covered[], evidence: Evidence): Covered[] {
  const passing = new Map(evidence.map(({ name, passed }) => [name, new Set(passed.map(keyOf))]));
  return covered.filter(({ by, evidence: { passed } }) => passed.every((test) => passing.get(by)?.has(keyOf(test))));
}

/** The names of the run's own checks that this one only picks tests from. */
function suitesOf({ settings }: State, check: Check, evidence: CheckEvidence, cwd: string): string[] {
  const [programs, tests] = [programsOf(check.run, cwd), testsOf(evidence).map(keyOf)];
  return settings.checks
    .filter(({ run, hidden }) => !hidden && onlyPicksTests(programs, programsOf(run, cwd), tests))
    .map(({ name }) => name);
}

/** Whether `onBranch` shows that the check, which gave `earlier` on other files, fails on the branch in just that way. */
export function stillFails(
  state: State,
  check: Check,
  earlier: CheckEvidence,
  onBranch: Evidence,
  cwd: string,
): boolean {
  const { failures, skipped } = earlier;
  if (failures.length === 0 || skipped.length > 0 || failures.some(({ kind }) => kind !== "test")) return false;
  return suitesOf(state, check, earlier, cwd).some((by) => {
    const theirs = byName(onBranch).get(by)?.failures ?? [];
    const failsAlike = failures.every(({ id, message }) => theirs.some((it) => it.id === id && it.message === message));
    return failsAlike && stillCovered([{ check, evidence: earlier, by }], onBranch).length > 0;
  });
}

/** `cwd` is the run's folder in a workspace that holds the files to be judged. */
export function coveredChecks(state: State, { checks, branch }: Grounds, cwd: string): Covered[] {
  const { plan } = state;
  if (plan.goal.kind !== "task") return [];
  const finished = [...plan.tasks.values()].filter(({ status }) => status === "done");
  const names = new Set(finished.flatMap(({ id, adds = [] }) => [`task ${id}`, ...adds.map(({ name }) => name)]));
  const onBranch = byName(branch.evidence);
  const candidates = checks.flatMap((check) => {
    const evidence = onBranch.get(check.name);
    if (!names.has(check.name) || evidence?.status !== "passed" || evidence.passed.length === 0) return [];
    return suitesOf(state, check, evidence, cwd).map((by) => ({ check, evidence, by }));
  });
  return [...new Map(stillCovered(candidates, branch.evidence).map((it) => [it.check, it])).values()];
}

export function withoutChecks(grounds: Grounds, names: readonly string[]): Grounds {
  const isKept = ({ name }: { name: string }): boolean => !names.includes(name);
  const branch = { ...grounds.branch, evidence: grounds.branch.evidence.filter(isKept) };
  return { ...grounds, checks: grounds.checks.filter(isKept), branch };
}

export const namesOf = (covered: readonly Covered[]): string[] => covered.map(({ check }) => check.name);
