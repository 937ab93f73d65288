// What the journal says of an attempt, whoever made it.
import type { Judged, LeftOut, Returned } from "../core/attempt-record.ts";
import { type Commit, LISTED, MOST_FILES } from "../core/events.ts";
import type { CheckFailure } from "../core/evidence.ts";
import { commitMessage, type Described } from "../core/message.ts";
import { type Edit, shapeAfter } from "../core/shape.ts";
import type { Attempt } from "../core/state.ts";
import type { Change as FileChange, Entry } from "../git/repository.ts";
import { essence } from "../stacks/cosmetics/index.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Run } from "./run.ts";

/** An attempt that waits for its verdict. */
export interface Left {
  workspace: Workspace;
  attempt: Attempt;
  returned: Returned;
}

export type Judgement = Omit<Judged, "checksMs">;

/** Past these, files are compared by id, so that a huge change costs no more than a large one. */
const LARGEST_READ = 256 * 1024;
const MOST_READ = 200;

const idOf = (entry?: Entry): string | undefined => entry && `${entry.mode} ${entry.oid}`;

async function shapeOf({ repo, state }: Run, changes: readonly FileChange[]): Promise<string> {
  const read = await repo.texts(changes.slice(0, MOST_READ), LARGEST_READ);
  const edits = changes.map(({ path, before, after }, index): Edit => {
    const { old, now } = read[index] ?? {};
    const essenceOf = (text?: string): string | undefined => text && essence(path, text);
    const isText = !before === (old === undefined) && !after === (now === undefined) && old !== now;
    return isText && !/[\0\uFFFD]/.test(`${old}${now}`)
      ? { path, before: essenceOf(old), after: essenceOf(now) }
      : { path, before: idOf(before), after: idOf(after) };
  });
  return shapeAfter(state.branch.head.shape, edits);
}

export const withoutDetail = (failures: readonly CheckFailure[], limit: number): CheckFailure[] =>
  failures.slice(0, limit).map((it) => ({ ...it, detail: undefined }));

/** A judgement of a commit that no check has seen. */
export function unmeasured(
  { state }: Run,
  { commit, tree }: Commit,
  verdict: Judged["verdict"],
  reason: string,
): Judgement {
  const counts = { brokeCount: 0, fixedCount: 0, fileCount: 0 };
  const lists = { broke: [], files: [], undone: [], editedTests: [], suppressions: [] };
  return { commit, tree, verdict, reason, shape: state.branch.head.shape, ...counts, ...lists };
}

/** How a tree differs from the branch. */
export interface Change extends Pick<Judged, "tree" | "shape" | "files" | "fileCount" | "undone"> {
  paths: string[];
  onlyAdds: boolean;
}

export async function changeOf(run: Run, tree: string, undone: readonly LeftOut[]): Promise<Change> {
  const changes = await run.repo.changes(run.state.branch.head.tree, tree);
  const paths = changes.map(({ path }) => path);
  const shape = await shapeOf(run, changes);
  const onlyAdds = changes.length > 0 && changes.every(({ before }) => !before);
  return {
    tree,
    paths,
    onlyAdds,
    shape,
    files: paths.slice(0, MOST_FILES),
    fileCount: paths.length,
    undone: undone.slice(0, LISTED),
  };
}

/** The tree as a commit on the branch. */
export async function commitFor(
  { repo, state }: Run,
  attempt: Attempt,
  tree: string,
  described: Described,
): Promise<Commit> {
  const { head } = state.branch;
  return tree === head.tree
    ? { commit: head.commit, tree }
    : repo.commit(tree, head.commit, commitMessage(state, attempt, described));
}
