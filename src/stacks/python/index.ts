import { join } from "node:path";
import { inCache, inData, inHome } from "../common/folders.ts";
import { named } from "../common/patterns.ts";
import type { Stack } from "../stack.ts";
import { commands } from "./commands.ts";
import { coverage } from "./coverage.ts";
import { detect } from "./detect.ts";
import { environment } from "./environment.ts";
import { hookLines } from "./hooks.ts";
import { MARKS } from "./layout.ts";
import { manifests } from "./manifests.ts";
import { output } from "./output.ts";
import { sessionLines } from "./sessions.ts";
import { suppressions, syntax } from "./source.ts";

export const python: Stack = {
  files: {
    settings: named(
      /\.?(pytest|mypy|tox|ruff|uv|poetry|pdm|hatch|pip)\.(ini|toml|conf)/,
      /\.(coverage|pylint)rc(\.\w+)?|pylintrc|\.flake8|\.isort\.cfg|\.pre-commit-config\.yaml|pyrightconfig\.json/,
      /noxfile\.py|(site|user)customize\.py|[^/]+\.pth/,
    ),
    standIns: named(
      /(_?pytest|unittest|mypy|ruff|pluggy|pawl_(probe|tox))(\/__(main|init)__)?\.pyc?/,
      /[^/]+\.dist-info\/entry_points\.txt/,
    ),
    setUp: named(
      /pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm)\.lock|Pipfile(\.lock)?/,
      /(\w+[-_.])?requirements([^/]*|\/[^/]+)\.txt/,
    ),
    tests: named(/conftest\.py/),
    activeAmongTests: /\.py$/,
    caches: /__pycache__|\.venv|\.[tn]ox|\.pdm-(python|build)|[^/]+\.egg-info/,
    installed: /\.?venv|\.[tn]ox/,
  },
  manifests,
  syntax: [syntax],
  suppressions,
  coverage,
  commands,
  output,
  environment,
  marks: MARKS,
  routines: (dir) => [...sessionLines(dir), ...hookLines(dir)],
  detect,
  caches: (env) => [
    { programs: ["pip", "pip3"], shared: [env.PIP_CACHE_DIR, inCache("pip")] },
    { programs: ["uv"], own: [env.UV_CACHE_DIR || inCache("uv")], movedBy: "UV_CACHE_DIR" },
    { programs: ["poetry"], own: [inCache("pypoetry")], movedBy: "POETRY_CACHE_DIR" },
    { programs: ["pdm"], own: [inCache("pdm")], movedBy: "PDM_CACHE_DIR" },
    { programs: ["pdm"], own: [join(env.XDG_STATE_HOME || inHome(".local/state"), "pdm")], movedBy: "PDM_LOG_DIR" },
    { programs: ["pipenv"], own: [inCache("pipenv")], movedBy: "PIPENV_CACHE_DIR" },
    { programs: ["hatch"], own: [inData(env, "hatch")], movedBy: "HATCH_DATA_DIR" },
    { programs: ["pyright"], own: [inCache("pyright-python")], movedBy: "PYRIGHT_PYTHON_CACHE_DIR" },
    { programs: ["pre-commit"], own: [inCache("pre-commit")], movedBy: "PRE_COMMIT_HOME" },
  ],
};
