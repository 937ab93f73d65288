// A test whose name holds a random value or the time is still that test.
import { type CheckEvidence, testsOnlyIn } from "./evidence.ts";
import { groupBy } from "./lists.ts";
import { keyOf, type TestId } from "./test-id.ts";

const WORD = /[\w][\w:.+-]{5,}/g;

/** The name less its long words with a digit: ids, hashes, dates and random numbers. */
function steadyPart({ file, path }: TestId): string {
  return keyOf({ file, path: path.map((part) => part.replaceAll(WORD, (word) => (/\d/.test(word) ? "\0" : word))) });
}

/** `now`, where a new name that differs from a missing one only in such a word is that name. */
export function underKnownNames(before: CheckEvidence | undefined, now: CheckEvidence): CheckEvidence {
  if (!before) return now;
  const missing = groupBy(testsOnlyIn(before, now), steadyPart);
  if (missing.size === 0) return now;
  const names = new Map(
    testsOnlyIn(now, before).map((test) => [keyOf(test), missing.get(steadyPart(test))?.shift() ?? test]),
  );
  const named = (test: TestId): TestId => names.get(keyOf(test)) ?? test;
  const failures = now.failures.map((it) =>
    it.test ? { ...it, test: named(it.test), id: keyOf(named(it.test)) } : it,
  );
  return { ...now, passed: now.passed.map(named), skipped: now.skipped.map(named), failures };
}
