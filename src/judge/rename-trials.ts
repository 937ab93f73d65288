// Whether a suggested rename is one is found by experiment on the frozen tree.
import { byName, type CheckEvidence, type Evidence, resultsOf } from "../core/evidence.ts";
import { titleOf } from "../core/test-id.ts";
import { withFrozenTests } from "../stacks/source.ts";
import { type Difference, type Edit, frozenPartOf, isProtected } from "./edits.ts";
import { type Case, pathOf, type Piece } from "./lab.ts";
import { reachTests } from "./reach.ts";
import { namesIn, renamed, renamerFor, type Renames } from "./renames.ts";

/** Each takes a run of the tests. A name past this many is not followed. */
const MOST_TRIED_ALONE = 20;
const MOST_TITLES = 200;

const unheardOf = (to: string): string => `${to}9`;

/** `plain` is how an id or a message is read. */
function sameResults(before: Evidence, after: Evidence, plain = (text: string): string => text): boolean {
  const outcome = (evidence: CheckEvidence): string => {
    const messages = new Map(evidence.failures.map(({ id, message }) => [id, message]));
    const results = [...resultsOf(evidence)].map(([id, [, result]]) => `${id} ${result} ${messages.get(id) ?? ""}`);
    return results.length > 0 ? results.map(plain).sort().join("\n") : evidence.status;
  };
  const earlier = byName(before);
  return after.every((now) => outcome(earlier.get(now.name) ?? now) === outcome(now));
}

/** Gives the old files names that nothing has, in the places where the attempt made the renames. */
function renamedThroughout({ edits }: Difference, renames: Renames): Piece[] {
  const trial = new Map([...renames].map(([from, to]) => [from, unheardOf(to)]));
  const rename = renamerFor(edits, renames, unheardOf);
  return edits.flatMap((edit): Piece[] => {
    const { path, old, before, after } = edit;
    if (!before) return [];
    // A file or folder that went by the name goes by the new one.
    const place = after ? path : renamed(path, trial);
    const text = old === undefined ? old : rename(edit, old);
    const piece =
      text === undefined || text === old ? { path: place, entry: before } : { path: place, text, mode: before.mode };
    return place === path ? [piece] : [{ path }, piece];
  });
}

function renamedInTests({ edits }: Difference, renames: Renames): Piece[] {
  const rename = renamerFor(edits, renames, unheardOf);
  return edits.flatMap((edit): Piece[] => {
    const { path, old = "", before } = edit;
    const text = frozenPartOf(edit) === "" ? old : rename(edit, old);
    if (text === old) return [];
    return [{ path, text: isProtected(edit) ? text : withFrozenTests(path, text, old), mode: before?.mode }];
  });
}

/** The names in the frozen files that hold a failure. A failure with no name may be in any of them. */
function namesNearFailures({ grounds }: Case, edits: readonly Edit[], evidence: Evidence): Set<string> {
  const failures = evidence.flatMap((it) => it.failures);
  const files = new Set(failures.map(({ file, test }) => pathOf(grounds, test?.file ?? file)));
  const titles = failures
    .flatMap(({ test }) => (test ? titleOf(test).replace(/[/[].*/, "") : []))
    .slice(0, MOST_TITLES);
  const isAnywhere = failures.some(({ kind, test }) => kind !== "test" && !test?.file);
  const holdsOne = ({ path, old = "" }: Edit): boolean =>
    isAnywhere || files.has(path) || titles.some((title) => old.includes(title));
  return new Set(edits.filter(holdsOne).flatMap((edit) => namesIn(frozenPartOf(edit))));
}

/**
 * A name is the product's own if any other would do as well. So the frozen product and tests together are given names
 * that nothing has, and no result may change. `assert.equal`, `TypeError` and `true` all fail that.
 *
 * A test that fails before it comes to `assert.equal` fails alike under any name. So a name near a failure is also
 * changed in the tests alone, and that must show.
 */
export async function confirmedRenames(at: Case, difference: Difference, suggested: Renames): Promise<Renames> {
  if (suggested.size === 0) return suggested;
  const { lab, grounds } = at;
  const { frozen, edits } = difference;
  const checks = at.checks.filter((check) => grounds.kindOf(check) === "tests");
  const resultsWith = async (pieces: readonly Piece[]): Promise<Evidence> =>
    reachTests(lab, await lab.overlay(frozen, pieces), checks, "experiment");
  const before = await resultsWith([]);
  const back = new Map([...suggested].map(([from, to]) => [unheardOf(to), from]));
  const together = await resultsWith(renamedThroughout(difference, suggested));
  if (!sameResults(before, together, (text) => renamed(text, back))) return new Map();

  const near = namesNearFailures(at, edits, before);
  const confirmed = new Map(suggested);
  for (const [index, [from, to]] of [...suggested].filter(([name]) => near.has(name)).entries()) {
    const pieces = index < MOST_TRIED_ALONE ? renamedInTests(difference, new Map([[from, to]])) : [];
    if (sameResults(before, await resultsWith(pieces))) confirmed.delete(from);
  }
  return confirmed;
}
