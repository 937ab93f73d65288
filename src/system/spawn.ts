// The only module that starts programs. Nothing that it starts outlives its call, or pawl, but for a detached run
// and the removal of a folder.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { execa, type Options } from "execa";
import type { Env, Openings, Sandbox } from "../core/agent.ts";
import { messageOf } from "../core/errors.ts";
import { newMark, OWNER, reap, signal } from "./marks.ts";
import { boundedLog, lines } from "./output.ts";
import { shipped } from "./package.ts";

export interface Launch {
  /** A shell line, or a program and its arguments. A program that is not found exits 127. */
  command: string | readonly string[];
  cwd: string;
  /** The whole environment. */
  env: Env;
  sandbox?: Sandbox;
  openings?: Openings;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** How it is first asked to stop; SIGTERM by default. SIGKILL follows after `graceMs`. */
  stopSignal?: NodeJS.Signals;
  graceMs?: number;
}

export interface Exit {
  /** Null when a signal ended it, or it never started. */
  code: number | null;
  stopped?: "timeout" | "aborted";
  ms: number;
}

export interface Running {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  stop(): void;
  /** Resolves when the program and all its descendants are gone. It never rejects. */
  exit: Promise<Exit>;
}

const GRACE_MS = 600;
/** Each program gets its own session, so that Ctrl-C at the terminal reaches pawl alone. */
const RAW = { detached: true, extendEnv: false, buffer: false, reject: false } as const satisfies Options;

let watched = false;
/** The process groups now running. macOS does not show the environment of its own programs, so those have no mark. */
const groups = new Set<number>();
let reportGroups = (): void => undefined;

/** A shell keeps the last list of groups that pawl sent it. If the pipe closes, pawl has died and the reaper takes over. */
function watchOverPawl(): void {
  if (watched) return;
  watched = true;
  const script = 'live=; while read -r line; do live=$line; done; exec "$0" "$1" "$2" $live';
  const watcher = execa("/bin/sh", ["-c", script, process.execPath, shipped("dist", "reaper.js"), OWNER], {
    ...RAW,
    cwd: "/",
    stdout: "ignore",
    stderr: "ignore",
  });
  watcher.unref();
  (watcher.stdin as Socket).unref();
  watcher.stdin.on("error", () => undefined);
  reportGroups = () => void watcher.stdin.write(`${[...groups].join(" ")}\n`);
  process.once("exit", () => {
    for (const group of groups) signal(-group, "SIGKILL");
    reap(OWNER);
    watcher.kill("SIGKILL");
  });
}

