import { dirname } from "node:path";
import { named } from "./common/patterns.ts";
import { resultOfPoint } from "./common/tap.ts";
import type { Tool } from "./output.ts";
import type { Detected, Project } from "./project.ts";
import type { Stack } from "./stack.ts";

function detect({ files }: Project): Detected {
  const folders = new Set(files.filter((path) => /^(tests?\/)?[^/]+\.bats$/.test(path)).map(dirname));
  return { checks: [...folders].map((folder) => ({ name: "bats", run: `bats --tap ${folder}`, runsTests: true })) };
}

/** These have a point only while they fail, which a test must never do. */
const BATS_HOOK = /^((setup|teardown)_(file|suite)( failed)?|bats-gather-tests)$/;

const bats: Tool = {
  name: "bats",
  fromTap: (points) =>
    points.map((point) => {
      const name = point.name.replace(/( in \d+(ms|sec))?( # timeout after \d+s)?$/, "");
      const result = resultOfPoint({ ...point, name, message: /`.*' failed.*/.exec(point.detail ?? "")?.[0] });
      return BATS_HOOK.test(name) ? { ...result, kind: "finding", blocking: true } : result;
    }),
};

export const shell: Stack = {
  files: {
    settings: named(/\.shellcheckrc/),
    tests: named(/[^/]+\.bats/),
    activeAmongTests: /\.(sh|bats)$/,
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
    runners: /bats|shellspec/,
    statics: /shellcheck|shfmt|(ba)?sh -n|codespell|typos|yamllint|actionlint|hadolint/,
    isUnfit: ({ name, args }) => /^(shfmt|codespell|typos)$/.test(name) && args.includes("-w"),
    needsSurroundings: ({ name }) => /^(docker(-compose)?|podman|curl|wget)$/.test(name),
  },
  output: { tools: [bats] },
  detect,
};
