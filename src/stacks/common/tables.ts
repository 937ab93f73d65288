// TOML and INI manifests, of which some tables define checks.
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import type { Manifest } from "../stack.ts";
import { addDropped, canonical, type Table, tableOf } from "./data.ts";
import { anyOf } from "./patterns.ts";

const TOML_HEADER = /^(?=[ \t]*\[\[?[ \t]*[\w"'][^\]\n,]*\]\]?\s*(?:#.*)?$)/m;
const INI_HEADER = /^(?=[^\S\r\n]*\[.+\])/m;

interface Section {
  name: string;
  /** With its header. */
  text: string;
}

/** Matches the dotted name of one of these tables, or of anything within it: `tool.poe.tasks`, but not `tool.poetry`. */
export function tablesNamed(...names: RegExp[]): RegExp {
  return new RegExp(`^(?:${anyOf(...names).source})(?=$|[.:])`);
}

function sectionsOf(text: string, header: RegExp): Section[] {
  return text.split(header).map((section) => ({
    name: /^\s*\[+([^\]]*)/.exec(section)?.[1]?.replaceAll(/["'\s]/g, "") ?? "",
    text: section,
  }));
}

/** `now` with the sections that `names` matches taken from `frozen`. */
function withFrozenSections(frozen: string, now: string, header: RegExp, names: RegExp): string {
  const others = sectionsOf(now, header).filter(({ name }) => !names.test(name));
  const restored = sectionsOf(frozen, header).filter(({ name }) => names.test(name));
  return [...others, ...restored]
    .map(({ text }) => `${text.trim()}\n`)
    .join("\n")
    .trimStart();
}

function parseToml(text: string): Table | undefined {
  try {
    return parse(text.replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}

/** Settings can also be given as dotted keys or inline tables, which only a parser sees. */
function tomlSettings(text: string, checkTables: RegExp): Table | undefined {
  const within = (value: unknown, path: string): [string, unknown][] =>
    checkTables.test(path)
      ? [[path, value]]
      : Object.entries(tableOf(value)).flatMap(([key, inner]) => within(inner, path ? `${path}.${key}` : key));
  const data = parseToml(text);
  return data && Object.fromEntries(within(data, ""));
}

export interface TomlLayout {
  name: string;
  checkTables: RegExp;
  /** Places that list dependencies. One that moves between the places of one group is not dropped. */
  dependencies: string[][];
  nameOf?: (written: string) => string | undefined;
  /** The other places that the set-up reads. */
  installed: string[];
}

export function tomlManifest({ name, checkTables, dependencies, nameOf, installed }: TomlLayout): Manifest {
  return {
    name,
    withFrozenSettings(frozen = "", now, ownSettings) {
      const wanted = ownSettings ? undefined : tomlSettings(frozen, checkTables);
      const fits = (text: string): boolean => isDeepStrictEqual(tomlSettings(text, checkTables), wanted);
      if (!wanted || fits(now)) return now;
      const mended = withFrozenSections(frozen, now, TOML_HEADER, checkTables);
      return fits(mended) ? mended : frozen;
    },
    withFrozenDependencies(frozenText, nowText) {
      const [frozen, now] = [parseToml(frozenText), parseToml(nowText)];
      if (!frozen || !now) return nowText;
      const added = dependencies.map((places) => addDropped(frozen, now, places, nameOf));
      return added.includes(true) ? `${stringify(now).trimEnd()}\n` : nowText;
    },
    dependenciesOf(text) {
      const data = parseToml(text);
      return data ? canonical(data, [...dependencies.flat(), ...installed]) : text;
    },
  };
}

/** Each setting of a section on one line, sorted. An indented line continues the setting above it. */
function iniSettings({ text }: Section): string[] {
  const lines = text.split(/\r?\n/).filter((line) => !/^\s*([#;]|$)/.test(line));
  const settings = lines.join("\n").split(/\n(?=\S)/);
  const spelled = (setting: string): string => setting.replace(/[ \t]*[=:][ \t]*/, "=").replaceAll(/\s*\n\s*/g, "\n");
  return settings.map((setting) => spelled(setting.trim())).sort();
}

/** The sections that `names` matches, as a text that depends on neither comments, spacing nor order. */
function iniMeaning(text: string, names: RegExp): string {
  const sections = sectionsOf(text, INI_HEADER).filter(({ name }) => names.test(name));
  // Of two sections with wildcards that fit one module, the later wins.
  const rank = ({ name }: Section): string => (name.includes("*") ? "" : name);
  return JSON.stringify(sections.sort((a, b) => rank(a).localeCompare(rank(b))).map(iniSettings));
}

export function iniManifest(name: string, checkSections: RegExp, installedSections: RegExp): Manifest {
  return {
    name,
    withFrozenSettings(frozen = "", now, ownSettings) {
      const isSame = iniMeaning(frozen, checkSections) === iniMeaning(now, checkSections);
      return ownSettings || isSame ? now : withFrozenSections(frozen, now, INI_HEADER, checkSections);
    },
    dependenciesOf: (text) => iniMeaning(text, installedSections),
  };
}
