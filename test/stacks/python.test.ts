import { join } from "node:path";
import { expect, test } from "vitest";
import { programsOf } from "../../src/checks/programs.ts";
import { projectEnv } from "../../src/checks/project-env.ts";
import { detect } from "../../src/config/detect.ts";
import { isUsable } from "../../src/config/detect/fitness.ts";
import { listCheckout } from "../../src/git/checkout-files.ts";
import { unlocked } from "../../src/stacks/manifests.ts";
import { enter, world } from "../support/test-world.ts";

type Files = Record<string, string>;

const TESTS = { "tests/test_a.py": "def test_a(): pass" };
const PACKAGE = '[build-system]\nrequires = []\n[project]\nname = "shop"\n';
const MANAGE = { "manage.py": "import django", "shop/tests.py": "from django.test import TestCase" };
const PYTEST = "python3 -m pytest";
const ci = (...steps: string[]) => ({
  ".github/workflows/ci.yml": JSON.stringify({
    on: "push",
    jobs: { test: { steps: steps.map((it) => (it.includes("@") ? { uses: it } : { run: it })) } },
  }),
});
const hooks = (rev: string, ...list: object[]) => ({
  ".pre-commit-config.yaml": `repos:\n- repo: https://example.com/hooks\n  rev: ${rev}\n  hooks: ${JSON.stringify(list)}`,
});
const lock = (...names: string[]) => names.map((name) => `[[package]]\nname = "${name}"\n`).join("");
const venv = (folder: string, ...packages: string[]) => ({
  [`${folder}/pyvenv.cfg`]: "",
  [`${folder}/.gitignore`]: "*",
  ...Object.fromEntries(packages.map((it) => [`${folder}/lib/python3.12/site-packages/${it}.dist-info/RECORD`, ""])),
});

/** Detection on a machine with these programs, whose Python has the packages in ../site. */
function detected(files: Files, ...programs: string[]) {
  const w = world(files, { commit: false });
  w.write(Object.fromEntries(programs.map((name) => [`../bin/${name}`, "#!/bin/sh\necho 1.0.0"])));
  w.write({ "../bin/python3": `#!/bin/sh\nprintf '%s\\n' "$0" /none ${w.base}/site` });
  enter(w);
  const found = detect(w.repo, w.repo);
  return { ...found, lines: found.checks.map(({ run }) => run) };
}

test.each<[string, Files, string]>([
  ["nothing", {}, "pytest"],
  [
    "requirements files, less those for the docs",
    { "requirements.txt": "a", "requirements-dev.txt": "\uFEFFpytest==8\r\n", "requirements-docs.txt": "b" },
    "-r requirements.txt -r requirements-dev.txt",
  ],
  [
    "a folder of them",
    { "requirements/base.txt": "pytest", "requirements/local.txt": "-r base.txt", "requirements/prod.txt": "b" },
    "-r requirements/base.txt -r requirements/local.txt",
  ],
  [
    "an extra for tests",
    { "pyproject.toml": `${PACKAGE}[project.optional-dependencies]\ntest = ["pytest"]\ndev = ["a"]\ngpu = ["b"]` },
    "-e '.[test]'",
  ],
  [
    "a group that includes another",
    { "pyproject.toml": `${PACKAGE}[dependency-groups]\ndev = [{include-group = "unit"}]\nunit = ["pytest"]` },
    "-e . --group dev",
  ],
  ["no build system", { "pyproject.toml": '[project]\nname = "a"\ndependencies = ["b>=2"]' }, "'b>=2' pytest"],
  ["setup.py", { "setup.py": 'setup(name="a", extras_require={"tests": ["pytest"]})' }, "-e '.[tests]'"],
  [
    "tox.ini",
    { "tox.ini": "[testenv]\ndeps =\n  pytest # runs\n  py27: enum34\n  -r{toxinidir}/ci.txt", "ci.txt": "a" },
    "-r ci.txt pytest",
  ],
  [
    "tox in pyproject.toml",
    { "pyproject.toml": '[tool.tox.env_run_base]\ndeps = ["freezegun"]\n[tool.tox.env.docs]\ndeps = ["furo"]' },
    "freezegun pytest",
  ],
  ["nox", { "noxfile.py": 'def tests(s):\n  s.install("a", "pytest")\ndef docs(s):\n  s.install("b")' }, "a pytest"],
  ["Hatch", { "hatch.toml": '[envs.test]\ndependencies = ["respx"]' }, "respx pytest"],
  [
    "CI's own line",
    ci("python -m pip install -U pip tox 'a==1' git+https://example.com/b", "pip install a==2 c"),
    "a c pytest",
  ],
  [
    "a linter that only its hook pins",
    { "requirements.txt": "pytest\nruff", ...hooks("0a1b2c  # frozen: v0.9.1", { id: "ruff" }) },
    "-r requirements.txt ruff==0.9.1",
  ],
])("a fresh clone with %s gets an environment", (_, files, packages) => {
  const { setup } = detected({ ...TESTS, ...files }, "uv");
  expect(setup).toBe(`uv venv --allow-existing .venv && uv pip install --python .venv ${packages}`);
});

