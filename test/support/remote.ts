// A bare repository as the remote, and fresh shallow clones of it as other machines.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { CLI, type World } from "./world.ts";

export function remoteOf(w: World) {
  const path = join(w.base, "remote.git");
  w.git("clone", "-q", "--bare", ".", path);
  w.git("remote", "add", "origin", path);
  const git = (...args: string[]) => w.git("-C", path, ...args);
  return {
    path,
    git,
    refs: () => git("for-each-ref", "--format=%(refname)").split("\n"),
    /** The journal of a run as the remote has it; empty before the first push. */
    events(run = "r"): any[] {
      if (!git("for-each-ref", `refs/pawl/${run}/state`)) return [];
      const lines = git("show", `refs/pawl/${run}/state:journal.jsonl`).split("\n");
      return lines.map((line) => JSON.parse(line));
    },
    /** As CI makes it: one commit deep, detached, with no identity. */
    clone(branch = "main") {
      const cwd = mkdtempSync(join(w.base, "machine-"));
      w.git("clone", "-q", "--depth=1", `--branch=${branch}`, `file://${path}`, cwd);
      w.git("-C", cwd, "checkout", "-q", "--detach");
      const env: Record<string, string> = {};
      const start = (...args: string[]) => w.spawn([process.execPath, CLI, ...args], { cwd, env });
      return {
        cwd,
        env,
        start,
        pawl: (...args: string[]) => start(...args).done,
        git: (...args: string[]) => w.git("-C", cwd, ...args),
      };
    },
  };
}
