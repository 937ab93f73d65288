// Files of which only a part is protected. Each function returns `now` with that part as it was in `old`.
import { isDeepStrictEqual } from "node:util";

type Json = Record<string, unknown>;

const CHECK_FIELDS =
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
const RUNS_BY_ITSELF = /^(pre|post)|^(install|dependencies)$/;
/** A package or `bin` of one of these names is run in place of the real program. */
const TOOL =
  /^(node|np[mx]|pnpm|yarn|(ba)?sh|git|tsc|typescript|vitest|jest|mocha|ava|tap|tsx|eslint|oxlint|prettier|biome)$/;
const STAND_IN = /^(file:|link:|portal:|workspace:|npm:|patch:|git|https?:|\.)|^[\w-]+\//;
const CHECK_TABLE =
  /^(tool[.:](pytest|ruff|mypy|pyright|coverage|tox|pylint|black|isort|poe|hatch\.envs|pdm\.scripts)|project\.entry-points\.pytest11|mypy|flake8|coverage:|(workspace\.)?lints|profile\.test)/;

const record = (value: unknown): Json => (typeof value === "object" && value !== null ? (value as Json) : {});

function parseJson(text: string): Json | undefined {
  try {
    return record(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return undefined;
  }
}

function packageJson(oldText: string | undefined, nowText: string): string {
  const [old, now] = [parseJson(oldText ?? "{}"), parseJson(nowText)];
  if (!old || !now) return old ? (oldText ?? nowText) : nowText;
  const mended = structuredClone(now);
  const put = (into: Json, key: string, value: unknown): void => {
    if (value === undefined) delete into[key];
    else into[key] = value;
  };
  for (const field of CHECK_FIELDS) put(mended, field, old[field]);
  if (oldText !== undefined && (old.scripts || now.scripts)) {
    const kept = Object.entries(record(now.scripts)).filter(
      ([name]) => !RUNS_BY_ITSELF.test(name) || name in record(old.scripts),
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
  if (isDeepStrictEqual(mended, now)) return nowText;
  if (oldText !== undefined && isDeepStrictEqual(mended, old)) return oldText;
  return `${JSON.stringify(mended, null, /^[ \t]+/m.exec(nowText)?.[0] ?? 2)}\n`;
}

/** The tables of a TOML or INI file, each with its header. */
function tablesOf(text: string): { name: string; text: string }[] {
  return text.split(/^(?=[ \t]*\[\[?[ \t]*[\w"'][^\]\n,]*\]\]?\s*(?:#.*)?$)/m).map((table) => ({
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
  const [kept = [], theirs = []] = [old, now].map((text) =>
    tablesOf(text).filter(({ name }) => CHECK_TABLE.test(name)),
  );
  const joined = (some: { text: string }[]): string => some.map(({ text }) => `${text.trim()}\n`).join("\n");
  const rest = tablesOf(now).filter(({ name }) => !CHECK_TABLE.test(name));
  const mended = joined(kept) === joined(theirs) ? now : joined([...rest, ...kept]).trimStart();
  if (!path.endsWith(".toml")) return mended;
  const wanted = await tomlSettings(old);
  if (!wanted) return now;
  for (const text of [now, mended]) if (isDeepStrictEqual(await tomlSettings(text), wanted)) return text;
  return old;
}

/** Keeps what defines the checks. Dependencies and the rest may change. */
export async function restoreManifest(path: string, old: string | undefined, now: string): Promise<string> {
  return path.endsWith(".json") ? packageJson(old, now) : tables(path, old ?? "", now);
}

const RUST_TESTS = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod (\w+) \{(?:.*\}[ \t]*$|[\s\S]*?^\})/gm;

/** Rust keeps unit tests in the source file. */
export function restoreRustTests(old: string, now: string): string {
  let text = now;
  for (const [module, name] of old.matchAll(RUST_TESTS)) {
    const theirs = [...text.matchAll(RUST_TESTS)].find((match) => match[1] === name)?.[0];
    text = theirs ? text.replace(theirs, () => module) : `${text.trimEnd()}\n\n${module}\n`;
  }
  return text;
}
