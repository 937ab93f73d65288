// JavaScript and TypeScript.
import { anyOf, named } from "../shared/patterns.ts";
import type { Stack } from "../stack.ts";
import { commands } from "./commands.ts";
import { packageJson } from "./manifest.ts";
import { output } from "./output.ts";
import { suppressions, syntax } from "./source.ts";

const PATCHES = /patches\/[^/]+\.patch/;

export const node: Stack = {
  files: {
    settings: named(
      /turbo\.jsonc?|nx\.json|lerna\.json/,
      /(vitest|vite|jest|ava|playwright|cypress|babel|eslint|oxlint|prettier|stylelint|nyc|c8|node|xo)(\.[\w-]+)*\.config\.\w+/,
      /vitest\.(workspace|projects)\.\w+|karma\.conf\.\w+|mocha\.opts/,
      /[tj]sconfig([.-][\w.-]+)?\.json|biome\.jsonc?|deno\.jsonc?/,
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
    swaying: anyOf(/\.[cm]?[jt]sx?$/, /__(mocks|snapshots)__\//),
  },
  manifests: [packageJson],
  syntax,
  suppressions,
  commands,
  output,
};
