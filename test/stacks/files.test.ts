import { describe, expect, test } from "vitest";
import * as exported from "../../src/stacks/files.ts";

const files = { ...exported };

/** For each question, paths for which the answer is yes, and paths for which it is no. */
const TABLE = {
  isToolSettings: [
    `Makefile a/vitest.config.ts tsconfig.build.json .eslintrc.cjs .coveragerc ruff.toml .golangci.yml .cargo/config.toml
    .gitattributes .gitmodules lib/CMakeLists.txt cmake/tests.cmake CMakePresets.json meson.build BUILD BUILD.bazel pom.xml
    build.gradle.kts settings.gradle gradle.properties mvnw gradlew A/A.csproj A.fsproj A.sln Directory.Build.props
    ci.runsettings phpstan.neon Package.swift Rakefile`,
    "package.json build src/build.ts my-pom.xml app.config.ts go.mod",
  ],
  isStandIn: ["pytest.py a/mypy/__main__.py x.dist-info/entry_points.txt", "my_pytest.py pytest/a.py"],
  isManifest: ["package.json a/pyproject.toml setup.cfg Cargo.toml go.mod go.sum", "my-package.json Cargo.lock"],
  isPackageRoot: ["package.json a/pyproject.toml setup.cfg Cargo.toml a/go.mod", "go.sum a.ts"],
  isIgnoreList: [".gitignore a/.ignore", "a.gitignore"],
  isBoundary: ["a/go.mod go.work", "go.sum package.json"],
  isTestFile: [
    "a.test.ts a_test.go test_a.py tests.rs conftest.py ATest.java ATests.cs a.snap a.bats vitest.setup.ts",
    "latest.py test/helper.js Contest.java",
  ],
  isInTestFolder: ["test/a.js a/Tests/b.cs a/__snapshots__/b src/snapshots/a.ts", "latest/a.js test"],
  isCode: ["a.mts a.jsx a.py a.go a.rs a.java a.cs a.c a.rb a.php a.sh a.swift", "a.json a.md a.snap a.yaml LICENSE"],
  isActiveAmongTests: ["a.tsx a.py a.go a.rs a.kt a.sh a.golden __mocks__/a.json", "a.json a.md"],
  isCache: ["node_modules/a/b.js a/__pycache__/b.pyc .venv a.egg-info/b .DS_Store", "venv.py my_node_modules/a"],
  holdsOnlyTests: ["a.js a.tsx", "a.py a.rs a.go"],
  hasInlineTests: ["src/lib.rs", "a.py a.ts"],
  affectsSetUp: ["package-lock.json requirements/dev.txt go.sum Cargo.lock Gemfile patches/a.patch", "tsconfig.json"],
} as const;

describe.each(Object.keys(TABLE) as (keyof typeof TABLE)[])("%s", (question) => {
  const [yes, no] = TABLE[question];
  test.each(yes.split(/\s+/))("holds for %s", (path) => expect(files[question](path)).toBe(true));
  test.each(no.split(/\s+/))("does not hold for %s", (path) => expect(files[question](path)).toBe(false));
});
