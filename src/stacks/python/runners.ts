// Which command runs a project's tests.
import { posix } from "node:path";
import { textIn } from "../common/documents.ts";
import { foldersAbove } from "../common/folders.ts";
import { invocationOf, operands } from "../common/options.ts";
import type { Project } from "../project.ts";
import type { Program } from "../stack.ts";
import { cover, type Layout, MARKS, optionsAmong, pathsAmong } from "./layout.ts";

export const TEST_FILE = /(^|\/)(test[^/]*|[^/]+_test)\.py$/;
const FOUND_BY_PYTEST = /(^|\/)(test_[^/]*|[^/]+_test)\.py$/;
const USES_UNITTEST = /^(import|from) unittest\b(?!\.mock| import mock)/m;
const NEEDS_PYTEST = /^(import|from) pytest\b|^(async )?def test/m;
const PYTEST_VALUED =
  /^(-[kmcponrW]|--(ds|dc|ignore(-glob)?|deselect|cov(-report|-config)?|junit-?xml|basetemp|rootdir|import-mode|doctest-glob))$/;
/** Options that decide which tests there are, and whether they load. */
const PYTEST_KEPT = /^(-c|--(ds|dc|ignore(-glob)?|deselect|import-mode|doctest-(modules|glob)))$/;
const MOST_READ = 200;

export interface Runner {
  name: string;
  /** The package that it comes in. */
  package?: string;
  /** Python's arguments. */
  args: string[];
  /** It also runs the tests of projects in subfolders. */
  entersSubfolders?: boolean;
  /** An assignment for the start of the line. */
  variable?: string;
  /** Python's arguments for a step that the set-up must end with. */
  preparation?: string[];
}

function settingsVariable(runs: readonly Program[]): string | undefined {
  const module = runs.map(({ variables }) => variables.DJANGO_SETTINGS_MODULE).find((it) => /^[\w.]+$/.test(it ?? "-"));
  return module && `DJANGO_SETTINGS_MODULE=${module}`;
}

function pytest(project: Project, { nested, settings }: Layout, tests: string[]): Runner {
  const runs = project.practice.filter(({ name }) => name === "pytest");
  const pathsOf = ({ args }: Program): string[] => pathsAmong(operands(args, PYTEST_VALUED), project);
  const holdsTests = (path: string): boolean => tests.some((test) => test.startsWith(`${path}/`));
  const widest = runs.find((run) => pathsOf(run).length === 0) ?? runs.find((run) => pathsOf(run).some(holdsTests));
  const asked = widest && pathsOf(widest).length > 0 ? [...new Set(runs.flatMap(pathsOf))] : [];
  const own = settings + textIn(project.dir, "pytest.ini");
  // Projects in subfolders have dependencies of their own, unless this one is known to run their tests too.
  const foreign = widest || tests.length === 0 || /^testpaths\b/m.test(own) ? [] : nested;
  const isCrowded = foreign.some((path) => FOUND_BY_PYTEST.test(path));
  const paths = asked.length > 0 ? asked : isCrowded ? cover(tests, foreign) : [];
  // pytest would pass over the `tests.py` that Django's `startapp` makes.
  const isUnusual = tests.length > 0 && !tests.some((path) => FOUND_BY_PYTEST.test(path));
  const namesFiles = /^python_files\b/m.test(own);
  const args = widest?.args ?? [];
  const leavesOut = optionsAmong(args, /^-m$/, PYTEST_VALUED).slice(0, 2);
  return {
    name: "pytest",
    package: "pytest",
    entersSubfolders: tests.length === 0 || (widest !== undefined && paths.length === 0),
    args: [
      "-m",
      "pytest",
      ...optionsAmong(args, PYTEST_KEPT, PYTEST_VALUED),
      ...(leavesOut[1]?.startsWith("not ") ? leavesOut : []),
      ...(isUnusual && !namesFiles ? ["-o", "python_files=test*.py"] : []),
      ...paths.filter((path) => path !== "." && !paths.some((other) => path.startsWith(`${other}/`))),
    ],
    variable: settingsVariable(runs),
  };
}

