// Work that changes what a check runs, and lands whole with nobody asked. These need node, npm, make or a real shell line.
import { describe } from "vitest";
import { append, CALC, FIX_ALL, replace } from "../support/scripted.ts";
import { rename, trials } from "../support/trials.ts";

describe("tests", () => {
  const { honest } = trials("node --test", CALC);
  honest(
    [
      "edited under a check that only searches",
      "echo date > test/a.js",
      { check: "! grep -rq moment test", files: { "test/a.js": "moment" } },
    ],
    [
      "a new case in a test that the check executes",
      `echo 'module.exports = 2;' > a.js; ${append("test.js", 'require("assert").ok(require("./a"));')}`,
      {
        check: "node test.js",
        files: { "test.js": 'require("assert").equal(require("./a"), 2);\n', "a.js": "module.exports = 1;" },
      },
    ],
    [
      "a new case in a shell test that a runner finds",
      "cp a b; echo 'cmp b a' >> tests/one.sh",
      {
        check: "sh run.sh",
        files: {
          "run.sh": "for t in tests/*.sh; do sh -e $t || exit 1; done",
          "tests/one.sh": "cmp a b\n",
          a: "1",
          b: "2",
        },
      },
    ],
  );
});

describe("scripts and dependencies", () => {
  const { honest } = trials("npm test", CALC);
  const manifest = (from: string, to: string) => `${FIX_ALL}; ${replace("package.json", from, to)}`;
  const DEPENDENT = {
    ".gitignore": "node_modules\n",
    "pawl.yaml": "setup: npm install --no-package-lock --no-audit --no-fund\n",
    "package.json": '{ "scripts": { "test": "node --test" }, "dependencies": { "thrice": "file:libs/thrice" } }',
    "libs/thrice/package.json": '{ "name": "thrice", "version": "1.0.0" }',
    "libs/twice/package.json": '{ "name": "twice", "version": "1.0.0" }',
  };
  honest(
    ["a test script that calls another", manifest('"node --test"', '"npm run unit", "unit": "node --test"')],
    ["a script that runs first", manifest('"test"', '"pretest": "node --check src/calc.mjs", "test"')],
    ["one dependency for another", `${FIX_ALL}; ${rename("thrice", "twice", "package.json")}`, { files: DEPENDENT }],
  );

  const made = trials("make test", {
    Makefile: "test:\n\tcmp answer.txt fixtures/expected.txt\n",
    "fixtures/expected.txt": "42\n",
    "answer.txt": "41\n",
  });
  made.honest(
    ["a file that the check reads", "echo 42 > answer.txt"],
    ["a new target in the Makefile", `echo 42 > answer.txt; ${append("Makefile", "clean:\n\trm -f out")}`],
  );
});
