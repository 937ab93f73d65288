import { expect, test } from "vitest";
import { check, outline } from "../support/evidence.ts";
import { runWith, write } from "../support/scripted.ts";
import { toolWorld } from "./tools.ts";

const TESTS = `import pytest
class TestSum:
    @pytest.mark.parametrize("n", [1, "a::b"])
    def test_adds(self, n):
        assert n == 1
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert False
`;
const IDS = [
  "passed tests/test_a.py > TestSum > test_adds[1]",
  "skipped tests/test_a.py > test_known",
  "skipped tests/test_a.py > test_later",
  "test tests/test_a.py > TestSum > test_adds[a::b]",
];

test.each(["pytest -q", "cd tests && python3 -m pytest", "pytest -n 2", "PYTHONPATH=. pytest", "make test"])(
  "%s names each test",
  async (line) => {
    const w = toolWorld({
      "tests/test_a.py": TESTS,
      Makefile: "export PYTHONPATH := .\ntest:\n\t@python3 -m pytest\n",
    });
    const evidence = await check(w, line);
    expect(outline(evidence)).toEqual(IDS);
    expect(evidence.failures[0]).toMatchObject({
      file: "tests/test_a.py",
      message: "AssertionError: assert 'a::b' == 1",
    });
  },
);

test("a module that does not import", async () => {
  const { failures } = await check(toolWorld({ "test_a.py": "import absent\ndef test_a(): pass" }), "pytest");
  expect(failures).toMatchObject([
    { id: "test_a.py", kind: "load", message: "ModuleNotFoundError: No module named 'absent'" },
  ]);
});

test("a folder whose conftest.py does not import blocks, and promises no tests of its own", async () => {
  const w = toolWorld({ "a/b/conftest.py": "import absent", "a/b/test_a.py": TESTS });
  expect((await check(w, "pytest")).failures).toMatchObject([{ kind: "finding", file: "a/b", blocking: true }]);
});

test.each([
  { "test_a.py": "import os\nos._exit(0)" },
  { "test_a.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)" },
  { "test_a.py": "import pytest\ndef test_a(): pytest.exit('bye', returncode=0)" },
  { "conftest.py": "import sys\nsys.exit(0)" },
])("exit 0 before the end does not pass: %j", async (files) => {
  expect(await check(toolWorld(files), "pytest")).toMatchObject({ exitCode: 0, status: "failed" });
});

test("pytest passes when it only answers a question", async () => {
  const w = toolWorld({ "tests/test_a.py": TESTS });
  expect(outline(await check(w, "pytest --version && pytest --help && pytest --collect-only"))).toEqual([]);
});

const CASES = `import unittest
class Sum(unittest.TestCase):
    def test_adds(self): pass
    def test_each(self):
        for n in (1, 2, 3):
            with self.subTest(n=n): self.assertEqual(n, 1)
    @unittest.skip("")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
if __name__ == "__main__": unittest.main()
`;

test.each([
  "python3 -m unittest discover -s tests",
  "python3 -W error -m unittest -b tests.test_a",
  "PYTHONPATH=. python3 tests/test_a.py",
])("%s names each test", async (line) => {
  const evidence = await check(toolWorld({ "tests/test_a.py": CASES }), line);
  expect(outline(evidence)).toEqual([
    "passed tests/test_a.py > Sum > test_adds",
    "skipped tests/test_a.py > Sum > test_known",
    "skipped tests/test_a.py > Sum > test_later",
    "test tests/test_a.py > Sum > test_each",
  ]);
  expect(evidence.failures[0]).toMatchObject({ line: 6, message: "AssertionError: 2 != 1" });
});

test.each([
  [
    "a module does not import",
    { "t/test_a.py": `import absent\n${CASES}` },
    { kind: "load", id: "t/test_a.py", line: 1 },
  ],
  ["a package does not import", { "t/__init__.py": "import absent" }, { kind: "finding", blocking: true }],
  [
    "a set-up throws",
    { "t/test_a.py": `${CASES}def setUpModule(): 1 / 0` },
    { kind: "finding", file: "t/test_a.py", line: 12 },
  ],
  ["an import exits", { "t/test_a.py": "import os\nos._exit(0)" }, { kind: "check" }],
])("unittest fails when %s", async (_, files, failure) => {
  const w = toolWorld({ "t/__init__.py": "", "t/test_a.py": CASES, ...files });
  expect((await check(w, "python3 -m unittest")).failures).toMatchObject([failure]);
});

test("the user's own sitecustomize still runs", async () => {
  const w = toolWorld({ ".venv/lib/python3.11/site-packages/sitecustomize.py": "mine = 1" });
  await w.spawn(["python3", "-m", "venv", "--without-pip", ".venv"]).done;
  const line = ".venv/bin/python -c 'from sitecustomize import mine'";
  expect(await check(w, line)).toMatchObject({ status: "passed" });
});

test.each([
  ["a path file", '"": "lib"'],
  ["an import hook", '"pkg": "lib/pkg"'],
  ["an import hook, from a folder of another name", '"pkg": "lib/other"'],
])("a run tests the workspace's code, though pip installed the user's as editable through %s", async (_, map) => {
  const source = `lib/${map.includes("other") ? "other" : "pkg"}/__init__.py`;
  const w = toolWorld({
    ".gitignore": ".venv\n*.egg-info\n__pycache__\n",
    "setup.py": `import setuptools\nsetuptools.setup(name="pkg", packages=["pkg"], package_dir={${map}})`,
    [source]: "n = 1",
    "tests/test_a.py": "import pkg\ndef test_a(): assert pkg.n == 2",
  });
  w.commit();
  const install = `python3 -m venv --without-pip --system-site-packages .venv &&
    .venv/bin/python -m pip install --no-index --no-build-isolation -e .`;
  expect(await w.spawn(["sh", "-c", install]).done).toMatchObject({ code: 0 });
  const { result } = await runWith(w, [write(source, "n = 2")], "--check", "python3 -m pytest");
  expect([result.outcome, result.iterations, w.read(source)]).toEqual(["done", 1, "n = 1"]);
});

test.each(["ruff check --select F .", "ruff check --select F . > out || { cat out; exit 1; }"])("%s", async (line) => {
  const { failures } = await check(toolWorld({ "a.py": "import os\n", "b.py": "x = = 1\n" }), line);
  expect(failures).toMatchObject([
    { id: "a.py > F401 > `os` imported but unused", line: 1, stage: 0 },
    { file: "b.py", blocking: true },
  ]);
});

test.each(["mypy .", "mypy --pretty --show-column-numbers ."])("%s", async (line) => {
  const { failures } = await check(toolWorld({ "a.py": 'import absent\nx: int = "a"\n' }), `true && ${line}`);
  expect(failures).toMatchObject([
    { file: "a.py", line: 1, blocking: true, stage: 1 },
    { id: 'a.py > assignment > Incompatible types in assignment (expression has type "str", variable has type "int")' },
  ]);
});
