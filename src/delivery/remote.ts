// Programs that cross the network. None prompts, and none outlasts its time, whatever it has started.
import { Broken, Refusal } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { withoutGitLocation } from "../git/git.ts";
import { lfsUpload } from "../git/lfs.ts";
import type { Repository } from "../git/repository.ts";
import { type Run, run } from "../system/spawn.ts";

const TIME_LIMIT_MS = 30_000;
/** For a transfer that may carry a repository's history. */
export const PATIENT = { timeoutMs: 600_000 };

const UNATTENDED = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GLAB_CHECK_UPDATE: "false",
  NO_COLOR: "1",
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
};

export type Call = Pick<Run, "input" | "signal" | "timeoutMs">;

/** The other side gave no answer, so asking again at once would only double the wait. */
export class Silence extends Broken {}

/** Returns the lines of stdout. `what` begins the message of a failure. */
export async function call(repo: Repository, what: string, command: string[], options?: Call): Promise<string[]> {
  const lines: string[] = [];
  const { code, stopped, output } = await run({
    timeoutMs: TIME_LIMIT_MS,
    ...options,
    command,
    cwd: repo.root,
    env: { ...withoutGitLocation(process.env), ...UNATTENDED },
    onLine: (line, stream) => stream === "stdout" && lines.push(line),
  });
  if (stopped) throw new Silence(`${what}: it gave no answer in time.`);
  if (code !== 0) throw new Broken(`${what}: ${oneLine(output, 400)}`);
  return lines;
}

export const remoteName = async (repo: Repository): Promise<string> =>
  (await repo.config("remote.pushdefault")) ?? "origin";

export class Remote {
  readonly repo: Repository;
  readonly name: string;

  private constructor(repo: Repository, name: string) {
    this.repo = repo;
    this.name = name;
  }

  static async open(repo: Repository): Promise<Remote> {
    const name = await remoteName(repo);
    if (await repo.config(`remote.${name}.url`)) return new Remote(repo, name);
    throw new Refusal(`--push needs a remote named ${name}. Add it: git remote add ${name} URL`);
  }

  #git(verb: string, flags: string[], refs: string[], options?: Call): Promise<string[]> {
    const settings = ["core.hooksPath=/dev/null", `remote.${this.name}.mirror=false`].flatMap((it) => ["-c", it]);
    const command = ["git", ...settings, verb, ...flags, "--", this.name, ...refs];
    return call(this.repo, `git ${verb} ${this.name} failed`, command, options);
  }

  /** Ref names and what they point at there. */
  async refs(patterns: string[], options?: Call): Promise<Map<string, string>> {
    const lines = await this.#git("ls-remote", ["--refs"], patterns, options);
    return new Map(lines.map((line) => line.split("\t").reverse() as [string, string]));
  }

  /** Brings the objects, and moves no ref. */
  async fetch(refs: string[]): Promise<void> {
    const only = ["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"];
    await this.#git("fetch", ["--quiet", "--refmap=", "--stdin", ...only], [], { ...PATIENT, input: refs.join("\n") });
  }

  /** Sets all of the refs, or deletes those set to "", or does nothing if one is not as it was `seen`. */
  async push(wanted: Map<string, string>, seen: Map<string, string>, options?: Call): Promise<void> {
    const updates = [...wanted].filter(([ref, oid]) => (seen.get(ref) ?? "") !== oid);
    if (updates.length === 0) return;
    const commits = updates.flatMap(([ref, oid]) => (oid && !ref.endsWith("/state") ? oid : []));
    const upload = await lfsUpload(this.repo, this.name, commits);
    if (upload) await call(this.repo, `git lfs push ${this.name} failed`, upload, { ...options, ...PATIENT });
    const leases = updates.map(([ref]) => `--force-with-lease=${ref}:${seen.get(ref) ?? ""}`);
    const only = ["--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    const refspecs = updates.map(([ref, oid]) => `${oid}:${ref}`);
    await this.#git("push", ["--quiet", "--atomic", ...only, ...leases], refspecs, options);
    for (const [ref, oid] of updates) seen.set(ref, oid);
  }
}
