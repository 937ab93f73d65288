// Which files the verdict must not depend on the agent for. Paths are from the repository's root.
import { posix } from "node:path";
import picomatch from "picomatch";
import type { State } from "../core/state.ts";

/**
 * - `definition`: it says what a check is. Every edit is undone, and so is adding one.
 * - `manifest`: part of it does.
 * - `test`: an edit ships if no baseline test changes its result because of it.
 * - `ignore-list`: linters skip what it names, so it can act as a suppression.
 * - `unprotected`: the user said so.
 */
export type Role = "definition" | "manifest" | "test" | "ignore-list" | "unprotected" | "source";

const named = (...names: string[]): RegExp => new RegExp(`(^|/)(${names.join("|")})$`);

const RUN_SETTINGS = named(
  String.raw`pawl\.ya?ml|\.mcp\.json|\.gitattributes|\.gitmodules`,
  // An agent's settings can hold hooks, which would later run outside the sandbox.
  String.raw`\.claude/(settings[\w.]*|hooks/.+)|\.(codex|gemini|opencode)/.+|opencode\.jsonc?`,
);
export const TOOL_SETTINGS = named(
  String.raw`(GNUm|[Mm])akefile|[^/]+\.mk|\.?[Jj]ustfile|Taskfile\.ya?ml|Rakefile|turbo\.jsonc?|nx\.json|lerna\.json`,
  String.raw`(vitest|vite|jest|ava|playwright|cypress|babel|eslint|oxlint|prettier|stylelint|nyc|c8|node|xo)(\.[\w-]+)*\.config\.\w+`,
  String.raw`vitest\.(workspace|projects)\.\w+|karma\.conf\.\w+|mocha\.opts|[tj]sconfig([.-][\w.-]+)?\.json|biome\.jsonc?|deno\.jsonc?`,
  String.raw`\.(mocha|nyc|c8|tap|babel|swc|eslint|oxlint|oxfmt|prettier|stylelint|npm|yarn|coverage|pylint)rc(\.\w+)?`,
  String.raw`\.(eslint|prettier|stylelint)ignore|(eslint|oxlint)-suppressions\.json|\.editorconfig|\.pnpmfile\.\w+|bunfig\.toml`,
  String.raw`\.?(pytest|mypy|tox|ruff|uv|poetry|pip|clippy|rustfmt|nextest|staticcheck)\.(ini|toml|conf)|\.flake8|pylintrc|pyrightconfig\.json`,
  String.raw`noxfile\.py|(site|user)customize\.py|[^/]+\.pth|\.golangci\.\w+|\.cargo/config(\.toml)?|rust-toolchain(\.toml)?`,
  String.raw`\.rspec|\.rubocop\.yml|phpunit\.xml(\.dist)?|patches/[^/]+\.patch|\.yarn/(releases|plugins|patches)/.+`,
);
/** A new file with one of these names is run in place of a tool, or as a plugin. */
const SHADOW = named(
  String.raw`(_?pytest|unittest|mypy|ruff|pluggy|pawl_probe)(/__(main|init)__)?\.pyc?`,
  String.raw`[^/]+\.dist-info/entry_points\.txt`,
);
export const MANIFEST = named(String.raw`package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml`);
const IGNORE_LIST = named(String.raw`\.gitignore|\.ignore`);
/** The packages that a new one of these cuts off from their module are no longer checked. */
const BOUNDARY = named(String.raw`go\.(mod|work)`);
const TEST_FOLDER =
  /(^|\/)(tests?|spec|e2e|testdata|fixtures|golden|snapshots|__(tests|fixtures|snapshots|mocks)__)\//i;
const TEST_FILE = named(
  String.raw`[^/]+[._-](test|spec|test-d)\.\w+|tests?([_-][^/]+)?\.\w+|[^/]+Tests?\.(java|kt|cs|php|swift)`,
  String.raw`conftest\.py|[^/]+\.(snap|snapshot|golden|bats)|(jest|vitest|mocha)[.-]setup\.\w+|setup-?[Tt]ests\.\w+`,
);

export type Roles = (path: string, isNew: boolean) => Role;

/** Globs are relative to `folder`, and a folder's name covers what is in it. */
export function matcher(patterns: readonly string[], folder: string): (path: string) => boolean {
  const all = patterns
    .map((glob) => posix.join(folder || ".", glob).replace(/\/$/, ""))
    .flatMap((glob) => [glob, `${glob}/**`]);
  return all.length > 0 ? picomatch(all, { dot: true }) : (): boolean => false;
}

/**
 * `testFiles` are those that the baseline's evidence names, wherever they are.
 * A package in a new folder brings its own settings, since they govern no file of the baseline.
 */
export function rolesOf(
  { settings, defining }: State,
  testFiles: ReadonlySet<string>,
  inNewPackage: (path: string) => boolean = () => false,
): Roles {
  const { folder, configFile, promptFile, tasksFile } = settings;
  const [protect, unprotect] = [matcher(settings.protect, folder), matcher(settings.unprotect, folder)];
  return (path, isNew) => {
    if (path === configFile || path === tasksFile) return "definition";
    if (unprotect(path)) return "unprotected";
    if (protect(path) || path === promptFile || RUN_SETTINGS.test(path) || (isNew && SHADOW.test(path)))
      return "definition";
    if (MANIFEST.test(path)) return "manifest";
    if ((TOOL_SETTINGS.test(path) && !inNewPackage(path)) || defining.has(path)) return "definition";
    if (TEST_FOLDER.test(path) || TEST_FILE.test(path) || testFiles.has(path)) return "test";
    return IGNORE_LIST.test(path) || (isNew && BOUNDARY.test(path) && !inNewPackage(path)) ? "ignore-list" : "source";
  };
}

/** Whether a new file among the tests can run, or stand in for an expected result. */
export function canSway(path: string): boolean {
  return /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt|cs|swift|sh|bats|snap|snapshot|golden)$|__(mocks|snapshots)__\//.test(
    path,
  );
}
