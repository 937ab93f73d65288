// What lies beside the repository and the project refers to, as in `"common": "file:../common"`. The workspace gets
// a link in the same place, so the path resolves for any tool.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Settings } from "../core/settings.ts";
import { hasRoom } from "../core/state/brought.ts";
import { isOutput } from "../git/ignored-source.ts";
import { matches, trackedLinks } from "../git/mentions.ts";
import type { Repository } from "../git/repository.ts";
import { isCode } from "../stacks/files.ts";
import { isWithin, readText } from "../system/files.ts";
import { isFile, isFolder } from "../system/glob.ts";
import { entriesOf, holdsSecrets } from "../system/secret-files.ts";
import { keptFromAgents } from "./confine.ts";

const WAY_UP = String.raw`(\.\./)+[A-Za-z0-9_.@+/-]+`;
const LARGEST_MANIFEST = 2 ** 18;
const PROSE = /\.(mdx?|rst)$/;

/** The outermost file or folder on the way to `target` that does not hold the repository, from the repository's root. */
function neighbourOf(root: string, target: string): string | undefined {
  if (isWithin(root, target) || isWithin(target, root)) return undefined;
  let path = target;
  while (!isWithin(dirname(path), root)) path = dirname(path);
  return existsSync(path) ? relative(root, path) : undefined;
}

/** Where the files at the top of a folder lead: one path dependency may have another. */
function targetsFrom(folder: string): string[] {
  const files = entriesOf(folder)
    .map(({ name }) => join(folder, name))
    .filter((path) => isFile(path) && !PROSE.test(path) && statSync(path).size <= LARGEST_MANIFEST);
  const ways = files.flatMap((path) => readable(path).match(new RegExp(WAY_UP, "g")) ?? []);
  return ways.map((way) => resolve(folder, way));
}

function readable(path: string): string {
  try {
    return readText(path) ?? "";
  } catch {
    return "";
  }
}

async function targetsOf(repo: Repository, { folder }: Settings): Promise<string[]> {
  const [found, links] = await Promise.all([matches(repo, WAY_UP), trackedLinks(repo)]);
  const dir = join(repo.root, folder);
  // An import starts from its file. A path that is opened starts from where the check runs.
  const inFiles = found.flatMap(({ file, text }) => {
    const fromFile = resolve(repo.root, dirname(file), text);
    const fromDir = resolve(dir, text);
    return isWithin(repo.root, fromFile) && !existsSync(dirname(fromFile)) && existsSync(fromDir) ? fromDir : fromFile;
  });
  const linked = links
    .map((path) => join(repo.root, path))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && !isAbsolute(readlinkSync(path)))
    .map((path) => resolve(dirname(path), readlinkSync(path)));
  return [...inFiles, ...linked];
}

/** A baseline asks more than once, and each answer is a search of every tracked file. */
const searched = new WeakMap<Repository, Promise<string[]>>();

/** Whether it holds or lies in something that is kept from agents. */
export function isKept(repo: Repository, settings: Settings, cwd: string, name: string): boolean {
  const path = resolve(repo.root, name);
  return keptFromAgents(repo, settings, cwd).some((it) => isWithin(path, it) || isWithin(it, path));
}

/** Whether a workspace may be led to it. A hidden check's folder is not pointed out. */
export function isOffered(repo: Repository, settings: Settings, name: string): boolean {
  return hasRoom(name) && !isKept(repo, settings, join(repo.root, settings.folder), name);
}

/** Paths from the repository's root. `../dist` is where a build writes, and a link would lead it to the user's. */
export async function neighboursOf(repo: Repository, settings: Settings): Promise<string[]> {
  const names = new Set<string>();
  const search = searched.get(repo) ?? targetsOf(repo, settings);
  searched.set(repo, search);
  const targets = new Set(await search);
  for (const target of targets) {
    const name = neighbourOf(repo.root, target);
    const isWritten = name && isFolder(resolve(repo.root, name)) && isOutput(`${basename(name)}/`);
    if (!name || isWritten || !isOffered(repo, settings, name)) continue;
    names.add(name);
    for (const next of targetsFrom(target)) targets.add(next);
  }
  return [...names].sort();
}

export const isSecretFile = ({ root }: Repository, name: string): boolean =>
  holdsSecrets(resolve(root, name), isCode(name));

/** A link from before a copy was wanted would pass for the copy, and lead writes to the user's folder. */
export function unlinkNeighbours(names: readonly string[], workspaceRoot: string): void {
  for (const path of names.map((name) => resolve(workspaceRoot, name)))
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(path);
}

/** Each link is made afresh, since an agent outside the sandbox may have put something in its place. */
export function linkNeighbours({ root }: Repository, names: readonly string[], workspaceRoot: string): void {
  for (const name of names) {
    const [from, to] = [resolve(root, name), resolve(workspaceRoot, name)];
    if (!existsSync(from) || to === workspaceRoot) continue;
    rmSync(to, { recursive: true, force: true });
    mkdirSync(dirname(to), { recursive: true });
    symlinkSync(realpathSync(from), to);
  }
}
