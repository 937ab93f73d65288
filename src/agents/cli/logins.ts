// A refresh token works once. These keep attempts that run side by side from spending the same one.
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sandboxStore } from "../../system/sandbox/caches.ts";
import { unlessAborted } from "../anthropic/abort.ts";
import { createHome, type Home } from "./home.ts";
import type { Borrowed, Preset } from "./preset.ts";

const LONGEST_TURN_MS = 30_000;

const shared = new Map<string, { home: Home; users: number }>();
const queues = new Map<Preset, Promise<unknown>>();

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** In the sandbox's own store, which no check can see. */
function copyOf(login: Borrowed): Home {
  const store = sandboxStore();
  mkdirSync(store, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(store)) {
    const pid = /^login-(\d+)-/.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) rmSync(join(store, name), { recursive: true, force: true });
  }
  return createHome(store, [login], `login-${process.pid}-`);
}

/** One copy of the login for all attempts in flight, so that the CLI's own lock works. The last to leave removes it. */
export function shareLogin(login: Borrowed): Home {
  const entry = shared.get(login.from) ?? { home: copyOf(login), users: 0 };
  shared.set(login.from, entry);
  entry.users++;
  return {
    ...entry.home,
    remove() {
      if (--entry.users > 0) return;
      shared.delete(login.from);
      entry.home.remove();
    },
  };
}

/** Launches take turns, since each would refresh an expired token. Call the result once the login has worked. */
export async function turnToSignIn(preset: Preset, signal: AbortSignal): Promise<() => void> {
  const before = queues.get(preset) ?? Promise.resolve();
  let pass = (): void => undefined;
  queues.set(preset, Promise.all([before, new Promise<void>((resolve) => (pass = resolve))]));
  await unlessAborted(before, signal);
  setTimeout(pass, LONGEST_TURN_MS).unref();
  return pass;
}
