import { anyOf, named } from "../shared/patterns.ts";
import type { Stack } from "../stack.ts";
import { manifests } from "./manifests.ts";
import { suppressions, syntax } from "./source.ts";

export const go: Stack = {
  files: {
    settings: named(/\.golangci\.\w+|\.?staticcheck\.(ini|toml|conf)/),
    boundaries: named(/go\.(mod|work)/),
    setUp: named(/go\.(mod|sum|work)/),
    swaying: /\.go$/,
  },
  manifests,
  syntax: [syntax],
  suppressions,
  output: {
    unconfigured: anyOf(/go\.mod file not found|cannot find main module/, /does not contain main module/),
  },
};
