// Which files of a checkout differ from its commit.
import { Broken } from "../core/errors.ts";
import { buildOutput } from "../stacks/build-output.ts";
import type { Git } from "./git.ts";
import { namesIn } from "./names.ts";

export interface Dirty {
  /** A nested repository, or an ignored folder, is one path that ends in a slash. */
  path: string;
  isNew: boolean;
}

export interface Status {
  /** Staged, unstaged and untracked paths, less caches. */
  dirty: Dirty[];
  untracked: Set<string>;
  conflicted: string[];
  /** Only with `--ignored=matching`. */
  ignored: string[];
  /** Folders that git may not look into. */
  closed: string[];
}

/** It writes no index unless `refresh` is set. */
export async function gitStatus(git: Git, flags: readonly string[] = [], refresh = false): Promise<Status> {
  const args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const { code, stdout, stderr } = await git.try([...(refresh ? [] : ["--no-optional-locks"]), ...args, ...flags]);
  if (code !== 0) throw new Broken(`git status failed: ${stderr.trim()}`);
  const entries = namesIn(stdout);
  const marked = (mark: RegExp): string[] => entries.filter((it) => mark.test(it)).map((it) => it.slice(3));
  const all = entries
    .filter((it) => !it.startsWith("!!"))
    .map((it) => ({ path: it.slice(3), isNew: /^([?A]| A)/.test(it) }));
  const paths = all.map(({ path }) => path);
  const isBuilt = buildOutput(git.cwd, paths);
  return {
    dirty: all.filter(({ path, isNew }) => !isNew || !isBuilt(path)),
    untracked: new Set(marked(/^\?\?/)),
    conflicted: marked(/^(U.|.U|AA|DD)/),
    ignored: marked(/^!!/),
    closed: stderr.match(/(?<=could not open directory ').+(?=': Permission denied)/g) ?? [],
  };
}

export async function dirtyFiles(git: Git): Promise<Dirty[]> {
  return (await gitStatus(git)).dirty;
}

/** Untracked and ignored paths, with a whole folder as one entry. */
export function untrackedIn(git: Git): Promise<string[]> {
  return git.list(["ls-files", "-z", "--others", "--directory"]);
}
