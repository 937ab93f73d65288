import { realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Refusal } from "../core/errors.ts";
import { isWithin, readTyped } from "../system/files.ts";
import type { Config } from "./schema.ts";

const LARGEST = 2 ** 20;

export interface Loaded {
  config: Config;
  /** Absent when there is no settings file. */
  path?: string;
  /** The folder in the user's checkout that agent and checks stand for. */
  dir: string;
}

/** Reads the named file, or else the nearest pawl.yaml from `cwd` up to the repository's root. */
export async function loadConfig(root: string, cwd: string, file?: string): Promise<Loaded> {
  const here = realpathSync(cwd);
  const candidates = file === undefined ? [] : [resolve(here, file)];
  for (let dir = here; file === undefined && isWithin(root, dir); dir = dirname(dir)) {
    candidates.push(join(dir, "pawl.yaml"), join(dir, "pawl.yml"));
    if (dir === root) break;
  }
  for (const candidate of candidates) {
    const text = readTyped(candidate, LARGEST);
    if (text === undefined) continue;
    const dir = realpathSync(dirname(candidate));
    const { parseConfig } = await import("./parse.ts");
    const config = parseConfig(relative(here, candidate), text);
    return { config, path: join(dir, basename(candidate)), dir: isWithin(root, dir) ? dir : here };
  }
  if (file !== undefined) throw new Refusal(`The settings file ${file} does not exist.`);
  return { config: {}, dir: here };
}
