// Where a replay happens: a copy of the history, and an emptied environment. One scratch HOME serves every commit,
// so the caches that npm, pip, Go and Cargo keep there are shared.
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createWorld, type Finished } from "../../test/support/world.ts";

export interface Commit {
  id: string;
  parent: string;
  subject: string;
}

const RESERVED = ["PATH", "HOME", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"];

export class Scratch {
  readonly #world = createWorld();
  readonly #cli: string;
  /** A bare copy of the repository. Clones are made from it, because git touches the objects that a clone borrows. */
  readonly history = join(this.#world.base, "history.git");

  constructor(cli: string) {
    this.#cli = cli;
    delete this.#world.env.npm_config_offline;
  }

  addTool(name: string): void {
    if (!this.#world.link(name)) throw new Error(`--tool ${name}: no such program is on your PATH.`);
  }

  /** `entry` is `NAME=VALUE`, or `NAME` for the value that this process has. */
  addVariable(entry: string): void {
    const [name = "", ...rest] = entry.split("=");
    const value = rest.length > 0 ? rest.join("=") : process.env[name];
    if (RESERVED.includes(name)) throw new Error(`--env ${name}: the benchmark sets it. For programs, use --tool.`);
    if (value === undefined) throw new Error(`--env ${name}: it is not set. Write ${name}=VALUE.`);
    this.#world.env[name] = value;
  }

  async confirmBuild(): Promise<void> {
    const { code, stderr } = await this.pawl(this.#world.base, "--version");
    if (code !== 0) throw new Error(`${this.#cli} does not start. Build it with \`npm run build\`.\n${stderr}`);
  }

  copyHistory(path: string): void {
    this.#world.git("clone", "--quiet", "--bare", "--no-hardlinks", path, this.history);
  }

  /** The last `count` first-parent commits up to `until`, oldest first. A root commit has no parent to start from. */
  commits(until: string, count: number): Commit[] {
    const range = ["--first-parent", "--min-parents=1", "--reverse", `--max-count=${count}`, until, "--"];
    const lines = this.git(this.history, "log", "--format=%H%x09%P%x09%s", ...range).split("\n");
    return lines.filter(Boolean).map((line) => {
      const [id = "", parents = "", ...subject] = line.split("\t");
      const [parent = ""] = parents.split(" ");
      return { id, parent, subject: subject.join(" ") };
    });
  }

  /** Gives `use` an empty folder, and removes it afterwards. */
  async inFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
    const folder = mkdtempSync(join(this.#world.base, "commit-"));
    try {
      return await use(folder);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  /** Makes a clone in `folder` with `revision` checked out and no remote, and returns its path. */
  checkOut(folder: string, revision: string): string {
    const repo = join(folder, "repo");
    this.git(folder, "clone", "--quiet", "--no-checkout", this.history, repo);
    this.git(repo, "remote", "remove", "origin");
    this.git(repo, "checkout", "--quiet", "-B", "replay", revision);
    return repo;
  }

  /** Copies a folder out of the scratch space, in place of whatever an earlier benchmark kept at `target`. */
  keep(folder: string, target: string): void {
    rmSync(target, { recursive: true, force: true });
    mkdirSync(target, { recursive: true });
    cpSync(folder, target, { recursive: true, verbatimSymlinks: true });
  }

  git(cwd: string, ...args: string[]): string {
    return this.#world.git("-C", cwd, ...args);
  }

  pawl(cwd: string, ...args: string[]): Promise<Finished> {
    return this.#world.spawn([process.execPath, this.#cli, ...args], { cwd }).done;
  }

  shell(cwd: string, line: string): Promise<Finished> {
    return this.#world.spawn(["sh", "-c", line], { cwd, env: { CI: "true" } }).done;
  }

  remove(): void {
    this.#world.remove();
  }
}
