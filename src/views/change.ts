// The files that a merge would bring, in the order in which to review them.
import { isOnBranch, type State } from "../core/state.ts";
import { plural } from "../core/text.ts";
import type { Outlook } from "../delivery/outlook.ts";
import { nulSeparated } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { isInTestFolder, isManifest, isPackageRoot, isTestFile } from "../stacks/files.ts";
import { LARGE_FILES } from "./totals.ts";

const KINDS = ["proposal", "edited test", "settings of a check", "other", "generated"] as const;
const GENERATED = /\.min\.(js|css)$|\.(js|css)\.map$|[._](generated|pb)\.\w+$|(^|\/)[^/]*[.-]lock(\.\w+)?$/;

export interface FileChange {
  path: string;
  /** Its name before a rename. */
  from?: string;
  /** Undefined for a binary or a large file. */
  lines?: [added: number, removed: number];
  kind: (typeof KINDS)[number];
}

/** It bears on what the checks mean, so no view cuts it. */
export const isGuarded = ({ kind }: FileChange): boolean => kind !== "other" && kind !== "generated";

export const nameOfFile = ({ path, from }: FileChange): string => (from ? `${from} → ${path}` : path);
export const linesOf = ({ lines }: FileChange): string => (lines ? `+${lines[0]} −${lines[1]}` : "binary or large");

export function describeFiles(files: readonly FileChange[]): string {
  const sum = (side: 0 | 1): number => files.reduce((all, { lines }) => all + (lines?.[side] ?? 0), 0);
  return `${plural(files.length, "file")} changed, +${sum(0)} −${sum(1)}`;
}

async function markedGenerated({ git }: Repository, paths: readonly string[]): Promise<Set<string>> {
  const fields = await git.list(["check-attr", "-z", "--stdin", "linguist-generated"], { input: nulSeparated(paths) });
  return new Set(paths.filter((_, index) => ["set", "true"].includes(fields[index * 3 + 2] ?? "")));
}

export async function filesOf(repo: Repository, state: State, { change }: Outlook): Promise<FileChange[]> {
  if (!change) return [];
  const output = await repo.git.text([
    "-c",
    LARGE_FILES,
    "diff-tree",
    "-r",
    "-M",
    "-z",
    "--numstat",
    change.from,
    change.to,
  ]);
  const entries = [...output.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)];
  const marked = await markedGenerated(
    repo,
    entries.map((entry) => entry[4] ?? ""),
  );
  const added = new Set((await repo.changes(change.from, change.to)).filter((it) => !it.before).map((it) => it.path));
  const landed = state.attempts.filter(isOnBranch).flatMap(({ judged }) => judged ?? []);
  const proposed = new Set(state.people.proposals.flatMap(({ status, files }) => (status === "rejected" ? [] : files)));
  const tests = new Set(landed.flatMap(({ editedTests }) => editedTests));
  const settings = new Set(landed.flatMap(({ changedSettings = [] }) => changedSettings));

  const kindOf = (path: string, from?: string): FileChange["kind"] => {
    const old = from ?? path;
    if (proposed.has(path) || proposed.has(old)) return "proposal";
    // The judge has not seen a person's commits, nor their uncommitted changes.
    if (tests.has(old) || ((from || !added.has(path)) && (isTestFile(old) || isInTestFolder(old))))
      return "edited test";
    if (marked.has(path) || GENERATED.test(path) || (isManifest(path) && !isPackageRoot(path))) return "generated";
    return settings.has(path) ? "settings of a check" : "other";
  };
  const files = entries.map(([, plus, minus, from, path = ""]): FileChange => {
    return { path, from, kind: kindOf(path, from), lines: plus === "-" ? undefined : [Number(plus), Number(minus)] };
  });
  return files.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}