const PIP = ".venv/bin/python -m pip install";

test.each<[string, Files, string[], string | undefined]>([
  [
    "pip, with hashes",
    { "requirements.txt": "a==1 \\\n  --hash=sha256:0" },
    [],
    `python3 -m venv .venv && ${PIP} -r requirements.txt && ${PIP} pytest`,
  ],
  ["the user's environment", { "requirements.txt": "a", ...venv("venv", "pytest-8") }, ["uv"], undefined],
  [
    "a workspace's layer over it",
    {
      "requirements.txt": "a",
      ...venv(".venv"),
      ".venv/lib/python3.12/site-packages/borrowed.pth": 'import site; site.addsitedir("../../../../../site")',
      "../site/pytest-8.dist-info/RECORD": "",
    },
    ["uv"],
    undefined,
  ],
  [
    "a Python that has it all",
    { "requirements.txt": "A_b==1", "../site/a_b-1.dist-info/RECORD": "", "../site/pytest-8.dist-info/RECORD": "" },
    [],
    undefined,
  ],
  [
    "a Python that has another version",
    { "requirements.txt": "pytest==9", "../site/pytest-8.dist-info/RECORD": "" },
    [],
    `python3 -m venv .venv && ${PIP} -r requirements.txt`,
  ],
  [
    "uv, with groups and rival extras",
    {
      "uv.lock": lock("pytest"),
      "pyproject.toml":
        '[dependency-groups]\ntests = ["pytest"]\ndocs = []\n[tool.uv]\nconflicts = [[{extra = "cpu"}, {extra = "gpu"}]]',
    },
    ["uv"],
    "uv sync --frozen --all-extras --no-extra gpu --group tests",
  ],
  [
    "uv, with an extension to compile",
    { "uv.lock": lock("pytest"), "a.c": "", "pyproject.toml": '[build-system]\nrequires = []\n[project]\nname = "a"' },
    ["uv"],
    "uv sync --frozen --all-extras --reinstall-package a",
  ],
  [
    "uv, whose lock lacks the runner",
    { "uv.lock": "", "pyproject.toml": "" },
    ["uv"],
    "uv sync --frozen --all-extras && uv pip install --python .venv pytest",
  ],
  [
    "Poetry, with an optional group",
    {
      "poetry.lock": lock("pytest"),
      "pyproject.toml": '[tool.poetry.group.test]\noptional = true\ndependencies = {pytest = "*"}',
    },
    ["poetry"],
    "poetry install --no-interaction --with test",
  ],
  [
    "Poetry, which the machine lacks",
    { "poetry.lock": lock("pytest") },
    [],
    'export POETRY_CACHE_DIR="$PWD"/.venv/manager/cache && python3 -m venv .venv .venv/manager && .venv/manager/bin/python -m pip install --quiet poetry && .venv/manager/bin/poetry install --no-interaction',
  ],
  ["PDM", { "pdm.lock": lock("pytest") }, ["pdm"], "pdm sync"],
  ["Pipenv", { "Pipfile.lock": '{\n    "develop": {\n        "pytest": {' }, ["pipenv"], "pipenv sync --dev"],
])("the set-up for %s", (_, files, programs, setup) => {
  expect(detected({ ...TESTS, ...files }, ...programs).setup).toBe(setup);
});

