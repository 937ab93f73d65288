// The untracked files of a worktree that were there before the agent: who made each, and whether it has changed since.
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readText, writeWhole } from "../system/files.ts";

/** The `user`'s files are never committed: copies of ignored files, and an agent's local settings. */
export type Maker = "check" | "set-up" | "user";

interface Made {
  /** A `build` is what a check wrote under an ignore rule. An agent that lifts the rule means to commit it. */
  by: Maker | "build";
  /** Its date when it was last looked at. A folder has none. */
  at?: number;
  /** Of what a check wrote. */
  digest?: string;
  /** Two runs of the checks wrote different things. */
  varies?: boolean;
}

const LARGEST_COMPARED = 2 ** 20;
const REPORT =
  /\.(log|out|pid|tmp|tap|lcov|sarif|prof|db|sqlite3?)$|(^|\/)(\.?coverage|htmlcov|junit|(test-)?(results?|reports?))\b/;

export class Generated {
  readonly #root: string;
  readonly #file: string;
  readonly #made: Map<string, Made>;

  constructor(root: string, file: string) {
    this.#root = root;
    this.#file = file;
    this.#made = new Map(JSON.parse(readText(file) ?? "[]") as [string, Made][]);
  }

  /** The entry for the path, or else for a folder above it. */
  #find(path: string): Made | undefined {
    const folders = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
    return this.#made.get([path, ...folders].find((it) => this.#made.has(it)) ?? "");
  }

  #dateOf(path: string): number | undefined {
    const file = join(this.#root, path);
    return path.endsWith("/") || !existsSync(file) ? undefined : lstatSync(file).mtimeMs;
  }

  /** Only for text of a size that a person might have written. */
  #digestOf(path: string): string | undefined {
    const file = join(this.#root, path);
    const stats = existsSync(file) ? lstatSync(file) : undefined;
    const bytes = stats?.isFile() && stats.size <= LARGEST_COMPARED ? readFileSync(file) : undefined;
    return bytes && !bytes.includes(0) ? createHash("sha256").update(bytes).digest("hex") : undefined;
  }

  record(by: Made["by"], paths: readonly string[]): void {
    for (const path of paths) {
      const old = this.#made.get(path);
      const digest = by === "check" ? this.#digestOf(path) : undefined;
      const varies = old?.varies === true || (old?.by === "check" && old.digest !== digest);
      this.#made.set(path, { by, at: this.#dateOf(path), digest, varies });
    }
    if (paths.length > 0) writeWhole(this.#file, JSON.stringify([...this.#made]));
  }

  has(path: string): boolean {
    return this.#find(path) !== undefined;
  }

  makerOf(path: string): Maker | undefined {
    const by = this.#find(path)?.by;
    return by === "build" ? undefined : by;
  }

  /** Those that stay in the worktree, which the agent's git should not offer to add. */
  lasting(): string[] {
    return [...this.#made].filter(([, { by }]) => by === "set-up" || by === "user").map(([path]) => path);
  }

  isTouched(path: string): boolean {
    const at = this.#made.get(path)?.at;
    return at !== undefined && at !== this.#dateOf(path);
  }

  /** A check wrote `{}` to settings.json, and now it holds a port. A log differs each time, whoever runs the check. */
  isRewritten(path: string): boolean {
    const made = this.#made.get(path);
    if (made?.by !== "check" || made.varies || REPORT.test(path)) return false;
    const digest = this.#digestOf(path);
    return digest !== undefined && digest !== made.digest;
  }
}
