import { delimiter, join } from "node:path";
import type { Env } from "../../core/agent.ts";
import { inCache, inHome } from "../common/folders.ts";
import { anyOf, named } from "../common/patterns.ts";
import type { Checkout, EnvironmentChanges, Launch, Program, Stack } from "../stack.ts";
import { detect } from "./detect.ts";
import { manifests } from "./gemfile.ts";
import { output } from "./output.ts";

/** Hidden, so that linters pass it by. */
const OWN_GEMS = ".bundle/gems";
const INSTALLED = /\.bundle\/gems|vendor\/bundle/;

/** New gems go to the workspace, and the user's stay in sight. An empty last entry stands for RubyGems' own folders. */
function forWorkspace(env: Env, _: Checkout, workspaceRoot: string): EnvironmentChanges {
  const GEM_PATH = [env.GEM_HOME, env.GEM_PATH].filter(Boolean).join(delimiter) + (env.GEM_PATH ? "" : delimiter);
  const set = { GEM_HOME: join(workspaceRoot, OWN_GEMS), ...(GEM_PATH !== delimiter && { GEM_PATH }) };
  return { first: {}, last: {}, set, unset: [] };
}

/** `ruby -S rake` and `ruby exe/rake` are Rake. */
function launch({ name, args }: Program): Launch | undefined {
  const at = args.findIndex((arg) => /^(\S*(bin|exe)\/)?(rake|rspec|rails|rubocop)$/.test(arg));
  const isOption = (arg: string): boolean => arg.startsWith("-");
  if (name !== "ruby" || at < 0 || !args.slice(0, at).every(isOption)) return undefined;
  return { command: args.slice(at).map((word) => word.replace(/^\S*(bin|exe)\//, "")) };
}

function isUnfit({ name, args }: Program): boolean {
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));
  if (/^(rubocop|standardrb)$/.test(name))
    return has(/^(-[aAx]|--(safe-)?auto-?(correct|gen).*|--(fix|generate|regenerate)-.*)$/);
  if (/^(rake|rails)$/.test(name)) return has(/^(s|c|server|console|db:.*|.*:(fix|auto_?correct\w*))$/);
  return name === "guard";
}

export const ruby: Stack = {
  files: {
    settings: named(
      /[Rr]akefile(\.rb)?|rakelib\/[^/]+\.rake|bin\/(rails|rake|rspec|rubocop|standardrb)/,
      /\.rspec(-local|_parallel)?|\.simplecov|\.test-unit|test-unit\.yml/,
      /\.(rubocop|standard)([_-][\w-]+)?\.yml|\.rubocop/,
    ),
    // Minitest loads these from any folder on the load path.
    standIns: named(/minitest\/[^/]+_plugin\.rb|minitest\/autorun\.rb|lib\/(rspec|minitest|test\/unit)\.rb/),
    setUp: named(/Gemfile(\.lock)?|gems\.(rb|locked)|[^/]+\.gemspec/),
    activeAmongTests: /\.rb$/,
    caches: anyOf(INSTALLED, /\.rspec_status/),
    installed: INSTALLED,
  },
  manifests,
  syntax: [
    {
      files: /\.(rb|rake)$/,
      keywords: `alias and begin break case class def do else elsif end ensure false for if in module next nil not or redo
        rescue retry return self super then true undef unless until when while yield`,
      imports: /require(?:_relative)?[ \t(]*["'][^"'\n]*["']\)?/,
      raisesSkip: /\bMinitest::Skip\b|\bSkipDeclaredInExample\b|\b(Omitted|Pended)Error\b/,
    },
  ],
  suppressions: {
    words: /(?:rubocop|standard)\s*:\s*(?:disable|todo)|:nocov:/,
    wide: /(?:rubocop|standard)\s*:|:nocov:/,
    closers: /(?:rubocop|standard)\s*:\s*enable/,
  },
  commands: {
    wrappers: [{ start: /^bundle exec / }],
    interpreters: /ruby/,
    runners: /rspec|parallel_rspec/,
    toolchains: /rake|rails/,
    statics: /rubocop|standardrb|brakeman|ruby -w?c|srb tc|steep check|rake (rubocop|standard)/,
    launch,
    isUnfit,
    needsSurroundings: ({ name, args }) => /^(rake|rails)$/.test(name) && args.includes("test:system"),
  },
  output,
  environment: {
    shared: /BUNDLE_GEMFILE/,
    unattended: { DISABLE_SPRING: "1" },
    searchPaths: ["RUBYLIB"],
    forWorkspace,
  },
  marks: named(/Gemfile|gems\.rb|Rakefile|[^/]+\.gemspec|\.rspec/),
  detect,
  caches: () => [
    { programs: ["bundle"], shared: [inHome(".bundle/cache")] },
    // What it keeps there decides its findings.
    { programs: ["rubocop"], own: [inCache("rubocop_cache")], movedBy: "RUBOCOP_CACHE_ROOT" },
  ],
};