export async function within(ms: number, event: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([event, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}

/** Starts a program whose streams the caller reads and writes. Most callers want `run`. */
export function start(launch: Launch): Running {
  watchOverPawl();
  const { command, cwd, sandbox } = launch;
  const began = performance.now();
  const mark = newMark();
  const argv = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
  const args =
    typeof command === "string" && !sandbox
      ? [mark.prelude + command]
      : [`${mark.prelude}exec "$@"`, "sh", ...(sandbox?.wrap(argv, cwd, launch.openings) ?? argv)];
  const subprocess = execa("/bin/sh", ["-c", ...args], { ...RAW, cwd, env: { ...launch.env, PWD: cwd, ...mark.env } });
  const child: ChildProcess = subprocess as ChildProcess;
  const { stdin, stdout, stderr, pid } = subprocess;
  stdin.on("error", () => undefined); // A program need not read its input.
  if (pid !== undefined) groups.add(pid);
  reportGroups();

  let stopped: Exit["stopped"];
  let ended = false;
  const timers: NodeJS.Timeout[] = [];
  const stop = (why: Exit["stopped"] = "aborted"): void => {
    if (ended || stopped || pid === undefined) return;
    stopped = why;
    signal(-pid, launch.stopSignal ?? "SIGTERM");
    timers.push(setTimeout(() => signal(-pid, "SIGKILL"), launch.graceMs ?? GRACE_MS));
  };
  const abort = (): void => stop();
  if (launch.timeoutMs !== undefined) timers.push(setTimeout(() => stop("timeout"), launch.timeoutMs));
  launch.signal?.addEventListener("abort", abort);
  if (launch.signal?.aborted) abort();

  const closed = new Promise((resolve) => child.once("close", resolve));
  const exited = new Promise<number | null>((resolve) => child.once("exit", resolve));
  const exit = Promise.race([exited, subprocess.then(() => child.exitCode)]).then(async (code): Promise<Exit> => {
    ended = true;
    const ms = Math.round(performance.now() - began);
    timers.forEach(clearTimeout);
    launch.signal?.removeEventListener("abort", abort);
    if (pid === undefined) return { code: null, ms };
    await within(100, closed); // A filter such as `tee` may still be passing on the last lines.
    signal(-pid, "SIGKILL");
    groups.delete(pid);
    reportGroups();
    reap(mark.id, ms < 1000 ? pid : 1); // Process ids do not come full circle within a second.
    await within(1000, closed);
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    return { code, stopped, ms };
  });
  return { stdin, stdout, stderr, stop: abort, exit };
}

export interface Run extends Launch {
  input?: string;
  /** Where to keep both streams, bounded and with secrets masked. */
  log?: string;
  /** Sees every line as printed, secrets included. */
  onLine?: (line: string, stream: "stdout" | "stderr") => void;
}

/** Runs a program to its end. `output` is what the log holds: both streams, the first and last MiB, masked. */
export async function run(launch: Run): Promise<Exit & { output: string }> {
  const { onLine } = launch;
  const log = boundedLog(launch.log);
  const running = start(launch);
  let fault: unknown;
  const readers = (["stdout", "stderr"] as const).map((stream) => {
    const reader = onLine && lines((line) => onLine(line, stream));
    running[stream].on("data", (chunk: Buffer) => {
      try {
        log.write(chunk);
        reader?.write(chunk);
      } catch (error) {
        fault ??= error;
        running.stop();
      }
    });
    return reader;
  });
  running.stdin.end(launch.input);
  const exit = await running.exit;
  for (const reader of readers) reader?.end();
  const output = log.end();
  if (fault) throw fault;
  return { ...exit, output };
}

export interface Captured {
  /** Null when it could not start or was stopped. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

export interface Capture {
  cwd: string;
  env?: Env;
  input?: string | Buffer;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** It is stopped once it has printed more bytes than this. */
  limit?: number;
}

/**
 * Runs a short, trusted program such as git, and returns all that it printed, unmasked.
 * A run makes dozens of these calls, and through execa each would cost more than the program does.
 */
export async function capture([file, ...args]: readonly [string, ...string[]], options: Capture): Promise<Captured> {
  watchOverPawl();
  const { cwd, input, timeoutMs, signal: abort, limit = 2 ** 30 } = options;
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  const timers: NodeJS.Timeout[] = [];
  let isStopped = false;
  let child: ChildProcess | undefined;
  const stop = (): void => {
    if (isStopped) return;
    isStopped = true;
    child?.kill("SIGTERM");
    timers.push(setTimeout(() => child?.kill("SIGKILL"), GRACE_MS));
  };
  try {
    abort?.throwIfAborted();
    const env = { ...(options.env ?? process.env), ...newMark().env };
    child = spawn(file, args, { cwd, env, detached: true, stdio: [input === undefined ? "ignore" : "pipe"] });
    if (timeoutMs !== undefined) timers.push(setTimeout(stop, timeoutMs));
    abort?.addEventListener("abort", stop);
    let printed = 0;
    child.stdout?.on("data", (chunk: Buffer) => {
      printed += chunk.length;
      if (printed > limit) stop();
      else stdout.push(chunk);
    });
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    child.stdin?.on("error", () => undefined).end(input); // A program need not read its input.
    const [code] = (await once(child, "close")) as [number | null];
    return { code: isStopped ? null : code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
  } catch (error) {
    return { code: null, stdout: Buffer.alloc(0), stderr: messageOf(error) };
  } finally {
    timers.forEach(clearTimeout);
    abort?.removeEventListener("abort", stop);
  }
}

/** `capture` for callers that cannot wait, such as a stack that asks a tool for its version. */
export function captureNow(
  [file, ...args]: readonly [string, ...string[]],
  { cwd, env = process.env, timeoutMs }: Pick<Capture, "cwd" | "env" | "timeoutMs">,
): Captured {
  watchOverPawl();
  const { status, stdout, stderr, error } = spawnSync(file, args, {
    cwd,
    env: { ...env, ...newMark().env },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: timeoutMs,
    killSignal: "SIGKILL",
    maxBuffer: 2 ** 30,
  });
  if (error) return { code: null, stdout: Buffer.alloc(0), stderr: messageOf(error) };
  return { code: status, stdout, stderr: stderr.toString() };
}

/** Starts a short, trusted program that may go on after pawl has exited. It resolves when that ends, and never rejects. */
export async function startAndLeave([file, ...args]: readonly [string, ...string[]]): Promise<void> {
  const left = execa(file, args, {
    ...RAW,
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: "ignore",
    cleanup: false,
  });
  left.unref();
  await left;
}

/**
 * Starts a Node program that outlives pawl and its terminal, and passes its output on until it sends a message.
 * Returns that message, or the exit status if it ends first.
 */
export async function startApart([file, ...args]: readonly [string, ...string[]], env: Env): Promise<string | number> {
  const apart = execa(file, args, {
    ...RAW,
    env: { ...process.env, ...env },
    stdin: "ignore",
    ipc: true,
    cleanup: false,
  });
  apart.stdout.on("data", (chunk: Buffer) => process.stdout.write(chunk));
  apart.stderr.on("data", (chunk: Buffer) => process.stderr.write(chunk));
  const message = await apart.getOneMessage().catch(() => undefined);
  if (typeof message !== "string") return (await apart).exitCode ?? 1;
  for (const stream of [apart.stdout, apart.stderr]) stream.destroy();
  apart.unref();
  return message;
}
