// The files that a tool's settings or a check's script pull in, and that are therefore part of the check.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { anyOf, inTurn } from "../../stacks/common/patterns.ts";
import { isInstalled, isManifest, isToolSettings } from "../../stacks/files.ts";
import { gather } from "../../stacks/list.ts";
import { readText } from "../../system/files.ts";
import { isFile, isFolder } from "../../system/glob.ts";
import { definesCheck } from "./role.ts";

const REFERENCES = gather(({ commands }) => commands?.references);
export const ENDINGS = ["", ...REFERENCES.flatMap(({ endings = [] }) => endings)];
/** A list in brackets, a list of dashes, or one word. */
const VALUE = /["']?\s*[:=]\s*(?<value>\[[^\]]*\]|(?:- .+\s*)+|[^\s,]+)/;
const HELPER_NAME = /(^|[^a-z])(harness|(check|test)[_-]?(helpers?|utils?|lib))([^a-z]|$)/i;
const LONGEST = 1 << 20;

interface Reference {
  name: string;
  /** Whether the file that the name leads to is part of the check. */
  belongs: (file: string) => boolean;
  isSettings: boolean;
}

function textOf(path: string): string {
  const [settings] = REFERENCES.flatMap((it) => it.settingsIn?.(path) ?? []);
  return settings ?? (statSync(path).size > LONGEST ? "" : (readText(path) ?? ""));
}

/** The files that settings name: others that they extend, set-up files, presets. */
function namedInSettings(path: string, text: string): Reference[] {
  const keys = anyOf(/(?<extended>extends?)/, ...REFERENCES.flatMap((it) => it.fileSettings?.(path) ?? []));
  const settings = [...text.matchAll(new RegExp(inTurn(/\b/, keys, VALUE), "g"))];
  return settings.flatMap(({ groups: { extended, value = "" } = {} }) => {
    // A placeholder such as <rootDir> stands for the project's folder.
    const names = value.replaceAll(/<\w+>/g, ".").match(/[\w./@-]+/g) ?? [];
    return names.map((name) => ({ name, belongs: () => true, isSettings: extended !== undefined }));
  });
}

function referencesIn(path: string, isSettings: boolean, top: string): Reference[] {
  const isTooling = (file: string, consumed = false): boolean =>
    definesCheck(file, top, { consumed, inScript: false, fed: false });
  const isHelper = (file: string): boolean => {
    const isAmongTools = isTooling(join(dirname(file), "x"), true) && !relative(dirname(path), file).startsWith("..");
    // A script that is named after a file is trying that file out.
    const isTriedOut = parse(path).name.includes(parse(file).name);
    return HELPER_NAME.test(basename(file)) || (isAmongTools && !isTriedOut);
  };
  const text = textOf(path);
  const names = REFERENCES.flatMap((it) => it.importsIn(text));
  const imported = names.map((name) => ({ name, belongs: isSettings ? isTooling : isHelper, isSettings }));
  return isSettings ? [...imported, ...namedInSettings(path, text)] : imported;
}

function fileNamed(name: string, folders: readonly string[]): string | undefined {
  if (name.includes("\0")) return undefined;
  return folders.flatMap((folder) => ENDINGS.map((end) => resolve(folder, name) + end)).find(isFile);
}

/** `scripts` are known to define a check whose programs run in `folders`. The code under test is left out. */
export function referencedFiles(scripts: readonly string[], folders: readonly string[], top: string): string[] {
  const found = new Set(scripts);
  const read = (path: string, asSettings: boolean): void => {
    for (const { name, belongs, isSettings } of referencesIn(path, asSettings, top)) {
      const file = fileNamed(name, [dirname(path), top]);
      if (!file || found.has(file) || isManifest(file) || isInstalled(relative(top, file)) || !belongs(file)) continue;
      found.add(file);
      read(file, isSettings);
    }
  };
  for (const script of scripts)
    read(script, isToolSettings(script) || /config|\.(jsonc?|ya?ml|toml)$/.test(basename(script)));
  for (const folder of new Set(folders.filter(isFolder))) {
    const names = readdirSync(folder).filter((name) => isToolSettings(name) || isManifest(name));
    for (const path of names.map((name) => join(folder, name)).filter(isFile)) read(path, true);
  }
  return [...found];
}
