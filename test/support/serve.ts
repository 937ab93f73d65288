import { onTestFinished } from "vitest";
import { type Script, type ServerOptions, startModelServer } from "./model-server.ts";
import type { World } from "./world.ts";

/** Starts a scripted model for the length of the test, and points the world's Anthropic base URL at it. */
export async function serve(w: World, script: Script, options?: ServerOptions) {
  const server = await startModelServer(script, options);
  onTestFinished(() => server.close());
  w.env.ANTHROPIC_BASE_URL = server.url;
  return server;
}
