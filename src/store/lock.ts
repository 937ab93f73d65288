// Kernel locks: they are free the moment that their holder dies.
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../core/errors.ts";
import type { RunFolder } from "./folder.ts";

type TryLock = (file: number, options?: { shared?: boolean }) => boolean;

/** Loaded when first needed, so that a system with no build of it gets words and not a crash. */
function nativeLock(): TryLock | undefined {
  try {
    return (createRequire(import.meta.url)("fs-native-extensions") as { tryLock: TryLock }).tryLock;
  } catch {
    return undefined;
  }
}

const NO_LOCKS =
  "pawl cannot lock files here: fs-native-extensions has no build for this system. It has none for Alpine or any other " +
  "Linux with musl. Use a system with glibc, such as the image node:22-slim. If this is one, install pawl again.";

export const lockProblem = (): string | undefined => (nativeLock() ? undefined : NO_LOCKS);

const tryLock: TryLock = (file, options) => {
  const native = nativeLock();
  if (!native) throw new Refusal(NO_LOCKS);
  return native(file, options);
};

/** Returns the way to release the lock, or undefined if another process holds it. */
export async function lock(path: string): Promise<(() => void) | undefined> {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "a+");
  // Someone who only looks, with `isLocked`, holds it for an instant.
  for (let tries = 0; tries < 3; tries++, await sleep(10)) if (tryLock(file)) return () => closeSync(file);
  closeSync(file);
  return undefined;
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const file = openSync(path, "r");
  const free = tryLock(file, { shared: true });
  closeSync(file);
  return !free;
}

export const runLock = ({ path }: RunFolder): string => join(path, "lock");

export function isLive(folder: RunFolder): boolean {
  return isLocked(runLock(folder));
}

export async function lockRun(folder: RunFolder): Promise<() => void> {
  const release = await lock(runLock(folder));
  if (release) return release;
  const { name } = folder;
  throw new Refusal(
    `Run ${name} is already live. Watch it with \`pawl status ${name} --follow\`, or end it with \`pawl stop\`.`,
  );
}
