// Work that breaks nothing which pawl can name may still be unfit for the branch. It is built on, and waits.
import { byName, type CheckEvidence, type Evidence } from "./evidence.ts";
import type { Unready } from "./measurement.ts";
import type { State } from "./state.ts";
import { oneLine, some } from "./text.ts";

/** All that is known of a check which fails with no test or finding named. */
function unnamedFailure({ status, failures, passed, value }: CheckEvidence): string | undefined {
  const isUnnamed = failures.every(({ kind }) => kind === "check") && passed.length === 0 && value === undefined;
  return status === "failed" && isUnnamed ? failures.map((it) => `${it.message}\n${it.detail}`).join() : undefined;
}

/** `onBranch` is the evidence of the commit that the branch's ref holds. */
export function whyUnready({ plan, branch }: State, onBranch: Evidence, evidence: Evidence): Unready | undefined {
  const before = byName(onBranch);
  const fails: string[] = [];
  const unknown: string[] = [];
  for (const now of evidence.filter(({ failures }) => failures.length > 0)) {
    const { name } = now;
    const old = before.get(name);
    if (old?.status === "passed") fails.push(name);
    const [was, is] = [old && unnamedFailure(old), unnamedFailure(now)];
    // A search has nothing behind it that could have got worse.
    const isSuite = !branch.learned.searches.has(name) && !byName(plan.checks).get(name)?.agentWritten;
    if (isSuite && was && is && was !== is) unknown.push(name);
  }
  return fails.length + unknown.length > 0 ? { fails, unknown } : undefined;
}

export function describeUnready({ fails, unknown }: Unready): string {
  const names = (checks: string[]): string => some(checks.map((name) => `"${oneLine(name, 60)}"`));
  return fails.length > 0
    ? `new tests fail under ${names(fails)}, which passes on the branch`
    : `${names(unknown)} names no tests and fails differently, so pawl cannot tell whether it got worse`;
}
