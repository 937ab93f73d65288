// What a file is, by its path from the repository's root.
import { literally } from "../core/text.ts";
import { BUILD_FOLDER } from "./common/folders.ts";
import { anyOf, inTurn, named } from "./common/patterns.ts";
import { anyStack } from "./list.ts";
import { manifestAt } from "./manifests.ts";
import { syntaxOf } from "./source.ts";

const SETTINGS = anyOf(
  named(/\.editorconfig|\.gitattributes|\.gitmodules/),
  anyStack(({ files }) => files?.settings),
);
const STAND_IN = anyStack(({ files }) => files?.standIns);
const BOUNDARY = anyStack(({ files }) => files?.boundaries);
const IGNORE_LIST = named(/\.gitignore|\.ignore/);
const TEST_FOLDER =
  /(^|\/)(tests?|spec|e2e|testdata|fixtures|golden|snapshots|__(tests|fixtures|snapshots|mocks)__)\//i;
const EXPECTED_RESULT = named(/[^/]+\.(snap|snapshot|golden)/);
const TEST_FILE = anyOf(
  named(/[^/]+[._-](test|spec|test-d)\.\w+/, /tests?([_-][^/]+)?\.\w+/),
  EXPECTED_RESULT,
  anyStack(({ files }) => files?.tests),
);
const ACTIVE_AMONG_TESTS = anyOf(
  EXPECTED_RESULT,
  anyStack(({ files }) => files?.activeAmongTests),
);
const CACHE = anyOf(
  named(/\.DS_Store/, new RegExp(`${literally(BUILD_FOLDER)}(/.*)?`)),
  named(
    inTurn(
      anyStack(({ files }) => files?.caches),
      /(\/.*)?/,
    ),
  ),
);
const INSTALLED = named(
  inTurn(
    anyStack(({ files }) => files?.installed),
    /(\/.*)?/,
  ),
);
const AFFECTS_SET_UP = anyStack(({ files }) => files?.setUp);

/** Whether it holds a tool's settings, or is a build file that defines checks. */
export const isToolSettings = (path: string): boolean => SETTINGS.test(path);

/** Whether a new file of this name runs in place of a tool, or as its plugin. */
export const isStandIn = (path: string): boolean => STAND_IN.test(path);

/** Whether it lists dependencies, and perhaps settings of checks too. */
export const isManifest = (path: string): boolean => manifestAt(path) !== undefined;

/** Whether it makes its folder a package. */
export const isPackageRoot = (path: string): boolean => isManifest(path) && !manifestAt(path)?.isLock;

/** Whether linters skip the files that it names. */
export const isIgnoreList = (path: string): boolean => IGNORE_LIST.test(path);

/** Whether a new file of this name takes its folder out of the project's checks. */
export const isBoundary = (path: string): boolean => BOUNDARY.test(path);

export const isTestFile = (path: string): boolean => TEST_FILE.test(path);

export const isInTestFolder = (path: string): boolean => TEST_FOLDER.test(path);

/** Whether it is source code, and not data, prose or settings in a format such as JSON. */
export const isCode = (path: string): boolean => syntaxOf(path) !== undefined;

/** Whether a new file among the tests can run, or stand in for an expected result. */
export const isActiveAmongTests = (path: string): boolean => ACTIVE_AMONG_TESTS.test(path);

/** Whether it is a test file as a whole once a runner finds tests in it. A module with doctests is not. */
export const holdsOnlyTests = (path: string): boolean => syntaxOf(path)?.holdsOnlyTests === true;

/** Whether its language keeps tests beside the code, in the same file. */
export const hasInlineTests = (path: string): boolean => syntaxOf(path)?.inlineTests !== undefined;

/** Whether a change to it can mean that the set-up must run again. */
export const affectsSetUp = (path: string): boolean => AFFECTS_SET_UP.test(path);

/** Whether tools make it, so that it is nobody's work even where it is not ignored. */
export const isCache = (path: string): boolean => CACHE.test(path);

/** Whether it lies among installed dependencies. */
export const isInstalled = (path: string): boolean => INSTALLED.test(path);
