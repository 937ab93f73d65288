// `--detach`: the same command in a session of its own, which this one watches until the run is under way.
import type { Companion } from "../run/run.ts";
import { startApart } from "../system/spawn.ts";

const FLAG = "--detach";
const IS_DETACHED = "PAWL_DETACHED";

/** In the detached process: names the run once nothing has refused it. */
export const reportBack: Companion = async ({ journal, state }) => {
  const isDetached = process.env[IS_DETACHED] !== undefined;
  delete process.env[IS_DETACHED];
  const stop = journal.subscribe(({ type }) => {
    if (!isDetached || type === "notice" || type === "ended" || !process.connected) return;
    stop();
    process.send?.(state.run, () => process.connected && process.disconnect());
  });
  return { end: stop };
};

/** Returns the exit status: 0 once the run is under way, or else that of the command which did not get so far. */
export async function detach(json: boolean): Promise<number> {
  const args = process.argv.slice(1);
  const outcome = await startApart([process.execPath, ...args.toSpliced(args.indexOf(FLAG), 1)], {
    [IS_DETACHED]: "1",
  });
  if (typeof outcome === "number") return outcome;
  const told = `Run ${outcome} goes on in the background. Look in with \`pawl status --follow ${outcome}\`.`;
  console.log(json ? JSON.stringify({ run: outcome, detached: true }) : told);
  return 0;
}
