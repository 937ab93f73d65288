// How Node's runners and linters are made to report, and how what they print reads.
import { join, resolve } from "node:path";
import { readText } from "../../system/files.ts";
import { shipped } from "../../system/package.ts";
import { anyOf } from "../common/patterns.ts";
import { mayFormat, setsVariable } from "../common/probing.ts";
import type { Output, Probe, ProbePlace, ReportPlace, Tool } from "../output.ts";
import type { Program } from "../stack.ts";
import { RUNNER } from "./commands.ts";
import { biomeReader, prettierReader } from "./formatters.ts";
import { manifestIn } from "./packages.ts";
import { ava, avaReader } from "./runners/ava.ts";
import { bunProbe, bunReader } from "./runners/bun.ts";
import { tap, tape, tapProbe } from "./runners/tap.ts";
import { uvuReader } from "./runners/uvu.ts";

/** Coverage reports and compile hooks pass over whatever lies in a node_modules, as an installed pawl does already. */
const PROBES = shipped("dist/probes", shipped().includes("/node_modules/") ? "" : "node_modules");
const PROBE = join(PROBES, "node.cjs");
const JUNIT_PLACES = ["{junit,test-re,results,TEST}*.xml"].concat(
  ["reports", "test-results", "test-reports", "junit", "results", "cypress/results"].map((it) => `${it}/**/*.xml`),
);

/** Checks run side by side, so only one that runs tests is taken to have written these. */
function junitPlaces(programs: readonly Program[]): ReportPlace[] {
  const mayRunTests = ({ name, args }: Program): boolean =>
    RUNNER.test(name) || (/^(node|tsx|ng|ember)$/.test(name) && args.some((arg) => /test|spec/.test(arg)));
  const folders = new Set(programs.filter(mayRunTests).map(({ cwd }) => cwd));
  return [...folders].flatMap((folder) =>
    JUNIT_PLACES.map((pattern) => ({ tool: "JUnit", pattern: join(folder, pattern), isGuess: true })),
  );
}

function probe(programs: readonly Program[], place: ProbePlace): Probe {
  const { env } = place;
  const ofTap = tapProbe(programs, place);
  const preload = `--require ${JSON.stringify(PROBE)}`;
  // Node's permission model would refuse to load the probe.
  const isLockedDown = programs.some(({ args }) => args.some((arg) => /^--(experimental-)?permission$/.test(arg)));
  return {
    env: {
      PAWL_NODE_OPTION: preload,
      ...(!isLockedDown && { NODE_OPTIONS: `${preload} ${env.NODE_OPTIONS ?? ""}`.trim() }),
      ...(mayFormat(programs, "oxlint") && { PAWL_OXLINT_FORMAT: "unix" }),
      ...(mayFormat(programs, "biome") && { PAWL_BIOME_SHOWS_ALL: "1" }),
      PW_TEST_REPORTER: env.PW_TEST_REPORTER ?? join(PROBES, "playwright.cjs"),
      ...ofTap.env,
      ...bunProbe(programs).env,
    },
    reports: [...(ofTap.reports ?? []), ...junitPlaces(programs)],
    standIns: setsVariable(programs, "NODE_OPTIONS") ? ["node"] : [],
  };
}

const tsc: Tool = {
  name: "tsc",
  isRunBy: ({ name }) => /^(tsc|tsgo|vue-tsc)$/.test(name),
  isLinter: true,
  line: {
    pattern: /^(?:(?<file>.+?)(?:\(|:)(?<line>\d+)(?:,\d+\):|:\d+ -) )?error (?<rule>TS\d+): (?<message>.*)/,
    blocking: /^TS(1\d{3}|1[78]\d{3}|5\d{3}|230[57]|2614|2688|2724|2792|6053|7016) /,
  },
};

/** A syntax error has no rule. */
const NO_RULE = /^ /;

