// Files of which only a part is protected. Each function returns `now` with that part as it was in `old`.
import { isDeepStrictEqual } from "node:util";
import picomatch from "picomatch";

type Json = Record<string, unknown>;

export const CHECK_FIELDS =
  "jest vitest mocha ava tap c8 nyc xo babel eslintConfig eslintIgnore prettier config wireit packageManager".split(
    " ",
  );
const DEPENDENCY_FIELDS = [
  "dependencies",
  "devDependencies",
  "optionalDependencies",
  "overrides",
  "resolutions",
  "bin",
];
const LIFECYCLE = /^(pre|post)?(install|prepare|dependencies)$|^prepublish$/;
/** A package or `bin` of one of these names is run in place of the real program. */
const TOOL =
  /^(node|np[mx]|pnpm|yarn|(ba)?sh|git|tsc|typescript|vitest|jest|mocha|ava|tap|tsx|eslint|oxlint|prettier|biome|chai|expect|@(vitest|jest)\/.+)$/;
const STAND_IN = /^(file:|link:|portal:|workspace:|npm:|patch:|git|https?:|[./]|~\/)|^[\w-]+\/|\.(tgz|tar|gz)$/;
const CHECK_TABLE = new RegExp(
  [
    String.raw`^tool[.:](pytest|ruff|mypy|pyright|coverage|tox|pylint|black|isort|poe|hatch\.envs|pdm\.scripts)`,
    String.raw`^(project\.entry-points|tool\.poetry\.plugins)\.pytest11|^(mypy|flake8|coverage:|DEFAULT$)`,
    String.raw`^(workspace\.)?lints|^profile\.(test|dev\.(.+\.)?(debug-assertions|overflow-checks))`,
    String.raw`^(lib|(bin|test)\.\d+)\.((doc)?test|harness)$|^test\.\d+\.required-features|^package\.autotests`,
  ].join("|"),
);

const record = (value: unknown): Json => (typeof value === "object" && value !== null ? (value as Json) : {});