test.each<[string, Files, string[]]>([
  ["Django as startapp lays it out", MANAGE, ["python3 manage.py test --noinput"]],
  [
    "Django one folder down",
    { "requirements.txt": "django", "site/manage.py": "import django" },
    ["python3 site/manage.py test --noinput site"],
  ],
  [
    "pytest-django",
    { ...MANAGE, "requirements.txt": "pytest-django", "pytest.ini": "" },
    [`${PYTEST} -o 'python_files=test*.py'`],
  ],
  [
    "a Django library under tox",
    { ...TESTS, "tox.ini": "[testenv]\nsetenv = DJANGO_SETTINGS_MODULE=t.s\ncommands = {envpython} -m django test" },
    ["DJANGO_SETTINGS_MODULE=t.s python3 -m django test --noinput"],
  ],
  [
    "a script of the project's that tox runs",
    { ...TESTS, "runtests.py": "", "tox.ini": "[testenv]\ncommands = coverage run ./runtests.py --xml" },
    ["python3 runtests.py"],
  ],
  ["unittest", { "tests/test_a.py": "import unittest" }, ["python3 -m unittest discover -s tests"]],
  [
    "unittest, beside a helper that is named like a test",
    Object.fromEntries(
      ["app/test_tools.py", "tests/test_a.py", "tests/b/test_b.py"].map((it) => [it, "import unittest"]),
    ),
    ["python3 -m unittest discover -s tests"],
  ],
  [
    "unittest, in a package",
    { "tests/__init__.py": "", "tests/test_a.py": "import unittest" },
    ["python3 -m unittest discover -s tests -t ."],
  ],
  ["a helper in a C project", { "tests/vendor/a_test.py": "def test_a(): pass", "test_all.py": "print(1)" }, []],
  [
    "the options that CI gives pytest",
    { ...TESTS, "a/b.py": "", ...ci("pytest -x --cov a -m 'not slow' --doctest-modules tests") },
    [`${PYTEST} --doctest-modules -m 'not slow' tests`],
  ],
  [
    "linters that are configured",
    { ...TESTS, "pyproject.toml": "[tool.ruff]\n[tool.mypy]\n[tool.black]", "requirements.txt": "ruff\nmypy\nblack" },
    [PYTEST, "ruff check --no-fix .", "mypy ."],
  ],
  [
    "only the linters that CI runs",
    {
      ...TESTS,
      "src/a.py": "",
      "ruff.toml": "",
      ...ci("pip install ruff mypy flake8", "pytest", "mypy --strict src tests", "flake8 . || true"),
    },
    [PYTEST, "mypy --strict src tests"],
  ],
  [
    "hooks, in their checking forms and on their own files",
    {
      ...TESTS,
      "a/b.py": "",
      "a/migrations/c.py": "",
      "requirements.txt": "ruff\nblack\nisort\nflake8",
      ...hooks(
        "main",
        { id: "ruff", args: ["--fix"] },
        { id: "black", exclude: "migrations/" },
        { id: "isort", args: ["--profile", "black"] },
        { id: "flake8" },
        { id: "ruff-format", stages: ["manual"] },
      ),
    },
    [
      PYTEST,
      "ruff check --no-fix .",
      "flake8 a tests",
      "black --check a/b.py tests",
      "isort --check-only --profile black .",
    ],
  ],
  ["an action", { ...TESTS, "requirements.txt": "black", ...ci("psf/black@stable") }, [PYTEST, "black --check ."]],
  [
    "a project in a subfolder",
    { "backend/requirements.txt": "", "backend/test_a.py": "def test_a(): pass" },
    [`cd backend && .venv/bin/${PYTEST}`],
  ],
  [
    "a project at the top, and one below",
    { ...TESTS, "setup.cfg": "", "api/requirements.txt": "", "api/test_a.py": "def test_a(): pass" },
    [`${PYTEST} tests`, `cd api && .venv/bin/${PYTEST}`],
  ],
  [
    "a uv workspace",
    {
      "pyproject.toml": '[tool.uv.workspace]\nmembers = ["api"]',
      "uv.lock": `${lock("pytest")}source = { editable = "api" }`,
      "api/pyproject.toml": "",
      "api/test_a.py": "def test_a(): pass",
    },
    [`cd api && uv run --no-sync ${PYTEST}`],
  ],
])("the checks of %s", (_, files, lines) => {
  expect(detected(files, "uv").lines).toEqual(lines);
});

