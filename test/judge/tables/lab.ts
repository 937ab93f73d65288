// A lab in which Maps stand in for trees, and the checks run in this process.
import { createHash } from "node:crypto";
import type { CheckEvidence } from "../../../src/core/evidence.ts";
import type { Check } from "../../../src/core/settings.ts";
import type { Lab, Piece, Tree, Where } from "../../../src/judge/lab.ts";
import { runCheck } from "./tools.ts";

export type Texts = Record<string, string>;

const hash = (text: string) => createHash("sha1").update(text).digest("hex");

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
