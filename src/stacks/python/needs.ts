// What must be installed for a project's checks: what its CI and its test sessions install, and what has the usual names.
import { join, normalize } from "node:path";
import { NATIVE_SOURCE } from "../common/native.ts";
import { operands, valuesOf } from "../common/options.ts";
import type { Project } from "../project.ts";
import type { Program } from "../stack.ts";
import { declaredIn, findRequirement, type Lists, packageName, requirementsIn } from "./declared.ts";

const FOR_TESTS = /^(unit[-_]?)?test(s|ing)?$/;
const FOR_DEVELOPMENT = /^(dev(el(op(ment)?)?)?|local)$/;
const FOR_OTHER_WORK = /doc|pre-commit|packag|release|publish|build|bench|deploy|min(imal|imum)?\b|lowest|oldest/;
/** CI installs these to start, package, publish or document the project, and no test imports them. */
const CI_TOOL =
  /^(pip(x|env|-tools|-audit)?|wheel|build|twine|uv|poetry|pdm|flit|hatch|tox|nox|pre-commit|prek|codecov|coveralls|cibuildwheel|mkdocs|sphinx)(-|$)/;
const FROM_AN_INDEX = /^[a-z][\w.-]*(\[[\w, -]+\])?\s*([<>=!~][<>=!~\w.*, ]+)?(;[^{\uFFFD]*)?$/i;
const PIP_VALUED =
  /^(-[rcifCtp]|--(requirement|constraint|group|extra|(extra-)?index-url|find-links|python|target|(no|only)-binary|upgrade-strategy|config-settings|resolution))$/;
const LIST_FILE = /^(?:(\w+)[-_./])?requirements(?:[-_./]([\w-]+))?\.txt$/;

export interface Needs {
  /** The project itself, if it is a package. */
  own?: { name?: string; hasExtension: boolean };
  extras: string[];
  groups: string[];
  files: string[];
  /** Requirements that none of those bring. */
  loose: string[];
  /** Every requirement that can be read from the above. */
  all: string[];
}

/** The arguments of each `pip install`. */
function installsIn(programs: readonly Program[]): string[][] {
  return programs.flatMap(({ name, args }) => {
    const words = name === "uv" ? args : [name, ...args];
    return /^pip[\d.]* install$/.test(words.slice(0, 2).join(" ")) ? [words.slice(2)] : [];
  });
}

/** A package that is asked for in several versions, as by a matrix, is taken in any. */
function onePerPackage(requirements: readonly string[]): string[] {
  const names = new Set(requirements.flatMap((it) => packageName(it) ?? []));
  return [...names].map((name) => {
    const bounded = [...new Set(requirements)].filter((it) => packageName(it) === name && /[<>=[;]/.test(it));
    return bounded.length > 1 ? name : (bounded[0] ?? name);
  });
}

/** The lists that are asked for or meant for tests, else those for development. Then the shortest with each tool. */
function choose(lists: Lists, asked: string[], tools: readonly string[], roleOf = (name: string) => name): string[] {
  const names = Object.keys(lists).filter((name) => !FOR_OTHER_WORK.test(name));
  const meantFor = (role: RegExp): string[] => names.filter((name) => role.test(roleOf(name)));
  const first = [...names.filter((name) => asked.includes(name)), ...meantFor(FOR_TESTS)];
  const chosen = new Set(first.length > 0 ? first : meantFor(FOR_DEVELOPMENT));
  const bySize = names.toSorted((a, b) => (lists[a]?.length ?? 0) - (lists[b]?.length ?? 0));
  for (const tool of tools) {
    const holder = [...chosen, ...bySize].find((name) => findRequirement(lists[name] ?? [], tool));
    if (holder) chosen.add(holder);
  }
  return [...chosen];
}

function roleOfFile(path: string): string {
  const [, before, after] = LIST_FILE.exec(path) ?? [];
  return after ?? before ?? "base";
}

function chooseFiles(project: Project, asked: string[], tools: readonly string[]): Lists {
  const paths = project.files.filter((path) => LIST_FILE.test(path) || asked.includes(path));
  const lists = Object.fromEntries(paths.map((path) => [path, requirementsIn(join(project.dir, path))]));
  const isOwn = (path: string): boolean => asked.includes(path) || /^(requirements|tests?)\/|^[^/]+$/.test(path);
  const own = Object.fromEntries(Object.entries(lists).filter(([path]) => isOwn(path)));
  const base = Object.keys(own).filter((path) => /^(base|common)$/.test(roleOfFile(path)));
  const chosen = [...base, ...choose(own, asked, tools, roleOfFile)];
  return Object.fromEntries(chosen.map((path) => [path, lists[path] ?? []]));
}

/** `tools` are the runner and linters that the checks would use. Each is among the needs only if the project lists it. */
export function needsOf(project: Project, tools: readonly string[]): Needs {
  const declared = declaredIn(project.dir);
  const installs = installsIn(project.practice);
  const targets = installs.flatMap((args) => operands(args, PIP_VALUED));
  const managed = project.ciCalls.filter(({ name }) => /^(uv|poetry|pdm)$/.test(name)).map(({ args }) => args);
  const asked = (option: RegExp): string[] =>
    [...installs, ...managed].flatMap((args) => valuesOf(args, option)).flatMap((it) => it.split(/[ ,]/));
  const askedExtras = targets.flatMap((it) => /^(?:-e)?\.\/?\[(.+)\]$/.exec(it)?.[1]?.split(/, */) ?? []);
  const attached = installs.flat().flatMap((it) => /^-r(.+)/.exec(it)?.[1] ?? []);

  const files = chooseFiles(project, [...asked(/^(-r|--requirement)$/), ...attached].map(normalize), tools);
  const allGroups = { ...declared.poetryGroups, ...declared.groups };
  const groups = choose(allGroups, asked(/^(--group|--with|-G)$/), tools);
  const extras = choose(declared.extras, [...askedExtras, ...asked(/^(--extras?|-E)$/)], tools);
  const ofExtras = extras.flatMap((name) => declared.extras[name] ?? []);
  const ofProject = [...declared.dependencies, ...ofExtras];
  const brought = [
    ...Object.values(files).flat(),
    ...groups.flatMap((name) => allGroups[name] ?? []),
    ...(declared.isPackage ? ofProject : []),
  ];
  const byHand = targets.filter((it) => FROM_AN_INDEX.test(it) && !/\.(whl|gz|txt)$/.test(it) && !project.has(it));
  const wanted = [
    ...(declared.isPackage ? [] : ofProject),
    ...declared.development,
    ...byHand.filter((it) => !CI_TOOL.test(packageName(it) ?? "")),
  ];
  const isNew = (name = ""): boolean => name !== declared.name && !findRequirement(brought, name);
  const loose = onePerPackage(wanted.filter((it) => isNew(packageName(it))));
  const hasExtension = project.files.some((path) => NATIVE_SOURCE.test(path));
  return {
    ...(declared.isPackage && { own: { name: declared.name, hasExtension } }),
    extras,
    groups,
    files: Object.keys(files),
    loose,
    all: [...brought, ...loose],
  };
}
