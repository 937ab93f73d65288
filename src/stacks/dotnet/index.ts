import { join, resolve } from "node:path";
import { inData, inHome } from "../common/folders.ts";
import { valuesOf } from "../common/options.ts";
import { anyOf, named } from "../common/patterns.ts";
import type { Probe, ProbePlace, Tool } from "../output.ts";
import type { Program, Stack } from "../stack.ts";
import { detect, SOLUTION } from "./detect.ts";
import { manifests } from "./manifests.ts";

/** Build servers would outlive the check, and what is printed is read in English. */
const ALONE = {
  MSBUILDDISABLENODEREUSE: "1",
  DOTNET_CLI_USE_MSBUILD_SERVER: "0",
  UseSharedCompilation: "false",
  MSBUILDTERMINALLOGGER: "off",
  DOTNET_CLI_UI_LANGUAGE: "en",
  DOTNET_NOLOGO: "1",
};

/** MSBuild takes variables as properties. Unlike an option, they do no harm where another runner is in use. */
function probe(programs: readonly Program[], { folder }: ProbePlace): Probe {
  const runs = programs.filter(({ name }) => name === "dotnet");
  const tests = runs.filter(({ args }) => args[0] === "test");
  if (tests.length === 0) return { env: runs.length > 0 ? ALONE : {} };
  const given = (option: RegExp): string[] => tests.flatMap(({ args }) => valuesOf(args, option));
  const loggers = given(/^(-l|--logger)$/);
  // Files that the line asks for stay where it expects them.
  const keepsFiles = [...loggers, ...given(/^(-s|--settings|--collect)$/)].some((it) => !it.startsWith("console"));
  const own = join(folder, "trx");
  const placeOf = ({ args, cwd }: Program): [folder: string, pattern: string] => {
    const [chosen] = valuesOf(args, /^--results-directory$/);
    if (chosen) return [resolve(cwd, chosen), "*.trx"];
    return keepsFiles ? [cwd, "**/TestResults/*.trx"] : [own, "*.trx"];
  };
  // A logger on the line takes the place of the variable's.
  const needsOption = loggers.length > 0 && !loggers.some((it) => it.startsWith("trx"));
  return {
    env: { ...ALONE, VSTestLogger: "trx", ...(!keepsFiles && { VSTestResultsDirectory: own }) },
    additions: needsOption ? [{ program: "dotnet", verb: "test", options: ["--logger", "trx"] }] : [],
    reports: [...new Map(tests.map(placeOf))].map(([at, pattern]) => ({ tool: "dotnet test", folder: at, pattern })),
  };
}

const compiler: Tool = {
  name: "dotnet",
  line: {
    pattern:
      /^\s*(?<file>\S.*?\.(?:cs|fs|vb|razor|cshtml))\((?<line>\d+)[\d,]*\): error (?<rule>\w+): (?<message>.*?)(?: \[[^[]*proj[^\]]*\])?$/,
  },
  repeatsFindings: true,
  stopsTests: (program) => program?.args[0] !== "format",
};

export const dotnet: Stack = {
  files: {
    settings: named(
      /[^/]+\.((cs|fs|vb)proj|slnx?)|[^/]*\.runsettings/,
      /Directory\.(Build|Packages)\.(props|targets)|xunit\.runner\.json|testconfig\.json/,
      /global\.json|[nN]u[gG]et\.[cC]onfig|[^/]*\.(globalconfig|ruleset)|GlobalSuppressions\.cs/,
    ),
    setUp: named(/[^/]+\.(cs|fs|vb)proj|Directory\.Packages\.props|packages\.lock\.json/),
    tests: anyOf(named(/[^/]+Tests?\.(cs|fs|vb)/), /\.(Unit|Integration)?Tests?\/.*\.(cs|fs|vb)$/),
    activeAmongTests: /\.(cs|fs|vb)$/,
    caches: /obj\/(Debug|Release)/,
    outputs: [{ folder: /bin\/(Debug|Release)|obj|TestResults/, beside: /\.(cs|fs|vb)proj$/ }],
  },
  manifests,
  syntax: [
    {
      files: /\.cs$/,
      keywords: `abstract as async await base bool break case catch class const continue default do double else enum false
        finally for foreach if in int interface internal is long namespace new null object out override private
        protected public readonly ref return sealed static string struct switch this throw true try typeof using var
        virtual void while`,
      imports: /(?:(?:global[ \t]+)?using(?:[ \t]+static)?|namespace)[ \t]+[\w.]+(?:[ \t]*=[ \t]*[\w.]+)?;/,
    },
    { files: /\.(fs|vb)$/ },
  ],
  suppressions: {
    forms: anyOf(
      /#(?:pragma[ \t]+warning[ \t]+disable|nullable[ \t]+disable|nowarn)\b.*/,
      /\[(?:assembly: *)?(?:[\w.]+\.)?SuppressMessage\([^\]]*\]/,
    ),
    wide: /^#(?:pragma|nullable|nowarn)|^\[assembly/,
    closers: /#pragma warning restore|#nullable (?:enable|restore)/,
  },
  commands: {
    toolchains: /dotnet/,
    pickingOptions: /--filter/,
    statics: /dotnet (build|format)/,
    isUnfit: ({ name, args }) => name === "dotnet" && args[0] === "format" && !args.includes("--verify-no-changes"),
    unlock: [[/\b(dotnet restore\b[^&|;]*) --locked-mode\b/g, "$1"]],
  },
  output: { tools: [compiler], probe, unconfigured: /MSB1003: Specify a project or solution file/ },
  marks: SOLUTION,
  detect,
  caches: (env) => [
    { programs: ["dotnet"], shared: [env.NUGET_PACKAGES, inHome(".nuget/packages"), inData(env, "NuGet")] },
  ],
};
