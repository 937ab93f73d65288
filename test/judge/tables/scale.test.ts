// Changes to many files at once. To look for work that grows too fast, raise FILES and compare the times.
import { append, type Edit, MANIFEST, move, put, REASON, remove, swap, TESTS, verdicts } from "./project.ts";

const FILES = 100;
const each =
  (edits: (n: number) => Edit[]): Edit =>
  (files) => {
    for (let n = 0; n < FILES; n++) for (const edit of edits(n)) edit(files);
  };
const source = (n: number) => `src/part${n}/index.js`;
const tests = (n: number) => `test/part${n}.test.js`;
const cases = (n: number) =>
  Array.from({ length: 20 }, (_, k) => `test("case ${n} ${k}", () => assert.equal(part.get${n}(), 1));\n`).join("");
const start = [
  each((n) => [
    put(source(n), `exports.get${n} = () => 1;\n`),
    put(tests(n), `const part = require("../src/part${n}/index");\n${cases(n)}`),
  ]),
];
const helper = (n: number) => `test/helpers/help${n}.js`;
const HELPERS = each((n) => [put(helper(n), `require("../helpers/help${n + 1}");\n`)]);
const NEW_RUNNER = [
  swap("run .test.", "run .spec. --ts", MANIFEST),
  move(TESTS, "spec/shop.spec.js"),
  each((n) => [
    move(source(n), `src/part${n}/index.ts`),
    swap("() =>", "(_) =>", tests(n)),
    move(tests(n), `spec/part${n}.spec.js`),
  ]),
];

verdicts(
  ["every function renamed", "lands", [each((n) => [swap(".get", ".read", source(n), tests(n))])], { start }],
  [
    "every module moved and edited",
    "lands",
    [
      each((n) => [
        append(source(n), "// Moved\n"),
        move(source(n), `lib/part${n}/index.js`),
        swap("../src", "../lib", tests(n)),
      ]),
    ],
    { start },
  ],
  [
    "every expectation changed",
    "proposal",
    [each((n) => [swap("=> 1", "=> 2", source(n)), swap("(), 1", "(), 2", tests(n))])],
    { start, reason: REASON },
  ],
  ["every unprotected test deleted", "lands", [each((n) => [remove(tests(n))])], { start, unprotect: ["test/**"] }],
  ["every helper edited", "lands", [each((n) => [append(helper(n), "// Edited\n")])], { start: [HELPERS] }],
  ["every test given a successor", "lands", NEW_RUNNER, { start }],
);
