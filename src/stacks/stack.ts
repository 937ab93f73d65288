// All that pawl knows of one ecosystem. Every part may be left out. Paths are from the repository's root.
import type { Env } from "../core/agent.ts";
import type { Cache } from "../system/sandbox/caches.ts";
import type { Coverage } from "./coverage.ts";
import type { Output } from "./output.ts";
import type { Detected, Project } from "./project.ts";

export interface Stack {
  files?: FileNames;
  manifests?: Manifest[];
  syntax?: Syntax[];
  suppressions?: Suppressions;
  commands?: Commands;
  output?: Output;
  coverage?: Coverage;
  environment?: Environment;
  /** The files that make their folder a project, so that `detect` is asked about it. */
  marks?: RegExp;
  detect?(project: Project): Detected;
  /** Lines that the project's people run by habit in this folder, such as its task runner's `lint` and its commit hooks. */
  routines?(dir: string): string[];
  /** Only download stores are shared with the user, never a tool's programs or configuration. */
  caches?(env: Env): Cache[];
}

/** Each pattern is tried on a whole path. */
export interface FileNames {
  /** Settings of tools, and build files that define checks. */
  settings?: RegExp;
  /** A new file of this name runs in place of a tool, or as its plugin. */
  standIns?: RegExp;
  /** A new file of this name cuts its folder off from the project, whose checks then pass it by. */
  boundaries?: RegExp;
  /** When one changes, the set-up must run again. */
  setUp?: RegExp;
  /** Tests and their helpers, beyond the names that all ecosystems use. */
  tests?: RegExp;
  /** Among the tests, a new file of this name can run or stand in for an expected result. */
  activeAmongTests?: RegExp;
  /** Never anyone's work, even in a project that forgot to ignore them. A folder's name covers what is in it. */
  caches?: RegExp;
  /** The same, for folders whose names source may bear too: they count only `beside` one name, and `under` another. */
  outputs?: { folder: RegExp; beside: RegExp; under?: RegExp }[];
  /** The name of a file that a tool leaves at the top of its build folder, whatever that is called. */
  cacheMarks?: RegExp;
  /** Folders that hold installed dependencies. */
  installed?: RegExp;
}

/** A file that lists dependencies, and may also define checks. Each function returns `now` if it has nothing to change. */
export interface Manifest {
  /** A pattern is tried on the file's name. */
  name: string | RegExp;
  /** It only pins or gathers what other manifests list, so it makes no package of its folder. */
  isLock?: boolean;
  /** With `ownSettings` the package is new, and keeps its own settings for tools. */
  withFrozenSettings?(frozen: string | undefined, now: string, ownSettings: boolean, path: string): string;
  withFrozenDependencies?(frozen: string, now: string): string;
  /** The part that the set-up reads, in one spelling. */
  dependenciesOf?(text: string): string;
}

/** One language. */
export interface Syntax {
  files: RegExp;
  /** Separated by white space. */
  keywords?: string;
  /** Matches a whole statement that imports something or names the file's package. Comments are blanked first. */
  imports?: RegExp;
  importsFile?(importer: string, text: string, target: string): boolean;
  /** The name, less its extension, of the file that goes by its folder's name. */
  mainFile?: string;
  /** An extension that an import may add to a module, whatever its file's is. */
  importedAs?: string;
  /** Whether a file in which a runner finds tests holds nothing else. */
  holdsOnlyTests?: boolean;
  inlineTests?: InlineTests;
  /** Matches code that makes the running test count as skipped. */
  raisesSkip?: RegExp;
  /** Ways to silence the type checker, by their descriptions. They are tried on code without imports. */
  loosenings?: Record<string, RegExp>;
  /** Where a type can be written in this code, and whether one is. */
  annotations?(code: string): Annotation[];
  /** Lines for the end of any file, of which one never runs. A coverage tool that counts the file must report it. */
  unreachable?: string;
  /** For a new module that a tool may import in place of its own: a text that then exits with `status`. */
  tripwireFor?(pathFromTheChecksFolder: string, status: number): string | undefined;
}

export interface Annotation {
  /** Such as `total` for a variable, `sum(items)` for a parameter and `sum()` for a result. */
  place: string;
  isTyped: boolean;
}

/** Tests that live in the product's source files. */
export interface InlineTests {
  textOf(text: string): string;
  withFrozen(frozen: string, now: string): string;
  /** Those that are sure to run when `runsAll` matches the check's line. */
  names(text: string): string[];
  runsAll: RegExp;
}

export interface Suppressions {
  /** What a comment starts with to tell a tool to look away. Case does not count, here or in `forms`. */
  words?: RegExp;
  /** Whole suppressions that are not such comments: attributes, say. */
  forms?: RegExp;
  /** Matches a suppression that reaches beyond the next line when it has a line to itself. */
  wide?: RegExp;
  /** Ends the reach of a wide one. */
  closers?: RegExp;
  /** Lines by which a file asks to be checked, so that losing one suppresses findings. */
  optIns?: RegExp;
  /** A line that can leave its file out of the build. */
  buildTag?: RegExp;
  /** The module in whose place a checker reads the file at `path`. */
  stubbedModule?(path: string): string | undefined;
}

/** A program that a check's line would run. */
export interface Program {
  /** Without its folder or version: `jest` for `npx jest@30` and for `node node_modules/jest/bin/jest.js`. */
  name: string;
  args: string[];
  cwd: string;
  /** The variables set so far, this command's own included. */
  variables: Record<string, string>;
  /** Its output is read by another command or kept in a file. */
  consumed?: boolean;
  /** It may fail while the whole succeeds. */
  tolerated?: boolean;
  /** The names of the wrappers that it runs under, the outermost first. */
  wrappers?: string[];
}