const oxlint: Tool = {
  name: "oxlint",
  line: {
    pattern: /^(?<file>.+?):(?<line>\d+):\d+: (?<message>.*) \[(?<level>Error|Warning)\/?(?<rule>[^\]]*)\]$/,
    blocking: NO_RULE,
  },
  heading: {
    pattern: /^ {2}(?<level>[×x⚠!]) (?:(?<rule>[\w-]+\([\w/-]+\)): )?(?<message>.*)/,
    blocking: NO_RULE,
  },
  failsOnWarnings({ args, cwd }, warnings) {
    const settings = `${args.join(" ")} ${readText(join(cwd, ".oxlintrc.json"))}`;
    const [, most = Infinity] = /(?:--max-warnings[= ]|"maxWarnings":\s*)(\d+)/.exec(settings) ?? [];
    return /--deny-warnings|"denyWarnings":\s*true/.test(settings) || warnings > Number(most);
  },
};

const nodeTest: Tool = {
  name: "node:test",
  isRunBy: ({ args, cwd }, at) => args.includes("--test") || args.some((arg) => resolve(cwd, arg) === at),
  hidesEarlyExits: true,
};

const biome: Tool = { name: "biome", failsOnWarnings: ({ args }) => args.includes("--error-on-warnings") };

/** Node prints the place of a module's syntax error above the error, and keeps it out of the stack. */
function placeOfSyntaxError(detail: string, output: string): string[] {
  if (!detail.startsWith("SyntaxError")) return [];
  const at = output.indexOf(detail.split("\n", 1)[0] ?? "");
  if (at < 0) return [];
  const before = output.slice(Math.max(0, at - 1000), at);
  const above = before.split("\n").slice(-5, -1);
  const place = above.findLastIndex((line) => /:\d+$/.test(line));
  return place < 0 ? [] : above.slice(place);
}

export const output: Output = {
  tools: [
    tsc,
    oxlint,
    biome,
    nodeTest,
    tap,
    tape,
    ava,
    { name: "eslint", isLinter: true },
    { name: "mocha", loadsHelpers: true },
  ],
  probe,
  testReader: (programs) => [avaReader(programs), bunReader(programs), uvuReader(programs)],
  findingReaders: (programs) => [prettierReader(programs), biomeReader(programs)],
  scriptHosts: /node|tsx|ts-node|zx|.*\.[cm]?js/,
  definesTests: /\b(it|test|specify|describe|suite)\s*[.(]/,
  launcherLines: /^(> |\$ |npm |yarn run |Done in | ?ELIFECYCLE|error Command failed)/,
  gaveUp: /^npm (?:error|ERR!) (Missing script: .*)/,
  failedPackage: /^npm (?:error|ERR!) +(?:at )?location:? (\/.*)/,
  labelOf: (folder) => `${manifestIn(folder).name}:`,
  foundNoTest: /^[#ℹ] tests 0$/,
  unparsable: /SyntaxError: (Unexpected|Invalid|missing)|Parse error|PARSE_ERROR/,
  placeOfError: placeOfSyntaxError,
  chatter: {
    lines: anyOf(
      /^\s*at .*(node:|node_modules\/|<anonymous>\)$)|^Node\.js v\d/,
      /^npm (error|ERR!) +(Lifecycle|code|path|workspace|location|command|A complete log|.*_logs\/)|^> \S+@\S+ /,
      /^\s*(# |ℹ )?(duration_ms|Start at|Duration|Time:)\b/,
    ),
    numbers: /(?<=\(node:)\d+(?=\))/,
  },
  junit: {
    setUp: /^Test suite failed to run$|"(before|after) (all|each)" hook/,
    emptyClass: /^test$/,
    unloadedFile: /\.[cm]?[jt]sx?$/,
  },
  unconfigured: anyOf(
    /Could not read package\.json|Missing script: /,
    /ERR_PNPM_NO_(IMPORTER_MANIFEST_FOUND|PKG_MANIFEST|SCRIPT)/,
    /Couldn't find a package\.json file|error Command "[^"]+" not found/,
    /ESLint couldn't find (an eslint\.config|a configuration file)/,
    /Could not find a config file based on provided values/,
    /TS50(57|81): Cannot find a tsconfig\.json|TS5058: The specified path does not exist/,
    /TS6053: File '[^']*tsconfig[^'/]*\.json' not found/,
    // With no tsconfig.json, tsc prints its help. An excerpt keeps only the last line of that.
    /You can learn about all of the compiler options at /,
  ),
};
