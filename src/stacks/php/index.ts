import { basename } from "node:path";
import { inCache } from "../common/folders.ts";
import { afterOptions, invocationOf } from "../common/options.ts";
import { named } from "../common/patterns.ts";
import type { Launch, Program, Stack } from "../stack.ts";
import { composerJson, scriptLines } from "./composer.ts";
import { detect } from "./detect.ts";
import { output } from "./output.ts";

const TOOL = /^(artisan|composer|(simple-)?phpunit|pest|paratest|phpstan|psalm|phpcs|phpcbf|php-cs-fixer|pint|rector)$/;

function launch({ name, args, cwd }: Program): Launch | undefined {
  if (name.endsWith(".phar")) return { command: [basename(name, ".phar"), ...args] };
  if (name === "composer" && args[0] === "exec")
    return { command: afterOptions(args.slice(1)).filter((it) => it !== "--") };
  if (name === "composer") {
    const tasks = scriptLines(args, cwd);
    return tasks && { tasks };
  }
  if (name !== "php") return undefined;
  const { script, rest } = invocationOf(args, /^-[dcr]$/);
  const tool = basename(script, ".phar");
  return TOOL.test(tool) ? { command: [tool, ...rest] } : undefined;
}

function isUnfit({ name, args }: Program): boolean {
  const onlyChecks = args.some((arg) => /^(--(test|bail|dry-run)|check)$/.test(arg));
  if (/^(pint|php-cs-fixer|rector)$/.test(name)) return !onlyChecks;
  if (name === "artisan") return /^(migrate|db:|tinker|serve|queue:|key:)/.test(args[0] ?? "");
  return name === "phpcbf" || args.includes("--generate-baseline") || args.includes("--update-snapshots");
}

export const php: Stack = {
  files: {
    settings: named(
      /artisan|(phpunit|psalm|\.?phpcs)(\.dist)?\.xml(\.dist)?|psalm-baseline\.xml/,
      /phpstan[\w.-]*\.neon(\.dist)?|phpstan-baseline\.php|pint\.json|\.php[-_]cs[\w.-]*(?<!\.cache)/,
    ),
    setUp: named(/composer\.(json|lock)/),
    tests: named(/[^/]+Tests?\.php|[^/]+\.phpt/),
    activeAmongTests: /\.phpt?$/,
    caches: /\.phpunit(\.result)?\.cache|\.php[-_]cs(-fixer)?\.cache/,
    installed: /vendor/,
  },
  manifests: [composerJson],
  syntax: [
    {
      files: /\.php$/,
      keywords: `abstract array as break case catch class const continue default do echo else elseif extends false final
        finally fn for foreach function if implements instanceof interface match namespace new null private protected
        public return static switch throw trait true try use while yield`,
      imports: /(?:use|namespace)[ \t]+[\w\\ ,]+(?:\{[\w\\\s,]*\})?;|(?:require|include)(?:_once)?\b[^;\n]*;/,
      raisesSkip: /\bmarkTest(Skipped|Incomplete)\b|\b(Skipped\w*|IncompleteTest)(Error|Exception)\b/,
    },
  ],
  suppressions: {
    words: /@(?:phpstan-ignore|psalm-suppress|codingStandardsIgnore|codeCoverageIgnore)|@?phpcs:(?:ignore|disable|set)/,
    // One line among others of a doc comment.
    forms: /@(?<=^[ \t]*\*[ \t]*@)(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)(?:(?!\*\/).)*/,
    wide: /phpcs:(?:disable|ignoreFile|set)|Ignore(?:Start|File)/,
    closers: /phpcs:enable|IgnoreEnd/,
  },
  commands: {
    interpreters: /php/,
    runners: /(simple-)?phpunit|pest|paratest/,
    toolchains: /artisan/,
    pickingOptions: /--filter/,
    statics: /phpstan|psalm|phpcs|php-cs-fixer|pint|rector|parallel-lint|php -l/,
    settingsOptions: /--(configuration|bootstrap|standard)/,
    programFolder: "vendor/bin",
    launch,
    isUnfit,
    actions: { "php-actions/phpstan": () => "phpstan", "php-actions/phpunit": () => "phpunit" },
    unlock: [[/\bcomposer install\b/g, "composer update"]],
  },
  output,
  environment: {
    shared: /COMPOSER_(VENDOR|BIN)_DIR/,
    // Composer would end a script after five minutes.
    unattended: { COMPOSER_NO_INTERACTION: "1", COMPOSER_PROCESS_TIMEOUT: "0" },
  },
  marks: named(/composer\.json|phpunit(\.dist\.xml|\.xml(\.dist)?)/),
  detect,
  caches: (env) => [{ programs: ["composer"], shared: [env.COMPOSER_CACHE_DIR, inCache("composer")] }],
};
