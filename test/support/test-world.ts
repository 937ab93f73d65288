import { onTestFinished, vi } from "vitest";
import { createWorld, type World } from "./world.ts";

/** A scratch machine that is removed when the test ends. */
export function world(...args: Parameters<typeof createWorld>) {
  const w = createWorld(...args);
  onTestFinished(() => w.remove());
  return w;
}

/** Gives this process the world's environment until the test ends. Call it before using the SDK or `run` in process. */
export function enter(w: World) {
  for (const name of Object.keys(process.env)) if (!name.startsWith("VITEST")) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(w.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
