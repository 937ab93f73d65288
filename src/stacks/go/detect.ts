import { join, resolve } from "node:path";
import { onPath, readText } from "../../system/files.ts";
import { upTo } from "../common/folders.ts";
import { valuesOf } from "../common/options.ts";
import { answerOf, answers, counts, isLiteral, lineOf, runsOf } from "../common/practice.ts";
import type { Detected, Guess, Project } from "../project.ts";
import type { Program } from "../stack.ts";

const GOLANGCI_FILES = ["yml", "yaml", "toml", "json"].map((ending) => `.golangci.${ending}`);
/** By default it shows a few findings of each kind, and refuses to start while another run is going. */
const ALL_FINDINGS = ["--max-issues-per-linter=0", "--max-same-issues=0", "--allow-serial-runners"];
const GOLANGCI_OPTION = /^(-[cED]|--(config|enable|disable|build-tags))$/;

/** What is new depends on branches and uncommitted changes, which a workspace does not share with CI. */
export function lintsOnlyNewCode({ name, args }: Program): boolean {
  return name === "golangci-lint" && args.some((arg) => /^(-n|--new\b.*)$/.test(arg));
}

/** The version that the action installs is kept in a variable of the line. */
export function golangciAction(inputs: Partial<Record<string, string>>): string {
  const { args = "", version = "", "only-new-issues": onlyNew, "install-only": onlyInstalls } = inputs;
  const pinned = /^v?(\d+\.\d+)/.exec(version)?.[1] ?? "";
  return onlyInstalls === "true"
    ? ""
    : `PINNED=${pinned} golangci-lint run ${onlyNew === "true" ? "--new " : ""}${args}`;
}

/** Each minor version brings linters with findings of their own, which are not the project's business. */
function lackOfPinned(pinned: string | undefined): string | undefined {
  const isThere = !pinned || answerOf("golangci-lint", "--version")?.match(/\d+\.\d+/)?.[0] === pinned;
  return isThere ? undefined : `golangci-lint ${pinned}`;
}

/** Each major version refuses the other's settings. Only the second has the command `formatters`. */
function lackOfGolangci(settings: string | undefined): string | undefined {
  if (!onPath("golangci-lint")) return "golangci-lint";
  if (settings === undefined) return undefined;
  const wantsSecond = /^\s*"?version"?\s*[:=]\s*["']?2/m.test(settings);
  return wantsSecond === answers("golangci-lint", "formatters", "--help")
    ? undefined
    : `golangci-lint ${wantsSecond ? 2 : 1}`;
}

function golangci(project: Project, packages: string[]): Detected {
  const isRun = ({ name, args }: Program): boolean => name === "golangci-lint" && args.includes("run");
  const runs = project.practice.filter(isRun);
  const files = upTo(project.root, project.dir).flatMap((dir) => GOLANGCI_FILES.map((name) => join(dir, name)));
  const whole = runs.find((run) => !lintsOnlyNewCode(run));
  const args = whole?.args ?? [];
  const file = [...valuesOf(args, /^(-c|--config)$/), ...files].find((path) => project.has(path));
  if (!counts(project, isRun, file !== undefined)) return { checks: [] };
  if (runs.length > 0 && !whole)
    return { checks: [], notices: ["golangci-lint is left out: the project's CI holds only new code to it."] };

  const options = args.flatMap((arg, at) => {
    const [name = "", value = args[at + 1] ?? ""] = arg.split("=");
    return GOLANGCI_OPTION.test(name) && isLiteral(value) ? [name, value] : [];
  });
  const run = lineOf("golangci-lint", "run", options, ALL_FINDINGS, packages);
  const lacks = lackOfPinned(whole?.variables.PINNED) ?? lackOfGolangci(file && readText(resolve(project.dir, file)));
  return { checks: [{ name: "golangci-lint", run, lacks }] };
}

/** These list the files that they would change, and exit with 0. */
function formatter(project: Project): Guess[] {
  const formatsByGo = runsOf(project, "go").some(({ args }) => args[0] === "fmt");
  const name = ["gofumpt", "gofmt"].find((it) => runsOf(project, it).length > 0) ?? (formatsByGo ? "gofmt" : undefined);
  if (!name) return [];
  const simplifies = runsOf(project, name).some(({ args }) => args.includes("-s"));
  const listed = "(! grep -EvH --label=unformatted '(^|/)(vendor|testdata)/')";
  return [
    { name, run: `${name}${simplifies ? " -s" : ""} -l . 2>&1 | ${listed}`, lacks: onPath(name) ? undefined : name },
  ];
}

export function detect(project: Project): Detected {
  const { root, dir, files } = project;
  const work = project.has("go.work") ? readText(join(dir, "go.work")) : undefined;
  const used = work?.match(/(?<=^\s*(use\s+)?)\.\S*/gm) ?? [];
  const module = upTo(root, dir).find((path) => project.has(join(path, "go.mod")));
  const isInModule = module === dir || (module !== undefined && files.some((path) => path.endsWith(".go")));
  if (used.length === 0 && !isInModule) return { checks: [] };

  const packages = (used.length > 0 ? used : ["."]).map((path) => `${path}/...`);
  const linted = golangci(project, packages);
  const checks = [
    { name: "go test", run: lineOf("go", "test", packages), runsTests: true },
    { name: "go vet", run: lineOf("go", "vet", packages) },
    ...linted.checks,
    ...formatter(project),
  ];
  return { ...linted, checks, setup: module && project.has(join(module, "go.sum")) ? "go mod download" : undefined };
}
