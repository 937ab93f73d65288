// Which linters, type checkers and formatters count in a project, each in the form that only checks.
import { onPath } from "../../system/files.ts";
import { textIn } from "../common/documents.ts";
import { operands } from "../common/options.ts";
import { counts, withArguments } from "../common/practice.ts";
import type { Guess, Project } from "../project.ts";
import type { Program } from "../stack.ts";
import { findRequirement, pinOf } from "./declared.ts";
import type { Hook } from "./hooks.ts";
import { versionOnPath } from "./installed.ts";
import { cover, type Layout, optionsAmong, pathsAmong } from "./layout.ts";
import type { Supply } from "./set-up.ts";

interface Linter {
  name: string;
  /** The checking form. Its first word is the package. */
  form: string;
  /** Its table in the shared settings, and its own files. With neither it counts only where the project runs it. */
  table?: RegExp;
  files?: string[];
  /** Matches a run of its program, by the arguments, that is this check. */
  when?: RegExp;
}

const LINTERS: Linter[] = [
  {
    name: "ruff",
    form: "ruff check --no-fix",
    table: /^\[tool\.ruff/m,
    files: ["ruff.toml", ".ruff.toml"],
    when: /^(?!format|-*version)(?!.*--exit-zero)/,
  },
  { name: "ruff format", form: "ruff format --check", when: /^format/ },
  { name: "flake8", form: "flake8", table: /^\[flake8\]/m, files: [".flake8"], when: /^(?!.*--exit-zero)/ },
  { name: "black", form: "black --check" },
  { name: "isort", form: "isort --check-only" },
  { name: "mypy", form: "mypy", table: /^\[(tool\.)?mypy\]/m, files: ["mypy.ini", ".mypy.ini"] },
  {
    name: "pyright",
    form: "pyright",
    table: /^\[tool\.pyright/m,
    files: ["pyrightconfig.json"],
    when: /^(?!.*--verifytypes)/,
  },
];

/** Options that decide what is found, with a value and without. */
const VALUED =
  /^(-[lpm]|--(config(-file)?|project|package|module|(extend-)?(select|ignore|exclude)|line-length|max-(line-length|complexity)|profile|skip|settings-(path|file)|target-version|follow-imports))$/;
const KEPT = new RegExp(
  `${VALUED.source}|^(-[SC]|--(strict|preview|ignore-missing-imports|skip-[\\w-]+|(dis)?allow-[\\w-]+|check-untyped-defs|explicit-package-bases|no-(implicit|strict)-optional))$`,
);
const MOST_PATHS = 20;

export interface Wanted {
  linter: Linter;
  tool: string;
  /** How the project runs it, if that is known. */
  run?: Program;
}

const isHook = ({ variables }: Program): boolean => "PRE_COMMIT" in variables;

/** Those that the project runs. Where no CI says which those are, also those that it has settings for. */
export function wantedLinters(project: Project, { settings, sources }: Layout, hooks: readonly Hook[]): Wanted[] {
  return LINTERS.flatMap((linter) => {
    const [tool = ""] = linter.form.split(" ");
    const runs = project.practice.filter(
      ({ name, args, tolerated }) => name === tool && !tolerated && (linter.when?.test(args.join(" ")) ?? true),
    );
    const run = runs.find((it) => !isHook(it)) ?? runs[0];
    const isConfigured = Boolean(linter.table?.test(settings) || linter.files?.some((name) => project.has(name)));
    const isRun = (program: Program): boolean => runs.includes(program) && (sources.length > 0 || isConfigured);
    // A type checker's hook is not among the project's practice, as it runs apart from the project's packages.
    const isHooked = isConfigured && hooks.some((hook) => hook.tool === tool);
    return isHooked || counts(project, isRun, isConfigured) ? [{ linter, tool, run }] : [];
  });
}

function mypyTargets({ dir, files }: Project, { settings }: Layout): string[] {
  const all = [settings, textIn(dir, "mypy.ini"), textIn(dir, ".mypy.ini")].join("\n");
  const [, section = ""] = /^\[(?:tool\.)?mypy\]([^]*?)(?=^\[|(?![^]))/m.exec(all) ?? [];
  if (/^(files|packages|modules)\s*=/m.test(section)) return [];
  return files.some((path) => path.startsWith("src/")) ? ["src"] : ["."];
}

function argumentsOf({ tool, run }: Wanted, project: Project, layout: Layout, hooks: readonly Hook[]): string[] {
  const options = optionsAmong(run?.args ?? [], KEPT, VALUED);
  const given = operands(run?.args ?? [], VALUED).filter((word, at) => at > 0 || !/^(check|format)$/.test(word));
  const named = pathsAmong(given, project);
  const hook = run && isHook(run) ? hooks.find((it) => it.tool === tool) : undefined;
  const passedOver = layout.sources.filter((path) => hook && !hook.covers(path));
  const covered = layout.sources.filter((path) => !passedOver.includes(path));
  // flake8 alone would walk into `.venv`.
  const isWhole = passedOver.length === 0 && tool !== "flake8";
  const whole = isWhole ? ["."] : cover(covered, passedOver);
  if (named.length > 0) return [...options, ...named.flatMap((path) => (path === "." ? whole : path))];
  if (tool === "pyright") return options;
  if (tool !== "mypy") return [...options, ...whole];
  const namesPackages = options.some((option) => /^(-[pm]$|--(package|module))/.test(option));
  return [...options, ...(namesPackages ? [] : mypyTargets(project, layout))];
}

export interface PythonProject {
  project: Project;
  layout: Layout;
  hooks: readonly Hook[];
  supply: Supply;
  requirements: readonly string[];
}

/** The check, or a sentence on why there is none. */
export function linterCheck(wanted: Wanted, python: PythonProject): Guess | string {
  const { project, layout, hooks, supply, requirements } = python;
  const { linter, tool } = wanted;
  const args = argumentsOf(wanted, project, layout, hooks);
  const hook = hooks.find((it) => it.tool === tool && it.isIsolated);
  const isInside = supply.has(tool);
  // A type checker from elsewhere would not see the project's packages.
  const isBeside = !isInside && onPath(tool) !== undefined && (tool !== "mypy" || supply.borrowed !== undefined);
  const interpreter = tool === "pyright" && supply.prefix.endsWith("/") ? ` --pythonpath ${supply.prefix}python3` : "";
  const check = {
    name: linter.name,
    run: withArguments(`${isBeside ? "" : supply.prefix}${linter.form}${interpreter}`, args),
  };
  if (!isInside && !isBeside) return { ...check, lacks: hook ? `${tool}, which comes only through pre-commit` : tool };
  if (operands(args, VALUED).length > MOST_PATHS)
    return `\`${linter.form}\` is left out: its files are too scattered to name.`;

  const pin = pinOf(findRequirement(requirements, tool) ?? "") ?? hook?.version;
  const version = pin && (isBeside ? versionOnPath(tool) : supply.borrowed?.get(tool));
  return version && version !== pin ? { ...check, lacks: `the pinned ${tool} ${pin}, in place of ${version}` } : check;
}
