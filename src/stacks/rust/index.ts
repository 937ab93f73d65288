import { named } from "../shared/patterns.ts";
import type { Stack } from "../stack.ts";
import { cargoToml } from "./manifest.ts";
import { suppressions, syntax } from "./source.ts";

export const rust: Stack = {
  files: {
    settings: named(/\.?(clippy|rustfmt|nextest)\.(ini|toml|conf)/, /\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?/),
    setUp: named(/Cargo\.(toml|lock)/),
    swaying: /\.rs$/,
  },
  manifests: [cargoToml],
  syntax: [syntax],
  suppressions,
  commands: {
    unlock: [[/\b(cargo\b[^&|;]*) --(?:locked|frozen)\b/g, "$1"]],
  },
  output: {
    unconfigured: /could not find `Cargo\.toml`/,
  },
};
