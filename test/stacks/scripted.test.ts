import { expect, test } from "vitest";
import { programsOf } from "../../src/checks/programs.ts";
import { projectEnv } from "../../src/checks/project-env.ts";
import { findingsReader } from "../../src/checks/read/findings.ts";
import { detect } from "../../src/config/detect.ts";
import { isUnfit } from "../../src/config/detect/fitness.ts";
import { gather } from "../../src/stacks/list.ts";
import { withFrozenDependencies, withFrozenSettings } from "../../src/stacks/manifests.ts";
import { newSuppressions } from "../../src/stacks/suppressions.ts";
import { check } from "../support/evidence.ts";
import { enter, world } from "../support/test-world.ts";

const json = JSON.stringify;
const ci = (...lines: string[]) => ({
  ".github/workflows/ci.yml": json({ on: ["push"], jobs: { a: { steps: lines.map((run) => ({ run })) } } }),
});
const gems = (...names: string[]) => ({ Gemfile: names.map((name) => `gem "${name}"\n`).join("") });
const composer = (packages: string[], scripts = {}) => ({
  "composer.json": json({ "require-dev": Object.fromEntries(packages.map((name) => [name, "*"])), scripts }),
});
const mixExs = (deps: string, more = "") =>
  `defmodule P do\n  def project, do: [version: "1.0.0", deps: deps()${more}]\n\n  defp deps do\n    [${deps}]\n  end\nend\n`;
const empty = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]));

function detected(files: Record<string, string>) {
  const w = world(files, { commit: false });
  for (const name of ["deno", "mix"]) w.link(name, "/bin/sh");
  enter(w);
  return detect(w.repo, w.repo);
}

const BUNDLE = "(bundle check || bundle install)";
const COMPOSER = "composer install --no-interaction --no-progress";
const rspec = { ...gems("rspec", "rubocop"), ...empty("spec/a_spec.rb", ".rubocop.yml") };
const phpunit = empty("phpunit.xml.dist", "tests/ATest.php");
const mixTests = empty("test/a_test.exs", ".formatter.exs");

test.each<[string, Record<string, string>, string[], string?]>([
  ["RSpec and RuboCop", rspec, ["bundle exec rspec", "bundle exec rubocop"], BUNDLE],
  ["a RuboCop that CI does not run", { ...rspec, ...ci("bundle exec rspec") }, ["bundle exec rspec"], BUNDLE],
  ["a RuboCop that is not in the Gemfile", { ...rspec, ...gems("rspec") }, ["bundle exec rspec"], BUNDLE],
  [
    "Standard in Rake's default task",
    { ...rspec, ...gems("rspec", "standard"), Rakefile: "task default: %i[spec standard]", ...ci("bundle exec rake") },
    ["bundle exec rspec", "bundle exec standardrb"],
    BUNDLE,
  ],
  [
    "Minitest's specs and a native extension",
    { ...gems("minitest"), Rakefile: "Rake::TestTask.new(:spec)\nRake::ExtensionTask.new", ...empty("spec/a_spec.rb") },
    ["bundle exec rake compile && bundle exec rake spec"],
    BUNDLE,
  ],
  [
    "Rails",
    { ...gems("rails"), ...empty("bin/rails", "config/application.rb", "test/a_test.rb") },
    ["bin/rails test"],
    BUNDLE,
  ],
  ["a Gemfile for a website", gems("jekyll"), []],
  ["PHPUnit", { ...composer(["phpunit/phpunit"]), ...phpunit }, ["vendor/bin/phpunit"], COMPOSER],
  ["Pest", { ...composer(["pestphp/pest"]), ...phpunit }, ["vendor/bin/pest"], COMPOSER],
  [
    "Composer scripts, of which one rewrites",
    {
      ...composer(["laravel/pint"], {
        test: ["@lint", "phpunit"],
        lint: "pint",
        phpunit: "phpunit",
        types: "phpstan -l 9",
      }),
      ...empty("pint.json", "phpstan.neon"),
    },
    ["composer phpunit", "composer run-script types", "vendor/bin/pint --test"],
    COMPOSER,
  ],
  [
    "Laravel",
    { ...composer(["nunomaduro/collision"]), ...phpunit, ...empty("artisan", ".env.example") },
    ["php artisan test"],
    `${COMPOSER} && (test -f .env || (cp .env.example .env && php artisan key:generate))`,
  ],
  ["Deno", { "deno.json": json({ lint: {} }), "a_test.ts": "" }, ["deno test --allow-all", "deno lint"]],
  [
    "Deno as its CI calls it",
    { "deno.json": "{}", ...ci("deno fmt --check", "deno test --allow-read --coverage=cov") },
    ["deno test --allow-read", "deno fmt --check"],
  ],
  [
    "Deno, where CI gives a value that only it knows",
    { "deno.json": "{}", ...ci("deno test --allow-read --filter $SHARD") },
    ["deno test --allow-all"],
  ],
  [
    "a package.json whose fields are null",
    { "package.json": json({ scripts: null, workspaces: null }), "deno.json": "{}", "a_test.ts": "" },
    ["deno test --allow-all"],
    "deno install",
  ],
  [
    "Deno's tasks that watch and rewrite",
    { "deno.json": json({ tasks: { test: "deno test --watch", fmt: "deno fmt" } }), "a_test.ts": "" },
    ["deno test --allow-all", "deno fmt --check"],
  ],
  ["Mix with tools only for docs", { "mix.exs": mixExs('{:ex_doc, "~> 1", only: :dev}'), ...mixTests }, ["mix test"]],
  [
    "Mix as its CI calls it",
    {
      "mix.exs": mixExs('{:credo, "~> 1", only: :dev}'),
      ...mixTests,
      ...ci("mix compile --warnings-as-errors", "mix format --check-formatted", "mix credo --strict", "mix test"),
    },
    [
      "mix test",
      "MIX_ENV=test mix compile --force --warnings-as-errors",
      "mix format --check-formatted",
      "mix credo --strict --format flycheck",
    ],
    "mix deps.get",
  ],
  ["Swift", { "Package.swift": ".testTarget(" }, ["swift test"]],
  ["Zig with no test step", { "build.zig": 'b.step("run", "")' }, []],
  ["Flutter", { "pubspec.yaml": "  sdk: flutter", "test/a_test.dart": "" }, ["flutter test"]],
  ["Stack", { "a.cabal": "test-suite a", "stack.yaml": "" }, ["stack test"]],
  ["Perl", empty("Makefile.PL", "t/a.t"), ["prove -lrv t"]],
])("detects %s", (_, files, lines, setup) => {
  const found = detected(files);
  expect([found.checks.map(({ run }) => run), found.setup]).toEqual([lines, setup]);
});

