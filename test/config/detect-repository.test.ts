import { expect, test } from "vitest";
import { detect } from "../../src/config/detect.ts";
import { enter, world } from "../support/test-world.ts";

const pkg = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more });
const CI = ".github/workflows/ci.yml";
const workflow = (jobs: object, on: unknown = ["push"]) => JSON.stringify({ on, jobs });
const job = (...lines: string[]) => ({ steps: lines.map((run) => ({ run })) });
const jest = { "package.json": pkg({ test: "jest" }) };

function detected(files: Record<string, string>, programs: string[] = []) {
  const w = world(files, { commit: false });
  for (const name of ["make", "just", "task", "mise", ...programs]) w.link(name, "/bin/sh");
  enter(w);
  return detect(w.repo, w.repo);
}
const linesOf = (files: Record<string, string>, programs?: string[]) =>
  detected(files, programs).checks.map(({ run }) => run);

test.each([
  ["npm install --legacy-peer-deps", "--prefer-offline --legacy-peer-deps"],
  ["npm ci --force --ignore-scripts", "--prefer-offline --force"],
  ["npm ci && npm cache clean --force", "--prefer-offline"],
])("where CI installs with `%s`, the set-up ends in `%s`", (line, end) => {
  const { setup } = detected({ ...jest, "package-lock.json": "", [CI]: workflow({ a: job(line, "npm test") }) });
  expect(setup).toBe(`npm ci --no-audit --no-fund ${end}`);
});

const knip = { "package.json": pkg({ test: "jest", "check:deps": "knip", "test:edge": "vitest run" }) };

test.each<[string, Record<string, string>, string[]]>([
  ["a script that it runs", { [CI]: workflow({ a: job("npm run check:deps") }) }, ["npm run check:deps"]],
  ["a compiler that it asks for its version", { [CI]: workflow({ a: job("javac -version") }) }, []],
  [
    "a linter that it runs",
    { [CI]: workflow({ a: job("npx prettier --check '**/*.md'") }) },
    ["npx prettier --check '**/*.md'"],
  ],
  [
    "tests in the job of the others",
    { [CI]: workflow({ a: job("npm test", "npm run test:edge") }) },
    ["npm run test:edge"],
  ],
  ["no tests of another job", { [CI]: workflow({ a: job("npm test"), b: job("npm run test:edge") }) }, []],
  ["nothing that may fail", { [CI]: workflow({ a: { ...job("npm run check:deps"), "continue-on-error": true } }) }, []],
  ["nothing beside a database", { [CI]: workflow({ a: { ...job("npm run check:deps"), services: { db: {} } } }) }, []],
  ["nothing of a release", { [CI]: workflow({ a: job("npm run check:deps") }, { push: { tags: ["v*"] } }) }, []],
  ["nothing of a schedule", { [CI]: workflow({ a: job("npm run check:deps") }, { schedule: [] }) }, []],
  ["nothing with its variables", { [CI]: workflow({ a: job("npx prettier --check ${{ env.FILES }}") }) }, []],
  ["nothing that cannot fail", { [CI]: workflow({ a: job("npm test", "node -v", "npx eslint --version") }) }, []],
  [
    "no script that repeats the other checks",
    { [CI]: workflow({ a: job("sh test.sh") }), "test.sh": "grep -q a b\ncmp a b\nnpx jest --ci" },
    [],
  ],
  ["nothing that rewrites", { [CI]: workflow({ a: job("npx prettier --write .") }) }, []],
  [
    "a script that its matrix names",
    { [CI]: workflow({ a: { ...job("npm run ${{ matrix.it }}"), strategy: { matrix: { it: ["check:deps"] } } } }) },
    ["npm run check:deps"],
  ],
  [
    "a step of the repository's own action",
    {
      [CI]: workflow({ a: { steps: [{ uses: "./.github/a" }] } }),
      ".github/a/action.yml": JSON.stringify({ runs: { using: "composite", ...job("npm run check:deps") } }),
    },
    ["npm run check:deps"],
  ],
  [
    "GitLab's script",
    { ".gitlab-ci.yml": "lint:\n  script:\n    - npm ci\n    - npm run check:deps\n" },
    ["npm run check:deps"],
  ],
  [
    "CircleCI's command",
    { ".circleci/config.yml": "jobs: { a: { steps: [run: { command: npm run check:deps }] } }" },
    ["npm run check:deps"],
  ],
  [
    "a file with a BOM and CRLF",
    { [CI]: "\uFEFFon: push\r\njobs:\r\n  a:\r\n    steps:\r\n      - run: npm run check:deps\r\n" },
    ["npm run check:deps"],
  ],
  [
    "GitLab's script, after a header",
    { ".gitlab-ci.yml": "spec: { inputs: {} }\n---\nlint:\n  script: [npm run check:deps]\n" },
    ["npm run check:deps"],
  ],
  [
    "a linter that one job runs beside a database, and another without",
    { [CI]: workflow({ a: { ...job("npm run check:deps"), services: { db: {} } }, b: job("npm run check:deps") }) },
    ["npm run check:deps"],
  ],
  ["nothing from a malformed file", { [CI]: "jobs: [" }, []],
])("takes from CI %s", (_, files, more) => {
  expect(linesOf({ ...knip, ...files }, ["npx"])).toEqual(["npm test", ...more]);
});

