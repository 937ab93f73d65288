import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  codeOf,
  importsFile,
  inlineTestNames,
  inlineTestsOf,
  isKeyword,
  raisedSkips,
  runsEveryInlineTest,
  TRIPPED,
  tripwireFor,
  withFrozenTests,
  withoutImports,
} from "../../src/stacks/source.ts";

describe("inline tests", () => {
  const CODE = "fn f() {}\n";
  const TESTS = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}";
  const TESTED = `${CODE}\n${TESTS}\n`;

  test("Rust that is built only outside tests stays open to change", () => {
    const file = (n: number) =>
      `#[cfg(test)]\nmod imp;\n#[cfg(not(test))]\nmod imp;\n#[cfg(all(not(test), unix))]\nfn f() { ${n} }\n`;
    expect(withFrozenTests("src/lib.rs", file(1), file(2))).toBe(file(2));
  });

  test("Rust's test module, with code after it", () => {
    const file = (code: string, check: string) =>
      `${code}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        ${check}\n    }\n}\n`;
    expect(
      withFrozenTests("src/lib.rs", file("fn f() {}", "assert!(f());"), `${file("fn g() {}", "")}fn h() {}\n`),
    ).toBe(`${file("fn g() {}", "assert!(f());")}fn h() {}\n`);
  });

  test.each([
    ["a new module goes", CODE, TESTED, CODE],
    ["so does one in a new file", "", TESTED, CODE],
    ["a new function goes with its comment", TESTED, `${TESTED}\n/// Why\n#[tokio::test]\nasync fn b() {\n}\n`, TESTED],
    ["a renamed module gets its name back", TESTED, TESTED.replace("mod tests", "mod checks"), TESTED],
    ["a removed module comes back", TESTED, CODE, TESTED],
    ["a brace in a string ends nothing", CODE, `${CODE}#[test]\nfn b() {\n    let s = r#"\n}\n"#;\n}\n`, CODE],
    ["tests in a string are no tests", "", `const S: &str = "\n${TESTS}";\n`, `const S: &str = "\n${TESTS}";\n`],
  ])("%s", (_, frozen, now, expected) => {
    expect(withFrozenTests("src/lib.rs", frozen, now)).toBe(expected);
  });

  test("other languages have none", () => {
    expect([withFrozenTests("a.py", CODE, TESTED), inlineTestsOf("a.py", TESTED)]).toEqual([TESTED, ""]);
  });

  test("their text", () => {
    expect([TESTED, CODE].map((text) => inlineTestsOf("a.rs", text))).toEqual([TESTS, ""]);
  });

  test.each([
    [TESTED, ["a"]],
    [`#[cfg(unix)]\n${TESTS}`, []],
    [`/*\n${TESTS}\n*/`, []],
  ])("the names in %j", (text, names) => {
    expect(inlineTestNames("a.rs", text)).toEqual(names);
  });

  test.each([
    ["cargo test --workspace --no-fail-fast", true],
    ["cargo test parser", false],
    ["npm test", false],
  ])("%s runs them all: %s", (line, expected) => {
    expect(runsEveryInlineTest(line)).toBe(expected);
  });
});

test.each([
  [true, "src/a.ts", 'import { b } from "./snapshots/b.js";', "src/snapshots/b.ts"],
  [true, "src/a.js", 'const b = require("../fixtures")', "fixtures/index.js"],
  [true, "a.ts", "export * from './test/b'", "test/b.tsx"],
  [true, "a.ts", 'await import("./b.json")', "b.json"],
  [false, "a.ts", '// import "./b"\nconst s = `import "./b"`;', "b.ts"],
  [false, "a.ts", 'import "b"', "b.ts"],
  [true, "src/shop/a.py", "import os, shop.fixtures.b as b", "src/shop/fixtures/b.py"],
  [true, "src/shop/a.py", "import shop.fixtures.b", "src/shop/fixtures/__init__.py"],
  [true, "shop/x/a.py", "from ..fixtures import (\n    c,\n    b as d,\n)", "shop/fixtures/b.py"],
  [true, "shop/a.py", "def f():\n    from . import b", "shop/b.py"],
  [true, "main.py", "from shop.b import f", "src/shop/b.py"],
  [false, "shop/a.py", "import utils", "tests/utils.py"],
  [false, "shop/a.py", '"""\nimport b\n"""', "b.py"],
  [true, "a.go", 'import (\n\t"fmt"\n\tg "example.com/m/x/golden"\n)', "x/golden/b.go"],
  [true, "svc/cmd/a.go", 'import "example.com/m/golden"', "svc/golden/b.go"],
  [false, "a.go", 'import "example.com/m/golden"', "other/golden/b.go"],
  [false, "a.go", 'import "example.com/m/golden"', "golden/b_test.go"],
  [false, "a_test.go", 'import "example.com/m/golden"', "golden/b.go"],
  [true, "src/lib.rs", "pub mod snapshots;", "src/snapshots/mod.rs"],
  [true, "src/a.rs", "mod spec;", "src/a/spec.rs"],
  [true, "src/a.rs", '#[path = "../fixtures/b.rs"]\nmod b;', "fixtures/b.rs"],
  [false, "src/lib.rs", "#[cfg(test)]\nmod tests;", "src/tests.rs"],
])("it is %s that %s with %j imports %s", (expected, importer, text, target) => {
  expect(importsFile(importer, text, target)).toBe(expected);
});

