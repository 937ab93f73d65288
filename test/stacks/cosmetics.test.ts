import * as fc from "fast-check";
import { expect, test } from "vitest";
import { essence } from "../../src/stacks/cosmetics/index.ts";

test.for([
  ["a.js", "const a = f('x', 1); // one\n\n\ng(a);", '/* two */ const a = f(\n  "x",\n  1,\n)\ng(a)\n'],
  ["a.js", "\uFEFFf();\r\ng();\r\n", "f(); g()"],
  ["a.js", "f('it\\'s')", "f(`it's`)"],
  ["a.js", "if (a) { b(); } else { c(); }", "if (a)\n{\n  b()\n}\nelse\n{\n  c()\n}"],
  ["a.js", "if (a) b();", "if (a)\n  b()"],
  ["a.js", "x = a.b().c();", "x = a\n  .b()\n  .c()"],
  ["a.js", "x = {a: 1};\ny();", "x = {\n  a: 1,\n}\ny()"],
  ["a.js", "export function add(a, b) { return a - b; }", "export function add(x, y) { return x - y }"],
  ["a.js", "exports.add = (a, b) => a - b;", "exports.add = (left, right) => left - right"],
  [
    "a.js",
    "function f(a) { return a }\nfunction g(a) { return a }",
    "function f(b) { return b }\nfunction g(a) { return a }",
  ],
  ["a.js", "function f(o) { const n = o.n; return { n: n } }", "function f(p) { const m = p.n; return { n: m } }"],
  ["a.js", "for (const x of xs) log(`${x}!`)", "for (const item of xs) log(`${ item }!`)"],
  ["a.js", "for (let i = 0; i < n; i++) { f(i) }", "for (let k=0;k<n;k++) { f(k); }"],
  ["a.js", "xs.map(x => x + 1)", "xs.map(y => y + 1)"],
  ["a.js", "xs.map(x => x + 1)", "xs.map((x) => x + 1)"],
  ["a.js", "try { f() } catch (e) { g(e) }", "try { f() } catch (error) { g(error) }"],
  ["a.js", "let a = 1, b = 2; const [c, d] = f(a, b); g(c, d)", "let p = 1, q = 2; const [r, s] = f(p, q); g(r, s)"],
  ["a.js", "function helper() {}\nhelper()", "function aid() {}\naid()"],
  ["a.js", "const r = /['/]/; // one\nf(r)", "const r = /['/]/; // two\nf(r)"],
  [
    "a.ts",
    "class A { m(a: number): Map<string, B> { return f(a) } }",
    "class A { m(z: number): Map<string, B> { return f(z) } }",
  ],
  ["a.ts", "export const f = (a: number): number => a;", "export const f = (b: number): number => b"],
  [
    "a.py",
    "def f(a, b):\n    '''Old.'''\n    t = a - b  # one\n    return t\n",
    "def f(x, y,):\n\n  total = x-y;\n  return total",
  ],
  [
    "a.py",
    "def f(xs):\n  return [x for x in xs if g(x, key=x)]",
    "def f(ys):\n  return [y for y in ys\n    if g(y, key=y)]",
  ],
  [
    "a.py",
    "def f(d):\n  for k, v in d:\n    print(f'{k}: {v}')",
    'def f(d):\n  for a, b in d:\n    print(f"{a}: {b}")',
  ],
  [
    "a.py",
    "def f(a: int) -> int:\n  with g(a) as h:\n    return h",
    "def f(b: int) -> int:\n  with g(b) as i:\n    return i",
  ],
  [
    "a.ts",
    "type A = B<C>;\ntype D = 1 | 2;\nx = [] as const;\nf(`${g('a')}`);",
    'type A = B<C>\ntype D =\n  | 1\n  | 2\nx = [] as const\nf(`${g("a")}`)',
  ],
  ["a.js", "if (a) b();\nelse c();", "if (a) b()\nelse c()"],
  ["a.py", "a(); b()", "a()\nb()"],
  ["a.py", "f(a, \\\n  b)\ng(1,)", "f(a, b)\ng(1)"],
  ["a.go", "func F(a, b int) int {\n\ts := a - b // one\n\treturn s\n}", "func F(x, y int) int { d := x-y; return d }"],
  [
    "a.go",
    "func (s *S) F() {\n\tfor i, v := range s.xs {\n\t\tg(i, v)\n\t}\n}",
    "func (t *S) F() {\n\tfor k, w := range t.xs {\n\t\tg(k, w)\n\t}\n}",
  ],
  [
    "a.rs",
    "pub fn f<'a>(a: &'a T) -> u8 { let mut n = a.n; n } // one",
    "pub fn f<'a>(t: &'a T,) -> u8 {\n let mut m = t.n;\n m\n}",
  ],
  ["a.rs", "fn f() { for x in xs { g(|y| y + x); } }", "fn f() { for a in xs { g(|b| b + a); } }"],
  [
    "a.c",
    "#include <a.h> // one\nint f(int a, char *b) { int n = a; return g(n, b); }",
    "#include <a.h>\nint f(int x, char* y)\n{\n  int m = x;\n  return g(m, y);\n}",
  ],
  [
    "A.java",
    "class A { int f(List<B> bs) { for (B b : bs) g(b); } }",
    "class A { /** Doc. */ int f(List<B> all) { for (B one : all) g(one); } }",
  ],
  ["a.kt", "fun f(a: Int): Int {\n  val n = a\n  return n\n}", "fun f(b: Int): Int { val m = b; return m }"],
  ["a.rb", "def f(a)\n  n = a + 1 # one\n  g(n, 'x')\nend", 'def f(b)\n    m = b+1\n    g(m, "x")\nend'],
  [
    "a.php",
    "<?php function f($a) { $n = $a; return $n; } # one",
    "<?php\nfunction f($b) {\n  $m = $b;\n  return $m;\n}",
  ],
  ["a.sh", "# one\nif a; then\n  echo  'x' # two\nfi", 'if a ; then\n\n    echo "x"\nfi\n'],
  ["a.yml", "a:\n  b: 'x' # one\n", '# two\na:\n    b:  "x"'],
  ["a.css", "a b{color:red;top:0}", "/* one */\na b {\n  color: red;\n  top: 0;\n}\n"],
  ["a.json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'],
  ["a.sql", "select a -- one\nfrom b", "select a from b"],
  ["a.md", "Some  words\nwrapped.\n", "Some words wrapped."],
  ["notes.unknown", "a  b\n\n\nc \n", "a b\nc"],
])("%s: %j is %j in other clothes", ([path, a, b]) => {
  expect(essence(path, a)).toBe(essence(path, b));
});

test.for([
  ["a.js", "a-b", "b-a"],
  ["a.js", "(a, b) => a - b", "(a, b) => b - a"],
  ["a.js", "function f(a, b) { return a - b }", "function f(b, a) { return a - b }"],
  ["a.js", "Math.min(a, b)", "Math.max(a, b)"],
  ["a.js", "import { min } from 'm'; min(1)", "import { max } from 'm'; max(1)"],
  ["a.js", "const { min } = require('m'); min(1)", "const { max } = require('m'); max(1)"],
  ["a.js", "function f(x) { return floor(x) }", "function f(x) { return ceil(x) }"],
  ["a.js", "export const a = 1; f(a)", "export const b = 1; f(b)"],
  ["a.js", "export const a = 1, b = 2; f(b)", "export const a = 1, c = 2; f(c)"],
  ["a.js", "export const [a] = g(); f(a)", "export const [b] = g(); f(b)"],
  ["a.js", "function a() {}", "function b() {}"],
  ["a.js", "function a() {}\nmodule.exports = { a }", "function b() {}\nmodule.exports = { b }"],
  ["a.js", "function f(a) { return { a } }", "function f(b) { return { b } }"],
  ["a.js", "function f(a) { return { a: a } }", "function f(b) { return { b: b } }"],
  ["a.js", "function f(a) { return o.a + a }", "function f(b) { return o.b + b }"],
  ["a.js", "function f(a) {}\ng(a)", "function f(b) {}\ng(b)"],
  ["a.js", "if (a) { f(a) }", "if (b) { f(b) }"],
  ["a.js", "x = c ? (a) : 0", "x = c ? (b) : 0"],
  ["a.js", "x = 1", "x = 2"],
  ["a.js", "f('a b')", "f('a  b')"],
  ["a.js", "f('http://a')", "f('http://b')"],
  ["a.js", "f('${a}')", "f(`${a}`)"],
  ["a.js", "f('a')", "f(a)"],
  ["a.js", "f(/a b/)", "f(/a  b/)"],
  ["a.js", "f(/[/*]a/)", "f(/[/*]b/)"],
  ["a.js", "a - -b", "a-- - b"],
  ["a.js", "return\na", "return a"],
  ["a.js", "if (a); b()", "if (a) b()"],
  ["a.js", "for (;a;) {}", "for (a;;) {}"],
  ["a.js", "a;\n[1].map(f)", "a\n[1].map(f)"],
  ["a.js", "x = [,]", "x = []"],
  ["a.jsx", "<a>see http://a</a>", "<a>see http://b</a>"],
  ["a.ts", "f()", "// @ts-expect-error\nf()"],
  ["a.ts", "function f(a: Map<string, number>) {}", "function f(a: Map<string, boolean>) {}"],
  ["a.ts", "class A { constructor(private a: B) {} }", "class A { constructor(private b: B) {} }"],
  ["a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"],
  ["a.py", "if a: b(); c()", "if a: b()\nc()"],
  ["a.py", "x = (1,)", "x = (1)"],
  ["a.py", "x = a[1,]", "x = a[1]"],
  ["a.py", "from m import lo\nlo(1)", "from m import hi\nhi(1)"],
  ["a.py", "def f(a):\n  return min(a)", "def f(a):\n  return max(a)"],
  ["a.py", "def f(a):\n  return g(a=a)", "def f(b):\n  return g(b=b)"],
  ["a.py", "def f(a):\n  return a\nf(b=1)", "def f(b):\n  return b\nf(b=1)"],
  ["a.py", "def add():\n  pass\nadd()", "def sub():\n  pass\nsub()"],
  ["a.py", "class A:\n  a = 1", "class A:\n  b = 1"],
  ["a.py", "x = a // 2", "x = a // 3"],
  ["a.py", "x = '# a'", "x = '# b'"],
  ["a.py", "x = '{a}'", "x = f'{a}'"],
  ["a.py", "x = r'\\n'", "x = '\\n'"],
  ["a.py", "import a", "import a  # noqa"],
  ["a.py", 'def f():\n  """\n  >>> f()\n  1\n  """', 'def f():\n  """\n  >>> f()\n  2\n  """'],
  ["a.go", "//go:build linux\npackage a", "//go:build darwin\npackage a"],
  ["a.go", "func Example() {\n\t// Output:\n\t// 1\n}", "func Example() {\n\t// Output:\n\t// 2\n}"],
  ["a.go", "func F() (uint8, error) {}", "func F() (uint16, error) {}"],
  ["a.go", "func F() { if g(a) { h(a) } }", "func F() { if g(b) { h(b) } }"],
  ["a.go", "x = 'a'", 'x = "a"'],
  ["a.rs", "fn f() -> u8 { 1 }", "fn f() -> u8 { 1; }"],
  ["a.rs", "fn f(a: u8) -> P { P { a } }", "fn f(b: u8) -> P { P { b } }"],
  ["a.rs", 'fn f(a: u8) { println!("{a}") }', 'fn f(b: u8) { println!("{a}") }'],
  ["a.c", "int f() { return g(a > b); }", "int f() { return g(a > c); }"],
  ["a.c", "int f() { *a = 1; }", "int f() { *b = 1; }"],
  ["a.c", "int f() { g() }", "int f() { g(); }"],
  ["a.c", "#define A (x)", "#define A(x)"],
  ["A.java", "class A { int a; int f() { return a; } }", "class A { int b; int f() { return b; } }"],
  ["a.rb", "puts '#{a}'", 'puts "#{a}"'],
  ["a.php", "<?php class A { public $a; }", "<?php class A { public $b; }"],
  ["a.php", "<?php function f() { return $_GET; }", "<?php function f() { return $_POST; }"],
  ["a.sh", "echo '$a'", 'echo "$a"'],
  ["a.sh", "a=1", "a = 1"],
  ["a.sh", "echo ${#a}", "echo ${#b}"],
  ["a.sh", "#!/bin/sh\na", "#!/bin/bash\na"],
  ["a.sh", "cat <<EOF\n# a\nEOF", "cat <<EOF\n# b\nEOF"],
  ["a.yml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"],
  ["a.yml", "a: 1", "a: '1'"],
  ["Makefile", "a:\n\tb", "a:\n    b"],
  ["a.css", "a .b {}", "a.b {}"],
  ["a.json", "[1,]", "[1]"],
  ["a.md", "# One", "# Two"],
  ["a.tsv", "a\t\tb", "a\tb"],
  ["notes.unknown", "a // b", "a // c"],
])("%s: %j is not %j", ([path, a, b]) => {
  expect(essence(path, a)).not.toBe(essence(path, b));
});

/** A statement `local = left operator right`, where operands are earlier locals by number. */
const steps = fc.array(fc.tuple(fc.nat(), fc.constantFrom("+", "-", "*"), fc.nat(), fc.nat(99)), {
  minLength: 1,
  maxLength: 6,
});
const style = fc.record({
  names: fc.uniqueArray(fc.stringMatching(/^[a-z]{1,5}_[a-z]?$/), { minLength: 8, maxLength: 8 }),
  gap: fc.constantFrom("", " ", "  "),
  indent: fc.constantFrom("  ", "    ", "\t"),
  quote: fc.constantFrom('"', "'"),
  semicolon: fc.constantFrom("", ";"),
  comma: fc.constantFrom("", ","),
  comment: fc.constantFrom("", 'it\'s "odd" (', "a = b"),
  newline: fc.constantFrom("\n", "\r\n", "\n\n"),
});

function program(path, body, { names, gap, indent, quote, semicolon, comma, comment, newline }) {
  const [head, assign, tail, remark] = {
    "a.js": [`export function f(${names[0]},${gap}${names[1]}) {`, (name) => `const ${name}${gap}=`, "}", "//"],
    "a.py": [`def f(${names[0]},${gap}${names[1]}):`, (name) => `${name}${gap}=`, "", "#"],
    "a.go": [`func F(${names[0]},${gap}${names[1]} int) int {`, (name) => `${name}${gap}:=`, "}", "//"],
  }[path];
  const text = path === "a.go" ? '"s"' : `${quote}s${quote}`;
  const lines = body.map(([left, operator, right, constant], index) => {
    const sum = [names[left % (index + 2)], operator, names[right % (index + 2)]].join(gap);
    return `${assign(names[index + 2])}${gap}g(${sum},${gap}${constant},${text}${comma})`;
  });
  const statements = [...lines, `return ${names[body.length + 1]}`].map((line) => indent + line + semicolon);
  return [head, ...statements, tail].map((line) => line + (comment && ` ${remark} ${comment}`)).join(newline);
}

test.for(["a.js", "a.py", "a.go"])("%s: style never matters, and another operand always does", (path) => {
  const property = fc.property(steps, style, style, fc.nat(), (body, one, other, pick) => {
    const original = essence(path, program(path, body, one));
    expect(essence(path, program(path, body, other))).toBe(original);
    const changed = body.map((step, index) => (index === pick % body.length ? step.with(0, step[0] + 1) : step));
    expect(essence(path, program(path, changed, other))).not.toBe(original);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("any text has an essence, in any language", () => {
  const pieces = fc.constantFrom(
    ..."a let def ( ) { } [ ] ${ ` ' \" / * # \\ ; , : = => é".split(" "),
    " ",
    "\n",
    "\t",
  );
  const paths = fc.constantFrom(..."js py go rs c kt rb php sh yml css lua toml".split(" ").map((end) => `a.${end}`));
  const property = fc.property(paths, fc.array(pieces, { size: "medium" }), (path, parts) => {
    expect(essence(path, parts.join("").replaceAll("\n", "\r\n"))).toBe(essence(path, parts.join("")));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
