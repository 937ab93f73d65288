// How a stack hears its tools.
import type { Env } from "../core/agent.ts";
import type { Finding, LineReader, Report, Result, TapPoint } from "./report.ts";
import type { Program } from "./stack.ts";

/** How what the tools print and report reads. */
export interface Output {
  tools?: Tool[];
  /** Has the runners of a check report each test. */
  probe?(programs: readonly Program[], place: ProbePlace): Probe;
  /** For runners that no probe reaches. */
  testReader?(programs: readonly Program[]): LineReader<Report[]> | LineReader<Report[]>[];
  /** For findings that are laid out in neither of the ways that a `Tool` can describe. */
  findingReaders?(programs: readonly Program[]): LineReader<Finding[]>[];
  /** The names of programs that run a script of the project's, inside which any runner may be started. */
  scriptHosts?: RegExp;
  /** Matches the text of a file that defines tests. */
  definesTests?: RegExp;
  /** Lines that a launcher prints around the command that it runs. */
  launcherLines?: RegExp;
  /** A launcher found nothing to start. Its one group says what was missing. */
  gaveUp?: RegExp;
  /** A launcher's command exited with 126 or 127, and the launcher with a status of its own. */
  couldNotExecute?: RegExp;
  /** Names, in its one group, the folder of the package whose script has just failed. */
  failedPackage?: RegExp;
  /** What a task runner puts before the lines of the package in this folder. */
  labelOf?(folder: string): string;
  /** What a tool says when it finds no project or configuration at all. */
  unconfigured?: RegExp;
  /** What a runner says when it finds no test, where no probe hears that. */
  foundNoTest?: RegExp;
  /** What the runtime says of a file that it cannot parse. */
  unparsable?: RegExp;
  chatter?: Chatter;
  junit?: JunitHabits;
  /** Where a file that did not load went wrong, if the output says so apart from the error's `detail`. */
  placeOfError?(detail: string, output: string): string[];
}

/** What tools print that says nothing of a failure, or differs from run to run. */
export interface Chatter {
  /** Whole lines to leave out. */
  lines?: RegExp;
  /** The number of a process or thread. */
  numbers?: RegExp;
  /** An address in memory. */
  addresses?: RegExp;
  /** A folder in the temporary one, which holds a further folder for each run. */
  temporaryFolders?: RegExp;
}

/** What runners write in JUnit XML that the format does not explain. */
export interface JunitHabits {
  /** The name, class or message of an entry that stands for what comes before the tests. */
  setUp?: RegExp;
  /** The message of a skipped test that could not be started, and so fails the run. */
  notStarted?: RegExp;
  /** A message that only says where a failure happened, and leaves the cause to its detail. */
  emptyMessage?: RegExp;
  /** A class that is given to every test. */
  emptyClass?: RegExp;
  /** An entry whose name and class are both a path like this stands for a file that did not load. */
  unloadedFile?: RegExp;
}

export interface ProbePlace {
  cwd: string;
  env: Env;
  /** An empty folder for this run of the check, which its programs can write. */
  folder: string;
}

export interface Probe {
  env?: Env;
  /** Programs that need a stand-in on PATH, because a variable alone does not reach them. */
  standIns?: string[];
  /** Programs on PATH that write a report only when an option asks for it. */
  additions?: Addition[];
  /** Where tools leave reports. Those that this run writes are read, and with none the exit status decides. */
  reports?: ReportPlace[];
}

export interface Addition extends Pick<ReportPlace, "refine"> {
  program: string;
  /** The options go after these first arguments, such as `test` or `nextest run`, and only when they are there. */
  verb?: string;
  /** `{report}` stands for a new file, which is then read as the report of `PROGRAM VERB`. */
  options: string[];
}

export interface ReportPlace {
  tool: string;
  /** An absolute path or glob, or one from `folder`. */
  pattern: string;
  folder?: string;
  /** The tool skips its tests while their reports are there, so those are removed first. */
  isCache?: boolean;
  /** Mends what is particular to this tool in a result of a common format. */
  refine?: (result: Result) => Result;
  /** For a format that is the tool's own. */
  read?: (text: string) => Result[];
  /** A file here may be anything. It counts only if it reads whole, and no runner was heard in another way. */
  isGuess?: boolean;
}

/** A runner, linter or compiler, under the name that its reports and findings bear. */
export interface Tool {
  name: string;
  /** By default, a program of that name. `at` is the test file that its report names. */
  isRunBy?(program: Program, at?: string): boolean;
  /** Its probe reports findings, or only that it started, and never tests. */
  isLinter?: boolean;
  /** It also loads folders and files of helpers, which hold no tests. */
  loadsHelpers?: boolean;
  /** Its status says nothing of why a file's process ended early. */
  hidesEarlyExits?: boolean;
  /** Its tests in a stream of TAP, or nothing if the stream is another's. `heading` was printed above the stream. */
  fromTap?: (points: TapPoint[], place: { cwd: string; heading: string }) => Result[] | undefined;
  /** A finding on one line. */
  line?: Format;
  /** A finding's heading, with its place on the line below. */
  heading?: Format;
  /** It may print one finding several times. */
  repeatsFindings?: boolean;
  /** Whether a probe already reports the findings of this run. */
  isProbed?(program: Program): boolean;
  /** Whether any finding of this run keeps the tests from running. */
  stopsTests?(program: Program | undefined): boolean;
  failsOnWarnings?(program: Program, warnings: number): boolean;
}

export interface Format {
  /** Its groups may be `file`, `line`, `rule`, `level` and `message`. */
  pattern: RegExp;
  /** For a tool that prints none. */
  message?: string;
  /** Matches `RULE MESSAGE` of a finding that hides others. */
  blocking?: RegExp;
}
