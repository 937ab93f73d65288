import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import type { Env } from "../core/agent.ts";
import { Broken, Refusal } from "../core/errors.ts";

/** A file's UTF-8 text without a BOM, or undefined if it is not a regular file. Refuses one over `limit` bytes. */
export function readText(path: string, limit = Infinity): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (stats.size > limit) throw new Refusal(`${path} has ${stats.size} bytes, and the limit is ${limit}.`);
  return new TextDecoder().decode(readFileSync(path));
}

/** The same, with every line ending as a newline. */
export function readTyped(path: string, limit: number): string | undefined {
  return readText(path, limit)?.replaceAll(/\r\n?/g, "\n");
}

/** Readers see the old text or the new, never a part. */
export function writeWhole(path: string, text: string | Buffer): void {
  const [gitDir] = /^.*\/\.git(?=\/pawl\/)/.exec(path) ?? [];
  if (gitDir && !existsSync(gitDir))
    throw new Broken(`${gitDir} is gone. If the repository was moved, run \`pawl resume\` in its new place.`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}.tmp`, text);
  renameSync(`${path}.${process.pid}.tmp`, path);
}

/** For a file that can be made again after a crash. Overwriting one, unlike removing it first, makes ext4 wait for the disk. */
export function writeAnew(path: string, text: string): void {
  rmSync(path, { force: true });
  writeFileSync(path, text);
}

/** Whether `path` is `folder` or lies below it. Symlinks are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith("../") && !isAbsolute(way);
}

/** Where the shell would find a program. */
export function onPath(program: string, env: Env = process.env): string | undefined {
  const candidates = (env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

/** The first bytes of a plain file that a confined program wrote, as text. The file is removed. */
export function takeStart(path: string, bytes: number): string {
  try {
    const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const buffer = Buffer.alloc(bytes);
    const length = readSync(file, buffer);
    closeSync(file);
    return buffer.toString("utf8", 0, length);
  } catch {
    return "";
  } finally {
    rmSync(path, { force: true });
  }
}

/** Whether this process's output goes to that file, as to nohup.out. */
export function isOwnOutput(path: string): boolean {
  const file = existsSync(path) ? lstatSync(path) : undefined;
  return [fstatSync(1), fstatSync(2)].some(({ dev, ino }) => dev === file?.dev && ino === file.ino);
}
