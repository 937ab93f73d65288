// Ecosystems of which pawl knows only a few names. One that needs more gets a file of its own.
import { resolve } from "node:path";
import { textIn } from "./common/documents.ts";
import { inCache } from "./common/folders.ts";
import { named } from "./common/patterns.ts";
import { resultOfPoint } from "./common/tap.ts";
import type { Tool } from "./output.ts";
import type { Detected, Project } from "./project.ts";
import type { Stack } from "./stack.ts";

interface Toolchain {
  /** A file at the project's top, and what it must say. */
  manifest: RegExp;
  says?: RegExp;
  /** A file that must be there too. */
  needs?: RegExp;
  run: string;
  setup?: string;
}

/** Of those that share a language, the first that fits is taken. */
const LANGUAGES: Toolchain[][] = [
  [{ manifest: /Package\.swift/, says: /\.testTarget\b/, run: "swift test" }],
  [{ manifest: /build\.zig/, says: /\.step\(\s*"test"/, run: "zig build test" }],
  [
    { manifest: /pubspec\.yaml/, says: /sdk: *flutter/, needs: /^test\/.*_test\.dart$/, run: "flutter test" },
    { manifest: /pubspec\.yaml/, needs: /^test\/.*_test\.dart$/, run: "dart test", setup: "dart pub get" },
  ],
  [
    {
      manifest: /[^/]+\.cabal|package\.yaml/,
      says: /^(test-suite|tests:)/im,
      needs: /^stack\.yaml$/,
      run: "stack test",
    },
    { manifest: /[^/]+\.cabal/, says: /^test-suite/im, run: "cabal test all" },
  ],
  [{ manifest: /rebar\.config/, needs: /^test\/.*_tests?\.erl$/, run: "rebar3 eunit" }],
  [{ manifest: /rebar\.config/, needs: /^test\/.*_SUITE\.erl$/, run: "rebar3 ct" }],
  [{ manifest: /gleam\.toml/, needs: /^test\/.*\.gleam$/, run: "gleam test" }],
  [{ manifest: /(Makefile|Build)\.PL|cpanfile|dist\.ini/, needs: /^t\/.*\.t$/, run: "prove -lrv t" }],
  [{ manifest: /dune-project/, needs: /^tests?\/(.+\/)?dune$/, run: "dune test" }],
  [{ manifest: /shard\.yml/, needs: /^spec\/.*_spec\.cr$/, run: "crystal spec", setup: "shards install" }],
  [{ manifest: /project\.clj/, needs: /^test\/.*\.cljc?$/, run: "lein test" }],
  [{ manifest: /Project\.toml/, needs: /^test\/runtests\.jl$/, run: "julia --project -e 'using Pkg; Pkg.test()'" }],
];

function detect({ dir, files }: Project): Detected {
  const atTop = files.filter((path) => !path.includes("/"));
  const fits = ({ manifest, says, needs }: Toolchain): boolean =>
    atTop.some((path) => named(manifest).test(path) && (!says || says.test(textIn(dir, path)))) &&
    (!needs || files.some((path) => needs.test(path)));
  const found = LANGUAGES.flatMap((toolchains) => toolchains.find(fits) ?? []);
  return {
    checks: found.map(({ run }) => ({ name: run.replace(/ -.*/, ""), run, runsTests: true })),
    setup: found.flatMap(({ setup }) => setup ?? []).join(" && ") || undefined,
  };
}

/** With -v, it prints each file's name and then its TAP. */
const prove: Tool = {
  name: "prove",
  fromTap(points, { heading, cwd }) {
    const [, file] = /(\S+) \.{2,} *$/.exec(heading) ?? [];
    return file ? points.map((point) => ({ ...resultOfPoint(point), file: resolve(cwd, file) })) : undefined;
  },
};

export const others: Stack = {
  files: {
    settings: named(
      /Package\.swift|\.swiftlint\.yml|\.proverc/,
      /rebar\.config/,
      /build\.zig|dart_test\.yaml|analysis_options\.yaml|[^/]+\.cabal/,
    ),
    tests: named(/[^/]+Tests?\.swift/, /t\/.+\.t/),
    activeAmongTests: /\.(swift|t)$/,
  },
  syntax: [{ files: /\.(swift|erl|zig|dart|hs|elm|nim|lua|p[lm]|[rR]|jl|clj[sc]?|mli?|sol|coffee|gleam|cr)$/ }],
  commands: {
    interpreters: /perl|lua|Rscript/,
    runners: /prove/,
    toolchains: /swift|zig|dart|flutter|stack|cabal|gleam|dune|lein/,
  },
  output: { tools: [prove], scriptHosts: /perl/ },
  marks: named(...LANGUAGES.flat().map(({ manifest }) => manifest)),
  detect,
  caches: () => [{ programs: ["zig"], shared: [inCache("zig")] }],
};
