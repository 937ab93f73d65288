import { statSync } from "node:fs";
import { dirname } from "node:path";
import { isWithin } from "../files.ts";
import { accessTo, pinned, type Rule } from "./rules.ts";

/** The sandbox has its own of these, so what they show to pawl says nothing of what a confined program sees. */
export const REPLACED = ["/proc", "/dev"];

const APART = ["--die-with-parent", "--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"];
const ROOT = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];

export interface Confinement {
  /** As `inForce` returns them. */
  rules: readonly Rule[];
  openNetwork: boolean;
  /** Shown in place of a hidden file. Programs that would fail on an unreadable settings file accept an empty one. */
  emptyFile: string;
}

function mounts({ rules, emptyFile }: Confinement): string[] {
  const pins = pinned(rules).map((path): Rule => ({ path, access: "write" })); // A mount point cannot be renamed.
  const args: string[] = [];
  const sealed: string[] = [];
  for (const { path, access, standIn } of [...rules, ...pins].sort((a, b) => a.path.length - b.path.length)) {
    if (REPLACED.includes(path)) continue;
    if (access === "write") args.push(isWithin("/dev", path) ? "--dev-bind-try" : "--bind-try", standIn ?? path, path);
    else if (access === "read" && !standIn && accessTo(dirname(path), rules) === "read") continue;
    else if (access === "read") args.push("--ro-bind-try", standIn ?? path, path);
    else if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      args.push("--tmpfs", path);
      sealed.push("--remount-ro", path); // Last, because the mount points below it have yet to be made.
    } else args.push("--ro-bind", emptyFile, path);
  }
  return [...args, ...sealed];
}

/**
 * bubblewrap's arguments, up to the command. There is no --new-session: the program has no terminal to begin with,
 * and it must stay in the process group that pawl signals.
 */
export function bubblewrapArguments(confinement: Confinement, cwd: string): string[] {
  const network = confinement.openNetwork ? [] : ["--unshare-net"];
  return [...APART, ...network, ...ROOT, ...mounts(confinement), "--chdir", cwd];
}
