import { Refusal } from "../core/errors.ts";
import { decide, waitingRun } from "../run/open/decisions.ts";
import { openRecords } from "../store/recorded.ts";

const PROPOSAL_ID = /^p\d+$/i;

/** `words` are the proposals' ids, if any are given, and then the reason. */
export async function reject(cwd: string, words: readonly string[], name?: string): Promise<number> {
  const first = words.findIndex((word) => !PROPOSAL_ID.test(word));
  const why = first < 0 ? "" : words.slice(first).join(" ").trim();
  if (!why) throw new Refusal('Give a reason, which the next agent is told: pawl reject [ID] "why".');
  const repo = await openRecords(cwd);
  console.log(await decide(repo, waitingRun(repo, name), { approved: false, ids: words.slice(0, first), why }));
  return 0;
}
