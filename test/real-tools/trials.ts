import { trials as trialsIn } from "../support/trials.ts";
import { toolWorld } from "./tools.ts";

export { files, logged, LOGGED, rename } from "../support/trials.ts";

/** Tables whose projects have the real runners and linters. */
export const trials = (check: string | string[], project: Record<string, string>) =>
  trialsIn(check, project, toolWorld);
