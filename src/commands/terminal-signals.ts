// What a terminal sends to a command that runs for hours.
import { isatty } from "node:tty";
import { suspend } from "../system/marks.ts";

/** Ctrl-Z suspends the agents too. A hang-up calls `stop`, unless the output goes to a file, as under nohup. */
export function followTerminal(stop: () => void): void {
  const isWatched = isatty(1) || isatty(2);
  process.on("SIGHUP", () => isWatched && stop()).on("SIGTSTP", suspend);
}
