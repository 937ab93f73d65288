// The frozen files follow the product's files to their new paths.
import { posix } from "node:path";
import { literally } from "../core/text.ts";
import { isCode } from "../stacks/files.ts";
import { type Difference, isProtected } from "./edits.ts";
import { stemOf } from "./moves.ts";

export interface Paths {
  /** Where a frozen file belongs: beside the product that it has moved with, or else where it was. */
  place(path: string): string;
  /** The frozen text of a file that now lies at `place`, with the product's new paths in it. */
  follow(path: string, text: string, place: string): string;
  /** The title of a test that is named after one of the product's files. */
  retitle(title: string): string;
}

type Move = [from: string, to: string];

const RELATIVE = /(["'`])(\.{1,2}(?:\/[^"'`\n]*)?)\1/g;

const withoutExtension = (path: string): string => path.slice(0, path.length - posix.extname(path).length);
/** A folder's main file goes by the folder's name. */
const moduleOf = (path: string): string => withoutExtension(path).replace(/\/(index|__init__|mod)$/, "");
const isUnder = (folder: string, path: string): boolean => folder === "." || path.startsWith(`${folder}/`);

/** How code may spell a move, longest first: `pkg.old` for `pkg.new`, `pkg::old` for `pkg::new`, `pkg/old` for `pkg/new`. */
function spellings([from, to]: Move, separators: readonly string[]): Move[] {
  const [old, now] = [from.split("/"), to.split("/")];
  const shared = old.findIndex((part, index) => part !== now[index]);
  return Array.from({ length: shared + 1 }, (_, cut) =>
    separators.map((separator): Move => [old.slice(cut).join(separator), now.slice(cut).join(separator)]),
  )
    .flat()
    .filter((pair) => pair.every((it) => it !== "" && it !== "."));
}

function relativeTo(file: string, target: string): string {
  const path = posix.relative(posix.dirname(file), target) || ".";
  return /^\.\.?(\/|$)/.test(path) ? path : `./${path}`;
}

export function pathsOf({ edits, moves }: Difference): Paths {
  const product = new Set(edits.filter((edit) => !isProtected(edit)).map(({ path }) => path));
  const moved = [...moves].filter(([from]) => product.has(from));
  if (moved.length === 0) return { place: (path) => path, follow: (_, text) => text, retitle: (title) => title };

  const pairs = moved.map(([from, to]): Move => [posix.dirname(from), posix.dirname(to)]);
  const folders = [
    ...new Map(pairs.filter(([from, to]) => from !== to).map((pair) => [pair.join("\0"), pair])).values(),
  ];
  const written = edits.flatMap((edit) => edit.now ?? []).join("\n");
  const writtenLines = new Set(written.split("\n").map((line) => line.trim()));

  const place = (path: string): string => {
    const to = moves.get(path);
    const wentAlong =
      to &&
      folders.some(
        ([old, now]) =>
          isUnder(old, path) &&
          isUnder(now, to) &&
          posix.relative(old, posix.dirname(path)) === posix.relative(now, posix.dirname(to)),
      );
    return wentAlong ? posix.join(posix.dirname(to), posix.basename(path)) : path;
  };

  /** What a relative path has become, in the form that the attempt itself writes: with an extension or without. */
  const targetOf = (target: string): string => {
    const extension = posix.extname(target);
    const move =
      moved.find(([from]) => [from, withoutExtension(from), moduleOf(from)].includes(target)) ??
      moved.find(([from]) => isCode(target) && withoutExtension(from) === withoutExtension(target));
    if (!move) return place(target);
    const [from, to] = move;
    const bare = target === moduleOf(from) ? moduleOf(to) : withoutExtension(to);
    const forms = extension ? [withoutExtension(to) + extension, to, bare] : [bare, to, `${bare}.js`];
    return (
      forms.find((form) => new RegExp(`/${literally(posix.basename(form))}["'\`]`).test(written)) ??
      (extension ? to : bare)
    );
  };

  const modules = moved.filter(([from]) => isCode(from)).map(([from, to]): Move => [moduleOf(from), moduleOf(to)]);
  const spelled = [
    ...moved.flatMap((move) => spellings(move, ["/"])),
    ...[...modules, ...folders].flatMap((move) => spellings(move, [".", "::", "/"])),
  ].filter(([, now]) => written.includes(now));
  const replacements = new Map(spelled.toReversed());
  const longestFirst = [...replacements.keys()].sort((a, b) => b.length - a.length).map(literally);
  const anySpelling = new RegExp(
    `${RELATIVE.source}|(?<![\\w-])(?:${longestFirst.join("|") || "(?!)"})(?![\\w-])`,
    "g",
  );

  const follow = (path: string, text: string, at: string): string => {
    const followLine = (line: string): string =>
      line.replaceAll(anySpelling, (found, quote: string | undefined, relative: string, offset: number) => {
        if (quote) {
          const target = posix.join(posix.dirname(path), relative).replace(/\/$/, "");
          const now = targetOf(target);
          return now === target && at === path ? found : quote + relativeTo(at, now) + quote;
        }
        const now = replacements.get(found) ?? found;
        // In `"m/calc"` the word is a folder, and in `calc.Add` it is a name.
        const isName =
          now.includes("/") && !found.includes("/") && /^\.[A-Za-z_]/.test(line.slice(offset + found.length));
        return isName || writtenLines.has(line.trim()) ? found : now;
      });
    return text.split("\n").map(followLine).join("\n");
  };
  const names = new Map(
    moved.flatMap((move) => [move, ...[posix.basename, stemOf].map((part): Move => [part(move[0]), part(move[1])])]),
  );
  const retitle = (title: string): string => title.replaceAll(/[\w./-]*\w/g, (word) => names.get(word) ?? word);
  return { place, follow, retitle };
}