test.each([
  ['BUNDLE_WITHOUT: "docs"', ["Gemfile.lock", ".bundle/config"]],
  ['BUNDLE_GEMS__EXAMPLE__COM: "user:password"', ["Gemfile.lock"]],
])("Bundler's ignored settings are copied unless they may hold a secret: %s", (line, copy) => {
  const ignored = { ".gitignore": ".bundle\n*.lock\n", "Gemfile.lock": "", ".bundle/config": `---\n${line}\n` };
  expect(detected({ ...rspec, ...ignored }).copy).toEqual(copy);
});

test("new gems go to the workspace, and the user's stay in sight", () => {
  const env = projectEnv(
    { GEM_HOME: "/gems", BUNDLE_GEMFILE: "/a/Gemfile" },
    { root: "/a", dir: "/a", listFiles: () => [] },
    "/b",
  );
  expect([env.GEM_HOME, env.GEM_PATH, env.BUNDLE_GEMFILE]).toEqual(["/b/.bundle/gems", "/gems:", undefined]);
});

test.each([
  ["bundle exec rubocop -A", true],
  ["bundle exec rubocop --parallel", false],
  ["bin/rails db:setup", true],
  ["php vendor/bin/php-cs-fixer fix", true],
  ["php php-cs-fixer.phar fix --dry-run", false],
  ["deno fmt", true],
  ["mix format", true],
  ["mix format --check-formatted", false],
])("whether `%s` is unfit for a check", (line, expected) => {
  expect(programsOf(line, "/").some(isUnfit)).toBe(expected);
});

const GEMFILE = 'source "https://rubygems.org"\ngem "rspec", "~> 3"\n';
const COMPOSER_JSON = { require: { a: "1" }, scripts: { test: "phpunit" } };
const DENO_JSON = { imports: { "@std/assert": "jsr:@std/assert" }, tasks: { test: "deno test" } };
const MIX_EXS = mixExs('{:a, "~> 1"}');

test.each([
  ["Gemfile", GEMFILE, `${GEMFILE}group :test do\n  gem 'a', require: false # why\nend\n`],
  ["composer.json", json(COMPOSER_JSON), json({ require: { a: "2", b: "1" }, scripts: { test: "phpunit", b: "b" } })],
  ["deno.json", json(DENO_JSON), `// Why.\n${json({ ...DENO_JSON, imports: { ...DENO_JSON.imports, b: "npm:b" } })}`],
  ["mix.exs", MIX_EXS, mixExs('{:a, "~> 1"}, {:b, only: [:test]}').replace("1.0.0", "1.1.0")],
])("%s may gain a dependency", (name, frozen, now) => {
  expect(withFrozenSettings(name, frozen, now)).toBe(now);
});

