// The frozen files follow the product's files to their new paths.
import { posix } from "node:path";
import { literally } from "../core/text.ts";
import { foldersAbove } from "../stacks/common/folders.ts";
import { isCode } from "../stacks/files.ts";
import { codeOf, moduleOf, syntaxOf, withoutImports } from "../stacks/source.ts";
import { type Difference, frozenPartOf, isProtected } from "./edits.ts";
import { type Moves, stemOf } from "./moves.ts";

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
const WORD = /[\w-]+/g;

const withoutExtension = (path: string): string => path.slice(0, path.length - posix.extname(path).length);
const isImport = (path: string, line: string): boolean => withoutImports(path, line) !== line;

/** How code may spell a move, longest first: `pkg.old` for `pkg.new`, `pkg::old` for `pkg::new`, `pkg/old` for `pkg/new`. */
function spellings([from, to]: Move, separators: readonly string[]): Move[] {
  const [old, now] = [from.split("/"), to.split("/")];
  const shared = old.findIndex((part, index) => part !== now[index]);
  const found: Move[] = [];
  for (let cut = 0; cut <= shared; cut++) {
    for (const separator of separators) found.push([old.slice(cut).join(separator), now.slice(cut).join(separator)]);
  }
  return found.filter((pair) => pair.every((it) => it !== "" && it !== "."));
}

function relativeTo(file: string, target: string): string {
  const path = posix.relative(posix.dirname(file), target) || ".";
  return /^\.\.?(\/|$)/.test(path) ? path : `./${path}`;
}

/** A frozen file moves only where product in a folder above it has made the same move. */
function placer(moves: Moves, folders: readonly Move[]): Paths["place"] {
  const destinations = new Map<string, Set<string>>();
  for (const [from, to] of folders) destinations.set(from, (destinations.get(from) ?? new Set<string>()).add(to));
  return (path) => {
    const to = moves.get(path);
    if (!to) return path;
    const wentAlong = foldersAbove(path).some((old) =>
      foldersAbove(to).some(
        (now) =>
          destinations.get(old)?.has(now) &&
          posix.relative(old, posix.dirname(path)) === posix.relative(now, posix.dirname(to)),
      ),
    );
    return wentAlong ? posix.join(posix.dirname(to), posix.basename(path)) : path;
  };
}

