// Finds one package's checks among its scripts.
import { relative } from "node:path";
import { oneLine, shellWord } from "../../core/text.ts";
import { readText } from "../../system/files.ts";
import { glob } from "../../system/glob.ts";
import type { Guess, Project } from "../project.ts";
import type { Program } from "../stack.ts";
import { manifestIn, membersOf, dependencyNames } from "./packages.ts";

/** For each kind of check, the scripts that may hold it, best first. */
const SCRIPTS = {
  build: ["build"],
  test: ["test", "test:ci", "test-ci", "test:run", "test:unit", "tests", "unit"],
  typecheck: [
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "types:check",
    "test:types",
    "lint:types",
    "tsc",
    "types",
  ],
  lint: ["lint", "lint:check", "lint:ci", "check:lint", "test:lint"],
  format: ["format:check", "fmt:check", "check-format", "check:format", "format-check", "prettier:check", "format"],
};
/** Scripts of these names as often generate or rewrite, so they count only if they say that they do not. */
const ONLY_CHECKS: Partial<Record<string, RegExp>> = {
  types: /^--noEmit$/,
  format: /^(--check|-c|--list-different|-l|check|ci)$/,
};
const FIXING = / --(fix|write)(?= |$)/;

function writesOutput({ name, args }: Program): boolean {
  if (name === "tsc") return !args.includes("--noEmit");
  return (
    /^(rm|rimraf|tsup|tsdown|rollup|webpack|esbuild|babel|swc)$/.test(name) || args.some((arg) => /\bbuild\b/.test(arg))
  );
}

const OUTPUT = /\b(dist|build|out|lib)\//;
const pointsAtOutput = (folder: string): boolean =>
  OUTPUT.test(JSON.stringify({ ...manifestIn(folder), scripts: 0, devDependencies: 0 }));

