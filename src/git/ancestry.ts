import type { State } from "../core/state.ts";
import type { Repository } from "./repository.ts";

export async function descends({ git }: Repository, from: string, to: string): Promise<boolean> {
  return (await git.try(["merge-base", "--is-ancestor", from, to])).code === 0;
}

/** Whether the run knows this commit, so that moving its branch away from there drops nobody's work. */
export async function isOwn(repo: Repository, { branch: { head }, attempts }: State, commit: string): Promise<boolean> {
  if (commit === head.commit || attempts.some((it) => it.head.commit === commit || it.judged?.commit === commit))
    return true;
  return commit === head.waits?.tip.commit || descends(repo, commit, head.commit);
}
