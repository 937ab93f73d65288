import { Repository } from "../git/repository.ts";
import { send } from "../store/inbox.ts";
import { readState } from "../store/journal.ts";
import { mustBeLive, pickRun, whileStill } from "../store/live.ts";
import { isLive } from "../store/lock.ts";

export async function pause(name?: string): Promise<number> {
  const folder = mustBeLive(pickRun(await Repository.open("."), name));
  send(folder, { type: "paused", paused: true });
  await whileStill(() => isLive(folder) && !readState(folder.journal).people.paused);
  console.log(
    `Run ${folder.name} starts no further attempt until \`pawl resume ${folder.name}\`. Its clock keeps running.`,
  );
  return 0;
}