/** Whether the package has tests, and none of them names its output, its manifest, or the package as a whole. */
function testsOnlySource(folder: string): boolean {
  const files = ["test/**", "tests/**", "spec/**", "__tests__/**", "src/**/*.{test,spec}.*", "src/**/__tests__/**"]
    .flatMap((pattern) => glob(folder, pattern))
    .filter((path) => /\.[cm]?[jt]sx?$/.test(path));
  const whole = /["'`/](dist|build|out|lib|bin)["'`/]|package\.json|["'](\.\.\/)*\.\.\/?["']/;
  const name = new RegExp(`["']${manifestIn(folder).name?.replaceAll(/\W/g, "\\$&")}["'/]`);
  const texts = files.map((path) => readText(path) ?? "");
  return texts.length > 0 && !texts.some((text) => whole.test(text) || name.test(text));
}

/** Whether one package of a monorepo uses what another builds. */
function sharesOutput(folder: string): boolean {
  const members = membersOf(folder);
  const needed = new Set([folder, ...members].flatMap(dependencyNames));
  return members.some((member) => needed.has(manifestIn(member).name ?? "") && pointsAtOutput(member));
}

interface Script {
  kind: string;
  run: string;
  programs: Program[];
}

/** The line that runs a script. One that is a single linter, told to fix what it finds, is run without that. */
function lineForScript(project: Project, manager: string, folder: string, name: string): string {
  const line = `${manager} run ${name}`.replace(/^npm run test$/, "npm test");
  const text = manifestIn(folder).scripts?.[name] ?? "";
  const [linter, ...others] = project.programsOf(line, folder);
  if (name !== "lint" || others.length > 0 || !text.startsWith(`${linter?.name} `) || !FIXING.test(text)) return line;
  const launcher = { npm: "npx --no-install", pnpm: "pnpm exec" }[manager] ?? `${manager} run`;
  return `${launcher} ${text.replace(FIXING, linter?.name === "prettier" ? " --check" : "")}`;
}

/** With no CI to ask, tests beyond `test` count if they have its runner, and nothing hints at a server that they need. */
function furtherTests(project: Project, folder: string, test: Script | undefined): string[] {
  const hasServers = project.files.some((path) => /(^|\/)((docker-)?compose[\w.-]*\.ya?ml|\.env\.\w+)$/.test(path));
  if (project.ciCalls.length > 0 || hasServers || folder !== project.dir) return [];
  const runner = test?.programs.at(-1)?.name;
  return ["test:e2e", "test:integration"].filter((name) =>
    manifestIn(folder).scripts?.[name]?.startsWith(`${runner} `),
  );
}

/**
 * The one script with tests that `test` starts, for when it also does what a check must not, such as formatting.
 * Of several, none is taken, since it would not stand for the others.
 */
function partsOfTest(folder: string): string[] {
  const started = (manifestIn(folder).scripts?.test ?? "").matchAll(/\b(?:npm|pnpm|yarn|bun)(?: run)? (test[\w:-]+)/g);
  const names = [...started].map(([, name = ""]) => name);
  return names.length === 1 ? names : [];
}

function scriptsOf(project: Project, manager: string, folder: string): Script[] {
  const { scripts } = manifestIn(folder);
  const scriptFor = (kind: string, names: readonly string[]): Script[] => {
    const all = names
      .filter((name) => scripts?.[name])
      .map((name) => {
        const run = lineForScript(project, manager, folder, name);
        return { name, kind, run, programs: project.programsOf(run, folder) };
      });
    const saysItChecks = ({ name, programs }: (typeof all)[number]): boolean =>
      programs.some(({ args }) => args.some((arg) => ONLY_CHECKS[name]?.test(arg)));
    const usable = all.filter((it) => project.isUsable(it.programs) && (!ONLY_CHECKS[it.name] || saysItChecks(it)));
    // The project's own checking form is better than one that is made from its fixing form.
    const isOwn = ({ name, run }: (typeof all)[number]): boolean => run.endsWith(` ${name}`);
    return [...usable.filter(isOwn), ...usable].slice(0, 1);
  };
  const candidates = { ...SCRIPTS, test: [...SCRIPTS.test, ...partsOfTest(folder)] };
  const usual = Object.entries(candidates).flatMap(([kind, names]) => scriptFor(kind, names));
  const test = usual.find(({ kind }) => kind === "test");
  return [...usual, ...furtherTests(project, folder, test).flatMap((name) => scriptFor(name, [name]))];
}

const key = ({ name, args, cwd }: Program): string => JSON.stringify([name, args, cwd]);

/** A build that CI leaves out may want a deployment's variables, and a format that it leaves out may never have held. */
function isDisowned(project: Project, script: Script, all: readonly Script[]): boolean {
  if (script.kind !== "build" && script.kind !== "format") return false;
  const lines = project.ciCalls.map(({ name, args }) => [name, ...args].map(shellWord).join(" "));
  const run = new Set(
    [...project.practice, ...lines.flatMap((line) => project.programsOf(line, project.dir))].map(key),
  );
  const isInCi = ({ programs }: Script): boolean => programs.some((program) => run.has(key(program)));
  return all.some(isInCi) && !isInCi(script);
}

/** Says which of the usual scripts are there and cannot be used. */
export function passedOver(folder: string, project: Project, manager: string, checks: readonly Guess[]): string[] {
  return ["build", "test", "lint"].flatMap((name) => {
    const programs = project.programsOf(`${manager} run ${name}`, folder);
    const unfit = manifestIn(folder).scripts?.[name] && programs.find((it) => project.isUnfit(it));
    if (!unfit || checks.some((check) => check.name === name)) return [];
    const command = oneLine([unfit.name, ...unfit.args].join(" "), 60);
    return [`The script "${name}" is left out: \`${command}\` would watch, prompt, or change files or a server.`];
  });
}

export function scriptChecks(project: Project, manager: string, folder: string, label: string): Guess[] {
  const found = scriptsOf(project, manager, folder);
  const test = found.find(({ kind }) => kind === "test");
  const inTest = new Set(test?.programs.map(key));
  const apart = found.filter((one) => one === test || !one.programs.every((program) => inTest.has(key(program))));
  const [isShared, isEntry] = [sharesOutput(folder), pointsAtOutput(folder)];
  const isNamed = OUTPUT.test(JSON.stringify(test?.programs.map(({ args }) => args) ?? []));
  const needsBuild = isShared || isNamed || (isEntry && !testsOnlySource(folder));
  const kept = apart.filter((one) => (one.kind === "build" && needsBuild && test) || !isDisowned(project, one, found));
  const built = kept.some(({ kind }) => kind === "build");
  const waits = built && needsBuild;
  // The lock puts a check behind the build, which may generate source, and lets it run when the build fails.
  const follows = (kind: string): boolean => (kind === "test" ? built && isEntry && !waits : isShared);
  return kept.map(({ kind, run, programs }) => ({
    name: label + kind,
    run: label ? `cd ${shellWord(relative(project.dir, folder))} && ${run}` : run,
    ...(kind === "test" && { runsTests: !programs.every((it) => project.isStatic(it)) }),
    ...(kind === "test" && waits && { after: [`${label}build`] }),
    ...((kind === "build" || follows(kind) || programs.some(writesOutput)) && { lock: `${label}build` }),
  }));
}
