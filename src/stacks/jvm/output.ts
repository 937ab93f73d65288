// Maven and Gradle leave JUnit XML in each module's build folder, and print what their compilers find.
import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isFile, isFolder } from "../../system/glob.ts";
import { valuesOf } from "../common/options.ts";
import { anyOf } from "../common/patterns.ts";
import type { Format, Output, Probe, ProbePlace, ReportPlace, Tool } from "../output.ts";
import type { LineReader, Report, Result } from "../report.ts";
import type { Program } from "../stack.ts";
import { isGradle, isMaven, runsTests } from "./commands.ts";

const DEEPEST_MODULE = 6;
const NO_MODULE = /\/(\.[^/]*|node_modules|target|src\/(main|test|\w+(Main|Test)))$/;
const MODULE_FILE = /^(src|pom\.xml|build\.gradle(\.kts)?)$/;
const FRAMEWORK_FRAME =
  /^\s+(at (\S+\/)?(javax?|jdk|sun|junit|kotlin\.test|worker|org\.(junit|testng|gradle|assertj|hamcrest|apache\.maven))\.|\.\.\. \d+ more)/;
/** Only its last word counts, since a test that failed may pass when it is run again. */
const TESTS_FAILED = /^(\[ERROR\] )?((Please refer to|See) .* for the individual test results|There was a timeout)/;
/** A daemon would outlive the check, and the build cache would replay a result. */
const GRADLE_OPTIONS = "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false -Dorg.gradle.console=plain";

/** The folders that may be modules. Sources and build output are not entered. */
function modulesIn(folder: string, depth = DEEPEST_MODULE): string[] {
  const entries = isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const isModule = entries.some(({ name }) => MODULE_FILE.test(name));
  const inner = entries
    .filter((it) => depth > 0 && it.isDirectory() && !(isModule && it.name === "build"))
    .map(({ name }) => join(folder, name))
    .filter((path) => !NO_MODULE.test(path));
  return [...(isModule ? [folder] : []), ...inner.flatMap((path) => modulesIn(path, depth - 1))];
}

/** Reports name a test's class, and its file only in a stack trace. */
function placed(module: string, result: Result): Result {
  if (result.status !== "failed") return result;
  const lines = result.detail?.split("\n").filter((line) => !FRAMEWORK_FRAME.test(line)) ?? [];
  const places = lines.flatMap((frame) => {
    const [, owner = "", file, line] = /^\s+at (?:\S+\/)?((?:\w+\.)*)[\w$]+\.[^.(]+\((\S+):(\d+)\)/.exec(frame) ?? [];
    const sources = ["java", "kotlin", "groovy", "scala"].map((language) =>
      join(module, "src/test", language, ...owner.split("."), file ?? ""),
    );
    return sources.filter(isFile).map((source) => ({ source, line: Number(line) }));
  });
  return { ...result, detail: lines.join("\n"), ...places[0] };
}

function projectOf({ name, args, cwd, variables }: Program): string {
  // A command inside a wrapper's script has options of its own.
  if (name !== "mvn" && name !== "gradle") return dirname(variables[0] ?? cwd);
  const path = resolve(cwd, valuesOf(args, /^(-[fp]|--file|--project-dir)$/)[0] ?? "");
  return isFile(path) ? dirname(path) : path;
}

function probe(programs: readonly Program[], { env }: ProbePlace): Probe {
  const placesOf = (isTool: typeof isMaven, place: ReportPlace): ReportPlace[] => {
    const projects = new Set(programs.filter((it) => isTool(it) && runsTests(it)).map(projectOf));
    const modules = new Set([...projects].flatMap((project) => modulesIn(project)));
    return [...modules].map((folder) => ({ ...place, folder, refine: (result) => placed(folder, result) }));
  };
  return {
    env: programs.some(isGradle) ? { GRADLE_OPTS: `${env.GRADLE_OPTS ?? ""} ${GRADLE_OPTIONS}` } : {},
    reports: [
      ...placesOf(isMaven, { tool: "mvn", pattern: "target/surefire-reports/TEST-*.xml" }),
      ...placesOf(isMaven, { tool: "mvn", pattern: "target/failsafe-reports/TEST-*.xml" }),
      ...placesOf(isGradle, { tool: "gradle", pattern: "build/test-results/*/TEST-*.xml", isCache: true }),
    ],
  };
}

/** Told to go on, Maven exits with 0. A failure that no report names, such as a crash, must still fail the check. */
function testReader(programs: readonly Program[]): LineReader<Report[]> {
  const goesOn = programs.some(({ args }) => args.some((arg) => arg.startsWith("-Dmaven.test.failure.ignore")));
  let hasFailed = false;
  return {
    line(text) {
      hasFailed ||= goesOn && TESTS_FAILED.test(text);
    },
    end: () => (hasFailed ? [{ tool: "mvn", results: [], finished: false }] : []),
  };
}

function builder(name: string, isRunBy: Tool["isRunBy"], line: Format): Tool {
  return { name, isRunBy, line, repeatsFindings: true, stopsTests: () => true };
}

const tools = [
  builder("mvn", isMaven, {
    pattern:
      /^\[ERROR\] (?:file:\/\/)?(?<file>\S.*?\.(?:java|kt)): ?[[(]?(?<line>\d+)(?:[,:] ?\d+)?[\]):]? (?:error: )?(?<message>.*)/,
  }),
  builder("gradle", isGradle, {
    pattern:
      /^(?:e: (?:file:\/\/)?|\[ant:checkstyle\] \[ERROR\] )(?<file>.+?\.(?:java|kts?)):(?<line>\d+)[:\d]* (?<message>.*)/,
  }),
  builder("javac", (it) => it.name === "javac" || isGradle(it), {
    pattern: /^(?<file>\S.*?\.java):(?<line>\d+): error: (?<message>.*)/,
  }),
];

export const output: Output = {
  tools,
  probe,
  testReader,
  junit: { setUp: /^(initializationError|classMethod)$/ },
  unconfigured: anyOf(/there is no POM in this directory/, /does not contain a Gradle build/),
};
