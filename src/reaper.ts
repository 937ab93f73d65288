// Started only when a pawl process has died with programs still running.
import { reap } from "./system/marks.ts";

reap(process.argv[2] ?? "");
