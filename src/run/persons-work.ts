import { Refusal } from "../core/errors.ts";
import type { Happening } from "../core/events.ts";
import { branchOf, type State } from "../core/state.ts";
import { tipOf } from "../core/state/merging.ts";
import { descends, isOwn } from "../git/ancestry.ts";
import { branchRef } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { isSuperseded } from "../store/state-ref.ts";
import { withWaitingWork } from "./waiting-work.ts";

/**
 * A person may have committed on the branch since the run last had it, here or on the remote.
 * That work is taken in, never overwritten.
 */
export async function personsWork(
  repo: Repository,
  state: State,
  refs: Map<string, string>,
  there: string | undefined,
): Promise<Extract<Happening, { type: "moved" }>[]> {
  const { run } = state;
  const head = tipOf(state);
  const here = refs.get(branchRef(run));
  let tip = head.commit;
  if (here && !(await isOwn(repo, state, here))) {
    if (await descends(repo, tip, here)) tip = here;
    else if (!isSuperseded(refs, here)) {
      throw new Refusal(
        `Branch ${branchOf(run)} was rewritten, and no longer holds ${tip.slice(0, 8)}. Rename it, then resume.`,
      );
    }
  }
  if (there && !(await isOwn(repo, state, there)) && (await descends(repo, tip, there))) tip = there;
  const to = tip !== head.commit && (await repo.find(tip));
  return to ? [{ type: "moved", to: await withWaitingWork(repo, state, to), why: "person" }] : [];
}
