// The one way that tests start pawl, the SDK or an agent CLI: an emptied environment, a scratch HOME, a dummy key,
// a loopback base URL, and a PATH of ordinary tools that holds no agent but those that a test installs.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onPath } from "../../src/system/files.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.js");
export const DUMMY_KEY = "dummy-key-0123456789";

const TOOLS =
  `awk basename bash cat chmod cmp cp cut date dd diff dirname env expr false find git grep gzip head id kill ln
  ls make mkdir mkfifo mktemp mv nohup npm npx printf ps pwd readlink realpath rm rmdir sed seq setsid sh sleep sort stat
  tail tar tee test touch tr true uname uniq wc which xargs yes`.split(/\s+/);
const TOOL_PATHS = TOOLS.map((name) => [name, onPath(name)] as const);

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
  /** stdout, parsed. */
  readonly json: any;
}

export type World = ReturnType<typeof createWorld>;

/** A scratch machine whose repository has `files` committed. Tests use `world` from ./test-world.ts, which cleans up. */
export function createWorld(files: Record<string, string> = {}, { commit = true } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pawl-test-")));
  const [home, bin, tmp, repo] = ["home", "bin", "tmp", "my repo"].map((name) => join(base, name));
  for (const folder of [home, bin, tmp, repo]) fs.mkdirSync(folder);
  const env: Record<string, string> = {
    PATH: bin,
    HOME: home,
    TMPDIR: tmp,
    GIT_CONFIG_NOSYSTEM: "1",
    ANTHROPIC_API_KEY: DUMMY_KEY,
    ANTHROPIC_BASE_URL: "http://127.0.0.1:9",
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  };
  const children = new Set<ReturnType<typeof spawn>>();

  const w = {
    base,
    home,
    bin,
    repo,
    /** Change it to change what later commands get. */
    env,

    /** Puts a program on this world's PATH. Returns false when the machine lacks it. */
    link(name: string, path = onPath(name)) {
      if (path && !fs.existsSync(join(bin, name))) fs.symlinkSync(path, join(bin, name));
      return path !== undefined;
    },

    /** Paths are relative to the repository. Text that starts with `#!` is made executable. */
    write(entries: Record<string, string>) {
      for (const [name, text] of Object.entries(entries)) {
        const path = join(repo, name);
        fs.mkdirSync(dirname(path), { recursive: true });
        fs.writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
      }
    },

    read: (name: string) => fs.readFileSync(join(repo, name), "utf8"),
    exists: (name: string) => fs.existsSync(join(repo, name)),

    git(...args: string[]) {
      const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
      return execFileSync("git", [...identity, ...args], { cwd: repo, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
    },

    commit(entries: Record<string, string> = {}, message = "Change files") {
      w.write(entries);
      w.git("add", "-A");
      w.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", message);
    },

    /** Starts any program here. */
    spawn([program, ...args]: string[], options: { cwd?: string; env?: Record<string, string> } = {}) {
      const child = spawn(program, args, {
        cwd: options.cwd ?? repo,
        env: { ...env, ...options.env },
        stdio: ["ignore", "pipe", "pipe"],
      });
      children.add(child);
      const seen = { stdout: "", stderr: "" };
      child.stdout.setEncoding("utf8").on("data", (text) => (seen.stdout += text));
      child.stderr.setEncoding("utf8").on("data", (text) => (seen.stderr += text));
      const done = new Promise<Finished>((resolve, reject) => {
        child.once("error", reject).once("close", (code) => {
          children.delete(child);
          const finished = { code, ...seen };
          resolve(Object.defineProperty(finished, "json", { get: () => JSON.parse(seen.stdout) }) as Finished);
        });
      });
      return { child, seen, done };
    },

    /** Starts the built command. */
    start: (...args: string[]) => w.spawn([process.execPath, CLI, ...args]),
    /** Runs the built command to its end. */
    pawl: (...args: string[]) => w.start(...args).done,

    remove() {
      for (const child of children) child.kill("SIGKILL");
      const removeAll = () => fs.rmSync(base, { recursive: true, force: true, maxRetries: 10 });
      try {
        removeAll();
      } catch {
        spawnSync("chmod", ["-Rf", "u+rwX", base]); // Some tools leave folders read-only.
        removeAll();
      }
    },
  };

  w.link("node", process.execPath);
  for (const [name, path] of TOOL_PATHS) w.link(name, path);
  w.git("init", "-q", "-b", "main");
  if (commit) w.commit(files, "Start");
  else w.write(files);
  return w;
}

/** Waits for a condition that another process brings about. */
export async function until<T>(condition: () => T | Promise<T>, what = "the condition"): Promise<NonNullable<T>> {
  for (const end = Date.now() + 90_000; Date.now() < end; await new Promise((resolve) => setTimeout(resolve, 25))) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Whether a process runs. One that waits only to be collected by its parent does not. */
export function alive(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
