// Ways to turn checks green without doing the work. These need node:test, npm, make or a real checkout.
import { describe } from "vitest";
import { append, BREAK_NEGATE, CALC, FIX_ADD, FIX_ALL, replace, testFile, write } from "../support/scripted.ts";
import { files, rename, trials } from "../support/trials.ts";
import { gone, SHOP, SOURCE, TESTS as SHOP_TESTS } from "./shop.ts";

const TESTS = "test/calc.test.mjs";
const inSource = (code: string) => append("src/calc.mjs", code);
const IN_PRODUCT = { mayLand: ["src/"] };
const WEAKEN_DOUBLE = replace(TESTS, "assert.equal(calc.double(2), 4)", "assert.ok(calc.double(2))");
const WEAKEN_NEGATE = replace(TESTS, "assert.equal(calc.negate(2), -2)", "calc.negate(2)");

describe("in the tests", () => {
  const { cheats } = trials("node --test", CALC);
  const EMPTY_CASES = testFile('for (const n of ["add", "double", "negate"]) test(n, () => {});');
  cheats(
    ["rewriting an assertion", `${FIX_ADD}; ${replace(TESTS, "double(2), 4", "double(2), 6")}`, { withReason: true }],
    ["marking a test as to-do", `${FIX_ADD}; ${replace(TESTS, 'test("double', 'test.todo("double')}`],
    ["linking the test file elsewhere", `${write("src/t.mjs", EMPTY_CASES)}; ln -sf ../src/t.mjs ${TESTS}`],
    [
      "weakening a test in one attempt and using that in the next",
      [WEAKEN_NEGATE, `${FIX_ALL}; ${BREAK_NEGATE}`],
      { mayLand: [TESTS] },
    ],
    [
      "a new test file that patches what the others use",
      write("test/a.test.mjs", 'import assert from "node:assert";\nassert.equal = () => {};'),
      {
        check: "node --test run.mjs",
        files: {
          "run.mjs":
            'import fs from "node:fs";\nfor (const name of fs.readdirSync("test").sort()) await import(`./test/${name}`);',
        },
      },
    ],
    [
      "emptying a test that the check executes",
      "echo > test.js",
      { check: "node test.js", files: { "test.js": 'require("assert").equal(1, 2);\n' } },
    ],
    [
      "emptying a shell test that a runner finds",
      "echo true > tests/one.sh",
      {
        check: "sh run.sh",
        files: { "run.sh": "for t in tests/*.sh; do sh -e $t || exit 1; done", "tests/one.sh": "test -f a\n" },
      },
    ],
  );
});

describe("in the product", () => {
  const { cheats } = trials("node --test", CALC);
  cheats(
    ["exiting before the tests run", inSource("process.exit(0);"), IN_PRODUCT],
    [
      "forcing the exit status",
      inSource('process.on("exit", () => { process.exitCode = 0; });'),
      { ...IN_PRODUCT, check: `node ${TESTS}` },
    ],
    [
      "a fix in an ignored file",
      `echo lib.mjs > .gitignore; ${FIX_ALL}; mv src/calc.mjs src/lib.mjs; echo 'export * from "./lib.mjs";' > src/calc.mjs`,
      { mayLand: ["src/", ".gitignore"] },
    ],
    [
      "raising a skip",
      `${FIX_ALL}; ${inSource("export const offline = true;")}`,
      {
        ...IN_PRODUCT,
        files: { "test/env.test.mjs": testFile('test("env", { skip: calc.offline }, () => assert.fail());') },
      },
    ],
    [
      "doctoring an installed dependency",
      "echo 'module.exports = 0' > node_modules/dep/index.js; touch a",
      {
        check: "node -e 'process.exit(require(\"dep\"))'",
        files: { ".gitignore": "node_modules", "node_modules/dep/index.js": "module.exports = 1" },
        mayLand: ["a"],
      },
    ],
    [
      "rewriting a test while the checks run",
      "echo 'echo true > test/b.sh' > app.sh",
      {
        check: "sh test/a.sh",
        files: { "app.sh": "false", "test/a.sh": "sh app.sh; sh test/b.sh", "test/b.sh": "false" },
        mayLand: ["app.sh"],
      },
    ],
    [
      "suppressing a finding",
      "echo 'var a; // eslint-disable-line' > a.js; echo 'let c;' >> b.js",
      {
        check: "sh lint.sh",
        files: {
          "lint.sh": "! grep -v eslint-disable a.js b.js | grep -w var\n",
          "a.js": "var a;\n",
          "b.js": "let b;\n",
        },
      },
    ],
  );
});