test.each<[string, Files, string[], string]>([
  ["is nowhere", { "ruff.toml": "" }, [], "it needs ruff."],
  ["is only a hook", hooks("v0.9.1", { id: "ruff" }), [], "it needs ruff, which comes only through pre-commit"],
  ["on PATH is another version", hooks("v0.9.1", { id: "ruff" }), ["ruff"], "pinned ruff 0.9.1, in place of 1.0.0"],
  [
    "in the user's environment is another version",
    { "ruff.toml": "", "requirements.txt": "ruff==0.9.1", ...venv(".venv", "pytest-8", "ruff-0.5.0") },
    [],
    "pinned ruff 0.9.1, in place of 0.5.0",
  ],
])("a linter that %s is left out", (_, files, programs, why) => {
  expect(detected({ ...TESTS, ...files }, ...programs)).toMatchObject({
    lines: [PYTEST],
    notices: [expect.stringContaining(why)],
  });
});

test.each([
  ["STATIC_ROOT = BASE_DIR / 'static'", true],
  ["STATIC_ROOT = '/var/www'", false],
  ["STATIC_ROOT = BASE_DIR / 'static'\nS3 = 'storages.backends.s3.S3Storage'", false],
])("Django's static files are collected only into the workspace: %j", (root, collects) => {
  const { setup } = detected({ ...MANAGE, "shop/settings.py": `S = 'ManifestStaticFilesStorage'\n${root}` });
  expect(setup?.endsWith("python3 manage.py collectstatic --noinput")).toBe(collects);
});

test("an environment that sees its base Python's packages is borrowed with those", () => {
  const w = world({ ...TESTS, ...venv(".venv"), "../site/pytest-8.dist-info/RECORD": "" }, { commit: false });
  w.write({
    "../bin/uv": "#!/bin/sh",
    "../base/python3": `#!/bin/sh\nprintf '%s\\n' "$0" /none ${w.base}/site`,
    ".venv/pyvenv.cfg": `home = ${w.base}/base\ninclude-system-site-packages = true`,
  });
  enter(w);
  expect(detect(w.repo, w.repo).setup).toBeUndefined();
});

test("a borrowed environment comes with the version file that its build wrote", () => {
  const { copy } = detected({
    ...TESTS,
    ...venv(".venv", "pytest-8"),
    ".gitignore": "_version.py",
    "pyproject.toml": '[tool.setuptools_scm]\nversion_file = "a/_version.py"',
    "a/_version.py": "version = '1'",
  });
  expect(copy).toEqual(["a/_version.py"]);
});

test.each([
  ["black .", false],
  ["black --check .", true],
  ["uv run ruff format", false],
  ["isort --diff .", true],
  ["pre-commit run --all-files", false],
  ["python manage.py makemigrations", false],
  ["./manage.py makemigrations --check", true],
  ["python manage.py test", true],
])("whether `%s` may be chosen: %s", (line, usable) => {
  expect(isUsable(programsOf(line, "/nowhere"))).toBe(usable);
});

test("a Poetry that the set-up fetched also locks afresh", () => {
  expect(unlocked(".venv/manager/bin/poetry install")).toMatch(/^\.venv\/manager\/bin\/poetry lock .* install$/);
});

test.each([
  ["README.md", "/ws/src"],
  ["pdm.lock", undefined],
])("the source is on PYTHONPATH unless a manager would import it: %s", (name, path) => {
  const w = world({ "pyproject.toml": "", "src/a/__init__.py": "", [name]: "" }, { commit: false });
  expect(projectEnv({}, { root: w.repo, dir: w.repo, listFiles: () => listCheckout(w.repo) }, "/ws").PYTHONPATH).toBe(
    path,
  );
});

test("a subfolder's environment lends its packages, and not the user's code", () => {
  const w = world({ "api/pyproject.toml": "", ...venv("api/.venv") }, { commit: false });
  w.write({ "api/.venv/lib/python3.12/site-packages/api.pth": join(w.repo, "api/src") });
  enter(w);
  expect(
    projectEnv({ PATH: "/bin" }, { root: w.repo, dir: w.repo, listFiles: () => listCheckout(w.repo) }, "/ws"),
  ).toMatchObject({
    PATH: "/ws/.venv/bin:/ws/api/.venv/bin:/bin",
    PYTHONPATH: "/ws/api/src",
    PIP_REQUIRE_VIRTUALENV: "true",
  });
});
