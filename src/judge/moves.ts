// Which new file takes the place of a deleted one.
import { posix } from "node:path";
import type { Change } from "../git/repository.ts";
import { isCode } from "../stacks/files.ts";
import type { Texts } from "./lab.ts";

/** From the old path to the new. */
export type Moves = ReadonlyMap<string, string>;

type File = Change & Texts & { role: string };

const LEAST_LIKENESS = 0.25;
/** Past this, a file is followed only if it keeps its content or its name. */
const MOST_PAIRS = 100_000;
const MOST_NAMESAKES = 50;

export const stemOf = (path: string): string => posix.parse(path).name;

const wordsOf = (text = ""): Set<string> => new Set(text.match(/\w+/g));

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / (a.size + b.size - shared || 1);
}

export function findMoves(edits: readonly File[]): Moves {
  const deleted = edits.filter(({ after }) => !after);
  const added = edits.filter(({ before }) => !before);
  const words = new Map([...deleted, ...added].map((it) => [it, wordsOf(it.old ?? it.now)]));
  const keysOf = ({ path, before, after }: File): string[] => [
    stemOf(path),
    // Hundreds of files may be called `index`.
    `${posix.basename(posix.dirname(path))}/${stemOf(path)}`,
    (before ?? after)?.oid ?? "",
  ];
  const byKey = new Map<string, File[]>();
  for (const file of added)
    for (const key of keysOf(file)) byKey.set(key, [...(byKey.get(key)?.slice(0, MOST_NAMESAKES) ?? []), file]);

  const likeness = (from: File, to: File): number => {
    const sameName = stemOf(from.path) === stemOf(to.path);
    const place = sameName ? 0.5 + overlap(wordsOf(from.path), wordsOf(to.path)) / 10 : 0;
    if (from.before?.oid === to.after?.oid) return 2 + place;
    if (!sameName && !(isCode(from.path) && isCode(to.path))) return 0;
    return overlap(words.get(from) ?? new Set(), words.get(to) ?? new Set()) + place;
  };
  const rivals = (file: File): File[] =>
    deleted.length * added.length <= MOST_PAIRS ? added : keysOf(file).flatMap((key) => byKey.get(key) ?? []);
  const pairs = deleted
    .flatMap((from) =>
      rivals(from)
        .filter(({ role }) => role === from.role)
        .map((to) => ({ from, to, score: likeness(from, to) })),
    )
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score);

  const moves = new Map<string, string>();
  const taken = new Set<string>();
  for (const { from, to } of pairs) {
    if (moves.has(from.path) || taken.has(to.path)) continue;
    moves.set(from.path, to.path);
    taken.add(to.path);
  }
  return moves;
}
