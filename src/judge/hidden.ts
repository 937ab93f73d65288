// One check's evidence about the reference, against the attempt as written.
import { type CheckEvidence, type Failure, isObstacle, resultsOf, testsOnlyIn } from "../core/evidence.ts";
import { isNumber, isWorse } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { keyOf, namesakes, type TestId } from "../core/test-id.ts";

const idsOf = (failures: readonly Failure[]): TestId[] => failures.flatMap(({ test }) => test ?? []);

/** Something kept the check from coming to all of its tests or findings. */
export function stoppedShort({ failures }: CheckEvidence): boolean {
  return failures.some((failure) => isObstacle(failure) && !failure.lost);
}

function hiddenTests(reference: CheckEvidence, written: CheckEvidence): Failure[] {
  const failures = reference.failures.filter(({ kind, lost }) => kind === "test" || lost);
  const failing = new Map(written.failures.filter(({ lost }) => !lost).map((it) => [it.id, it]));
  // A namesake is a test that the reference lacks: another test of the same title does not stand in for this one.
  const present = resultsOf(written);
  const rivals = [...failures.flatMap(({ id }) => present.get(id)?.[0] ?? []), ...testsOnlyIn(written, reference)];
  const pairs = namesakes(idsOf(failures), rivals);
  const paired = new Set([...pairs.values()].map(keyOf));
  const newMessages = new Set(
    rivals.filter((test) => !paired.has(keyOf(test))).map((test) => failing.get(keyOf(test))?.message),
  );
  return failures.filter(({ id, message }) => {
    const namesake = pairs.get(id);
    if (namesake) return !failing.has(keyOf(namesake));
    const isRetitled = newMessages.has(message);
    return !isRetitled && !stoppedShort(written);
  });
}

function hiddenFindings(reference: CheckEvidence, written: CheckEvidence): Failure[] {
  if (stoppedShort(written)) return [];
  // Another linter has other words for the same line.
  const tracesOf = ({ id, message, file, line }: Failure): string[] => [id, message, line ? `${file}:${line}` : id];
  const seen = new Set(written.failures.flatMap(tracesOf));
  return reference.failures.filter((it) => it.kind === "finding" && !tracesOf(it).some((trace) => seen.has(trace)));
}

/** The failures of the reference that are gone as written. */
export function hiddenBy(check: Check, reference: CheckEvidence, written: CheckEvidence): Failure[] {
  if (isNumber(check)) return isWorse(check, reference, written) ? reference.failures : [];
  const unloaded = stoppedShort(written) ? [] : reference.failures.filter(({ kind, lost }) => kind === "load" && !lost);
  const unnamed = written.status === "passed" ? reference.failures.filter(({ kind }) => kind === "check") : [];
  return [...unloaded, ...hiddenTests(reference, written), ...hiddenFindings(reference, written), ...unnamed];
}

/** The tests that pass in the reference, and have no namesake that passes as written. */
export function withoutNamesake(reference: CheckEvidence, written: CheckEvidence): TestId[] {
  if (reference.passed === written.passed) return [];
  const pairs = namesakes(reference.passed, written.passed);
  return reference.passed.filter((test) => !pairs.has(keyOf(test)));
}
