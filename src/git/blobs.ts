// Reading many files of the repository with one command.
import { LRUCache } from "lru-cache";
import type { Git } from "./git.ts";

const NEWLINE = 10;
const AT_FIRST_TRY = 2 ** 24;

const requestFor = (names: readonly string[]): string =>
  names.map((name) => `${name.replaceAll("\n", " ")}\n`).join("");

/** An id, or a path below one. What such a name stands for never changes. */
const BY_ID = /^[\da-f]{40,64}(:|$)/;
const REMEMBERED = { max: 200, maxSize: 2 ** 21 };

/** Reads blobs, and remembers the last few: the steps that judge an attempt each read what it changed. */
export class Blobs {
  readonly #git: Git;
  readonly #recent = new LRUCache<string, string>({ ...REMEMBERED, sizeCalculation: (text) => text.length + 1 });

  constructor(git: Git) {
    this.#git = git;
  }

  /** The text of each name that is a blob of at most `largest` bytes. */
  async read(names: readonly string[], largest: number): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const name of names) {
      const text = this.#recent.get(name);
      if (text !== undefined && Buffer.byteLength(text) <= largest) texts.set(name, text);
    }
    const unknown = names.filter((name) => !texts.has(name));
    for (const [name, text] of await askGit(this.#git, unknown, largest)) {
      texts.set(name, text);
      if (BY_ID.test(name)) this.#recent.set(name, text);
    }
    return texts;
  }
}

async function askGit(git: Git, names: readonly string[], largest: number): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const input = requestFor(names);
  // Mostly all of them together are under the limit, and then nobody needs to ask for their sizes.
  const all = await git.try(["cat-file", "--batch"], { input, limit: Math.min(largest, AT_FIRST_TRY) });
  if (all.code === 0) return textsIn(all.stdout, names);
  const sizes = (await git.text(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n");
  const small = names.filter((_, index) => Number(sizes[index]) <= largest);
  return textsIn(await git.bytes(["cat-file", "--batch"], { input: requestFor(small) }), small);
}

function textsIn(output: Buffer, names: readonly string[]): Map<string, string> {
  const texts = new Map<string, string>();
  let at = 0;
  // Each answer is the line "ID TYPE SIZE" with the content and a newline after it, or else the line "NAME missing".
  for (const name of names) {
    const start = output.indexOf(NEWLINE, at) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n/.exec(output.toString("utf8", at, start)) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    if (type === "blob") texts.set(name, output.toString("utf8", start, at - 1));
  }
  return texts;
}
