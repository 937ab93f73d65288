import { randomUUID } from "node:crypto";
import type { Env } from "../core/agent.ts";
import { Broken } from "../core/errors.ts";
import { type Captured, capture, start } from "../system/spawn.ts";
import { Batch } from "./batch.ts";
import { bytesOf } from "./names.ts";

/** Set when pawl is started from a git hook or alias, they would aim every git command at the user's index. */
const LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;

/** Nothing of the user's configuration may run a hook, or let a changed file pass for an unchanged one. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.quotePath=false",
  "core.safecrlf=false",
  "gc.auto=0",
];

/** Marks the end of an answer. No file holds it. */
export const END = `pawl ${randomUUID()} end`;

export interface GitOptions {
  input?: string | Buffer;
  env?: Env;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export function withoutGitLocation(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATION.test(name)));
}

/** Runs git in one place. */
export class Git {
  readonly cwd: string;
  readonly #env: Env;
  readonly #settings: string[];
  readonly #batches = new Map<string, Batch>();

  constructor(cwd: string, env: Env = {}, settings: string[] = []) {
    this.cwd = cwd;
    this.#env = { ...withoutGitLocation(process.env), GIT_TERMINAL_PROMPT: "0", LC_ALL: "C", ...env };
    this.#settings = [...SETTINGS, ...settings].flatMap((setting) => ["-c", setting]);
  }

  /** For commands whose exit status is an answer. */
  try(args: readonly string[], options: GitOptions = {}): Promise<Captured> {
    const env = { ...this.#env, ...options.env };
    return capture(["git", ...this.#settings, ...args], { ...options, cwd: this.cwd, env });
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const { code, stdout, stderr } = await this.try(args, options);
    options?.signal?.throwIfAborted();
    if (code !== 0) throw new Broken(`git ${args[0]} failed: ${stderr.trim()}`);
    return stdout;
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** The one running instance of a command that reads requests from its input. */
  batch(line: string): Batch {
    const command = ["git", ...this.#settings, ...line.split(" ")];
    const batch =
      this.#batches.get(line) ??
      new Batch(line.replace(/ .*/, ""), () => start({ command, cwd: this.cwd, env: this.#env }));
    this.#batches.set(line, batch);
    return batch;
  }

  /** The entries that a command prints with `-z`. */
  async list(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split("\0").slice(0, -1);
  }
}

export function nulSeparated(items: readonly string[]): Buffer {
  return Buffer.concat(items.map((item) => bytesOf(`${item}\0`)));
}
