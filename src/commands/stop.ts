import { writeFileSync } from "node:fs";
import { daemonLock, stopRequest } from "../daemon/memory.ts";
import { Repository } from "../git/repository.ts";
import { listRuns } from "../store/folder.ts";
import { send } from "../store/inbox.ts";
import { mustBeLive, pickRun, whileStill } from "../store/live.ts";
import { isLive, isLocked } from "../store/lock.ts";

export async function stop(name: string | undefined, all: boolean): Promise<number> {
  const repo = await Repository.open(".");
  const folders = all ? listRuns(repo).filter(isLive) : [mustBeLive(pickRun(repo, name))];
  for (const folder of folders) send(folder, { type: "stop" });
  await whileStill(() => folders.some(isLive));
  for (const folder of folders) {
    console.log(
      isLive(folder)
        ? `Run ${folder.name} was asked to stop, and has not yet.`
        : `Stopped ${folder.name}. Its work is kept.`,
    );
  }
  if (folders.length === 0) console.log("No run is live in this repository.");
  // The daemon goes last, so that it takes its runs for stopped by a person and does not owe them a resume.
  const serving = (): boolean => all && isLocked(daemonLock(repo));
  if (serving()) {
    writeFileSync(stopRequest(repo), "");
    await whileStill(serving);
    console.log(serving() ? "The daemon was asked to stop, and has not yet." : "Stopped the daemon.");
  }
  return folders.some(isLive) || serving() ? 1 : 0;
}