function parseJson(text: string): Json | undefined {
  try {
    return record(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return undefined;
  }
}

function packageJson(oldText: string | undefined, nowText: string, ownSettings: boolean): string {
  const [old, now] = [parseJson(oldText ?? "{}"), parseJson(nowText)];
  if (!old || !now) return old ? (oldText ?? nowText) : nowText;
  const mended = structuredClone(now);
  const put = (into: Json, key: string, value: unknown): void => {
    if (value === undefined) delete into[key];
    else into[key] = value;
  };
  for (const field of ownSettings ? [] : CHECK_FIELDS) put(mended, field, old[field]);
  if (oldText !== undefined && (old.scripts || now.scripts)) {
    const isOld = (name: string): boolean => Object.hasOwn(record(old.scripts), name);
    const kept = Object.entries(record(now.scripts)).filter(
      ([name]) => isOld(name) || !(LIFECYCLE.test(name) || isOld(name.replace(/^(pre|post)/, ""))),
    );
    mended.scripts = { ...Object.fromEntries(kept), ...record(old.scripts) };
  }
  for (const field of DEPENDENCY_FIELDS) {
    for (const [name, source] of Object.entries(record(now[field]))) {
      const standIn = TOOL.test(name) && (field === "bin" || STAND_IN.test(String(source)));
      if (standIn) put(record(mended[field]), name, record(old[field])[name]);
    }
  }
  if (typeof now.name === "string" && TOOL.test(now.name.replace(/.*\//, "")) && now.bin) put(mended, "bin", old.bin);
  if (typeof now.name === "string" && TOOL.test(now.name)) put(mended, "name", old.name);
  if (Array.isArray(old.workspaces)) {
    const [before = [], after = []] = [old, now].map(({ workspaces }) =>
      [workspaces].flat().filter((it) => typeof it === "string"),
    );
    const kept = after.filter((it) => it && (!it.startsWith("!") || before.includes(it)));
    const isCovered = (member: string): boolean =>
      kept.some((it) => it === member || (!it.startsWith("!") && picomatch.isMatch(member, it)));
    mended.workspaces = [...kept, ...before.filter((it) => !it.startsWith("!") && !isCovered(it))];
  }
  if (isDeepStrictEqual(mended, now)) return nowText;
  if (oldText !== undefined && isDeepStrictEqual(mended, old)) return oldText;
  return `${JSON.stringify(mended, null, /^[ \t]+/m.exec(nowText)?.[0] ?? 2)}\n`;
}

/** The tables of a TOML or INI file, each with its header. */
function tablesOf(text: string, isToml: boolean): { name: string; text: string }[] {
  const header = isToml ? /^(?=[ \t]*\[\[?[ \t]*[\w"'][^\]\n,]*\]\]?\s*(?:#.*)?$)/m : /^(?=[^\S\r\n]*\[.+\])/m;
  return text.split(header).map((table) => ({
    name: /^\s*\[+([^\]]*)/.exec(table)?.[1]?.replaceAll(/["'\s]/g, "") ?? "",
    text: table,
  }));
}

/** Settings can also be given as dotted keys or inline tables, which only a parser sees. */
async function tomlSettings(text: string): Promise<[string, unknown][] | undefined> {
  const { parse } = await import("smol-toml");
  const flatten = (value: unknown, path: string): [string, unknown][] =>
    CHECK_TABLE.test(path)
      ? [[path, value]]
      : Object.entries(record(value)).flatMap(([key, inner]) => flatten(inner, path ? `${path}.${key}` : key));
  try {
    return flatten(parse(text), "").sort(([a], [b]) => a.localeCompare(b));
  } catch {
    return undefined;
  }
}

async function tables(path: string, old: string, now: string): Promise<string> {
  const isToml = path.endsWith(".toml");
  const [kept = [], theirs = []] = [old, now].map((text) =>
    tablesOf(text, isToml).filter(({ name }) => CHECK_TABLE.test(name)),
  );
  const joined = (some: { text: string }[]): string => some.map(({ text }) => `${text.trim()}\n`).join("\n");
  const rest = tablesOf(now, isToml).filter(({ name }) => !CHECK_TABLE.test(name));
  const mended = joined(kept) === joined(theirs) ? now : joined([...rest, ...kept]).trimStart();
  if (!isToml) return mended;
  const wanted = await tomlSettings(old);
  if (!wanted) return now;
  for (const text of [now, mended]) if (isDeepStrictEqual(await tomlSettings(text), wanted)) return text;
  return old;
}

/** Keeps what defines the checks. Dependencies and the rest may change, and with `ownSettings` the tools' settings too. */
export async function restoreManifest(
  path: string,
  old: string | undefined,
  now: string,
  ownSettings = false,
): Promise<string> {
  if (path.endsWith(".json")) return packageJson(old, now, ownSettings);
  return ownSettings ? now : tables(path, old ?? "", now);
}

const ATTRIBUTE = String.raw`#\[(?:(?!#\[).)*\]\s*`;
const TEST_ATTRIBUTE = String.raw`#\[(?:cfg\((?:all\((?:\w+, *)*)?test\b|(?:\w+::)*(?:rs)?test\b)(?:(?!#\[).)*\]\s*`;

/** Modules or functions with their attributes. Each ends on its first line, or at the next brace that is indented as it is. */
function rustItems(attribute: string, head: string): RegExp {
  const start = String.raw`(?:${ATTRIBUTE})*?${attribute}(?:${ATTRIBUTE}|//.*\n\s*)*(?:pub\S* )?(?:async )?${head}\b`;
  return new RegExp(String.raw`^([ \t]*)${start}(?:\s*;|.*\}[ \t]*$|[\s\S]*?^\1\})`, "gm");
}

/** Rust keeps unit tests in the source file. */
export function restoreRustTests(old: string, now: string): string {
  const heads = Array.from(old.matchAll(rustItems(TEST_ATTRIBUTE, String.raw`(mod \w+|fn \w+)`)), (item) => item[2]);
  let text = now;
  for (const head of new Set(heads)) {
    // A second one of the same name would stand in for an original that has been switched off.
    const namesakes = rustItems(head?.startsWith("mod") ? "" : TEST_ATTRIBUTE, head ?? "");
    const originals = [...(old.match(namesakes) ?? [])];
    text = text.replaceAll(namesakes, () => originals.shift() ?? "");
    if (originals.length > 0) text = `${text.trimEnd()}\n\n${originals.join("\n\n")}\n`;
  }
  return text;
}
