// What detection reads once about a whole repository.
import { basename, dirname, relative, resolve } from "node:path";
import { callsIn } from "../../checks/expand/shell.ts";
import { programsOf } from "../../checks/programs.ts";
import { isStaticProgram } from "../../stacks/commands.ts";
import { gather } from "../../stacks/list.ts";
import type { Guess, Project } from "../../stacks/project.ts";
import type { Program } from "../../stacks/stack.ts";
import { isFile } from "../../system/glob.ts";
import { ciSteps, type Step } from "./ci.ts";
import { isUnfit, isUsable } from "./fitness.ts";

/** One command in a step of CI. */
export interface CiCall extends Program, Pick<Step, "job" | "hasServices"> {
  source: string;
}

export interface RepositoryFacts {
  /** What CI runs anywhere in the repository: as it is written, and with scripts replaced by what they start. */
  calls: readonly CiCall[];
  inCi: readonly Program[];
  projectAt(dir: string, found: readonly Guess[]): Project;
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
  const lines = ciSteps(root, all);
  const inCi = lines.flatMap(({ text, cwd }) => programsOf(text, cwd));
  const calls = lines.flatMap(callsOf);

  function projectAt(dir: string, found: readonly Guess[]): Project {
    const prefix = dir === root ? "" : `${relative(root, dir)}/`;
    const isHere = ({ cwd }: Program): boolean => cwd === dir;
    // As in `mkdir build && cd build`, where the project is built from a folder that it does not hold.
    const isInBuildFolder = ({ cwd }: Program): boolean => dirname(cwd) === dir && /^[_.]?build\b/i.test(basename(cwd));
    const routines = gather((stack) => stack.routines?.(dir)).flatMap((line) => programsOf(line, dir));
    return {
      root,
      dir,
      files: all.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
      has: (path) => listed.has(relative(root, resolve(dir, path))) && isFile(resolve(dir, path)),
      practice: [...inCi, ...routines].filter((it) => isHere(it) || isInBuildFolder(it)),
      ciCalls: calls.filter(isHere),
      found,
      programsOf,
      isUsable,
      isUnfit,
      isStatic: isStaticProgram,
    };
  }
  return { calls, inCi, projectAt };
}
