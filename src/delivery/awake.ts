import { onPath } from "../system/files.ts";
import { type Running, start } from "../system/spawn.ts";

/** No machine dozes off this soon, and a run starts sooner without it. */
const AFTER_MS = 2000;

/** Each holds sleep off for as long as `cat` waits on its input. */
const [PROGRAM, ...ARGS] =
  process.platform === "darwin"
    ? ["caffeinate", "-i", "cat"]
    : ["systemd-inhibit", "--what=idle:sleep", "--who=pawl", "--why=A run is live", "cat"];

/** Keeps the machine from sleeping where that can be done. Returns the way to stop. */
export function keepAwake(): () => void {
  let running: Running | undefined;
  const timer = setTimeout(() => {
    if (onPath(PROGRAM)) running = start({ command: [PROGRAM, ...ARGS], cwd: "/", env: process.env });
  }, AFTER_MS);
  return () => {
    clearTimeout(timer);
    running?.stop();
  };
}
