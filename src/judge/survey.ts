// What can be said of a change without running anything.
import { withoutNewSuppressions } from "../checks/suppressions.ts";
import { type Judged, LISTED } from "../core/events.ts";
import { type Edit, shapeAfter } from "../core/repeats.ts";
import { oneLine } from "../core/text.ts";
import type { Change, Entry } from "../git/repository.ts";
import type { Run } from "../run/run.ts";

/** Past these, files are compared by id, so that a huge change costs no more than a large one. */
const LARGEST_READ = 256 * 1024;
const MOST_READ = 200;

const idOf = (entry?: Entry): string | undefined => entry && `${entry.mode} ${entry.oid}`;

export async function survey(run: Run, changes: readonly Change[]): Promise<Pick<Judged, "shape" | "suppressions">> {
  const read = await run.repo.texts(changes.slice(0, MOST_READ), LARGEST_READ);
  const edits = changes.map(({ path, before, after }, index): Edit => {
    const { old, now } = read[index] ?? {};
    const isText = !before === (old === undefined) && !after === (now === undefined) && old !== now;
    return isText && !/[\0\uFFFD]/.test(`${old}${now}`)
      ? { path, before: old, after: now }
      : { path, before: idOf(before), after: idOf(after), opaque: true };
  });
  const suppressions = edits
    .filter(({ path, opaque }) => !opaque && !/\.(md|txt)$/.test(path))
    .flatMap(({ path, before = "", after = "" }) =>
      withoutNewSuppressions(before, after).found.map((comment) => oneLine(`${path}: ${comment}`, 200)),
    );
  const { shape, measurement } = run.state.head;
  const named = run.evidence.of(measurement).every(({ failures }) => failures.every(({ kind }) => kind !== "check"));
  return { shape: shapeAfter(shape, edits, named), suppressions: suppressions.slice(0, LISTED) };
}
