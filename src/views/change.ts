// The files that a merge would bring, in the order in which to review them.
import { isOnBranch, type State } from "../core/state.ts";
import { plural } from "../core/text.ts";
import type { Outlook } from "../delivery/outlook.ts";
import { nulSeparated } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { isInTestFolder, isManifest, isPackageRoot, isTestFile } from "../stacks/files.ts";
import { LARGE_FILES } from "./patch.ts";

const KINDS = ["proposal", "edited test", "settings of a check", "other", "generated"] as const;
const GENERATED = /\.min\.(js|css)$|\.(js|css)\.map$|[._](generated|pb)\.\w+$|(^|\/)[^/]*[.-]lock(\.\w+)?$/;
/** Lines added and removed, then a path or, for a rename, two. */
const NUMSTAT = /(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;

export interface FileChange {
  path: string;
  /** Its name before a rename. */
  from?: string;
  /** Undefined for a binary or a large file. */
  lines?: [added: number, removed: number];
  kind: (typeof KINDS)[number];
}

/** It bears on what the checks mean, so no view cuts it. */
export const isProtected = ({ kind }: FileChange): boolean => kind !== "other" && kind !== "generated";

export const linesOf = ({ lines }: FileChange): string => (lines ? `+${lines[0]} −${lines[1]}` : "binary or large");

export function describeFiles(files: readonly FileChange[]): string {
  const sum = (side: 0 | 1): number => files.reduce((all, { lines }) => all + (lines?.[side] ?? 0), 0);
  return `${plural(files.length, "file")} changed, +${sum(0)} −${sum(1)}`;
}

async function markedGenerated({ git }: Repository, paths: readonly string[]): Promise<Set<string>> {
  const fields = await git.list(["check-attr", "-z", "--stdin", "linguist-generated"], { input: nulSeparated(paths) });
  return new Set(paths.filter((_, index) => ["set", "true"].includes(fields[index * 3 + 2] ?? "")));
}

/** Each file's names, and how many of its lines changed. */
async function countLines({ git }: Repository, from: string, to: string): Promise<Omit<FileChange, "kind">[]> {
  const output = await git.text(["-c", LARGE_FILES, "diff-tree", "-r", "-M", "-z", "--numstat", from, to]);
  return Array.from(output.matchAll(NUMSTAT), ([, plus, minus, oldPath, path = ""]) => ({
    path,
    from: oldPath,
    lines: plus === "-" ? undefined : [Number(plus), Number(minus)],
  }));
}

export async function filesOf(repo: Repository, state: State, { change }: Outlook): Promise<FileChange[]> {
  if (!change) return [];
  const counted = await countLines(repo, change.from, change.to);
  const paths = counted.map(({ path }) => path);
  const marked = await markedGenerated(repo, paths);
  const changes = await repo.changes(change.from, change.to);
  const added = new Set(changes.filter(({ before }) => !before).map(({ path }) => path));
  const landed = state.attempts.filter(isOnBranch).flatMap(({ judged }) => judged ?? []);
  const proposed = new Set(state.people.proposals.flatMap(({ status, files }) => (status === "rejected" ? [] : files)));
  const tests = new Set(landed.flatMap(({ editedTests }) => editedTests));
  const settings = new Set(landed.flatMap(({ changedSettings = [] }) => changedSettings));

  const kindOf = (path: string, from?: string): FileChange["kind"] => {
    const old = from ?? path;
    if (proposed.has(path) || proposed.has(old)) return "proposal";
    // The judge has not seen a person's commits, nor their uncommitted changes.
    const wasThere = from !== undefined || !added.has(path);
    if (tests.has(old) || (wasThere && (isTestFile(old) || isInTestFolder(old)))) return "edited test";
    if (marked.has(path) || GENERATED.test(path) || (isManifest(path) && !isPackageRoot(path))) return "generated";
    return settings.has(path) ? "settings of a check" : "other";
  };
  const files = counted.map((file): FileChange => ({ ...file, kind: kindOf(file.path, file.from) }));
  return files.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}
