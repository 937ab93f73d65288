import { delimiter, join } from "node:path";
import type { Env } from "../../core/agent.ts";
import { isFile } from "../../system/glob.ts";
import { shipped } from "../../system/package.ts";
import type { Cache } from "../../system/sandbox/caches.ts";
import { below, BUILD_FOLDER, inCache, inHome } from "../common/folders.ts";
import { invocationOf, operands } from "../common/options.ts";
import { anyOf, named } from "../common/patterns.ts";
import type { Probe, Tool } from "../output.ts";
import type { Checkout, EnvironmentChanges, Launch, Program, Stack } from "../stack.ts";
import { coverage } from "./coverage.ts";
import { detect, golangciAction, lintsOnlyNewCode } from "./detect.ts";
import { manifests } from "./manifests.ts";
import { suppressions, syntax } from "./source.ts";

/** `go run` takes a file, or a package's folder. */
function launch({ name, args }: Program): Launch | undefined {
  const { script: verb, rest } = invocationOf(args);
  const [target] = operands(rest);
  if (name !== "go" || verb !== "run" || !target) return undefined;
  return { script: { pattern: target.endsWith(".go") ? target : `${target}/*.go`, args: [] } };
}

function probe(programs: readonly Program[], { cwd }: { cwd: string }): Probe {
  if (!programs.some(({ name }) => name === "go") && !isFile(join(cwd, "go.mod"))) return {};
  return { standIns: ["go"], env: { PAWL_NODE: process.execPath, PAWL_GO_PROBE: shipped("dist/probes/go.cjs") } };
}

const compiler: Tool = {
  name: "go",
  line: {
    pattern: /^(?:vet: )?(?<file>\S+\.go):(?<line>\d+):\d+: (?<message>.*)/,
    blocking: /undefined|syntax error|expected|cannot use|not used|import/,
  },
  isProbed: ({ args }) => args[0] === "test",
};

const golangci: Tool = {
  name: "golangci-lint",
  line: {
    pattern: /^(?<file>\S+\.go):(?<line>\d+)(?::\d+)?: (?<message>.*) \((?<rule>[a-z][a-z\d_]+)\)$/,
    blocking: /^typecheck /,
  },
};

const FORMATTER = /^(gofmt|gofumpt|goimports)$/;

const gofmt: Tool = {
  name: "gofmt",
  isRunBy: ({ name }) => FORMATTER.test(name),
  line: { pattern: /^unformatted:(?<file>[^:]+\.go)$/, message: "the file is not formatted" },
};

function rewrites({ name, args }: Program): boolean {
  if (name === "golangci-lint") return args[0] === "fmt" && !args.includes("--diff") && !args.includes("-d");
  return name === "go" ? args[0] === "fmt" : FORMATTER.test(name) && args.includes("-w");
}

/** golangci-lint's cache holds paths, so with a shared one it reports files of another checkout. */
function forWorkspace(_: Env, user: Checkout, workspaceRoot: string): EnvironmentChanges {
  const own = { GOLANGCI_LINT_CACHE: join(workspaceRoot, BUILD_FOLDER, "golangci-lint") };
  return { first: {}, last: {}, set: user.root === workspaceRoot ? {} : own, unset: [] };
}

function caches(env: Env): Cache[] {
  const path = env.GOPATH?.split(delimiter)[0] || inHome("go");
  const stores = [env.GOCACHE, env.GOMODCACHE, inCache("go-build"), ...below(path, "pkg/mod", "pkg/sumdb")];
  return [
    { programs: ["go"], shared: stores },
    { programs: ["golangci-lint", "staticcheck"], shared: [inCache("golangci-lint"), inCache("staticcheck")] },
  ];
}

export const go: Stack = {
  files: {
    settings: named(/\.golangci\.\w+|\.?staticcheck\.(ini|toml|conf)/),
    boundaries: named(/go\.(mod|work)/),
    setUp: named(/go\.(mod|sum|work)/),
    activeAmongTests: /\.go$/,
  },
  manifests,
  syntax: [syntax],
  suppressions,
  coverage,
  commands: {
    toolchains: /go/,
    pickingOptions: /-run/,
    statics: /gofmt|gofumpt|golangci-lint|staticcheck|go (vet|build|fmt)/,
    launch,
    isUnfit: (program) => rewrites(program) || lintsOnlyNewCode(program),
    actions: {
      "golangci/golangci-lint-action": golangciAction,
    },
    apart: { go: { assignment: `GOFLAGS="$GOFLAGS -vet=off"`, lints: true } },
  },
  output: {
    tools: [golangci, compiler, gofmt],
    probe,
    chatter: { addresses: /\b0xc[\da-f]{9}\b/ },
    junit: { setUp: /^TestMain$/ },
    unconfigured: anyOf(/go\.mod file not found|cannot find main module/, /does not contain main module/),
  },
  environment: { searchPaths: ["GOWORK"], forWorkspace },
  marks: named(/go\.(mod|work)/),
  detect,
  caches,
};
