// All that pawl knows of one ecosystem. Every part may be left out. Paths are from the repository's root.

export interface Stack {
  files?: FileNames;
  manifests?: Manifest[];
  syntax?: Syntax[];
  suppressions?: Suppressions;
  commands?: Commands;
  output?: Output;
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
  swaying?: RegExp;
}

/** A file that lists dependencies, and may also define checks. Each function returns `now` if it has nothing to change. */
export interface Manifest {
  name: string;
  /** It only pins what another manifest lists, so it makes no package of its folder. */
  isLock?: boolean;
  /** With `ownSettings` the package is new, and keeps its own settings for tools. */
  withFrozenSettings?(frozen: string | undefined, now: string, ownSettings: boolean): string;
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
  /** Whether a file in which a runner finds tests holds nothing else. */
  holdsOnlyTests?: boolean;
  inlineTests?: InlineTests;
  /** Matches code that makes the running test count as skipped. */
  raisesSkip?: RegExp;
  /** Ways to silence the type checker, by their descriptions. They are tried on code without imports. */
  loosenings?: Record<string, RegExp>;
  /** Where a type can be written in this code, and whether one is. */
  annotations?(code: string): Annotation[];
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

export interface Commands {
  /** Rewrites of a set-up line, after which it accepts a manifest that disagrees with its lock file. */
  unlock?: [from: RegExp, to: string][];
}

export interface Output {
  /** What a tool says when it finds no project or configuration at all. */
  unconfigured?: RegExp;
}
