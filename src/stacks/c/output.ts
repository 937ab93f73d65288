import { resolve } from "node:path";
import { valuesOf } from "../common/options.ts";
import { anyOf } from "../common/patterns.ts";
import type { Output, Probe, ReportPlace, Tool } from "../output.ts";
import type { Result } from "../report.ts";
import type { Program } from "../stack.ts";

const BUILDER = /^(cmake|meson|ninja|g?make|cc|gcc|[cg]\+\+|clang(\+\+)?)$/;

/** The suite is named after the machine or the project, and says nothing of the test. */
const byOwnName = (result: Result): Result => ({ ...result, names: result.names.slice(-1) });

function mesonReports({ args, cwd }: Program): ReportPlace {
  const folder = resolve(cwd, valuesOf(args, /^-C$/)[0] ?? "", "meson-logs");
  return { tool: "meson test", folder, pattern: "*.junit.xml" };
}

function probe(programs: readonly Program[]): Probe {
  const ctest = { program: "ctest", options: ["--output-junit", "{report}"], refine: byOwnName };
  return {
    additions: programs.some(({ name }) => name === "ctest") ? [ctest] : [],
    reports: programs.filter(({ name, args }) => name === "meson" && args[0] === "test").map(mesonReports),
  };
}

function step(name: string, pattern: RegExp): Tool {
  return {
    name,
    line: { pattern },
    isRunBy: (program) => BUILDER.test(program.name),
    // An error in a header is printed for each file that includes it.
    repeatsFindings: true,
    stopsTests: () => true,
  };
}

const tools = [
  // Ninja prints paths from the build folder.
  step(
    "cc",
    /^(?:\.\.\/)?(?<file>\S.*?\.(?:[ch]|cc|[ch]pp|[ch]xx|hh|cu|mm?|in[cl])):(?<line>\d+):(?:\d+:)? (?:fatal )?error: (?<message>.*)/,
  ),
  step("ld", /^\S.*: (?<message>undefined reference to .*|undefined symbol: .*|multiple definition of [^;]*)/),
  step("cmake", /^CMake Error at (?<file>.+?):(?<line>\d+)(?: \((?<rule>\w+)\))?:$/),
  step("meson", /^(?:\.\.\/)?(?<file>\S*meson\.build):(?<line>\d+):\d+: ERROR: (?<message>.*)/),
];

export const output: Output = {
  tools,
  probe,
  foundNoTest: /^No tests (were found!!!|defined\.)$/,
  junit: { notStarted: /^(Unable to find executable|Required Files Missing|Fixture dependency failed)$/ },
  unconfigured: anyOf(/does not appear to contain\s+CMakeLists\.txt/, /No test configuration file found/),
};
