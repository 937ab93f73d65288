// What landed freely, and a reviewer should still look at.
import type { Judged } from "../core/attempt-record.ts";
import { keyOf } from "../core/test-id.ts";
import { oneLine } from "../core/text.ts";
import { isCode } from "../stacks/files.ts";
import { withFrozenSettings } from "../stacks/manifests.ts";
import { newSuppressions } from "../stacks/suppressions.ts";
import { type Edit, editsTests, originsOf } from "./edits.ts";
import type { AgainstFrozen } from "./frozen.ts";
import type { Case } from "./lab.ts";
import { renamed } from "./renames.ts";

export type Listed = Required<
  Pick<Judged, "editedTests" | "changedSettings" | "renames" | "lostTests" | "suppressions">
>;

/** Past this many files, a change is not searched for suppressions. */
const MOST_READ = 2000;

function changesSettings({ role, path, old, now, inNewPackage }: Edit): boolean {
  if (role !== "manifest") return role === "definition";
  return now === undefined || withFrozenSettings(path, old, now, inNewPackage) !== now;
}

/** `recent` is how the attempt differs from the branch. */
export async function listFor(
  { lab, grounds }: Case,
  recent: readonly Edit[],
  all: readonly AgainstFrozen[],
  loosened: readonly string[],
): Promise<Listed> {
  const wanted = recent.filter(({ role, path }) => role !== "product" || isCode(path));
  const edits = [...(await lab.texts(wanted.slice(0, MOST_READ))), ...wanted.slice(MOST_READ)];
  const origins = originsOf(edits);
  const renames = new Map(all.flatMap(({ reference }) => [...reference.renames]));
  const suppressions = edits.flatMap(({ path, old, now = "" }) => {
    const before = renamed(origins.get(path)?.old ?? old ?? "", renames);
    return newSuppressions(path, before, renamed(now, renames)).map((it) => `${path}: ${it}`);
  });
  const existing = edits.filter((edit) => edit.before && editsTests(edit)).map(({ path }) => path);
  // A file that is not frozen is one that this run's workers wrote.
  const frozen = await lab.read(grounds.frozen.at(-1)?.tree ?? grounds.start.tree, existing);
  const lost = all.flatMap(({ comparisons }) => comparisons.flatMap(({ gone, released }) => [...gone, ...released]));
  return {
    editedTests: existing.filter((_, index) => frozen[index] !== undefined),
    changedSettings: edits.filter(changesSettings).map(({ path }) => path),
    renames: [...renames].map(([from, to]) => `${from} to ${to}`),
    lostTests: [...new Set(lost.map(keyOf))],
    suppressions: [...suppressions, ...loosened].map((line) => oneLine(line, 200)),
  };
}
