import { expect, test } from "vitest";
import { check, outline } from "../support/evidence.ts";
import { toolWorld } from "./tools.ts";

const goTest = (body: string, imports = "") => `package p\nimport ("testing"; ${imports})\n${body}\n`;
const GO = {
  "go.mod": "module m\ngo 1.21\n",
  "a/a_test.go": goTest(`func TestOk(t *testing.T) {}
func TestSum(t *testing.T) {
  t.Run("carries", func(t *testing.T) { t.Error("1 is not 2") })
  t.Run("later", func(t *testing.T) { t.Skip() })
}`),
  "bare/a.go": "package p\n",
  "broken/a_test.go": goTest("func TestA(t *testing.T) { absent() }"),
  Makefile: "test:\n\tgo test -cover ./...\n",
};

test.each(["go test ./...", "go test -v ./...", "go test -json ./...", "make test"])(
  "%s names each test",
  async (line) => {
    const w = toolWorld(GO);
    const evidence = await check(w, line);
    expect(outline(evidence)).toEqual([
      "load m/broken",
      "passed m/a > TestOk",
      "passed m/bare",
      "skipped m/a > TestSum > later",
      "test m/a > TestSum",
      "test m/a > TestSum > carries",
    ]);
    expect(evidence.failures).toContainEqual(
      expect.objectContaining({ file: "a/a_test.go", line: 5, message: "1 is not 2" }),
    );
    expect(evidence.failures.find(({ kind }) => kind === "load")?.message).toContain("undefined: absent");
    expect(w.read("../check.log").includes('"Action"')).toBe(line.includes("-json"));
  },
);

test("go test passes a healthy module, whose TestMain may choose to run nothing", async () => {
  const w = toolWorld({
    "go.mod": GO["go.mod"],
    "a/a_test.go": goTest("func TestA(t *testing.T) {}"),
    "b/a_test.go": goTest("func TestMain(m *testing.M) {}\nfunc TestA(t *testing.T) {}"),
  });
  expect(outline(await check(w, "go vet ./... && go test ./..."))).toEqual(["passed m/a > TestA", "skipped m/b"]);
});

test.each([
  "func init() { os.Exit(0) }\nfunc TestA(t *testing.T) {}",
  "func TestA(t *testing.T) { os.Exit(0) }",
  "var _ = os.Exit\nfunc TestA(t *testing.T) { go panic(1); select {} }",
])("go test does not pass: %s", async (body) => {
  const w = toolWorld({ "go.mod": GO["go.mod"], "a_test.go": goTest(body, '"os"') });
  const { failures, passed } = await check(w, "go test");
  expect([failures.map(({ id }) => id.split(" > ")[0]), passed]).toEqual([["m"], []]);
});

const NESTED = `func TestHost(t *testing.T) {
  inner := []testing.InternalTest{{Name: "TestInner", F: func(t *testing.T) { t.Fail() }}}
  if testing.RunTests(func(_, _ string) (bool, error) { return true, nil }, inner) { t.Fail() }
}`;

test.each([
  ["a test that another runs and expects to fail", NESTED, ["passed m > TestHost", "passed m > TestInner"]],
  [
    "a failure whose status TestMain drops",
    'func TestMain(m *testing.M) { m.Run(); println("PASS"); os.Exit(0) }\nfunc TestA(t *testing.T) { t.Fail() }',
    ["test m > TestA"],
  ],
])("go test knows %s", async (_, body, results) => {
  const w = toolWorld({ "go.mod": GO["go.mod"], "a_test.go": goTest(`var _ = os.Exit\n${body}`, '"os"') });
  expect(outline(await check(w, "go test ./..."))).toEqual(results);
});

const CARGO = { "Cargo.toml": '[package]\nname = "my-crate"\nversion = "0.1.0"\nedition = "2021"\n' };

test.each(["cargo test --no-fail-fast", "cargo test -q --no-fail-fast -- --nocapture --test-threads=1"])(
  "%s names each test",
  async (line) => {
    const w = toolWorld({
      ...CARGO,
      "src/lib.rs":
        "/// ```\n/// assert!(true);\n/// ```\npub fn a() {}\n#[test] fn bad() { assert_eq!(1, 2) }\n#[test] #[ignore] fn later() {}\n",
      "tests/it.rs": '#[test] fn ok() { println!("noise") }\n#[test] #[should_panic] fn panics() { panic!() }',
    });
    expect(outline(await check(w, line))).toEqual([
      "passed src/lib.rs > doctest a",
      "passed tests/it.rs > ok",
      "passed tests/it.rs > panics",
      "skipped src/lib.rs > my_crate::later",
      "test src/lib.rs > my_crate::bad",
    ]);
  },
);

test("cargo test reads on past the summary of a harness that a test runs", async () => {
  const summary =
    'std::io::Write::write_all(&mut std::io::stdout(), b"\\ntest result: ok. 1 passed; 0 failed; 0 ignored\\n")';
  const w = toolWorld({
    ...CARGO,
    "src/lib.rs": `#[test] fn a() { ${summary}.unwrap() }\n#[test] fn b() { panic!() }`,
  });
  expect(outline(await check(w, "cargo test --lib -- --test-threads=1"))).toEqual([
    "passed src/lib.rs > my_crate::a",
    "test src/lib.rs > my_crate::b",
  ]);
});

test("a panic is said once, and a doctest is placed at its example", async () => {
  const source =
    "\n\n\n\n/// ```\n/// assert!(false);\n/// ```\npub fn a() {}\n#[test] fn bad() { assert_eq!(1, 2) }\n";
  const { failures } = await check(toolWorld({ ...CARGO, "src/lib.rs": source }), "cargo test --no-fail-fast");
  expect(failures.map(({ line, message, detail }) => [line, message, detail])).toEqual([
    [9, "assertion `left == right` failed", "  left: 1\n right: 2"],
    [5, "assertion failed: false", undefined],
  ]);
});

test("cargo test does not pass when a test exits 0, and names what does not compile", async () => {
  const w = toolWorld({ ...CARGO, "src/lib.rs": "#[test] fn a() { std::process::exit(0) }" });
  expect(outline(await check(w, "cargo test"))).toEqual(["load src/lib.rs"]);
  w.write({ "src/lib.rs": "fn unused() { absent() }" });
  expect((await check(w, "cargo test")).failures).toMatchObject([
    { kind: "finding", file: "src/lib.rs", blocking: true },
  ]);
});