/** Shell text, and where it runs. */
export interface Line {
  text: string;
  cwd: string;
}

/** What a program starts. With neither `tasks` nor `command`, it also counts as a program itself. */
export interface Launch {
  /** The package scripts or recipes that run in its place. */
  tasks?: Line[];
  /** The files that define those. */
  files?: string[];
  /** A file that it executes, as a path or glob. */
  script?: { pattern: string; args: string[] };
  /** The words of the command that it amounts to: `pytest -q` for `python -m pytest -q`. */
  command?: string[];
}

/** How a check's line reads. A pattern for names matches a whole name; one for starts sees `NAME FIRST-ARGUMENT `. */
export interface Commands {
  /** Programs that run the rest of their line, by their starts, with their options that take a value. */
  wrappers?: { start: RegExp; valued?: RegExp }[];
  /** Other names of programs, each with the usual one. */
  aliases?: Record<string, string>;
  /** The names of programs that execute the file which they are given. */
  interpreters?: RegExp;
  /** The names of test runners. */
  runners?: RegExp;
  /** Those of them that may run linters too, in a way that pawl cannot wholly follow. */
  opaqueRunners?: RegExp;
  /** The names of toolchains that run tests when one argument is `test`. */
  toolchains?: RegExp;
  /** Whether it runs tests in some other way, as `mvn verify` does. */
  runsTests?(program: Program): boolean;
  /** The starts of commands that only lint, format, check types or build. */
  statics?: RegExp;
  /** The names of the static ones whose `-c`, `-p` and `-r` do not name settings. */
  withOtherShortOptions?: RegExp;
  /** Long options that name a file of settings, beyond `--config` and its like. */
  settingsOptions?: RegExp;
  /** The file that is meant when such an option names a folder. */
  settingsInFolder?: string;
  /** Options of its test runners whose value picks tests by name, and does nothing else. */
  pickingOptions?: RegExp;
  /** Variables that hold a program's options, each with that program. */
  optionVariables?: Record<string, string>;
  /** Where a project's installed programs are, from its folder. */
  programFolder?: string;
  launch?(program: Program): Launch | undefined;
  /** The line that a GitHub action amounts to, by the action's name in lower case, given its `with`. */
  actions?: Record<string, (inputs: Partial<Record<string, string>>) => string>;
  /** Whether it watches, prompts, deploys, migrates or rewrites the source, in a way that its own words do not show. */
  isUnfit?(program: Program): boolean;
  /** Whether it needs a browser, a container or the like, which a project's CI has and a machine may not. */
  needsSurroundings?(program: Program): boolean;
  /** Whether a manifest offers the file at this absolute path to the package's users. */
  isEntryPoint?(path: string): boolean;
  /** For running a program apart from its chain: the shell assignments that it needs, and whether it lints first. */
  apart?: Record<string, { assignment: string; lints?: boolean }>;
  references?: References;
  /** Rewrites of a set-up line, after which it accepts a manifest that disagrees with its lock file. */
  unlock?: [from: RegExp, to: string][];
}

/** How a check's script, or a tool's settings, pull in other files. Paths are absolute. */
export interface References {
  /** Paths, from the file's folder or the check's. */
  importsIn(text: string): string[];
  /** What such a path may leave out at its end. */
  endings?: string[];
  /** Matches the names of the settings in this file whose values are files. */
  fileSettings?(path: string): RegExp;
  /** For a manifest: the text of only its settings for tools. */
  settingsIn?(path: string): string | undefined;
}

/** The user's checkout, and the folder in it where pawl was started. Both are absolute. */
export interface Checkout {
  root: string;
  dir: string;
}

export interface UserCheckout extends Checkout {
  /** The files that git does not ignore, from `root`. */
  listFiles(): readonly string[];
}

/** A workspace borrows the user's installed tools, but must run its own code and leave the user's checkout alone. */
export interface Environment {
  /** The names of variables that would send a build or an install to the user's checkout, or name that checkout. */
  shared?: RegExp;
  /** Turns off caches that trust modification times, or replay a result that a rerun is meant to test again. */
  uncached?: Env;
  /** Keeps a check from prompting, colouring its output or writing snapshots. */
  unattended?: Env;
  /** Variables that list folders. Those in the user's checkout are replaced by the workspace's. */
  searchPaths?: string[];
  /** Whether such a folder holds the user's installed tools, and so stays. */
  isBorrowed?(folder: string): boolean;
  forWorkspace?(env: Env, user: UserCheckout, workspaceRoot: string): EnvironmentChanges;
  /**
   * Keeps what is installed in a workspace out of the environment that it borrows. `setUp` is about to run.
   * Returns a command that installs what the workspace declares and the user's checkout does not.
   */
  furnish?(user: UserCheckout, workspaceRoot: string, setUp: string): string | undefined;
  /** What was installed for the project in `dir` after a date, in epoch milliseconds. */
  installedSince?(dir: string, date: number): { folder: string; packages: string[] };
}

export interface EnvironmentChanges {
  /** Folders for the start of search paths, which are replaced like the rest. */
  first: Record<string, string[]>;
  /** Folders for their end, as they are. */
  last: Record<string, string[]>;
  set: Env;
  unset: string[];
}
