import { expect, test } from "vitest";
import { projectEnv } from "../../src/checks/project-env.ts";
import { check, outline } from "../support/evidence.ts";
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

test("a workspace imports its own code, though the user's is installed as editable", async () => {
  const w = toolWorld({ "src/pkg/__init__.py": "n = 1", "../ws/src/pkg/__init__.py": "n = 2" });
  await w.spawn(["python3", "-m", "venv", "--without-pip", ".venv"]).done;
  w.write({ ".venv/lib/python3.11/site-packages/pkg.pth": `${w.repo}/src\n` });
  const env = projectEnv(w.env, { root: w.repo, dir: w.repo }, `${w.base}/ws`) as Record<string, string>;
  const line = ["python3", "-c", "import pkg, sys; print(pkg.n, sys.prefix)"];
  expect((await w.spawn(line, { env }).done).stdout).toBe(`2 ${w.repo}/.venv\n`);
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