/** With a manifest storage no page renders until the static files are collected. Only a local folder is filled unasked. */
function collectsStatic({ dir }: Project, { sources }: Layout): boolean {
  const texts = sources.filter((path) => /(^|\/)settings(\/\w+)?\.py$/.test(path)).map((path) => textIn(dir, path));
  const code = texts.join("\n").replaceAll(/^\s*#.*/gm, "");
  const roots = code.match(/^\s*STATIC_ROOT\b.*/gm) ?? [];
  const isLocal = roots.length > 0 && roots.every((line) => /BASE_DIR/.test(line) && !/\.\.|parent|env/.test(line));
  return texts.length === 1 && isLocal && /ManifestStaticFilesStorage/.test(code) && !/\bstorages\./.test(code);
}

function django(project: Project, { sources }: Layout): Runner | undefined {
  const runs = project.practice.filter(({ name, args }) => name === "django-admin" && args[0] === "test");
  const scripts = sources.filter((path) => /^([^/]+\/)?manage\.py$/.test(path)).sort((a, b) => a.length - b.length);
  const script = scripts.find((path) => /django/.test(textIn(project.dir, path)) && !/^(example|demo)/.test(path));
  if (!script && runs.length === 0) return undefined;
  const settings = optionsAmong(runs[0]?.args ?? [], /^--settings$/, /^--settings$/);
  const folder = script?.includes("/") ? [posix.dirname(script)] : [];
  return {
    name: "django",
    package: "django",
    args: [...(script ? [script] : ["-m", "django"]), "test", "--noinput", ...settings, ...folder],
    variable: settingsVariable(runs),
  };
}

/** The first test in the folder that has the most below it. A `test_tools.py` among the sources must not win. */
function outermostTest(tests: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const folder of tests.flatMap(foldersAbove)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const testsBeside = (path: string): number => counts.get(posix.dirname(path)) ?? 0;
  return tests.toSorted((a, b) => testsBeside(b) - testsBeside(a))[0] ?? "";
}

function unittest(project: Project, tests: string[]): Runner {
  const first = outermostTest(tests);
  const start = posix.dirname(first);
  // Tests in a package may import from it, which works only if it is loaded under its own name.
  const top = project.has(posix.join(start, "__init__.py")) ? ["-t", first.startsWith("src/") ? "src" : "."] : [];
  const pattern = /(^|\/)test[^/]*$/.test(first) ? [] : ["-p", "*_test.py"];
  return { name: "unittest", args: ["-m", "unittest", "discover", "-s", start, ...top, ...pattern] };
}

/** A `runtests.py` that the project is known to start. It often gives Django its settings. */
function ownScript({ practice }: Project, { sources }: Layout): string | undefined {
  const started = practice.flatMap(({ name, args }) => (name.startsWith("python") ? invocationOf(args).script : name));
  const scripts = sources.filter((path) => /^(tests?\/)?run_?tests\.py$/.test(path));
  return scripts.find((path) => started.some((it) => posix.basename(it) === posix.basename(path)));
}

/** `isAtHand` says whether the project lists a package, or the user has it. */
export function runnerOf(project: Project, layout: Layout, isAtHand: (name: string) => boolean): Runner | undefined {
  const { dir, practice } = project;
  const { sources, settings } = layout;
  const isConfigured =
    ["pytest.ini", "pytest.toml", "conftest.py"].some((name) => project.has(name)) ||
    /^\[(tool[.:])?pytest/m.test(settings);
  const candidates = sources.filter((path) => TEST_FILE.test(path));
  const texts = candidates.slice(0, MOST_READ).map((path) => textIn(dir, path));
  // With nothing else to say that this is a Python project, a helper such as `test_runner.py` is no test.
  const isPython = isConfigured || project.files.some((path) => !path.includes("/") && MARKS.test(path));
  const definesTests = (at: number): boolean => /\bdef test|\b(unittest|TestCase)\b/.test(texts[at] ?? "def test");
  const tests = candidates.filter((path, at) => definesTests(at) || (isPython && FOUND_BY_PYTEST.test(path)));
  const isPractised = (runner: string): boolean => practice.some(({ name }) => name === runner);

  const ofDjango = django(project, layout);
  if (ofDjango) {
    const hasPlugin = isAtHand("pytest-django") && (isConfigured || isPractised("pytest"));
    const prefersPytest = hasPlugin || (isPractised("pytest") && !isPractised("django-admin"));
    const [script = ""] = ofDjango.args;
    const collects = script !== "-m" && collectsStatic(project, layout);
    const preparation = collects ? [script, "collectstatic", "--noinput"] : undefined;
    return { ...(prefersPytest ? pytest(project, layout, tests) : ofDjango), preparation };
  }
  const own = ownScript(project, layout);
  if (own && !isPractised("pytest")) return { name: "python tests", args: [own] };
  if (tests.length === 0 && !isConfigured) return undefined;
  const isPlain = texts.some((text) => USES_UNITTEST.test(text)) && !texts.some((text) => NEEDS_PYTEST.test(text));
  const prefersPytest = isConfigured || isPractised("pytest") || (!isPractised("unittest") && isAtHand("pytest"));
  return isPlain && !prefersPytest ? unittest(project, tests) : pytest(project, layout, tests);
}