test.each([
  ["a.ts", '"use strict";\nimport a, {\n  b, // it\'s b\n} from "a";\nimport "c"\nf();\n', "f();\n"],
  ["a.js", 'const { a } = require("a");\nconst b = require("b").b\nrequire("c");\nf();\n', "f();\n"],
  ["a.js", 'import a from "a"; f();\n', " f();\n"],
  [
    "a.js",
    'require("assert").ok(a);\nconst b = require("b")(1);\n',
    'require("assert").ok(a);\nconst b = require("b")(1);\n',
  ],
  ["a.js", 'f(`\nimport "a";\n`);\n', 'f(`\nimport "a";\n`);\n'],
  ["a.py", "import a\nfrom b import (\n    c,\n)\nfrom d import e, \\\n    f\nimportant = 1\n", "important = 1\n"],
  ["a.py", "import a; assert a\n", " assert a\n"],
  ["a.go", 'package a\nimport (\n\t"b"\n)\nimport c "c"\nvar d int\n', "var d int\n"],
  ["a.rs", "use a::{\n    b,\n};\nmod c {\n    pub use super::*;\n}\n", "mod c {\n}\n"],
  ["A.java", "package a;\nimport static b.C.*;\nclass A {}\n", "class A {}\n"],
  ["a.c", '#include "a.h"\nint a;\n', "int a;\n"],
  ["a.md", "import a\n", "import a\n"],
])("%s without the imports of %j", (path, text, expected) => {
  expect(withoutImports(path, text)).toBe(expected);
});

describe("code alone", () => {
  test.each([
    ["a.ts", 'f("ab"); // c\n/* d\n*/ g', 'f("  ");     \n    \n   g'],
    ["a.ts", '`a${f("b")}c`', '`   f(" ")  `'],
    ["a.js", 'x = /a"/; y', "x = /  /; y"],
    ["a.py", 'f"a{b}" + """c\nd""" # e', 'f"  b " + """ \n """    '],
    ["a.go", "`${a}` + 'b'", "`    ` + ' '"],
    ["a.rs", 'fn f<\'a>() { r#"b"c"# }', 'fn f<\'a>() { r#"   "# }'],
    ["a.c", '#define A "b"', '#define A " "'],
    ["a.md", "text", ""],
  ])("%s with %j", (path, text, expected) => {
    expect(codeOf(path, text)).toBe(expected);
  });

  test("offsets and lines are kept", () => {
    const text = fc.string({ unit: fc.constantFrom(..."\"'`/*#\\${}\n rfa".split(""), "😀") });
    const shape = (source: string) => source.split("\n").map((line) => line.length);
    const property = fc.property(
      fc.constantFrom("a.ts", "a.py", "a.go", "a.rs", "a.c", "a.sh"),
      text,
      (path, source) => {
        expect(shape(codeOf(path, source))).toEqual(shape(source));
      },
    );
    fc.assert(property, { seed: 9, numRuns: 500 });
  });
});

test.each([
  ["a.ts", "interface", true],
  ["a.py", "lambda", true],
  ["a.go", "func", true],
  ["a.rs", "func", false],
  ["a.md", "if", false],
])("in %s, %s is a keyword: %s", (path, word, expected) => {
  expect(isKeyword(path, word)).toBe(expected);
});

test.each([
  ["a.py", "pytest.skip()\nraise unittest.SkipTest", 2],
  ["a.go", "t.SkipNow()", 1],
  ["a.js", "this.skip(); list.skip(1)", 1],
  ["a.md", "pytest.skip()", 0],
])("%s with %j raises %i skips", (path, text, count) => {
  expect(raisedSkips(path, text)).toBe(count);
});

test.each(["argparse.py", "json/__init__.py"])("%s gets a tripwire", (path) => {
  expect(tripwireFor(path)).toContain(`_exit(${TRIPPED})`);
});

test.each(["test_a.py", "conftest.py", "shop/a.py", "a.js"])("%s gets no tripwire", (path) => {
  expect(tripwireFor(path)).toBeUndefined();
});
