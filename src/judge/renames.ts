// Names of the product that an attempt has replaced token for token, and that the frozen files therefore follow.
import { posix } from "node:path";
import { addTo, groupBy } from "../core/lists.ts";
import { isCode } from "../stacks/files.ts";
import { codeOf, isKeyword } from "../stacks/source.ts";
import { type Difference, type Edit, frozenPartOf, isProtected } from "./edits.ts";

/** From the old name to the new. */
export type Renames = ReadonlyMap<string, string>;

/** `calc_test` holds the name `calc`, as a package of tests is named after the one that it tries out. */
const NAME = /(?<![\p{L}\p{N}_$])[\p{L}_$][\p{L}\p{N}_$]*?(?=(?:_test)?(?![\p{L}\p{N}_$]))/gu;
/** A name in a string counts only as the end of a dotted path, as in `patch("shop.total")`. */
const DOTTED = /(?<=["'][\w.]+\.)\w+(?=["'.])/g;

/** How many lines of one shape are compared with an old line. */
const MOST_ALIKE = 200;

export const namesIn = (text: string): string[] => text.match(NAME) ?? [];
const linesOf = (path: string, text = ""): string[] =>
  codeOf(path, text)
    .split("\n")
    .map((line) => line.trim().replaceAll(/\s+/g, " "));
const skeletonOf = (line: string): string => line.replaceAll(NAME, "_").replaceAll(/[\s;"'`]/g, "");

export function renamed(text: string, renames: Renames): string {
  return renames.size > 0 ? text.replaceAll(NAME, (name) => renames.get(name) ?? name) : text;
}

interface Line {
  text: string;
  /** The file that it is in, or that its file has become. */
  file: string;
}

/** The lines of code that these edits took out, and those that they put in. */
function changedLines(edits: readonly Edit[], moves: Difference["moves"]): { gone: Line[]; come: Line[] } {
  const only = (file: string, mine: string[], theirs: string[]): Line[] => {
    const shared = new Set(theirs);
    return [...new Set(mine)].filter((text) => !shared.has(text)).map((text) => ({ text, file }));
  };
  const sides = edits.map(({ path, old, now }) => ({ path, old: linesOf(path, old), now: linesOf(path, now) }));
  return {
    gone: sides.flatMap(({ path, old, now }) => only(moves.get(path) ?? path, old, now)),
    come: sides.flatMap(({ path, old, now }) => only(path, now, old)),
  };
}

/** Two files may have lines of one form, so a line is looked for in its own file first. */
const formsOf = ({ text, file }: Line): string[] => [`${file}\0${skeletonOf(text)}`, skeletonOf(text)];

/** The names on each of the lines, under both of its forms. */
function byForm(lines: readonly Line[]): Map<string, string[][]> {
  const index = new Map<string, string[][]>();
  for (const line of lines) {
    const forms = formsOf(line).filter((form) => (index.get(form)?.length ?? 0) < MOST_ALIKE);
    for (const form of forms) addTo(index, form, namesIn(line.text));
  }
  return index;
}

/** For each of the names, what stands in its place on the new lines that are otherwise most like its old ones. */
function replacements(names: ReadonlySet<string>, { gone, come }: { gone: Line[]; come: Line[] }): Map<string, string> {
  const newLines = byForm(come);
  const oldNames = new Set(gone.flatMap(({ text }) => namesIn(text)));
  /** How many of a line's names differ in a way that no rename explains. */
  const misfits = (old: string[], now: string[]): number =>
    old.filter((name, at) => name !== now[at] && (!names.has(name) || oldNames.has(now[at] ?? ""))).length;

  /** An old line has one vote, which its likeliest successors share. It counts for less the worse they fit. */
  const successorsOf = (line: Line, old: string[]): { successors: string[][]; weight: number } => {
    const fitting = (form: string): string[][] =>
      newLines.get(form)?.filter((now) => misfits(old, now) <= old.length / 2) ?? [];
    const rivals =
      formsOf(line)
        .map(fitting)
        .find((lines) => lines.length > 0) ?? [];
    const fewest = Math.min(...rivals.map((now) => misfits(old, now)));
    const successors = rivals.filter((now) => misfits(old, now) === fewest);
    return { successors, weight: 1 / successors.length / (1 + fewest) };
  };

  const votes = new Map<string, Map<string, number>>();
  const vote = (from: string, to: string, weight: number): void => {
    if (!names.has(from) || to === from) return;
    const tally = votes.get(from) ?? new Map<string, number>();
    tally.set(to, (tally.get(to) ?? 0) + weight);
    votes.set(from, tally);
  };
  for (const line of gone) {
    const old = namesIn(line.text);
    if (!old.some((name) => names.has(name))) continue;
    const { successors, weight } = successorsOf(line, old);
    for (const now of successors) for (const [at, from] of old.entries()) vote(from, now[at] ?? from, weight);
  }
  return new Map([...votes].map(([from, tally]) => [from, winnerOf(tally)]));
}

function winnerOf(tally: ReadonlyMap<string, number>): string {
  const [name] = [...tally].reduce((best, next) => (next[1] > best[1] ? next : best));
  return name;
}

/** The renames that the text of the edits suggests. Only `confirmedRenames` can tell that they are. */
export function findRenames({ edits, moves }: Difference): Renames {
  const product = edits.filter((edit) => !isProtected(edit) && isCode(edit.path));
  const inProduct = changedLines(product, moves);
  const frozenTexts = edits.map((edit) => ({ path: edit.path, text: frozenPartOf(edit) }));
  const mentioned = new Set(
    frozenTexts.flatMap(({ path, text }) => [...namesIn(codeOf(path, text)), ...(text.match(DOTTED) ?? [])]),
  );
  const names = new Set(inProduct.gone.flatMap(({ text }) => namesIn(text)).filter((name) => mentioned.has(name)));
  const found = replacements(names, changedLines(edits, moves));

  const oldLines = new Set(product.flatMap(({ path, old }) => linesOf(path, old)).map((line) => renamed(line, found)));
  const newLines = inProduct.come.map(({ text }) => text).filter((line) => !oldLines.has(renamed(line, found)));
  // `items.add(x)` calls something else of that name. Any other new use may be the old thing, still there.
  const stillThere = new Set(newLines.flatMap((line) => namesIn(line.replaceAll(/(\.|::)\w+(?=\()/g, ""))));
  const inNewProduct = new Set(product.flatMap(({ path, now = "" }) => namesIn(codeOf(path, now))));
  // In a test that has a `noop` of its own, renaming its `check` to `noop` would silence it.
  const bareNames = frozenTexts.map(
    ({ path, text }) => new Set(namesIn(codeOf(path, text).replaceAll(/(\.|::)\w+/g, ""))),
  );
  const collides = (from: string, to: string): boolean => bareNames.some((bare) => bare.has(from) && bare.has(to));
  const oneOfEachLanguage = [...new Map(product.map(({ path }) => [posix.extname(path), path])).values()];
  const isWord = (name: string): boolean => oneOfEachLanguage.some((path) => isKeyword(path, name));
  return new Map(
    [...found].filter(
      ([from, to]) =>
        !stillThere.has(from) && inNewProduct.has(to) && !isWord(from) && !isWord(to) && !collides(from, to),
    ),
  );
}

/**
 * Returns what makes the renames in the old text of one of the edits. Where the attempt kept a line but for the
 * renames, they are made where it made them, so `json.loads` stays when the product's own `loads` is renamed.
 */
export function renamerFor(
  edits: readonly Edit[],
  renames: Renames,
  spell = (to: string): string => to,
): (edit: Edit, text: string) => string {
  if (renames.size === 0) return (_, text) => text;
  const keyOf = (line: string): string => renamed(line.trim(), renames);
  const index = (texts: readonly (string | undefined)[]): Map<string, string[]> => {
    const lines = texts.flatMap((text = "") => text.split("\n"));
    return groupBy(lines, keyOf);
  };
  const anywhere = index(edits.map(({ now }) => now));
  const qualified = new Set(edits.flatMap(({ path, now = "" }) => codeOf(path, now).match(/\w+(\.|::)\w+/g) ?? []));

  return ({ now }, text) => {
    const own = index([now]);
    const renameLine = (line: string): string => {
      if (keyOf(line) === line.trim()) return line;
      const counterpart = own.get(keyOf(line))?.shift() ?? anywhere.get(keyOf(line))?.[0];
      const theirs = counterpart === undefined ? undefined : namesIn(counterpart);
      let position = 0;
      return line.replaceAll(NAME, (name, offset: number) => {
        const [to, stands] = [renames.get(name), theirs?.[position++]];
        if (to === undefined) return name;
        const qualifier = /\w+(\.|::)$/.exec(line.slice(0, offset))?.[0];
        const isRenamed = theirs ? stands === to : !(qualifier && qualified.has(qualifier + name));
        return isRenamed ? spell(to) : name;
      });
    };
    return text.split("\n").map(renameLine).join("\n");
  };
}
