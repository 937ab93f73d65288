// Kernel locks: they are free the moment that their holder dies.
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { Refusal } from "../core/errors.ts";
import type { RunFolder } from "./folder.ts";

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
