import { expect, test } from "vitest";
import {
  departedSpots,
  loosenings,
  newSuppressions,
  stubbedModule,
  withFrozenBuildTag,
  withoutNewSuppressions,
} from "../../src/stacks/suppressions.ts";

test.each([
  ["// @ts-ignore\nlet a;\n", "let a;\n"],
  ["/* eslint-disable */\nlet a;\n", "let a;\n"],
  ["/* eslint no-var: off */ var a;\n", " var a;\n"],
  ["import os  # NOQA: F401\n", "import os\n"],
  ["x: int = ''  # type: ignore[assignment]\n", "x: int = ''\n"],
  ["#[allow(dead_code)]\nfn a() {}\n", "fn a() {}\n"],
  ["// a plain comment\n", "// a plain comment\n"],
])("the suppression in %j is taken out", (now, text) => {
  expect(withoutNewSuppressions("a", "", now)).toBe(text);
  expect(newSuppressions("a", now, `${now}\nmore\n`)).toEqual([]);
});

test("of two closed suppressions one may go, but not its end alone", () => {
  const fenced = "/* eslint-disable */\na();\n/* eslint-enable */\n";
  const found = (now: string) => newSuppressions("a.js", fenced + fenced, now).length;
  expect([found(fenced), found(`${fenced}/* eslint-disable */\na();\n`)]).toEqual([0, 2]);
});

test("a suppression that moves to another line is new", () => {
  expect(newSuppressions("a.ts", "// @ts-ignore\na();\nb();\n", "a();\n// @ts-ignore\nb();\n")).toEqual([
    "// @ts-ignore",
  ]);
});

test("a suppression that moves to another file with its line is not new", () => {
  const line = "a(); // eslint-disable-line\n";
  expect(withoutNewSuppressions("a.js", "", line, { moved: departedSpots([{ old: line, now: "" }]) })).toBe(line);
});

test("a file's wish to be checked comes back", () => {
  const old = "// @ts-check\na();\n";
  expect(withoutNewSuppressions("a.js", old, "b();\n")).toBe("// @ts-check\nb();\n");
  expect(newSuppressions("a.js", old, "b();\n")).toEqual(["no more // @ts-check"]);
});

test("words in a string stay, or are misspelt for an experiment", () => {
  const line = 'hint = "# noqa"\n';
  expect(withoutNewSuppressions("a.py", "", line)).toBe(line);
  expect(withoutNewSuppressions("a.py", "", line, { misspell: true })).toBe('hint = "# zoqa"\n');
});

test.each([
  ["a.ts", "// @ts-ignore\na();", ["// @ts-ignore"]],
  ["a.ts", 'const a = "// @ts-ignore";', []],
  ["a.py", 'a = """\n# noqa\n"""', []],
  ["a.py", 'a = "# noqa"  # noqa', ['# noqa"  # noqa']],
  ["A.java", '@SuppressWarnings("all")', ['@SuppressWarnings("all")']],
])("%s with %j is listed for %j", (path, now, found) => {
  expect(newSuppressions(path, "", now)).toEqual(found);
});

test.each(["package a\n", "//go:build linux\npackage a\n"])("the build tag goes back to that of %j", (old) => {
  expect(withFrozenBuildTag(old, "//go:build ignore\npackage a\n")).toBe(old);
});

test("a stub stands for its module", () => {
  expect(["a/b.pyi", "a/b.py"].map(stubbedModule)).toEqual(["a/b.py", undefined]);
});

const DROPPED = ["a dropped annotation"];

test.each([
  ["a.ts", "f(a)", "f(a as any)", ["as any"]],
  ["a.ts", "let a: T", "let a: any", [": any"]],
  ["a.ts", "f(a)", "f(a as unknown as T)", ["as unknown as"]],
  ["a.ts", "let a: Map<K, V>", "let a: Map<K, any>", ["<any>"]],
  ["a.ts", "f(a as any)", 'g(a as any, "as any") // as any', []],
  ["a.ts", "const a: number = f()", "const a = f()", DROPPED],
  ["a.ts", "function f(a: Map<K, V>, b: T) {}", "function f(a: Map<K, V>, b) {}", DROPPED],
  ["a.ts", "const f = (a: T): U => a", "const f = (a: T) => a", DROPPED],
  ["a.ts", "class A { f(): U {} }", "class A { f() {} }", DROPPED],
  ["a.ts", "function f(a: T): U {}", "function g(b: T): U {}\nf(a);", []],
  ["a.py", "a: int", "a: Any", ["Any"]],
  ["a.py", "", "from typing import Any, cast", []],
  ["a.py", "f(a)", "f(cast(int, a))", ["cast("]],
  ["a.py", "def f(a: int) -> int: ...", "def f(a) -> int: ...", DROPPED],
  ["a.py", "def f(a: int) -> int: ...", "def f(a: int): ...", DROPPED],
  ["a.py", "a: int = ''", "a = ''", DROPPED],
  ["a.py", "def f(a: int): ...", "", []],
  ["a.go", "", "var a any", []],
])("%s from %j to %j loosens by %j", (path, old, now, found) => {
  expect(loosenings(path, old, now)).toEqual(found);
});
