// What detection reads once about a whole repository.
import { basename, dirname, relative, resolve } from "node:path";
import { callsIn } from "../../checks/expand/shell.ts";
import { programsOf } from "../../checks/programs.ts";
import { isStaticProgram, isSureToTest } from "../../stacks/commands.ts";
import { anyStackWhole, gather } from "../../stacks/list.ts";
import type { Guess, Project } from "../../stacks/project.ts";
import type { Program } from "../../stacks/stack.ts";
import { isFile } from "../../system/glob.ts";
import { ciSteps, type Step } from "./ci.ts";
import { isUnfit, isUsable } from "./fitness.ts";

const OPAQUE_RUNNER = anyStackWhole(({ commands }) => commands?.opaqueRunners);

/** One command in a step of CI. */
export interface CiCall extends Program, Pick<Step, "job" | "hasServices"> {
  source: string;
}

export interface RepositoryFacts {
  /** What CI runs anywhere in the repository: as it is written, and with scripts replaced by what they start. */
  calls: readonly CiCall[];
  inCi: readonly Program[];
  /** `found` are the checks of the stacks that were asked before. */
  projectAt(dir: string, found?: readonly Guess[]): Project;
}

function callsOf({ text, cwd, job, hasServices }: Step): CiCall[] {
  return callsIn(text, { cwd, variables: {} }).map(({ words: [path = "", ...args], source = "", ...call }) => ({
    ...call,
    name: basename(path),
    args,
    source,
    job,
    hasServices,
  }));
}

export function readRepository(root: string, all: readonly string[]): RepositoryFacts {
  const listed = new Set(all);
  const steps = ciSteps(root, all);
  const inCi = steps.flatMap(({ text, cwd }) => programsOf(text, cwd));
  const calls = steps.flatMap(callsOf);

  function readProject(dir: string): Project {
    const prefix = dir === root ? "" : `${relative(root, dir)}/`;
    const isHere = ({ cwd }: Program): boolean => cwd === dir;
    // As in `mkdir build && cd build`, where the project is built from a folder that it does not hold.
    const isInBuildFolder = ({ cwd }: Program): boolean => dirname(cwd) === dir && /^[_.]?build\b/i.test(basename(cwd));
    const routines = gather((stack) => stack.routines?.(dir)).flatMap((line) => programsOf(line, dir));
    const practice = [...inCi, ...routines].filter((it) => isHere(it) || isInBuildFolder(it));
    const ciCalls = calls.filter(isHere);
    return {
      root,
      dir,
      files: all.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
      has: (path) => listed.has(relative(root, resolve(dir, path))) && isFile(resolve(dir, path)),
      practice,
      ciCalls,
      isPracticeKnown: ciCalls.length > 0 && practice.some((it) => isSureToTest(it) && !OPAQUE_RUNNER.test(it.name)),
      found: [],
      programsOf,
      isUsable,
      isUnfit,
      isStatic: isStaticProgram,
    };
  }

  const projects = new Map<string, Project>();
  function projectAt(dir: string, found: readonly Guess[] = []): Project {
    const project = projects.get(dir) ?? readProject(dir);
    projects.set(dir, project);
    return { ...project, found };
  }
  return { calls, inCi, projectAt };
}
