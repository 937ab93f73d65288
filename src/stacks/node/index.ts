// JavaScript and TypeScript.
import { tmpdir } from "node:os";
import type { Env } from "../../core/agent.ts";
import { onPath } from "../../system/files.ts";
import type { Cache } from "../../system/sandbox/caches.ts";
import { below, inCache, inData, inHome } from "../common/folders.ts";
import { anyOf, named } from "../common/patterns.ts";
import type { Stack } from "../stack.ts";
import { commands } from "./commands.ts";
import { coverage } from "./coverage.ts";
import { detect } from "./detect.ts";
import { manifests } from "./manifest.ts";
import { output } from "./output.ts";
import { suppressions, syntax } from "./source.ts";

const PATCHES = /patches\/[^/]+\.patch/;
const DRIVES_A_BROWSER = /^(playwright|cypress|karma|wdio|nightwatch|testcafe|web-test-runner|wtr|test-storybook)$/;

function caches(env: Env): Cache[] {
  const npm = (env.npm_config_cache ?? env.NPM_CONFIG_CACHE) || inHome(".npm");
  const pnpm = env.PNPM_HOME || inData(env, "pnpm");
  const bun = env.BUN_INSTALL || inHome(".bun");
  return [
    {
      programs: ["npm"],
      shared: below(npm, "_cacache", "_logs"),
      own: below(npm, "_npx", "_prebuilds", "_libvips"),
      movedBy: "npm_config_cache",
    },
    { programs: ["npm"], own: [inCache("node-gyp")], movedBy: "npm_config_devdir" },
    {
      programs: ["pnpm"],
      shared: below(pnpm, "store"),
      own: [inCache("pnpm"), ...below(pnpm, ".tools")],
      movedBy: "pnpm_config_cache_dir",
    },
    // pnpm 10 and older read this one. npm warns of it, so it is set only where there is a pnpm.
    { programs: ["pnpm"], movedBy: onPath("pnpm") && "npm_config_cache_dir" },
    // These linters fail if they cannot write their cache, which is in ~/.cache on macOS too.
    {
      programs: ["npm"],
      own: below(env.XDG_CACHE_HOME || inHome(".cache"), "standard", "semistandard", "ts-standard"),
    },
    { programs: ["yarn"], shared: [env.YARN_CACHE_FOLDER, inCache("yarn"), inHome(".yarn/berry")] },
    { programs: ["pnpm", "yarn"], own: [env.COREPACK_HOME || inCache("node/corepack")], movedBy: "COREPACK_HOME" },
    { programs: ["bun"], shared: [env.BUN_INSTALL_CACHE_DIR, ...below(bun, "install/cache")] },
  ];
}

export const node: Stack = {
  files: {
    settings: named(
      /turbo\.jsonc?|nx\.json|lerna\.json/,
      /(vitest|vite|jest|ava|playwright|cypress|babel|eslint|oxlint|prettier|stylelint|nyc|c8|node|xo)(\.[\w-]+)*\.config\.\w+/,
      /vitest\.(workspace|projects)\.\w+|karma\.conf\.\w+|mocha\.opts/,
      /[tj]sconfig([.-][\w.-]+)?\.json|biome\.jsonc?/,
      /\.(mocha|nyc|c8|tap|babel|swc|eslint|oxlint|oxfmt|prettier|stylelint|npm|yarn)rc(\.\w+)?/,
      /\.(eslint|prettier|stylelint)ignore|(eslint|oxlint)-suppressions\.json/,
      /\.pnpmfile\.\w+|bunfig\.toml|\.yarn\/(releases|plugins|patches)\/.+/,
      PATCHES,
    ),
    setUp: named(
      /package(-lock)?\.json|npm-shrinkwrap\.json|\.npmrc/,
      /pnpm-(lock|workspace)\.yaml|yarn\.lock|\.yarnrc(\.yml)?|bun\.lockb?/,
      PATCHES,
    ),
    tests: named(/(jest|vitest|mocha)[.-]setup\.\w+|setup-?[Tt]ests\.\w+/),
    activeAmongTests: anyOf(/\.[cm]?[jt]sx?$/, /__(mocks|snapshots)__\//),
    caches: /node_modules|\.nyc_output/,
    installed: /node_modules/,
  },
  manifests,
  syntax,
  suppressions,
  coverage,
  commands: { ...commands, needsSurroundings: ({ name }) => DRIVES_A_BROWSER.test(name) },
  output,
  environment: {
    shared: /INIT_CWD|PROJECT_CWD|npm_config_local_prefix|npm_(package|lifecycle)_\w+/,
    uncached: { TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true" },
    // With NODE_TEST_CONTEXT, a check would take itself for part of an outer test run.
    unattended: { UPDATE_SNAPSHOT: undefined, NODE_TEST_CONTEXT: undefined, npm_config_update_notifier: "false" },
    searchPaths: ["NODE_PATH"],
    // nyc 11 to 14 write to the home folder unless they are given another, and the sandbox refuses that.
    forWorkspace: () => ({ first: {}, last: {}, set: { SPAWN_WRAP_SHIM_ROOT: tmpdir() }, unset: [] }),
  },
  marks: named(/package\.json/),
  detect,
  caches,
};
