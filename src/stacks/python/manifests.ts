import { iniManifest, tablesNamed, tomlManifest } from "../common/tables.ts";

const CHECK_TABLES = tablesNamed(
  // Plugins of pytest have tables of their own, such as `tool.pytest_env`.
  /tool[.:](pytest([_-][\w-]+)?|ruff|mypy|pyright|coverage|tox|pylint|black|isort|poe|hatch\.envs|pdm\.scripts)/,
  /(project\.entry-points|tool\.poetry\.plugins)\.pytest11/,
  /mypy(-.+)?|flake8|coverage(?=:)|DEFAULT$/,
);

const within = (table: string, keys: string): string[] => keys.split(" ").map((key) => `${table}.${key}`);

/** `Typing_Extensions>=4` is `typing-extensions`. Poetry lists Python itself, which is no package. */
function packageName(requirement: string): string | undefined {
  const name = /^[\w.-]+/.exec(requirement.trim())?.[0].toLowerCase();
  return name === "python" ? undefined : name?.replaceAll(/[_.-]+/g, "-");
}

const pyproject = tomlManifest({
  name: "pyproject.toml",
  checkTables: CHECK_TABLES,
  dependencies: [
    [
      ...within("project", "dependencies optional-dependencies.*"),
      ...within("tool.poetry", "dependencies dev-dependencies group.*.dependencies"),
      ...within("tool", "uv.dev-dependencies pdm.dev-dependencies.*"),
      "dependency-groups.*",
    ],
  ],
  nameOf: packageName,
  installed: [
    "build-system",
    ...within("project", "name requires-python dynamic scripts gui-scripts entry-points"),
    ...within("tool.poetry", "name group extras source scripts plugins packages package-mode"),
    ...within("tool", "uv setuptools flit maturin hatch.build hatch.metadata pdm.build pdm.source"),
  ],
});

export const manifests = [pyproject, iniManifest("setup.cfg", CHECK_TABLES, tablesNamed(/options/))];
