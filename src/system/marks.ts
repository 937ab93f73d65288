// Every process that pawl starts carries a mark that its descendants inherit, so pawl can end exactly those.
// The mark travels in the environment. On Linux it also travels in the resident-set limit, which the kernel
// does not enforce and which survives `setsid` and `env -i`.
import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

const LINUX = process.platform === "linux";
const OWNER_DIGITS = 9;
const MARK = /^\d{15}$/;

/** The start of every mark that this pawl process hands out. */
export const OWNER = String(randomInt(10 ** (OWNER_DIGITS - 1), 8 * 10 ** (OWNER_DIGITS - 1)));
let serial = 0;

export interface Mark {
  id: string;
  env: { PAWL_MARKS: string };
  /** To go before a shell line. */
  prelude: string;
}

export function newMark(): Mark {
  const id = OWNER + String(serial++ % 1e6).padStart(6, "0");
  return {
    id,
    env: { PAWL_MARKS: `${process.env.PAWL_MARKS ?? ""} ${id}`.trim() },
    prelude: LINUX ? `ulimit -S -m ${id} 2>/dev/null; ` : "",
  };
}

function procFile(pid: number | "self", name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return ""; // It has ended, or belongs to another user.
  }
}

function marksIn(environment: string): string[] {
  return /PAWL_MARKS=([\d ]+)/.exec(environment)?.[1]?.trim().split(" ") ?? [];
}

function marksOf(pid: number | "self"): string[] {
  const bytes = /^Max resident set +(\d+)/m.exec(procFile(pid, "limits"))?.[1];
  const limit = String(BigInt(bytes ?? 0) / 1024n);
  return [...marksIn(procFile(pid, "environ")), limit].filter((mark) => MARK.test(mark));
}

/** The pawl processes that this one descends from. */
export function ancestors(): string[] {
  const marks = [...(process.env.PAWL_MARKS?.split(" ") ?? []), ...marksOf("self")];
  return marks.map((mark) => mark.slice(0, OWNER_DIGITS));
}

function marked(prefix: string, firstPid: number): number[] {
  const matches = (marks: string[]): boolean => marks.some((mark) => mark.startsWith(prefix));
  if (!LINUX) {
    const lines = execFileSync("/bin/ps", ["-axEww", "-o", "pid=,command="], {
      encoding: "latin1",
      maxBuffer: 2 ** 28,
    });
    return lines.split("\n").flatMap((line) => (matches(marksIn(line)) ? [Number.parseInt(line)] : []));
  }
  const newest = Number(readFileSync("/proc/loadavg", "utf8").split(" ").at(-1));
  if (newest === firstPid) return [];
  const wrapped = newest < firstPid;
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid >= (wrapped ? 1 : firstPid) && matches(marksOf(pid)));
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}

/** Signals every process whose mark starts with `prefix`, and those that they start meanwhile. */
function signalAll(name: NodeJS.Signals, prefix: string, firstPid = 1): void {
  if (prefix.length < OWNER_DIGITS) return;
  const ended = new Set([process.pid]);
  for (;;) {
    const found = marked(prefix, firstPid).filter((pid) => !ended.has(pid));
    if (found.length === 0) return;
    for (const pid of found) {
      signal(pid, name);
      ended.add(pid);
    }
  }
}

/** Kills every process whose mark starts with `prefix`. Pass `firstPid` when all came after that process. */
export function reap(prefix: string, firstPid = 1): void {
  signalAll("SIGKILL", prefix, firstPid);
}

/** Suspends pawl together with all that it has started. It returns once pawl is continued, and so are they. */
export function suspend(): void {
  signalAll("SIGSTOP", OWNER);
  process.kill(process.pid, "SIGSTOP");
  signalAll("SIGCONT", OWNER);
}
