// How Python's runners are made to report, and how what its linters print reads.
import { delimiter } from "node:path";
import type { Env } from "../../core/agent.ts";
import { shipped } from "../../system/package.ts";
import { anyOf, inTurn } from "../common/patterns.ts";
import { mayFormat, setsVariable } from "../common/probing.ts";
import { FINDING, reportOfFindings } from "../common/reading.ts";
import type { Output, Probe, Tool } from "../output.ts";
import type { LineReader, Report, Result } from "../report.ts";
import type { Program } from "../stack.ts";

export const PROBES = shipped("templates/probes/python");
const LAUNCHERS = ["pytest", "python", "python3", "coverage", "uv", "poetry", "tox", "nox"];

function probe(programs: readonly Program[], { env }: { env: Env }): Probe {
  const losesPath = setsVariable(programs, "PYTHONPATH");
  return {
    env: {
      PYTHONPATH: [env.PYTHONPATH, PROBES].filter(Boolean).join(delimiter),
      MYPY_FORCE_TERMINAL_WIDTH: "2000",
      ...(mayFormat(programs, "ruff") && { RUFF_OUTPUT_FORMAT: "concise" }),
      ...(losesPath && { PAWL_PYTHON_PROBE: PROBES }),
    },
    standIns: losesPath ? LAUNCHERS : [],
  };
}

const mypy: Tool = {
  name: "mypy",
  isRunBy: ({ name }) => /^d?mypy$/.test(name),
  line: {
    pattern: /^(?<file>.+?\.pyi?)(?::(?<line>\d+))?(?::\d+)*: error: (?<message>.*?)(?: {2}\[(?<rule>[\w-]+)\])?$/,
    blocking: /^(syntax|import[\w-]*|) /,
  },
};

const RUFF_PLACE = /^(?<file>.+?\.(?:pyi?|ipynb|toml))(?::cell \d+)?:(?<line>\d+):\d+: /;
const RUFF_FINDING = /(?<rule>[A-Z]+\d+|(?!note|help|warning)[\w-]+(?=:)):? (?:\[\*\] )?(?<message>.*)/;
const RUFF_BLOCKING = /^(invalid-syntax|SyntaxError|E999|E902) /;

const ruff: Tool = {
  name: "ruff",
  // flake8 prints the same lines.
  isRunBy: ({ name }) => /^(ruff|flake8)$/.test(name),
  line: { pattern: inTurn(RUFF_PLACE, RUFF_FINDING), blocking: RUFF_BLOCKING },
  // Cargo's headings have the same layout, and start with `error:`.
  heading: { pattern: inTurn(/^(?!error:)/, RUFF_FINDING), blocking: RUFF_BLOCKING },
};

const pyright: Tool = {
  name: "pyright",
  isRunBy: ({ name }) => /^(based)?pyright$/.test(name),
  line: {
    pattern: /^ +(?<file>.+?\.pyi?):(?<line>\d+):\d+ - error: (?<message>.*?)(?: \((?<rule>report\w+)\))?$/,
    blocking: /^reportMissingImports /,
  },
};

const formatters: Tool[] = [
  { name: "ruff format", line: { pattern: /^(?<message>Would reformat): (?<file>.+\.(?:pyi?|ipynb))$/ } },
  { name: "isort", line: { pattern: /^ERROR: (?<file>.+\.pyi?) (?<message>Imports are incorrectly sorted).*/ } },
  { name: "black", isLinter: true },
];

/** Black's lines have no place and no rule, only a file. */
function blackReader(): LineReader<Report[]> {
  const results: Result[] = [];
  return {
    line(text) {
      const [, message, file] = /^(would reformat) (\/.+\.(?:pyi?|ipynb))$/.exec(text) ?? [];
      if (file) results.push({ ...FINDING, file, names: [], message });
    },
    end: () => reportOfFindings("black", results),
  };
}

const unittest: Tool = {
  name: "unittest",
  isRunBy: ({ name }) => /^(unittest|django-admin)$/.test(name),
  loadsHelpers: true,
};

export const output: Output = {
  tools: [mypy, ruff, pyright, ...formatters, { name: "pytest", loadsHelpers: true }, unittest],
  testReader: blackReader,
  probe,
  scriptHosts: /python[\d.]*|.*\.py/,
  definesTests: /def test|class Test/,
  gaveUp: anyOf(
    /^\S*python[\d.]*: (No module named (?:pytest|mypy|ruff|flake8|black|isort|pyright|tox|nox|django))/,
    /^error: (Failed to spawn: `[\w.-]+`)/,
    /^(Command not found: [\w.-]+)$/,
  ),
  unparsable: /SyntaxError: (invalid|expected|unterminated)/,
  chatter: { addresses: /(?<= at )0x[\da-f]{6,}/, temporaryFolders: /pytest-of-[^/]+/ },
  junit: { setUp: /^(collection failure|setUp(Class|Module)\b.*)$/, emptyMessage: /^collection failure$/ },
  unconfigured: anyOf(
    /mypy: error: (Missing target module|Cannot find config file)/,
    /No `pyproject\.toml` found|Poetry could not find a pyproject\.toml/,
  ),
};
