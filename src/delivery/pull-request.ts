// One pull request for a run, or for all the runs of a job.
import { Broken, messageOf } from "../core/errors.ts";
import { goalTitle } from "../core/message.ts";
import { branchOf, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { oneLine } from "../core/text.ts";
import { notice, type Run } from "../run/run.ts";
import { markdownReport } from "../views/markdown.ts";
import { openForge } from "./forge.ts";
import type { Remote } from "./remote.ts";

/**
 * A pull request keeps its branch for life, so a job has a branch that follows its latest run.
 * A second ref, pushed with it, shows whether anyone else has moved it since.
 */
async function moveJobBranch(remote: Remote, job: string, commit: string): Promise<string> {
  const name = job.replaceAll(/[^\p{L}\d_-]/gu, "-");
  const [branch, mark] = [`refs/heads/pawl-job/${name}`, `refs/pawl-job/${name}/pushed`];
  const seen = await remote.refs([branch, mark]);
  if (seen.has(branch) && seen.get(branch) !== seen.get(mark))
    throw new Broken(`pawl-job/${name} has someone else's commits. Merge or close its pull request, and delete it.`);
  await remote.push(new Map([branch, mark].map((ref) => [ref, commit])), seen);
  return `pawl-job/${name}`;
}

/** The branch that the run started from, if the remote has it. CI names the branch of its detached checkout. */
async function baseOf(remote: Remote, { origin }: State): Promise<string | undefined> {
  const { GITHUB_HEAD_REF, GITHUB_REF_NAME, CI_COMMIT_REF_NAME } = process.env;
  const base = origin.branch || GITHUB_HEAD_REF || GITHUB_REF_NAME || CI_COMMIT_REF_NAME;
  return base && (await remote.refs([`refs/heads/${base}`])).size > 0 ? base : undefined;
}

/** Opens or updates it once the run's branch is on the remote. Returns its address; a notice tells the user either way. */
export async function propose(run: Run, remote: Remote): Promise<string | undefined> {
  const { repo, folder, state } = run;
  const { commit, tree } = tipOf(state);
  try {
    if (tree === state.base.tree) throw new Broken("nothing landed on the branch.");
    const forge = await openForge(remote);
    const { job } = state.origin;
    const head = job === undefined ? branchOf(state.run) : await moveJobBranch(remote, job, commit);
    const pulls = await forge.list(head);
    const body = await markdownReport(repo, folder, state);
    const title = oneLine(`pawl: ${job ?? goalTitle(state)}`, 100);
    const proposal = { head, title, body, draft: state.ended?.outcome !== "done" };
    // A person who has merged or closed this very commit is not asked again.
    const pull = pulls.find(({ open }) => open) ?? pulls.find((it) => it.commit === commit);
    if (pull?.open) await forge.update(pull, proposal);
    const printed = pull?.url ?? (await forge.create({ ...proposal, base: await baseOf(remote, state) }));
    const url = printed.match(/https?:\/\/\S+/g)?.at(-1) ?? printed;
    notice(run, `Pull request: ${url}`);
    return url;
  } catch (error) {
    notice(run, `No pull request was opened or updated: ${messageOf(error)}`);
    return undefined;
  }
}
