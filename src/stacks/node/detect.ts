// Finds the checks of a package or a monorepo, and the command that installs its dependencies.
import { join, relative } from "node:path";
import { shellWord } from "../../core/text.ts";
import { isFile, isFolder } from "../../system/glob.ts";
import { upTo } from "../common/folders.ts";
import { operands } from "../common/options.ts";
import { withArguments } from "../common/practice.ts";
import type { Detected, Guess, Project } from "../project.ts";
import { manifestIn, membersOf, dependencyNames } from "./packages.ts";
import { passedOver, scriptChecks } from "./scripts.ts";

const LOCKS = [
  ["pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"],
  ["yarn.lock", "yarn", "yarn install --frozen-lockfile"],
  ["bun.lock", "bun", "bun install --frozen-lockfile"],
  ["bun.lockb", "bun", "bun install --frozen-lockfile"],
  ["package-lock.json", "npm", "npm ci --no-audit --no-fund --prefer-offline"],
  ["npm-shrinkwrap.json", "npm", "npm ci --no-audit --no-fund --prefer-offline"],
] as const;

const INSTALLS = /^(ci|i|install|)$/;
const LENIENT = ["--legacy-peer-deps", "--force", "--ignore-engines"];

/** One set of checks for each package, after the builds of the packages that it depends on. */
function memberChecks(project: Project, manager: string, top: string): Guess[] {
  const waiting = new Map(membersOf(top).map((folder) => [manifestIn(folder).name ?? folder, folder]));
  const builds = new Map<string, string>();
  const checksOf = (name: string): Guess[] => {
    const folder = waiting.get(name);
    if (!folder) return [];
    waiting.delete(name);
    const needs = dependencyNames(folder);
    const earlier = needs.flatMap(checksOf);
    const after = needs.flatMap((need) => builds.get(need) ?? []);
    const label = `${relative(top, folder)} `;
    const own = scriptChecks(project, manager, folder, label);
    if (own.some((check) => check.name === `${label}build`)) builds.set(name, `${label}build`);
    return [
      ...earlier,
      ...own.map((check) => (after.length > 0 ? { ...check, after: [...after, ...(check.after ?? [])] } : check)),
    ];
  };
  return [...waiting.keys()].flatMap(checksOf);
}

/** The package's own checks. If it has no tests, also those of its members, less the kinds that it has itself. */
function checksIn(project: Project, manager: string, folder: string): Guess[] {
  const own = scriptChecks(project, manager, folder, "");
  const has = (kind: string): boolean => own.some(({ name }) => name === kind);
  const members = (has("test") ? [] : memberChecks(project, manager, folder))
    .filter(({ name }) => !own.some((check) => name.endsWith(` ${check.name}`)))
    .map((check) => (has("build") ? { ...check, after: ["build"] } : check));
  return [...own, ...members];
}

/** The package manager, and its command for installing from the lock file, if there is one. */
function managerOf(project: Project, top: string): { manager: string; lockedInstall?: string } {
  const locks = LOCKS.filter(([file]) => project.has(join(top, file)));
  const declared = /^(npm|pnpm|yarn|bun)(?=@)/.exec(manifestIn(top).packageManager ?? "")?.[0];
  const [, manager, install] = locks.find(([, name]) => name === (declared ?? name)) ?? [];
  if (!manager) return { manager: declared ?? (isFile(join(top, "pnpm-workspace.yaml")) ? "pnpm" : "npm") };
  const isModernYarn = manager === "yarn" && isFile(join(top, ".yarnrc.yml"));
  return { manager, lockedInstall: isModernYarn ? "yarn install --immutable" : install };
}

function installWithoutLock(manager: string, packages: readonly string[]): string | undefined {
  if (packages.flatMap(dependencyNames).length === 0) return undefined;
  return manager === "npm" ? "npm install --no-package-lock --no-audit --no-fund" : `${manager} install`;
}

/** Options without which the project's own CI cannot install it. */
function leniencyOf({ practice }: Project, manager: string): string[] {
  const installs = practice.filter(({ name, args }) => name === manager && INSTALLS.test(operands(args)[0] ?? ""));
  return LENIENT.filter((option) => installs.some(({ args }) => args.includes(option)));
}

export function detect(project: Project): Detected {
  const { root, dir } = project;
  const above = upTo(root, dir);
  const folder = above.find((path) => isFile(join(path, "package.json")));
  if (!folder) return { checks: [] };
  const top = above.find((path) => membersOf(path).includes(folder)) ?? folder;
  const packages = [top, ...membersOf(top)];
  const { manager, lockedInstall } = managerOf(project, top);
  const checks = checksIn(project, manager, folder);
  const notices = passedOver(folder, project, manager, checks);

  const installed = packages.map((path) => join(path, "node_modules")).filter(isFolder);
  if (!lockedInstall && installed.length > 0)
    return { checks, notices, copy: installed.map((path) => relative(dir, path)) };
  const plainInstall = lockedInstall ?? installWithoutLock(manager, packages);
  const install = plainInstall && withArguments(plainInstall, leniencyOf(project, manager));
  return {
    checks,
    notices,
    setup: install && top !== dir ? `(cd ${shellWord(relative(dir, top))} && ${install})` : install,
  };
}