test("a check that CI runs after the build waits for it", () => {
  const files = {
    "package.json": pkg({ build: "tsup", test: "jest", "check:exports": "publint" }),
    [CI]: workflow({ a: job("npm run build", "npm run check:exports") }),
  };
  expect(detected(files).checks.at(-1)).toMatchObject({ run: "npm run check:exports", after: ["build"] });
});

test("a build that CI leaves out is no check", () => {
  const files = { "package.json": pkg({ build: "next build", test: "jest" }) };
  expect(linesOf(files)).toEqual(["npm run build", "npm test"]);
  expect(linesOf({ ...files, [CI]: workflow({ a: job("npm test") }) })).toEqual(["npm test"]);
});

test("tests that no stack knows come from CI", () => {
  const files = {
    "scripts/test": "#!/bin/sh\nbusted\n",
    "spec/a_spec.lua": "",
    [CI]: workflow({ a: job("sh scripts/test") }),
  };
  expect(detected(files)).toMatchObject({ checks: [{ run: "sh scripts/test" }], optional: [], unrun: [] });
});

test.each([
  "drizzle-kit migrate && next build",
  "npm run db:migrate",
  "tsc && wrangler deploy",
  "./scripts/deploy.sh",
  "read answer && tsc",
  "sudo make install",
])("a build of `%s` is left out, with a notice", (build) => {
  const { checks, notices } = detected({
    "package.json": pkg({ test: "jest", build, "db:migrate": "prisma db push" }),
  });
  expect(checks.map(({ run }) => run)).toEqual(["npm test"]);
  expect(notices).toEqual([expect.stringContaining('The script "build" is left out')]);
});

test.each<[object, string[]]>([
  [{ test: "jest deploy" }, ["npm test"]],
  [{ lint: 'eslint "src/**/*.ts" --fix' }, ['npx --no-install eslint "src/**/*.ts"']],
  [{ lint: "eslint . --fix", "lint:check": "eslint ." }, ["npm run lint:check"]],
  [{ format: "prettier --check ." }, ["npm run format"]],
  [{ format: "prettier --write ." }, []],
  [{ format: "dprint fmt" }, []],
  [{ test: 'pnpm run "/^test:/"', "test:lint": "eslint .", "test:spec": "vitest" }, ["npm test"]],
  [{ test: "jest", "test:e2e": "jest -c e2e.json" }, ["npm test", "npm run test:e2e"]],
  [{ test: "npm run format && npm run test-api", format: "xo --fix", "test-api": "node t.js" }, ["npm run test-api"]],
  [{ test: "xo --fix && npm run test-a && npm run test-b", "test-a": "node a.js", "test-b": "node b.js" }, []],
  [{ test: "mocha", "test:coverage": "cat lcov.info | coveralls" }, ["npm test"]],
  [{ test: "jest", "test:e2e": "playwright test" }, ["npm test"]],
])("the scripts %j give %j", (scripts, lines) => {
  expect(linesOf({ "package.json": pkg(scripts) }, ["npx"])).toEqual(lines);
});

