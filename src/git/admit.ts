// Which changed files may be committed. What decides is in the file: a Helm template named secret.yaml ships.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { LeftOut } from "../core/events.ts";
import { credentialsIn, isLikeDotenv } from "../system/secret-files.ts";
import { type Secret, secretsIn } from "../system/secrets.ts";
import type { Dirty } from "./dirty.ts";
import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

const LARGEST_NEW_FILE = 10 * 2 ** 20;

export interface Gate {
  repo: Repository;
  /** Runs in the folder that holds the files. */
  git: Git;
  /** What they are to be committed on top of. */
  commit: string;
  /** Whether the user has let a path through. */
  allows(path: string): boolean;
}

/** What the commit holds already, so that moving a test's key to another file leaks nothing. */
interface Committed {
  blobs: Set<string>;
  texts: string[];
}

async function committed({ repo, commit }: Gate, dirty: readonly Dirty[]): Promise<Committed> {
  const entries = await repo.git.list(["ls-tree", "-r", "-z", "--full-tree", commit]);
  const files = entries.map((entry) => {
    const [, oid = "", path = ""] = /^\d+ \w+ (\w+)\t(.*)/s.exec(entry) ?? [];
    return { oid, path };
  });
  const changed = new Set(dirty.map(({ path }) => path));
  const sources = files.filter(({ path }) => changed.has(path) || isLikeDotenv(path)).map(({ oid }) => oid);
  const texts = await repo.read(sources, LARGEST_NEW_FILE);
  return { blobs: new Set(files.map(({ oid }) => oid)), texts: texts.filter((text) => text !== undefined) };
}

const secretsOf = (path: string, text: string): Secret[] => [...secretsIn(text), ...credentialsIn(path, text)];

/** A second look at a file that is too large or holds a secret, this time as git would store it. */
async function objectionAsStored(
  { repo, git }: Gate,
  path: string,
  found: Secret[] | "too large",
  known: Committed,
): Promise<string | undefined> {
  const [, , filter = ""] = await git.list(["check-attr", "-z", "filter", "--", path]);
  const isFiltered = Boolean(
    (await repo.config(`filter.${filter}.clean`)) ?? (await repo.config(`filter.${filter}.process`)),
  );
  const oid = await git.text(["hash-object", ...(isFiltered ? ["-w"] : []), "--", path]);
  if (known.blobs.has(oid)) return undefined;
  const [stored] = isFiltered ? await repo.read([oid], LARGEST_NEW_FILE) : [];
  if (found === "too large") return stored === undefined ? "it is larger than 10 MiB" : undefined;
  // git-crypt stores no plain text. LFS stores a pointer, but a push sends the file itself too.
  const exposed = found.filter(({ value }) => stored === undefined || filter === "lfs" || stored.includes(value));
  const secret = exposed.find(({ value }) => !known.texts.some((text) => text.includes(value)));
  if (!secret) return undefined;
  return secret.name
    ? `it holds the value of ${secret.name}, which is taken for a secret`
    : "it holds what looks like a key";
}

/** Splits dirty files into those to commit and those to leave out. */
export async function admit(gate: Gate, dirty: readonly Dirty[]): Promise<{ paths: string[]; leftOut: LeftOut[] }> {
  let known: Committed | undefined;
  const objection = async ({ path, isNew }: Dirty): Promise<string | undefined> => {
    if (path.endsWith("/")) return "it is a git repository of its own; remove its .git folder to have it committed";
    const file = join(gate.git.cwd, path);
    let found: Secret[] | "too large";
    try {
      const stats = lstatSync(file);
      if (!stats.isFile() || gate.allows(path) || (stats.size > LARGEST_NEW_FILE && !isNew)) return undefined;
      found = stats.size > LARGEST_NEW_FILE ? "too large" : secretsOf(path, readFileSync(file, "utf8"));
    } catch (error) {
      // Otherwise it was deleted, perhaps with its folder.
      return (error as NodeJS.ErrnoException).code === "EACCES" ? "it cannot be read" : undefined;
    }
    if (found.length === 0) return undefined;
    known ??= await committed(gate, dirty);
    return objectionAsStored(gate, path, found, known);
  };
  const paths: string[] = [];
  const leftOut: LeftOut[] = [];
  // Tracked paths go first, so that a file can give way to a folder of the same name.
  for (const file of dirty.toSorted((a, b) => Number(a.isNew) - Number(b.isNew))) {
    const { path } = file;
    const why = await objection(file);
    if (why) leftOut.push({ path, why, kind: "held" });
    else if (path.includes("\uFFFD")) leftOut.push({ path, why: "its name is not UTF-8" });
    else paths.push(path);
  }
  return { paths, leftOut };
}
