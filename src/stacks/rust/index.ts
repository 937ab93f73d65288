import { below, inHome } from "../common/folders.ts";
import { named } from "../common/patterns.ts";
import type { Probe, ProbePlace, Tool } from "../output.ts";
import type { Program, Stack } from "../stack.ts";
import { detect, verbOf } from "./detect.ts";
import { cargoToml } from "./manifest.ts";
import { isNextest, nextestProbe } from "./nextest.ts";
import { suppressions, syntax } from "./source.ts";
import { cargoReader } from "./test-output.ts";

/** With --quiet the harness prints dots in place of names, so a stand-in takes that option out. */
function probe(programs: readonly Program[], { folder }: ProbePlace): Probe {
  const runs = programs.filter(({ name }) => name === "cargo");
  const isQuiet = runs.some(({ args }) => args.includes("test") && (args.includes("-q") || args.includes("--quiet")));
  const nextest = runs.find(isNextest);
  return {
    standIns: isQuiet && !runs.some(({ consumed }) => consumed) ? ["cargo"] : [],
    ...(nextest && nextestProbe(nextest, folder)),
  };
}

const rustfmt: Tool = {
  name: "cargo fmt",
  line: { pattern: /^Diff in (?<file>.+\.rs)(?::| at line )(?<line>\d+):$/, message: "this is not formatted" },
};

const cargo: Tool = {
  name: "cargo",
  heading: {
    pattern: /^(?<level>error|warning)(?:\[(?<rule>E\d+)\])?: (?<message>.*)/,
    blocking: /^E\d|expected|unclosed|mismatched|cannot find|unknown|unterminated/,
  },
  // It compiles a file once for each target that holds it.
  repeatsFindings: true,
  stopsTests: (program) => program?.args.includes("clippy") !== true,
};

export const rust: Stack = {
  files: {
    settings: named(/\.?(clippy|rustfmt|nextest)\.(ini|toml|conf)/, /\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?/),
    setUp: named(/Cargo\.(toml|lock)/),
    activeAmongTests: /\.rs$/,
  },
  manifests: [cargoToml],
  syntax: [syntax],
  suppressions,
  commands: {
    toolchains: /cargo/,
    statics: /rustfmt|rustc|cargo (check|clippy|build|fmt|doc)/,
    runsTests: isNextest,
    isUnfit: (program) => program.name === "cargo" && verbOf(program) === "fmt" && !program.args.includes("--check"),
    actions: {
      "actions-rs/cargo": ({ command = "", args = "" }) => `cargo ${command} ${args}`,
      "actions-rs/clippy-check": ({ args = "" }) => `cargo clippy ${args}`,
      "auguwu/clippy-action": () => "cargo clippy",
      "actions-rust-lang/rustfmt": () => "cargo fmt --all --check",
    },
    unlock: [[/\b(cargo\b[^&|;]*) --(?:locked|frozen)\b/g, "$1"]],
  },
  output: {
    tools: [cargo, rustfmt],
    probe,
    testReader: cargoReader,
    chatter: { numbers: /(?<=^thread '.*' \()\d+/ },
    unconfigured: /could not find `Cargo\.toml`/,
  },
  environment: {
    shared: /CARGO_(BUILD_)?TARGET_DIR/,
    unattended: { CARGO_TERM_COLOR: "never", INSTA_UPDATE: "no" },
  },
  marks: named(/Cargo\.toml/),
  detect,
  caches: (env) => [{ programs: ["cargo"], shared: below(env.CARGO_HOME || inHome(".cargo"), "registry", "git") }],
};