/** Returns what a relative path has become, in the form that the attempt itself writes: with an extension or without. */
function retargeter(moved: readonly Move[], written: string): (target: string) => string | undefined {
  const byName = new Map<string, Move>();
  for (const move of moved.toReversed()) {
    for (const name of [move[0], withoutExtension(move[0]), moduleOf(move[0])]) byName.set(name, move);
  }
  const endings = new Set(written.match(/(?<=\/)[^/"'`\n]+(?=["'`])/g));
  return (target) => {
    const move = byName.get(target) ?? (isCode(target) ? byName.get(withoutExtension(target)) : undefined);
    if (!move) return undefined;
    const [from, to] = move;
    const extension = posix.extname(target);
    const bare = target === moduleOf(from) ? moduleOf(to) : withoutExtension(to);
    const forms = extension
      ? [withoutExtension(to) + extension, to, bare]
      : [bare, to, bare + (syntaxOf(to)?.importedAs ?? "")];
    return forms.find((form) => endings.has(posix.basename(form))) ?? (extension ? to : bare);
  };
}

const folderMoves = (moved: readonly Move[]): Move[] => {
  const pairs = moved.map(([from, to]): Move => [posix.dirname(from), posix.dirname(to)]);
  return [...new Map(pairs.filter(([from, to]) => from !== to).map((pair) => [pair.join("\0"), pair])).values()];
};

/** From each way of spelling a moved file, module or folder to its new spelling, if the attempt writes that. */
function spellingsOf(moved: readonly Move[], written: string): Map<string, string> {
  const modules = moved.filter(([from]) => isCode(from)).map(([from, to]): Move => [moduleOf(from), moduleOf(to)]);
  const words = new Set(written.match(WORD));
  const spelled = [
    ...moved.flatMap((move) => spellings(move, ["/"])),
    ...[...modules, ...folderMoves(moved)].flatMap((move) => spellings(move, [".", "::", "/"])),
  ].filter(([, now]) => now.match(WORD)?.every((word) => words.has(word)) && written.includes(now));
  return new Map(spelled.toReversed());
}

/**
 * Whether a word on its own, such as `calc`, stands for the module of that name. It does not in "Ask calc", nor where
 * the file chose it, as in `import * as calc from "./calc.js"`.
 */
function moduleWords(path: string, text: string): (word: string, line: string, offset: number) => boolean {
  const importing = text.split("\n").filter((line) => line.search(RELATIVE) >= 0 && isImport(path, line));
  const chosen = new Set(importing.flatMap((line) => codeOf(path, line).match(WORD) ?? []));
  return (word, line, offset) => {
    if (codeOf(path, line)[offset] !== " ") return !chosen.has(word);
    const [before, after] = [line.slice(0, offset), line.slice(offset + word.length)];
    return isImport(path, line) || /[/\\]$/.test(before) || /^([/\\]|(\.|::?)\w)/.test(after);
  };
}

/** Finds the old spellings in a frozen text, and says what each has become. */
function respeller(
  { edits, atStart }: Difference,
  moved: readonly Move[],
  written: string,
): { spelling: RegExp; respell: (found: string) => string | undefined } {
  const replacements = spellingsOf(moved, written);
  const longestFirst = [...replacements.keys()].sort((a, b) => b.length - a.length).map(literally);
  const spelling = new RegExp(`(?<![\\w-])(?:${longestFirst.join("|") || "(?!)"})(?![\\w-])`, "g");
  const movedFromTheStart = moved.filter(([from]) => atStart.has(from));
  if (movedFromTheStart.length === moved.length) return { spelling, respell: (found) => replacements.get(found) };

  // A `5` that the tests held at the start did not stand for a `5.js` that an agent wrote later.
  const startTexts = edits.flatMap((edit) => (frozenPartOf(edit) && atStart.get(edit.path)) || []);
  const older = new Set(startTexts.flatMap((text) => text.match(spelling) ?? []));
  const ofTheStart = spellingsOf(movedFromTheStart, written);
  return { spelling, respell: (found) => (older.has(found) ? ofTheStart : replacements).get(found) };
}

/** A title may name a file by its path, its name or its stem. */
function retitler(moved: readonly Move[]): Paths["retitle"] {
  const names = new Map<string, string>();
  for (const [from, to] of moved) {
    names.set(from, to);
    names.set(posix.basename(from), posix.basename(to));
    names.set(stemOf(from), stemOf(to));
  }
  return (title) => title.replaceAll(/[\w./-]*\w/g, (word) => names.get(word) ?? word);
}

export function pathsOf(difference: Difference): Paths {
  const { edits, moves } = difference;
  const product = new Set(edits.filter((edit) => !isProtected(edit)).map(({ path }) => path));
  const moved = [...moves].filter(([from]) => product.has(from));
  if (moved.length === 0) return { place: (path) => path, follow: (_, text) => text, retitle: (title) => title };

  const written = edits.flatMap((edit) => edit.now ?? []).join("\n");
  const writtenLines = new Set(written.split("\n").map((line) => line.trim()));
  const place = placer(moves, folderMoves(moved));
  const retarget = retargeter(moved, written);
  const { spelling, respell } = respeller(difference, moved, written);
  const anySpelling = new RegExp(`${RELATIVE.source}|${spelling.source}`, "g");

  const follow = (path: string, text: string, at: string): string => {
    const standsForModule = moduleWords(path, text);
    const followLine = (line: string): string =>
      line.replaceAll(anySpelling, (found, quote: string | undefined, relative: string, offset: number) => {
        if (quote) {
          const target = posix.join(posix.dirname(path), relative).replace(/\/$/, "");
          const now = retarget(target) ?? place(target);
          return now === target && at === path ? found : quote + relativeTo(at, now) + quote;
        }
        const now = respell(found);
        if (now === undefined || writtenLines.has(line.trim())) return found;
        if (/^[\w-]+$/.test(found) && !standsForModule(found, line, offset)) return found;
        // In `"m/calc"` the word is a folder, and in `calc.Add` it is a name.
        const isName =
          now.includes("/") && !found.includes("/") && /^\.[A-Za-z_]/.test(line.slice(offset + found.length));
        return isName ? found : now;
      });
    return text.split("\n").map(followLine).join("\n");
  };
  return { place, follow, retitle: retitler(moved) };
}
