// Started only when a pawl process has died with programs still running.
import { reap, signal } from "./system/marks.ts";

const [owner = "", ...groups] = process.argv.slice(2);
for (const group of groups.map(Number)) if (group > 1) signal(-group, "SIGKILL");
reap(owner);
