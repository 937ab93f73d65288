// A run's state as a commit, so that another machine can go on with it.
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { isUncommitted } from "../core/state/work.ts";
import { branchRef, refsOf } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { readText, writeWhole } from "../system/files.ts";
import { EvidenceStore } from "./evidence.ts";
import type { RunFolder } from "./folder.ts";
import { readState } from "./journal.ts";

export const stateRef = (run: string): string => `${refsOf(run)}/state`;

/** The evidence that a resume or a report starts from. */
function neededEvidence(state: State): string[] {
  const { branch, work, plan } = state;
  const { baseline, frozen, start, head } = branch;
  const judged = [work.tip, ...work.open].flatMap((it) => it?.judged ?? []);
  const tips = [head, branch.merging?.tip ?? head, tipOf(state)];
  const known = [start, ...tips, ...frozen, ...judged, ...judged.flatMap((it) => it.frozen ?? [])];
  const measurements = [baseline, ...tips.map((it) => it.earlier), ...known.map(({ measurement }) => measurement)];
  const ids = measurements.flatMap((measurement) => measurement?.checks.map(({ evidence }) => evidence) ?? []);
  return [
    ...new Set([...ids, ...[...plan.goals.values()].flatMap((goal) => (goal.kind === "task" ? goal.tolerates : []))]),
  ];
}

/** `files` are names in the tree, and the paths of their contents. */
async function treeOf({ git }: Repository, files: Map<string, string>): Promise<string> {
  const input = [...files.values()].join("\n");
  const oids = (await git.text(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).split("\n");
  const entries = Array.from(files.keys(), (name, index) => `100644 blob ${oids[index]}\t${name}\n`);
  return git.text(["mktree"], { input: entries.join("") });
}

/**
 * Points the state ref at a new commit, with `note` as its message's body, and returns that commit.
 * It has no parent, so git can drop older copies of the journal.
 */
export async function publishState(repo: Repository, folder: RunFolder, state: State, note = ""): Promise<string> {
  const store = new EvidenceStore(folder);
  const evidence = neededEvidence(state).map((id) => store.path(id));
  const present = [folder.status, ...evidence].filter((path) => existsSync(path));
  // The journal is copied at the same moment as the state is read, so that the evidence matches it.
  const copy = `${folder.journal}.${randomUUID()}.tmp`;
  const files = new Map(present.map((path) => [basename(path), path])).set("journal.jsonl", copy);
  let tree: string;
  try {
    copyFileSync(folder.journal, copy);
    tree = await treeOf(repo, files);
  } finally {
    rmSync(copy, { force: true });
  }
  const { commit } = await repo.commit(tree, undefined, `State of run ${folder.name}\n\n${note}`);
  await repo.git.text(["update-ref", stateRef(folder.name), commit]);
  return commit;
}

/** Unpacks the state ref into the run's folder if it carries the journal further. The caller holds the run's lock. */
export async function restoreState(repo: Repository, folder: RunFolder): Promise<void> {
  const ref = stateRef(folder.name);
  rmSync(join(repo.gitDir, `${ref}.lock`), { force: true }); // It can only be a dead process's.
  const [journal] = await repo.read([`${ref}:journal.jsonl`]);
  const local = readText(folder.journal) ?? "";
  if (!journal || local.startsWith(journal)) return;
  for (const name of await repo.git.list(["ls-tree", "-z", "--name-only", "--full-tree", ref])) {
    if (!/^(\w+\.json\.gz|STATUS\.md)$/.test(name)) continue;
    const bytes = await repo.git.bytes(["cat-file", "blob", `${ref}:${name}`]);
    writeWhole(join(folder.path, name.endsWith(".gz") ? "evidence" : "", name), bytes);
  }
  // What is in this machine's workspaces is not the work of the attempts that the new journal has open.
  const suffix = `diverged-${Date.now()}`;
  rmSync(join(folder.path, "worktrees"), { recursive: true, force: true });
  if (local && existsSync(folder.workspaces) && isUncommitted(readState(folder.journal).work))
    renameSync(folder.workspaces, `${folder.workspaces}.${suffix}`);
  if (hasDiverged(local, journal)) await keepDiverged(repo, folder, local, suffix);
  writeWhole(folder.journal, journal);
}

/** Notices alone, such as the one about the last push, are no work. */
function hasDiverged(local: string, fetched: string): boolean {
  const lines = local.split("\n").slice(0, -1);
  const last = lines.findLastIndex((line) => !line.startsWith('{"type":"notice"'));
  return !fetched.startsWith(lines.slice(0, last + 1).join("\n"));
}

/** This machine went on after it last pushed, and another has taken over since. Nothing is thrown away. */
async function keepDiverged(repo: Repository, folder: RunFolder, journal: string, suffix: string): Promise<void> {
  writeWhole(`${folder.journal}.${suffix}`, journal);
  const own = refsOf(folder.name);
  const refs = await repo.refs(branchRef(folder.name), `${own}/attempts`, `${own}/as-left`, `${own}/lanes`);
  const keptAs = (ref: string): string =>
    `${own}/${suffix}/${ref.startsWith(own) ? ref.slice(own.length + 1) : "branch"}`;
  const input = Array.from(refs, ([ref, oid]) => `create ${keptAs(ref)} ${oid}\n`).join("");
  await repo.git.text(["update-ref", "--stdin"], { input });
}

/** Whether one of these refs keeps the commit as the branch of a history that another machine's has replaced. */
export function isSuperseded(refs: Map<string, string>, commit: string): boolean {
  return [...refs].some(([name, oid]) => oid === commit && /\/diverged-\d+\/branch$/.test(name));
}
