// Which files a report means. One tool leaves off the folder that all its files share, and another adds a package name.
import { posix } from "node:path";
import { groupBy } from "../core/lists.ts";

interface Reading {
  path: string;
  /** What the report has added to the start of the path (`+example.com/m/`), or left off it (`-src/`). */
  shift: string;
}

function readingOf(name: string, path: string): Reading[] {
  if (`/${path}`.endsWith(`/${name}`)) return [{ path, shift: `-${path.slice(0, -name.length)}` }];
  return name.endsWith(`/${path}`) ? [{ path, shift: `+${name.slice(0, -path.length)}` }] : [];
}

/** From each name to its path. The shift that fits most names wins, then the shortest. A name in doubt is left out. */
export function pathsNamedBy(names: readonly string[], paths: readonly string[]): Map<string, string> {
  const byFileName = groupBy(paths, (path) => posix.basename(path));
  const readingsOf = (name: string): Reading[] =>
    (byFileName.get(posix.basename(name)) ?? []).flatMap((path) => readingOf(name, path));
  const byShift = groupBy(names.flatMap(readingsOf), ({ shift }) => shift);
  const votesFor = ({ shift }: Reading): number => byShift.get(shift)?.length ?? 0;
  const depthOf = ({ shift }: Reading): number => shift.split("/").length;
  const likeliestFirst = (a: Reading, b: Reading): number => votesFor(b) - votesFor(a) || depthOf(a) - depthOf(b);

  const meant = new Map<string, string>();
  for (const name of names) {
    const [best, next] = readingsOf(name).sort(likeliestFirst);
    if (best && (!next || likeliestFirst(best, next) < 0)) meant.set(name, best.path);
  }
  return meant;
}