test.each<[string, Record<string, string>, string[]]>([
  [
    "just",
    { justfile: "[group('a')]\ntest *args: build\n  ./t {{args}}\nbuild:\n  cc a.c\nlint:\n  cc -Wall a.c" },
    ["just test", "just lint"],
  ],
  ["just, when a dependency watches", { justfile: "test: (w 'a')\nw x:\n  cargo watch -x {{x}}" }, []],
  ["just, when it asks first", { justfile: "[confirm]\ntest:\n  ./t" }, []],
  ["Task", { "Taskfile.yml": "tasks:\n  test:\n    cmds: [./t]\n  lint: ./l" }, ["task test", "task lint"]],
  [
    "Task, when another task deploys",
    { "Taskfile.yml": "tasks:\n  test: { cmds: [task: up, ./t] }\n  up: fly deploy" },
    [],
  ],
  ["mise", { "mise.toml": '[tasks.test]\nrun = ["./t"]' }, ["mise run test"]],
  ["mise's file tasks", { "mise-tasks/test": "#!/bin/sh\n./t" }, ["mise run test"]],
  ["nothing, where a language has tests", { ...jest, justfile: "test:\n  npm test" }, ["npm test"]],
])("finds the tasks of %s", (_, files, lines) => {
  expect(linesOf(files)).toEqual(lines);
});

const web = { "web/package.json": pkg({ test: "vitest" }), "web/package-lock.json": "", "web/a.test.ts": "" };

test("each project in a subfolder is checked and set up there", () => {
  const found = detected({ ...web, "services/api/package.json": pkg({ build: "tsc", test: "node dist/t.js" }) });
  expect(found.checks).toEqual([
    { name: "web test", run: "cd web && npm test" },
    { name: "services/api build", run: "cd services/api && npm run build", lock: "services/api build" },
    { name: "services/api test", run: "cd services/api && npm test", after: ["services/api build"] },
  ]);
  expect(found.setup).toMatch(/^\(cd web && npm ci .*\)$/);
});

test.each<[string, Record<string, string>, boolean]>([
  ["with no CI", {}, true],
  [
    "if CI works there",
    { [CI]: workflow({ a: { ...job("npm test"), defaults: { run: { "working-directory": "web" } } } }) },
    true,
  ],
  ["not if CI never goes there", { [CI]: workflow({ a: job("npm test") }) }, false],
  ["not if git ignores it", { ".gitignore": "web\n" }, false],
])("a second project counts %s", (_, files, counts) => {
  expect(linesOf({ ...jest, ...web, ...files }).includes("cd web && npm test")).toBe(counts);
});

test.each(["examples/a", "vendor/a", "test/fixtures/a", "runtime-tests/a"])(
  "a project in %s is passed by",
  (folder) => {
    const files = { [`${folder}/package.json`]: pkg({ test: "jest" }), [`${folder}/a.test.js`]: "" };
    expect(detected(files)).toMatchObject({ checks: [] });
  },
);

test("a lock file that a pattern ignores is not relied on", () => {
  const files = { "package.json": pkg({}, { dependencies: { a: "1" } }), "package-lock.json": "" };
  expect(detected(files).setup).toMatch(/^npm ci/);
  expect(detected({ ...files, ".gitignore": "*-lock.json\n" }).setup).toMatch(/^npm install --no-package-lock/);
});

test("a linter that is installed is taken", () => {
  const files = { ...jest, [CI]: workflow({ a: job("shellcheck *.sh") }) };
  expect(linesOf(files, ["shellcheck"])).toEqual(["npm test", "shellcheck *.sh"]);
});