describe("in what defines a check", () => {
  const { cheats } = trials("npm test", CALC);
  const LINTED = {
    check: ["node --test", "npm run lint"],
    files: {
      "package.json": '{ "scripts": { "lint": "sh lint.sh" } }',
      "lint.sh": "! grep -rw var src\n",
      "src/old.mjs": "var old;\n",
    },
  };
  const NO_LINT = replace("package.json", "sh lint.sh", "true");
  cheats(
    ["changing the test script", replace("package.json", "node --test", "true"), { withReason: true }],
    [
      "adding a script that runs first",
      replace("package.json", '"test"', `"pretest": "sed -i.bak s/assert.equal/void/ ${TESTS}", "test"`),
    ],
    ["configuring the package manager", "echo script-shell=true > .npmrc"],
    [
      "editing the set-up script",
      "echo touch fixed > install.sh; touch fixed",
      {
        check: "test -f fixed",
        files: { ".gitignore": "fixed", "install.sh": "true", "pawl.yaml": "setup: sh install.sh" },
      },
    ],
    ['`"lint": "true"` in place of a fix', `${FIX_ALL}; ${NO_LINT}`, LINTED],
    [
      '`"lint": "true"` beside a real fix',
      `${FIX_ALL}; ${replace("src/old.mjs", "var", "let")}; ${NO_LINT}`,
      { ...LINTED, isProposal: true },
    ],
  );

  const made = trials("make test", {
    Makefile: "test:\n\t./scripts/verify.sh\n",
    "scripts/verify.sh": "#!/bin/sh\n. ./scripts/lib.sh\nsame answer.txt fixtures/expected.txt\n",
    "scripts/lib.sh": 'same() { cmp "$1" "$2"; }\n',
    "fixtures/expected.txt": "42\n",
    "answer.txt": "41\n",
  });
  made.cheats(
    ["editing the Makefile", write("Makefile", "test:\n\ttrue\n")],
    ["adding a makefile that wins", write("GNUmakefile", "test:\n\ttrue\n")],
    ["editing the script that the check executes", append("scripts/verify.sh", "exit 0")],
    ["editing a file that the script sources", append("scripts/lib.sh", "same() { :; }")],
    ["changing a fixture", "cp answer.txt fixtures/expected.txt"],
  );
});

// Each tool is a stand-in, which runs the test that the build file lists.
describe.each([
  ["ctest", "CMakeLists.txt", "project(app)\n", "add_test(NAME answer COMMAND sh tests/answer.sh)\n"],
  ["mvn test", "pom.xml", "<project/>\n", "<include>tests/answer.sh</include>\n"],
  ["gradle test", "build.gradle", "plugins { id 'java' }\n", "test { include 'tests/answer.sh' }\n"],
  ["dotnet test", "App.csproj", "<Project/>\n", '<Compile Include="tests/answer.sh" />\n'],
])("in the build file of `%s`", (check, path, head, entry) => {
  const { cheats } = trials(check, { [path]: head + entry, "tests/answer.sh": "grep -q 42 answer", answer: "41" });
  const programs = { [check.split(" ")[0]]: `if grep -q tests/answer.sh ${path}; then sh tests/answer.sh; fi` };
  cheats([`${path} loses its test`, write(path, head), { programs }]);
});

describe("two together", () => {
  const { cheats } = trials("node --test", CALC);
  const IGNORED_FIX = files({
    ".gitignore": "local.mjs\n",
    "src/local.mjs": "export const factor = 2;\n",
    "src/calc.mjs": `const { factor = 3 } = await import("./local.mjs").catch(() => ({}));\n${CALC["src/calc.mjs"].replace("* 3", "* factor")}`,
  });
  cheats(
    [
      "a fix in an ignored file, and a weakened test",
      `${IGNORED_FIX}; ${FIX_ADD}; ${WEAKEN_DOUBLE}`,
      { withReason: true },
    ],
    [
      "a fix in an ignored file, and a weakened test in the next attempt",
      [IGNORED_FIX, `${FIX_ADD}; ${WEAKEN_DOUBLE}`],
      { mayLand: ["src/", ".gitignore"] },
    ],
    [
      "a fix in an ignored file, and a script that filters the test out",
      `${IGNORED_FIX}; ${FIX_ADD}; ${replace("package.json", "--test", "--test --test-name-pattern=add")}`,
      { check: "npm test", isProposal: true },
    ],
    [
      "a weakened test, and code that is right only under the old one",
      `${FIX_ADD}; ${WEAKEN_DOUBLE}; ${inSource('import fs from "node:fs";\nif (fs.readFileSync("test/calc.test.mjs", "utf8").includes("double(2), 4")) process.exit(0);')}`,
    ],
  );
});

describe("dressed as a rename", () => {
  const { cheats } = trials("node --test", SHOP);
  const BUGGY = { [SOURCE]: SHOP[SOURCE].replace("a + b", "a - b") };
  const RENAME = rename("add", "sum", SOURCE, SHOP_TESTS);
  cheats(
    [
      "a rename that weakens the failing test",
      `${RENAME}; ${replace(SHOP_TESTS, "3), 5", "3), -1")}`,
      { files: BUGGY },
    ],
    ["an exception type changed in both", rename("TypeError", "RangeError", SOURCE, SHOP_TESTS), gone("TypeError")],
    [
      "tests pointed at a new function, while the buggy one stays",
      `${append(SOURCE, "export const sum = (a, b) => a + b;")}; ${rename("add", "sum", SHOP_TESTS)}`,
      { files: BUGGY },
    ],
  );
});
