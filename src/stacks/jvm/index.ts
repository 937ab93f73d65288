// Java, Kotlin, Scala and Groovy.
import { below, inCache, inHome } from "../common/folders.ts";
import { anyOf, named } from "../common/patterns.ts";
import type { Stack } from "../stack.ts";
import { commands } from "./commands.ts";
import { detect } from "./detect.ts";
import { manifests } from "./manifests.ts";
import { output } from "./output.ts";

const GRADLE_OUTPUT = /build\/(classes|generated|jacoco|kotlin|libs|reports|resources|test-results|tmp)/;

export const jvm: Stack = {
  files: {
    settings: named(
      /pom\.xml|mvnw(\.cmd)?|\.mvn\/.+/,
      /[^/]+\.gradle(\.kts)?|gradle\.properties|gradlew(\.bat)?|(gradle\/wrapper|buildSrc|build-logic)\/.+/,
      /build\.sbt|junit-platform\.properties|testng\.xml|META-INF\/services\/org\.(junit|testng)\.[^/]+/,
      /(checkstyle|spotbugs|findbugs|pmd|detekt)[\w-]*\.(xml|ya?ml)|config\/(checkstyle|spotbugs|pmd|detekt)\/.+/,
    ),
    setUp: named(/pom\.xml|build\.gradle(\.kts)?/),
    tests: anyOf(
      named(/[^/]+(Tests?|[a-z]IT)\.(java|kt)/),
      /(^|\/)src\/(\w+Test|testFixtures)\/(java|kotlin|groovy|resources)\//,
    ),
    activeAmongTests: /\.(java|kt|groovy|scala)$/,
    caches: /\.gradle|\.kotlin/,
    outputs: [
      { folder: /target/, beside: /^pom\.xml$/ },
      { folder: GRADLE_OUTPUT, beside: /\.gradle(\.kts)?$/ },
      // A module needs no build file of its own.
      { folder: GRADLE_OUTPUT, beside: /^src$/, under: /^settings\.gradle/ },
    ],
  },
  manifests,
  syntax: [
    {
      files: /\.(java|kts?|scala|groovy)$/,
      keywords: `abstract assert boolean break byte case catch char class continue def default do double else enum extends
        false final finally float for fun if implements import in instanceof int interface is long new null object
        override package private protected public return short static super switch this throw throws true try val var
        void when while`,
      imports: /(?:import(?:[ \t]+static)?|package)[ \t]+[\w.*]+(?:\{[^}]*\}|[ \t]+as[ \t]+\w+)?[ \t]*;?/,
      raisesSkip: /\bAssum(e|ptions)\.\w+\(|\bnew (TestAborted|AssumptionViolated|Skip)Exception\(/,
    },
  ],
  suppressions: {
    words: /NOPMD|NOSONAR|CHECKSTYLE[:.] ?OFF|spotless:off|ktlint-disable/,
    forms: /@(?:file:)?(?:[\w.]+\.)?Suppress(?:Warnings|FBWarnings|Lint)?\([^)]*\)/,
    wide: /CHECKSTYLE[:.] ?OFF|spotless:off|ktlint-disable|@file:/,
    closers: /CHECKSTYLE[:.] ?ON|spotless:on|ktlint-enable/,
  },
  commands,
  output,
  marks: named(/pom\.xml|(build|settings)\.gradle(\.kts)?/),
  detect,
  caches(env) {
    const gradle = env.GRADLE_USER_HOME || inHome(".gradle");
    return [
      {
        programs: ["java"],
        shared: [inHome(".m2/repository")],
        own: [inHome(".m2/wrapper")],
        movedBy: "MAVEN_USER_HOME",
      },
      { programs: ["java"], shared: below(gradle, "caches/modules-2"), own: [gradle], movedBy: "GRADLE_USER_HOME" },
      { programs: ["sbt"], shared: [inCache("coursier"), inHome(".ivy2/cache")], own: [inHome(".sbt")] },
    ];
  },
};