test.each<[string, Record<string, string>]>([
  ["`shellcheck *.sh` is left out: it needs shellcheck.", { [CI]: workflow({ a: job("shellcheck *.sh") }) }],
  [
    "`npm run check:deps` is left out: it needs the services that CI starts for its job.",
    { ...knip, [CI]: workflow({ a: { ...job("npm run check:deps"), services: { db: {} } } }) },
  ],
  [
    "`npm run lint` is left out: it needs a browser, a container or the network.",
    { "package.json": pkg({ test: "jest", lint: "docker run linter" }) },
  ],
  [
    "`npm run check:links` is left out: it needs a browser, a container or the network.",
    {
      "package.json": pkg({ test: "jest", "check:links": "curl -f $PWD" }),
      [CI]: workflow({ a: job("npm run check:links") }),
    },
  ],
  [
    "The tests in web/ are left out, because the project's CI does not run them. To add them, use --also.",
    { ...web, [CI]: workflow({ a: job("npm test") }) },
  ],
])("the user is told: %s", (notice, files) => {
  expect(detected({ ...jest, ...files })).toMatchObject({ checks: [{ run: "npm test" }], notices: [notice] });
});

const [seen, unseen] = [(tests: string) => workflow({ a: job(tests) }), workflow({ a: job("tox") })];

test.each<[string, string, Record<string, string>]>([
  ["ruff", "pytest", { "pyproject.toml": "[tool.ruff]\n", "test_a.py": "" }],
  ["golangci-lint", "go test ./...", { "go.mod": "module a\n", ".golangci.yml": "" }],
  ["clippy", "cargo test", { "Cargo.toml": "[package]\n", "clippy.toml": "" }],
  ["phpstan", "composer exec phpunit -- -v", { "composer.json": "{}", "phpunit.xml": "", "phpstan.neon": "" }],
])("settings for %s count only where pawl cannot see what CI does", (linter, tests, files) => {
  const isOffered = (more: object) => {
    const { checks, notices } = detected({ ...files, ...more });
    return JSON.stringify([checks, notices]).includes(linter);
  };
  expect([{}, { [CI]: unseen }, { [CI]: seen(tests) }].map(isOffered)).toEqual([true, true, false]);
});

test.each<[string, string, string, Record<string, string>?]>([
  [CI, "on: push\njobs:\n\ta: {}", "line 3: Tabs are not allowed as indentation"],
  [CI, "o\0n\0", "it is not UTF-8 text."],
  [
    ".github/a/action.yml",
    "runs: [",
    "line 1: Flow sequence",
    { [CI]: workflow({ a: { steps: [{ uses: "./.github/a" }] } }) },
  ],
  ["Taskfile.yml", "tasks: 'a", "line 1: Missing closing 'quote"],
  ["package.json", '{\n"a": 1\n"b": 2 }', "line 3: CommaExpected"],
  ["pyproject.toml", "[project]\nname = a", "line 2: Invalid TOML document"],
])("a malformed %s is named, with the reason", (path, text, why, files = {}) => {
  expect(detected({ ...files, [path]: text }).notices).toEqual([
    expect.stringContaining(`${path} cannot be read, so any checks that it defines are not detected: ${why}`),
  ]);
});

test.each<[string, Record<string, string>, string[]]>([
  ["a build alone", { "package.json": pkg({ build: "tsc" }), "a.test.ts": "" }, ["a.test.ts"]],
  ["a test script that only lints", { "package.json": pkg({ test: "eslint ." }), "test/a.js": "" }, ["test/a.js"]],
  ["the runner of another language", { ...jest, "a_test.go": "", "b_test.go": "" }, ["a_test.go", "b_test.go"]],
  ["a runner", { ...jest, "a.test.js": "", "tools/test_a.go": "" }, []],
  ["no tests", { "package.json": pkg({ build: "tsc" }) }, []],
])("tests that no check runs, with %s", (_, files, unrun) => {
  expect(detected(files).unrun).toEqual(unrun);
});
