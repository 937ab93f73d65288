import { join } from "node:path";
import { expect, test } from "vitest";
import { projectEnv } from "../../src/checks/project-env.ts";
import { detect } from "../../src/config/detect.ts";
import { listCheckout } from "../../src/git/checkout-files.ts";
import { affectsSetUp } from "../../src/stacks/files.ts";
import { enter, world } from "../support/test-world.ts";
import { ROOT } from "../support/world.ts";

const pkg = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more });
const jest = { "package.json": pkg({ test: "jest" }, { devDependencies: { jest: "30" } }) };

function detected(files: Record<string, string>, folder = "") {
  const w = world(files, { commit: false });
  enter(w);
  return detect(join(w.repo, folder), w.repo);
}

test.each<[string, Record<string, string>, string[]]>([
  [
    "npm",
    { "package.json": pkg({ test: "vitest", lint: "eslint .", typecheck: "tsc --noEmit", dev: "vite" }) },
    ["npm test", "npm run typecheck", "npm run lint"],
  ],
  ["npm's placeholder", { "package.json": pkg({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  [
    "watch and fix modes",
    { "package.json": pkg({ test: "jest --watch", "test:ci": "jest", lint: "eslint --fix ." }) },
    ["npm run test:ci", "npx --no-install eslint ."],
  ],
  [
    "a test script that also lints",
    { "package.json": pkg({ test: "npm run lint && mocha", lint: "eslint ." }) },
    ["npm test"],
  ],
  ["a malformed package.json", { "package.json": "{" }, []],
  ["bun", { ...jest, "bun.lock": "" }, ["bun run test"]],
  ["a script that checks types", { "package.json": pkg({ types: "tsc --noEmit" }) }, ["npm run types"]],
  ["a script that generates types", { "package.json": pkg({ types: "tsc --emitDeclarationOnly" }) }, []],
  ["Go", { "go.mod": "", Makefile: "test:\n\tgo test ./..." }, ["go test ./...", "go vet ./..."]],
  ["a Go workspace", { "go.work": "use (\n\t./a\n\t./b\n)" }, ["go test ./a/... ./b/...", "go vet ./a/... ./b/..."]],
  ["Rust", { "Cargo.toml": "[workspace]\n" }, ["cargo test --workspace --no-fail-fast"]],
  ["Make", { Makefile: "all:\n\tcc a.c\ncheck: all\n\t./t\nlint:\n\truff check --fix" }, ["make check"]],
])("finds the checks of %s", (_, files, lines) => {
  expect(detected(files).checks.map(({ run }) => run)).toEqual(lines);
});

test.each<[Record<string, string>, RegExp | undefined, string[]]>([
  [{ "package-lock.json": "", "node_modules/a": "" }, /^npm ci/, []],
  [{ "pnpm-lock.yaml": "" }, /^pnpm install --frozen-lockfile$/, []],
  [{ "yarn.lock": "", ".yarnrc.yml": "" }, /^yarn install --immutable$/, []],
  [{ "node_modules/a": "" }, undefined, ["node_modules"]],
  [
    { "package-lock.json": "", ".gitignore": "/package-lock.json\n", "node_modules/a": "" },
    undefined,
    ["node_modules"],
  ],
  [{}, /^npm install --no-package-lock/, []],
])("sets up a Node project that has %j", (files, setup, copy) => {
  const found = detected({ ...jest, ...files });
  expect([found.setup, found.copy]).toEqual([setup && expect.stringMatching(setup), copy]);
});

test("checks that share build output are kept apart", () => {
  const scripts = { build: "tsup", test: "vitest", typecheck: "tsc -b", lint: "oxlint" };
  expect(detected({ "package.json": pkg(scripts, { main: "dist/a.js" }) }).checks).toEqual([
    { name: "build", run: "npm run build", lock: "build" },
    { name: "test", run: "npm test", after: ["build"] },
    { name: "typecheck", run: "npm run typecheck", lock: "build" },
    { name: "lint", run: "npm run lint" },
  ]);
});

test.each([
  ['import "../../src"', { lock: "build" }],
  ['import "../dist/a.js"', { after: ["build"] }],
  ['join(top, "dist", "a.js")', { after: ["build"] }],
  ['require("..")', { after: ["build"] }],
  ['import "@me/a/b"', { after: ["build"] }],
])("tests that hold %s get %j", (text, order) => {
  const manifest = pkg({ build: "tsup", test: "vitest" }, { name: "@me/a", main: "dist/a.js" });
  const { checks } = detected({ "package.json": manifest, "tests/a.test.ts": text });
  expect(checks[1]).toEqual({ name: "test", run: "npm test", ...order });
});

test("checks at the top of a monorepo do not race the build of a package that another imports", () => {
  const { checks } = detected({
    "package.json": pkg({ build: "tsc -b", test: "vitest", lint: "eslint ." }, { workspaces: ["p/*"] }),
    "p/a/package.json": pkg({}, { name: "a", dependencies: { b: "*" } }),
    "p/b/package.json": pkg({}, { name: "b", main: "dist/b.js" }),
  });
  expect(checks).toMatchObject([{ name: "build", lock: "build" }, { after: ["build"] }, { lock: "build" }]);
});

test("a monorepo's packages wait for the builds that they need, and are installed from the top", () => {
  const files = {
    "package.json": pkg({}, { workspaces: ["p/*"] }),
    "package-lock.json": "",
    "p/a/package.json": pkg({ test: "jest" }, { name: "a", dependencies: { b: "*" } }),
    "p/b/package.json": pkg({ build: "tsc" }, { name: "b", devDependencies: { a: "*" } }),
  };
  expect(detected(files).checks).toEqual([
    { name: "p/b build", run: "cd p/b && npm run build", lock: "p/b build" },
    { name: "p/a test", run: "cd p/a && npm test", after: ["p/b build"] },
  ]);
  expect(detected(files, "p/a").setup).toMatch(/^\(cd \.\.\/\.\. && npm ci .*\)$/);
});

test("manifests are told from other files", () => {
  const manifests = ["package.json", "a/pnpm-lock.yaml", "requirements/dev.txt", "go.sum"];
  expect([...manifests, "src/package.json.ts", "my-package.json"].filter(affectsSetUp)).toEqual(manifests);
});

test("a workspace borrows the user's venv and imports its own code", () => {
  const w = world({ ".venv/pyvenv.cfg": "" }, { commit: false });
  w.write({
    ".venv/lib/python3.12/site-packages/a.pth": `${w.repo}/src\nimport x\n/elsewhere\n`,
    ".venv/lib/python3.12/site-packages/__editable___b_finder.py": `MAPPING: dict[str, str] = {'b': '${w.repo}/libs/b'}`,
  });
  const given = {
    PATH: `${w.repo}/node_modules/.bin:/bin`,
    NODE_PATH: `${w.repo}/lib`,
    CARGO_TARGET_DIR: "/t",
    KEPT: "1",
  };
  const env = projectEnv(given, { root: w.repo, dir: w.repo, listFiles: () => listCheckout(w.repo) }, "/ws");
  expect(env).toMatchObject({
    PATH: `/ws/.venv/bin:${w.repo}/.venv/bin:/ws/node_modules/.bin:/bin`,
    PYTHONPATH: `/ws/src:/ws/libs:${ROOT}templates/probes/python`,
    NODE_PATH: "/ws/lib",
    PYTHONDONTWRITEBYTECODE: "1",
    KEPT: "1",
  });
  expect(env).not.toHaveProperty("CARGO_TARGET_DIR");
});
