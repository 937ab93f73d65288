// The files that a tool's settings or a check's script pull in, and that are therefore part of the check.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { readText } from "../../system/files.ts";
import { isFile, isFolder } from "../glob.ts";
import { MANIFEST, TOOL_SETTINGS } from "../protection.ts";
import { CHECK_FIELDS } from "../sections.ts";
import { manifestIn } from "./packages.ts";
import { definesCheck } from "./role.ts";

const IMPORT =
  /\b(?:from|import|require)\s*\(?\s*["'](\.[^"']+)["']|^[ \t]*(?:from|import) ([\w.]+)(?: import (\w+))?/gm;
const SETTING =
  /\b(extends?|require|file|preset|runner|setupFiles\w*|global(?:Setup|Teardown)|(?:testE|e)nvironment|snapshot(?:Serializers|Resolver))["']?\s*[:=]\s*(\[[^\]]*\]|(?:- .+\s*)+|[^\s,]+)/g;
const HELPER_NAME = /(^|[^a-z])(harness|(check|test)[_-]?(helpers?|utils?|lib))([^a-z]|$)/i;
const ENDINGS = ["", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts"];
const LONGEST = 1 << 20;

function textOf(path: string): string {
  if (basename(path) !== "package.json") return statSync(path).size > LONGEST ? "" : (readText(path) ?? "");
  return JSON.stringify(Object.entries(manifestIn(dirname(path))).filter(([field]) => CHECK_FIELDS.includes(field)));
}

/** `scripts` are known to define a check whose programs run in `folders`. The code under test is left out. */
export function referencedFiles(scripts: readonly string[], folders: readonly string[], top: string): string[] {
  const found = new Set(scripts);
  const read = (path: string, isSettings: boolean): void => {
    const text = textOf(path);
    const follow = (names: string[], belongs: (file: string) => boolean, asSettings: boolean): void => {
      for (const name of names.filter((it) => !it.includes("\0"))) {
        const file = [dirname(path), top]
          .flatMap((folder) => ENDINGS.map((end) => resolve(folder, name) + end))
          .find(isFile);
        if (!file || found.has(file) || MANIFEST.test(file) || file.includes("/node_modules/") || !belongs(file))
          continue;
        found.add(file);
        read(file, asSettings);
      }
    };
    const imports = [...text.matchAll(IMPORT)].flatMap(([, js, module = "", member = ""]) =>
      js ? [js] : [module, `${module}.${member}`].map((name) => `${name.replace(/^\./, "").replaceAll(".", "/")}.py`),
    );
    const isTooling = (file: string, consumed: boolean): boolean =>
      definesCheck(file, top, { consumed, inScript: false, fed: false });
    // A script that is named after a file is trying that file out.
    const isHelper = (file: string): boolean =>
      HELPER_NAME.test(basename(file)) ||
      (isTooling(join(dirname(file), "x"), true) &&
        !parse(path).name.includes(parse(file).name) &&
        !relative(dirname(path), file).startsWith(".."));
    follow(imports, isSettings ? (file): boolean => isTooling(file, false) : isHelper, isSettings);
    if (!isSettings) return;
    for (const [, key = "", value = ""] of text.matchAll(SETTING)) {
      // To a bundler or a packager, these two name the product.
      if (/^(file|require)$/.test(key) && !/mocha|ava\.|package\.json/.test(basename(path))) continue;
      follow(value.replaceAll("<rootDir>", ".").match(/[\w./@-]+/g) ?? [], () => true, key.startsWith("extend"));
    }
  };
  for (const script of scripts)
    read(script, TOOL_SETTINGS.test(script) || /config|\.(jsonc?|ya?ml|toml)$/.test(basename(script)));
  for (const folder of new Set(folders.filter(isFolder))) {
    const names = readdirSync(folder).filter((name) => TOOL_SETTINGS.test(name) || MANIFEST.test(name));
    for (const path of names.map((name) => join(folder, name)).filter(isFile)) read(path, true);
  }
  return [...found];
}
