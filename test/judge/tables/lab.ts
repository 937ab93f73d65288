// A lab in which Maps stand in for trees, and the checks run in this process.
import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { CheckEvidence, Failure } from "../../../src/core/evidence.ts";
import type { Check } from "../../../src/core/settings.ts";
import { keyOf, type TestId } from "../../../src/core/test-id.ts";
import type { Lab, Piece, Tree, Where } from "../../../src/judge/lab.ts";

export type Texts = Record<string, string>;
type Checkout = ReadonlyMap<string, string>;
type Results = Pick<CheckEvidence, "passed" | "skipped" | "failures">;

const hash = (text: string) => createHash("sha1").update(text).digest("hex");
const manifestOf = (files: Checkout) => JSON.parse(files.get("package.json") ?? "{}");

const assert = {
  equal(actual: unknown, expected: unknown) {
    if (actual !== expected) throw new Error(`${String(actual)} is not ${String(expected)}`);
  },
  ok(value: unknown) {
    if (!value) throw new Error(`${String(value)} is not truthy`);
  },
};

/** Loads a CommonJS file. A dependency exports its name, and TypeScript loads only with `--ts`. */
function load(files: Checkout, path: string, flags: string[], test: unknown): unknown {
  if (path.endsWith(".ts") && !flags.includes("--ts")) throw new Error(`Unknown extension: ${path}`);
  const require = (name: string) => {
    if (name in (manifestOf(files).dependencies ?? {})) return name;
    const target = posix.join(posix.dirname(path), name);
    const found = [target, `${target}.js`, `${target}.ts`].find((it) => files.has(it));
    if (!found) throw new Error(`Cannot find ${name}`);
    return found.endsWith(".txt") ? files.get(found) : load(files, found, flags, test);
  };
  const exports = {};
  // oxlint-disable-next-line no-implied-eval -- the texts are the tables' own
  new Function("exports", "require", "test", "assert", files.get(path) ?? "")(exports, require, test, assert);
  return exports;
}

/** `run PART [FLAGS]` runs the files whose paths hold that part. */
function runTests(files: Checkout, [part, ...flags]: string[]): Results {
  const results: Results = { passed: [], skipped: [], failures: [] };
  const fail = (kind: "test" | "load", test: TestId, error: unknown) =>
    results.failures.push({ id: keyOf(test), kind, test, file: test.file, message: (error as Error).message });
  for (const file of [...files.keys()].filter((path) => path.includes(part))) {
    const test = (title: string, body: () => void) => {
      try {
        body();
        results.passed.push({ file, path: [title] });
      } catch (error) {
        fail("test", { file, path: [title] }, error);
      }
    };
    test.skip = (title: string) => results.skipped.push({ file, path: [title] });
    try {
      load(files, file, flags, test);
    } catch (error) {
      fail("load", { file, path: [] }, error);
    }
  }
  return results;
}

/** `forbid WORD FOLDER` objects to each line there that holds the word, unless it is suppressed or cast. */
function forbid(files: Checkout, [word, folder]: string[]): Results {
  const failures = [...files]
    .filter(([file]) => file.startsWith(folder))
    .flatMap(([file, text]) =>
      text.split("\n").flatMap((line, index): Failure[] => {
        if (!line.includes(word) || /eslint-disable-line|as any/.test(line)) return [];
        const message = `no-${word}: ${line}`;
        return [{ id: `${file} ${message}`, kind: "finding", rule: `no-${word}`, message, file, line: index + 1 }];
      }),
    );
  return { passed: [], skipped: [], failures };
}

/** A check runs the script of its name in package.json. Any script but `run` and `forbid` passes. */
function runCheck(files: Checkout, { name }: Check): CheckEvidence {
  const [program, ...words] = manifestOf(files).scripts[name].split(" ");
  const tool = { run: runTests, forbid }[program as string];
  const results = tool?.(files, words) ?? { passed: [], skipped: [], failures: [] };
  const failed = results.failures.length > 0;
  return { name, status: failed ? "failed" : "passed", exitCode: Number(failed), ms: 0, ...results };
}

export class MapLab implements Lab {
  /** Each time that a check ran. As in a real lab, none runs twice on one tree in one kind of place. */
  runs: { check: string; tree: Tree; where: Where }[] = [];
  /** Files that are in the workspace, and in no tree. */
  ignored: Texts = {};
  readonly #blobs = new Map<string, string>();
  readonly #trees = new Map<Tree, Map<string, string>>();
  readonly #evidence = new Map<string, CheckEvidence>();

  #blob(text: string) {
    const oid = hash(text);
    this.#blobs.set(oid, text);
    return oid;
  }

  #store(oids: Iterable<[string, string]>): Tree {
    const sorted = [...oids].sort(([a], [b]) => (a < b ? -1 : 1));
    const tree = hash(sorted.join("\n"));
    this.#trees.set(tree, new Map(sorted));
    return tree;
  }

  #oids(tree: Tree) {
    const oids = this.#trees.get(tree);
    if (!oids) throw new Error(`There is no tree ${tree}`);
    return oids;
  }

  treeOf(texts: Texts): Tree {
    return this.#store(Object.entries(texts).map(([path, text]) => [path, this.#blob(text)]));
  }

  textsOf(tree: Tree): Texts {
    return Object.fromEntries([...this.#oids(tree)].map(([path, oid]) => [path, this.#blobs.get(oid) ?? ""]));
  }

  evidenceOf(tree: Tree, checks: readonly Check[], where: Where): CheckEvidence[] {
    const isFresh = where === "fresh";
    return checks.map((check) => {
      const key = `${tree} ${check.name} ${isFresh}`;
      const known = this.#evidence.get(key);
      if (known) return known;
      const evidence = runCheck(
        new Map(Object.entries({ ...this.textsOf(tree), ...(!isFresh && this.ignored) })),
        check,
      );
      this.runs.push({ check: check.name, tree, where });
      this.#evidence.set(key, evidence);
      return evidence;
    });
  }

  measure: Lab["measure"] = async (...asked) => ({ kind: "measured", evidence: this.evidenceOf(...asked) });

  unchained = () => undefined;

  files: Lab["files"] = async (tree) => [...this.#oids(tree).keys()];

  search: Lab["search"] = async (tree, words) =>
    Object.entries(this.textsOf(tree)).flatMap(([path, text]) => (words.some((it) => text.includes(it)) ? path : []));

  read: Lab["read"] = async (tree, paths) => paths.map((path) => this.#blobs.get(this.#oids(tree).get(path) ?? ""));

  changes: Lab["changes"] = async (from, to) => {
    const [old, now] = [this.#oids(from), this.#oids(to)];
    const entry = (oid?: string) => (oid ? { mode: "100644", oid } : undefined);
    return [...new Set([...old.keys(), ...now.keys()])]
      .filter((path) => old.get(path) !== now.get(path))
      .sort()
      .map((path) => ({ path, before: entry(old.get(path)), after: entry(now.get(path)) }));
  };

  texts: Lab["texts"] = async (changes) =>
    changes.map((it) => ({
      ...it,
      old: this.#blobs.get(it.before?.oid ?? ""),
      now: this.#blobs.get(it.after?.oid ?? ""),
    }));

  overlay = async (tree: Tree, pieces: readonly Piece[]) => {
    const oids = new Map(this.#oids(tree));
    for (const piece of pieces) {
      const oid = "text" in piece ? this.#blob(piece.text) : piece.entry?.oid;
      if (oid) oids.set(piece.path, oid);
      else oids.delete(piece.path);
    }
    return this.#store(oids);
  };
}
