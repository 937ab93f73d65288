// All the checks' evidence about an attempt, against the branch's.
import { byName, type Evidence } from "./evidence.ts";
import type { Named } from "./message.ts";
import type { Check } from "./settings.ts";
import { plural } from "./text.ts";
import { accountFor, broken, type Excuse, mended, type Touched } from "./verdict.ts";

export interface Comparison {
  /** With every lost test counted as a failure. */
  evidence: Evidence;
  broke: Named[];
  fixed: Named[];
}

export function compare(
  checks: readonly Check[],
  branch: Evidence,
  raw: Evidence,
  excuse: (check: string) => Excuse,
  touched: Touched,
): Comparison {
  const [settings, earlier] = [byName(checks), byName(branch)];
  const comparison: Comparison = { evidence: [], broke: [], fixed: [] };
  for (const each of raw) {
    const [check, before] = [settings.get(each.name), earlier.get(each.name)];
    const after = accountFor(before, each, excuse(each.name));
    comparison.evidence.push(after);
    if (!check) continue;
    for (const failure of broken(check, before, after, touched))
      comparison.broke.push({ ...failure, check: check.name });
    for (const failure of mended(check, before, after)) comparison.fixed.push({ ...failure, check: check.name });
  }
  return comparison;
}

export function describeProgress({ fixed, evidence }: Comparison): string {
  const failing = evidence.reduce((count, { failures }) => count + failures.length, 0);
  const numbers = evidence.filter(({ value }) => value !== undefined);
  const count = fixed.filter(
    ({ check }) => !numbers.some(({ name, status }) => name === check && status !== "passed"),
  ).length;
  const did = count > 0 ? `Fixed ${count}` : fixed.length > 0 ? "Came closer" : "Broke nothing";
  const left = failing === 0 ? "every check passes" : `${plural(failing, "failure")} left`;
  return `${[did, left, ...numbers.map(({ name, value }) => `${name} is at ${value}`)].join("; ")}.`;
}
