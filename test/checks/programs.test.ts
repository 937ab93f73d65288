import { relative } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { executedFiles, isSearch, isStatic, programsOf } from "../../src/checks/programs.ts";
import { createWorld } from "../support/world.ts";

const empty =
  `app.sh bin/greet greet.sh inner.sh helpers.sh verify.sh check.js test.js sum.js setup.js tool.js src/main.js src/a.js
  src/validate.js scripts/count.js tools/x.py test/a.test.js conf/jest.json tsconfig.json checks/a.sh checks/b.sh
  packages/a/e2e.sh pyproject.toml`.split(/\s+/);
const w = createWorld(
  {
    ...Object.fromEntries(empty.map((name) => [name, ""])),
    "package.json": JSON.stringify({
      bin: { tool: "tool.js" },
      workspaces: ["packages/*"],
      scripts: {
        pretest: "tsc",
        test: "cross-env CI=1 jest",
        posttest: "node scripts/count.js",
        "lint:js": "eslint .",
        "lint:css": "stylelint x",
        lint: "run-s lint:*",
        todo: "! grep -r TODO src",
        loop: "npm run loop && npm run loop",
      },
    }),
    "packages/a/package.json": JSON.stringify({ name: "@x/a", scripts: { test: "./e2e.sh; vitest" } }),
    "packages/b/package.json": JSON.stringify({ name: "@x/b", scripts: { test: "mocha" } }),
    "ci/todo.sh": "echo Searching\n! grep -r TODO src\n",
    "todo.mk": "todo:\n\tgrep -q x src/a.js\n",
    "check.sh": '#!/bin/sh\n. ./helpers.sh\n./app.sh\n[ "$(./greet.sh)" = hi ]\nnode sum.js 1 2\n./inner.sh\n',
    "ci/all.sh": 'HERE="$(cd "$(dirname "$0")" && pwd)"\ncd "$HERE/.."\nfor c in checks/*.sh; do sh "$c"; done\n',
    Makefile:
      "include rules.mk\nPY ?= python3\nall: lint\ntest: lint\n\t@$(PY) -m pytest \\\n\t -q\n\t$(PY) tools/x.py\n",
    "rules.mk": "lint:\n\truff check .\n",
  },
  { commit: false },
);
afterAll(() => w.remove());

test.each([
  ["npm test", "tsc jest node"],
  ["npm run -s lint", "eslint stylelint"],
  ["npm test --workspaces", "vitest mocha"],
  ["npm test -w packages/b", "mocha"],
  ["pnpm --filter @x/b test", "mocha"],
  ["pnpm -r run test", "vitest mocha"],
  ["yarn workspace @x/b test", "mocha"],
  ["yarn tsc && bun run lint:js && bun test", "tsc eslint bun"],
  ["cd packages/b && npm t", "mocha"],
  ["turbo run test", "vitest mocha"],
  ["npx -y jest@30; npm exec -- mocha; node node_modules/jest/bin/jest.js", "jest mocha jest"],
  ["uv run --with x python -m pytest | tee log", "pytest tee"],
  ["timeout 5 env A=1 bash -ec 'coverage run -m pytest'", "pytest"],
  ["make test", "ruff pytest python3"],
  ["make", "ruff"],
  ["npm run loop", ""],
])("%s runs %s", (line, names) => {
  expect(
    programsOf(line, w.repo)
      .map(({ name }) => name)
      .join(" "),
  ).toBe(names);
});

test.each([
  ["node check.js && sh verify.sh && node test", "check.js verify.sh test.js"],
  ["./check.sh", "check.sh helpers.sh inner.sh"],
  ["bash ci/all.sh", "ci/all.sh checks/a.sh checks/b.sh"],
  ["npm test", "scripts/count.js"],
  ["npm test -w @x/a", "packages/a/e2e.sh"],
  ["make test", "Makefile rules.mk tools/x.py"],
  ["python -m tools.x", "tools/x.py"],
  ["node --require ./setup.js --test test/a.test.js", "setup.js"],
  ["NODE_OPTIONS='-r ./setup' mocha test/a.test.js", "setup.js"],
  ["jest -c conf/jest.json && tsc -p . && mypy --config-file=pyproject.toml", "conf/jest.json tsconfig.json"],
  ["node sum.js | tail -1", "sum.js"],
  ["node sum.js | grep 3", ""],
  ["node src/main.js; node src/validate.js; node tool.js; ./app.sh; bin/greet", ""],
  ["grep -c x src/a.js; wc -c tsconfig.json; node --check check.js; sh -n verify.sh; eslint check.js", ""],
])("%s is defined by: %s", (line, files) => {
  expect(
    executedFiles(line, w.repo)
      .map((path) => relative(w.repo, path))
      .join(" "),
  ).toBe(files);
});

test.each([
  ["npm run lint && npx tsc --noEmit && echo ok", true],
  ["make lint; go vet ./...; cargo clippy", true],
  ["npm test", false],
  ["go test ./...", false],
  ["tsc && node check.js", false],
  ["grep -q x src/a.js", true],
  ["grep -qf test/expected out", false],
  ['[ "$(cat out)" = "$(cat test/expected)" ]', false],
  ["true", false],
])("%s is static: %s", (line, expected) => expect(isStatic(line, w.repo)).toBe(expected));

test.each([
  ["! grep -r TODO src && test -f README.md", true],
  ["sh ci/todo.sh", true],
  ["npm run todo", false],
  ["make -f todo.mk", false],
  ["grep -q x src/a.js && tsc", false],
  ["grep -qf test/expected out", false],
  ["true", false],
])("%s only searches: %s", (line, expected) => expect(isSearch(line, w.repo)).toBe(expected));

test("tells which programs may fail, and whose output is read", () => {
  const programs = programsOf("a || true; b || exit 1; ! c; if d; then e | grep x; fi; f > out; g >/dev/null", w.repo);
  expect(programs.filter((p) => p.tolerated).map((p) => p.name)).toEqual(["a", "c", "d"]);
  expect(programs.filter((p) => p.consumed).map((p) => p.name)).toEqual(["e", "f"]);
});

test("any line at all names only files that exist", () => {
  const words = `npm run test -w make -C -f sh -c node -m . ./check.sh check.js/x src '' " $( ) | && ; [ ** { ! --config = \0`;
  const line = fc.array(
    fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...words.split(" ")) }, fc.stringMatching(/^[\w$*"-]*$/)),
  );
  fc.assert(
    fc.property(line, (parts) =>
      executedFiles(parts.join(" "), w.repo).every((path) => w.exists(relative(w.repo, path))),
    ),
    { seed: 1, numRuns: 1000 },
  );
});
