import { named } from "./common/patterns.ts";
import type { Stack } from "./stack.ts";

export const shell: Stack = {
  files: {
    settings: named(/\.shellcheckrc/),
    tests: named(/[^/]+\.bats/),
    swaying: /\.(sh|bats)$/,
  },
  syntax: [
    {
      files: /\.(sh|bash|zsh|bats)$/,
      keywords: "case do done elif else esac fi for function if in select then until while",
    },
  ],
  suppressions: { words: /shellcheck disable/ },
  commands: {
    wrappers: [{ start: /^(env|exec|command(?! -[vV])|time|nice|nohup|xvfb-run|xargs|stdbuf) /, valued: /^-[unIP]$/ }],
    statics: /shellcheck|shfmt|(ba)?sh -n/,
  },
};
