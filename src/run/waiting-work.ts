// Work that waits off the branch when a run ends, and takes its place again at a resume.
import { posix } from "node:path";
import { Refusal } from "../core/errors.ts";
import type { Commit } from "../core/events.ts";
import { branchOf, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { some } from "../core/text.ts";
import { describeUnready } from "../core/unready.ts";
import { descends } from "../git/ancestry.ts";
import { mergeTrees } from "../git/merge.ts";
import { refsOf } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { type Edit, sortChanges } from "../judge/edits.ts";
import { asBefore } from "../judge/lab.ts";
import { protectionOf } from "./grounds.ts";
import { filesIn } from "./lab.ts";
import { measure, summarise, visible } from "./measure.ts";
import { notice, type Run } from "./run.ts";

/** The test files in which the new failures lie, if they all lie in such files. */
async function failingTestFiles({ repo, state, evidence }: Run, tip: Commit, checks: string[]): Promise<Edit[]> {
  const { head } = state.branch;
  const failures = evidence
    .of(head.measurement ?? head.earlier, true)
    .flatMap(({ name, failures }) => (checks.includes(name) ? failures : []));
  const paths = new Set(failures.map((it) => posix.join(state.settings.folder, it.test?.file ?? it.file ?? "")));
  const edits = await sortChanges(filesIn(repo), protectionOf(state, evidence), tip.tree, head.tree);
  const tests = edits.filter(({ role, path }) => role === "test" && paths.has(path));
  return tests.length === paths.size ? tests : [];
}

/** Puts the waiting work on the branch without its failing tests, if the checks that passed there then still do. */
async function shelveFailingTests(run: Run): Promise<void> {
  const { repo, state, journal, control } = run;
  const { head } = state.branch;
  const { tip, why, isShelved } = head.waits ?? {};
  if (!tip || !why || isShelved || why.unknown.length > 0 || state.work.open.length > 0) return;
  const tests = await failingTestFiles(run, tip, why.fails);
  const tree = await filesIn(repo).overlay(head.tree, tests.map(asBefore));
  if (tests.length === 0 || tree === tip.tree) return;
  const files = some(tests.map(({ path }) => path));
  const message = `Set aside the new tests that still fail\n\nA resume brings back ${files}.\n\nPawl-Run: ${state.run}\n`;
  const to = await repo.commit(tree, head.commit, message);
  // With no time left to run the checks, only whole new files go, since all else has passed beside them.
  if (control.halt.aborted && tests.some(({ before }) => before)) return;
  if (!control.halt.aborted) {
    const result = await measure(run, run.workspace(0), to, { checks: visible(state.plan.checks) });
    if (result.kind !== "measured" || summarise(run, result.evidence, false).unready) return;
  }
  journal.append({ type: "shelved", to });
}

/** As a run ends: the branch gets all that it can hold, and the user is told of the rest. */
export async function settleWaitingWork(run: Run): Promise<void> {
  const { state, control } = run;
  await shelveFailingTests(run).catch((error: unknown) => {
    if (error !== control.halt.reason) throw error;
  });
  const { waits } = state.branch.head;
  if (!waits) return;
  const where = `git diff ${branchOf(state.run)} ${refsOf(state.run)}/head`;
  notice(
    run,
    `Some work is not on the branch: ${describeUnready(waits.why)}. A resume builds on it. See \`${where}\`.`,
    true,
  );
}

/** A commit of this tree that follows both `onBranch` and the waiting work. */
async function joining(repo: Repository, state: State, tree: string, onBranch: Commit): Promise<Commit> {
  const { commit } = state.branch.head;
  const parents = [onBranch.commit, ...((await descends(repo, commit, onBranch.commit)) ? [] : [commit])];
  return repo.commit(tree, parents, `Bring back the work that was set aside\n\nPawl-Run: ${state.run}\n`);
}

export async function unshelve({ repo, state, journal }: Run): Promise<void> {
  const { waits, tree } = state.branch.head;
  if (waits?.isShelved) journal.append({ type: "unshelved", to: await joining(repo, state, tree, waits.tip) });
}

/** A person's commit on the branch, together with the work that was waiting. */
export async function withWaitingWork(repo: Repository, state: State, theirs: Commit): Promise<Commit> {
  const { head } = state.branch;
  if (!head.waits || (!head.waits.isShelved && (await descends(repo, head.commit, theirs.commit)))) return theirs;
  const { tree, conflicts } = await mergeTrees(repo, tipOf(state).tree, theirs.tree, head.tree);
  if (conflicts.length === 0) return joining(repo, state, tree, theirs);
  throw new Refusal(
    `Your commits on ${branchOf(state.run)} conflict in ${some(conflicts)} with work that waits at ${refsOf(state.run)}/head. Merge that into the branch, then resume.`,
  );
}