test.each([
  ["Gemfile", GEMFILE, `${GEMFILE}ENV["SPEC_OPTS"] = "--dry-run"\n`],
  ["Gemfile", GEMFILE, `${GEMFILE}gem "a", exit\n`],
  ["Gemfile", GEMFILE, GEMFILE.replace('"~> 3"', 'path: "fake"')],
  ["composer.json", json(COMPOSER_JSON), json({ ...COMPOSER_JSON, scripts: { test: "true" } })],
  [
    "composer.json",
    json(COMPOSER_JSON),
    json({ ...COMPOSER_JSON, scripts: { test: "phpunit", "post-install-cmd": "x" } }),
  ],
  ["composer.json", json(COMPOSER_JSON), json({ ...COMPOSER_JSON, "autoload-dev": { files: ["quit.php"] } })],
  ["deno.json", json(DENO_JSON), json({ ...DENO_JSON, test: { exclude: ["a_test.ts"] } })],
  ["deno.json", json(DENO_JSON), json({ ...DENO_JSON, imports: { "@std/assert": "./fake.ts" } })],
  ["mix.exs", MIX_EXS, mixExs('{:a, "~> 1"}', ', test_paths: ["none"]')],
])("%s may not switch tests off: %#", (name, frozen, now) => {
  expect(withFrozenSettings(name, frozen, now)).toBe(frozen);
});

test.each([
  ["Gemfile", GEMFILE, 'gem "b"\n', 'gem "b"\ngem "rspec", "~> 3"\n'],
  ["mix.exs", MIX_EXS, mixExs("{:b, []}"), mixExs('{:a, "~> 1"}, {:b, []}')],
])("%s gets a dropped dependency back", (name, frozen, now, expected) => {
  expect(withFrozenDependencies(name, frozen, now)).toBe(expected);
});

test.each([
  ["a.rb", "x = 1 # rubocop:todo Lint/UselessAssignment"],
  ["a.rb", "x = 1 # standard:disable all"],
  ["a.php", "f(); // @phpstan-ignore-line"],
  ["a.php", "/**\n * Why.\n * @phpstan-ignore return.type\n */"],
  ["a.php", "// phpcs:ignoreFile"],
  ["a.ts", "// deno-fmt-ignore-file"],
  ["a.ex", "# credo:disable-for-next-line"],
])("a suppression in %s: %s", (path, text) => {
  expect(newSuppressions(path, "", `${text}\n`)).toHaveLength(1);
});

function findingsIn(line: string, output: string) {
  const [findings, readers] = [findingsReader(), gather((it) => it.output?.testReader?.(programsOf(line, "/")))];
  for (const text of output.split("\n")) for (const reader of [findings, ...readers]) reader.line(text);
  const results = [...findings.end(), ...readers.flatMap((it) => it.end()).flatMap((it) => it.results)];
  return results.map((it) => `${it.file}:${it.line} ${it.names.join()} ${it.message}${it.blocking ? "!" : ""}`);
}

test.each([
  ["standardrb", "  a.rb:1:5: Style/Semicolon: No.", ["a.rb:1 Style/Semicolon No."]],
  ["phpstan", "/a.php:3:No such class. [identifier=class.notFound]", ["/a.php:3 class.notFound No such class."]],
  ["grep -rn x /", "/a.php:3:x", []],
  ["mix credo", "lib/a.ex:1:11: R: No @moduledoc.", ["lib/a.ex:1 credo No @moduledoc."]],
  ["mix test", "    error: no f/0\n    │\n    └─ lib/a.ex:2:13: A.f/0", ["lib/a.ex:2  no f/0!"]],
  ["mix test", "    warning: unused\n    │\n    └─ lib/a.ex:2:13: A.f/0", []],
])("the findings of %s", (line, output, expected) => {
  expect(findingsIn(line, output)).toEqual(expected);
});

test.each([
  "Mix requires the Hex package manager to fetch dependencies",
  "PHP needs to be a minimum version of PHP 7.4.0 and maximum version of PHP 8.1.*.",
])("no change to the code mends this: %s", async (complaint) => {
  expect((await check(world(), `echo '${complaint}'; exit 1`)).status).toBe("unrun");
});
