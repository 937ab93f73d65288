import { textIn } from "../common/documents.ts";
import { afterOptions, valuesOf } from "../common/options.ts";
import { answers, counts, isLiteral, lineOf, runsOf } from "../common/practice.ts";
import type { Detected, Guess, Project } from "../project.ts";
import type { Program } from "../stack.ts";

const NIGHTLY_FEATURE = /^(nightly|unstable)[\w-]*\s*=/m;
const NIGHTLY_FORMAT =
  /^(unstable_features|imports_granularity|group_imports|wrap_comments|format_code_in_doc_comments)\b/m;
const TARGETS = /^--(all-targets|lib|bins|tests|benches|examples)$/;

/** The word after `cargo` and its toolchain. */
export const verbOf = ({ args }: Program): string => afterOptions(args.filter((arg) => !arg.startsWith("+")))[0] ?? "";

/** The project's own runs of a cargo command with the usual toolchain. */
function runsOfVerb(project: Project, verb: RegExp): string[][] {
  const runs = runsOf(project, "cargo").filter((run) => verb.test(verbOf(run)));
  return runs.map(({ args }) => args).filter(([first = ""]) => !first.startsWith("+nightly"));
}

/** All features if CI tries that, and the default ones if it tries those. Or else those of its first run. */
function featuresOf(runs: readonly string[][], manifest: string): string[] {
  if (runs.some((args) => args.includes("--all-features")))
    return NIGHTLY_FEATURE.test(manifest) ? [] : ["--all-features"];
  const lists = runs.map((args) => valuesOf(args, /^(-F|--features)$/));
  const [first = []] = lists;
  if (lists.some((it) => it.length === 0) || !first.every(isLiteral)) return [];
  return [
    ...(runs[0]?.filter((arg) => arg === "--no-default-features") ?? []),
    ...first.flatMap((it) => ["--features", it]),
  ];
}

const lackOf = (verb: string): string | undefined =>
  answers("cargo", verb, "--version") ? undefined : `cargo ${verb}`;

function tests(project: Project, manifest: string, all: string[]): Guess[] {
  const options = [...all, ...featuresOf(runsOfVerb(project, /^(test|nextest)$/), manifest), "--no-fail-fast"];
  const guess = (name: string): Guess => ({ name, run: `${name} ${lineOf(options)}`, runsTests: true });
  const wantsNextest = runsOfVerb(project, /^nextest$/).length > 0 || project.has(".config/nextest.toml");
  if (!wantsNextest || lackOf("nextest")) return [guess("cargo test")];
  // Nextest runs no doctests, and a check that finds no test proves nothing.
  const hasExample = (path: string): boolean => /^\s*\/\/[/!] ```(rust)?\s*$/m.test(textIn(project.dir, path));
  const isLibrary = project.files.some((path) => /(^|\/)src\/lib\.rs$/.test(path));
  const hasDoctests = isLibrary && project.files.some((path) => path.endsWith(".rs") && hasExample(path));
  return [guess("cargo nextest run"), ...(hasDoctests ? [guess("cargo test --doc")] : [])];
}

function clippy(project: Project, manifest: string, all: string[]): Guess[] {
  const runs = runsOfVerb(project, /^clippy$/).filter((args) => !args.includes("--fix"));
  const isConfigured = /lints\.clippy\]/.test(manifest) || project.has("clippy.toml") || project.has(".clippy.toml");
  if (!counts(project, (program) => runs.includes(program.args), isConfigured)) return [];
  const args = runs.find((it) => it.includes("--")) ?? runs[0] ?? ["--all-targets"];
  const levels = args.includes("--") ? args.slice(args.indexOf("--")) : [];
  const options = [...all, ...args.filter((arg) => TARGETS.test(arg)), ...featuresOf([args], manifest), "--keep-going"];
  const run = lineOf("cargo", "clippy", options, levels.every(isLiteral) ? levels : []);
  return [{ name: "clippy", run, lacks: lackOf("clippy") }];
}

function rustfmt(project: Project): Guess[] {
  if (runsOfVerb(project, /^fmt$/).length === 0) return [];
  const settings = ["rustfmt.toml", ".rustfmt.toml"].map((name) => textIn(project.dir, name)).join("\n");
  const lacks = NIGHTLY_FORMAT.test(settings) ? "a nightly rustfmt" : lackOf("fmt");
  return [{ name: "cargo fmt", run: "cargo fmt --all --check", lacks }];
}

export function detect(project: Project): Detected {
  if (!project.has("Cargo.toml")) return { checks: [] };
  const manifest = textIn(project.dir, "Cargo.toml");
  const all = /^\[workspace\]/m.test(manifest) ? ["--workspace"] : [];
  const builds = [...tests(project, manifest, all), ...clippy(project, manifest, all)];
  const downloads = /^source = /m.test(textIn(project.dir, "Cargo.lock"));
  return {
    checks: [...builds.map((guess) => ({ ...guess, lock: "cargo" })), ...rustfmt(project)],
    setup: downloads ? "cargo fetch" : undefined,
  };
}
