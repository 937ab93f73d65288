// Coverage files: lcov, Cobertura, and the formats that stacks know.
import { dirname, resolve } from "node:path";
import type { XmlElement } from "@rgrove/parse-xml";
import type { CountedFile } from "../../core/evidence.ts";
import { upTo } from "../../stacks/common/folders.ts";
import type { Stretch } from "../../stacks/coverage.ts";
import { gather } from "../../stacks/list.ts";
import { readText } from "../../system/files.ts";
import { isFile } from "../../system/glob.ts";
import { LARGEST_REPORT } from "../read/report-files.ts";
import { elementsOf, rootOf } from "../read/xml.ts";

export interface Covered {
  percent: number;
  /** The files with most to cover come first. */
  counted: CountedFile[];
}

/** Finds a file that a report names, which may be relative to one of `sources`. */
type PathOf = (file: string, sources?: string[]) => string;

function oneLineStretch(file: string, number: string, hits: string): Stretch {
  return { file, key: number, from: Number(number), to: Number(number), weight: 1, isCovered: Number(hits) > 0 };
}

function readLcov(text: string, pathOf: PathOf): Stretch[] {
  if (!/end_of_record\s*$/.test(text)) throw new Error("it is cut short");
  let file = "";
  return text.split(/\r?\n/).flatMap((line) => {
    if (line.startsWith("SF:")) file = pathOf(line.slice(3));
    const [, number, hits = ""] = /^DA:(\d+),([^,]+)/.exec(line) ?? [];
    return number ? oneLineStretch(file, number, hits) : [];
  });
}

function within(element: XmlElement, name: string): XmlElement[] {
  return elementsOf(element).flatMap((child) => (child.name === name ? [child] : within(child, name)));
}

function readCobertura(text: string, pathOf: PathOf): Stretch[] {
  const root = rootOf(text);
  if (!root || !("line-rate" in root.attributes)) throw new Error("it is XML, but not Cobertura");
  const sources = within(root, "source").map((source) => source.text.trim());
  return within(root, "class").flatMap((it) => {
    const file = pathOf(it.attributes.filename ?? "", sources);
    // A class's methods list the same lines again.
    const lines = elementsOf(it).flatMap((child) => (child.name === "lines" ? within(child, "line") : []));
    return lines.map(({ attributes: { number = "", hits = "" } }) => oneLineStretch(file, number, hits));
  });
}

function stretchesIn(path: string): Stretch[] {
  const text = readText(path, LARGEST_REPORT) ?? "";
  const pathOf: PathOf = (file, sources = []) =>
    [...sources, ...upTo("/", dirname(path))].map((folder) => resolve(folder, file)).find(isFile) ?? file;
  const own = gather(({ coverage }) => coverage?.readFile?.(text));
  if (own.length > 0) return own;
  if (/^\s*</.test(text)) return readCobertura(text, pathOf);
  if (/^SF:/m.test(text)) return readLcov(text, pathOf);
  throw new Error("it holds no coverage in a format that pawl reads, such as lcov or Cobertura");
}

function rangesOf(stretches: readonly Stretch[]): string {
  const ranges: Pick<Stretch, "from" | "to">[] = [];
  let isOpen = false;
  for (const { from, to, isCovered } of stretches.toSorted((one, other) => one.from - other.from)) {
    const last = ranges.at(-1);
    if (!isCovered && isOpen && last) last.to = Math.max(last.to, to);
    else if (!isCovered) ranges.push({ from, to });
    isOpen = !isCovered;
  }
  return ranges.map(({ from, to }) => (from === to ? from : `${from}-${to}`)).join(", ");
}

const weightOf = (stretches: readonly Stretch[]): number => stretches.reduce((sum, { weight }) => sum + weight, 0);

/** A line is covered if any of the files says so. Throws when one cannot be read. */
export function readCoverage(paths: readonly string[]): Covered {
  const files = new Map<string, Map<string, Stretch>>();
  for (const stretch of paths.flatMap(stretchesIn)) {
    const known = files.get(stretch.file) ?? new Map<string, Stretch>();
    if (!known.get(stretch.key)?.isCovered) known.set(stretch.key, stretch);
    files.set(stretch.file, known);
  }
  const rows = [...files].map(([file, known]) => {
    const all = [...known.values()];
    return { file, all, missed: weightOf(all.filter(({ isCovered }) => !isCovered)) };
  });
  const total = weightOf(rows.flatMap(({ all }) => all));
  if (total === 0) throw new Error("it lists no line of code");
  const covered = rows.reduce((rest, { missed }) => rest - missed, total);
  const counted = rows
    .toSorted((one, other) => other.missed - one.missed)
    .map(({ file, all }) => ({ file, lines: rangesOf(all) }));
  // Rounded down, so that 89.999 does not meet 90.
  return { percent: Math.floor((covered * 10_000) / total) / 100, counted };
}
