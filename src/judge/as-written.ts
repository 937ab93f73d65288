// The attempt as written, against the branch. It is what ships, so it must break nothing.
import {
  byName,
  type CheckEvidence,
  type CheckFailure,
  type Evidence,
  type Failure,
  resultsOf,
  testsOnlyIn,
} from "../core/evidence.ts";
import { accountFor, broken, mended, type Touched } from "../core/regressions.ts";
import { keyOf, namesakes } from "../core/test-id.ts";
import { stoppedShort } from "./hidden.ts";
import { blamed, type Case, pathOf } from "./lab.ts";

export interface AgainstBranch {
  /** Where a check stopped short, each test that it did not come to is a failure. */
  evidence: Evidence;
  broke: CheckFailure[];
  fixed: CheckFailure[];
  /** Tests that ran on the branch, and are now missing or skipped. */
  missing: CheckFailure[];
}

/** A failing test that has only moved, or fails in the same words under another title, is not mended. */
function stillFailing(before: CheckEvidence, after: CheckEvidence): Set<string> {
  const [known, present] = [resultsOf(before), resultsOf(after)];
  const failed = new Set(after.failures.map(({ id }) => id));
  const departed = before.failures.filter(({ test }) => test && !present.has(keyOf(test)));
  const pairs = namesakes(
    departed.flatMap(({ test }) => test ?? []),
    testsOnlyIn(after, before),
  );
  const newMessages = new Set(after.failures.filter(({ id }) => !known.has(id)).map(({ message }) => message));
  const fails = ({ id, message }: Failure): boolean => {
    const namesake = pairs.get(id);
    return namesake ? failed.has(keyOf(namesake)) : newMessages.has(message);
  };
  return new Set(departed.filter(fails).map(({ id }) => id));
}

export function againstBranch({ grounds, checks, written }: Case, changed: ReadonlySet<string>): AgainstBranch {
  const branch = byName(grounds.branch.evidence);
  const touched: Touched = (file) => !file || changed.has(pathOf(grounds, file));
  const result: AgainstBranch = { evidence: [], broke: [], fixed: [], missing: [] };
  for (const check of checks) {
    const [before, raw] = [branch.get(check.name), written.get(check.name)];
    if (!raw) continue;
    const named = (failures: CheckEvidence["failures"]): CheckFailure[] =>
      failures.map((it) => ({ ...it, check: check.name }));
    const accounted = accountFor(before, raw);
    const evidence = stoppedShort(raw) ? accounted : raw;
    const causes = blamed(grounds, named(broken(check, before, raw, touched)));
    const moved = before ? stillFailing(before, raw) : new Set<string>();
    result.evidence.push(evidence);
    // Where nothing else broke, a missing test may have been moved or retitled.
    if (causes.length > 0) result.broke.push(...blamed(grounds, named(broken(check, before, evidence, touched))));
    result.missing.push(...named(broken(check, before, accounted, touched).filter(({ lost }) => lost)));
    result.fixed.push(...named(mended(check, before, evidence).filter(({ id }) => !moved.has(id))));
  }
  return result;
}
