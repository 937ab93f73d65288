import { decide, waitingRun } from "../open/decisions.ts";
import { openRecords } from "../store/recorded.ts";

export async function approve(cwd: string, ids: readonly string[], name?: string): Promise<number> {
  const repo = await openRecords(cwd);
  console.log(await decide(repo, waitingRun(repo, name), { approved: true, ids }));
  return 0;
}
