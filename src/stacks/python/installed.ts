// What is installed on the user's machine: virtual environments, and the Python on PATH.
import { basename, join, resolve } from "node:path";
import type { Env } from "../../core/agent.ts";
import { onPath } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";
import { captureNow } from "../../system/spawn.ts";
import { textIn } from "../common/documents.ts";
import { upTo } from "../common/folders.ts";
import { PATIENCE_MS } from "../common/practice.ts";
import type { Checkout } from "../stack.ts";
import { packageName } from "./declared.ts";

export const isVenv = (folder: string): boolean => isFile(join(folder, "pyvenv.cfg"));

export const venvIn = (folder: string): string | undefined =>
  [".venv", "venv", "env"].map((name) => join(folder, name)).find(isVenv);

/** A subfolder's own virtual environment, else the active one, else the nearest. */
export function venvOf({ root, dir }: Checkout, env: Env = process.env): string | undefined {
  const active = env.VIRTUAL_ENV && isVenv(env.VIRTUAL_ENV) ? env.VIRTUAL_ENV : undefined;
  return (dir === root ? undefined : venvIn(dir)) ?? active ?? upTo(root, dir).map(venvIn).find(Boolean);
}

export const sitesOf = (venv: string): string[] => glob(venv, "lib/*/site-packages");

/** The file by which a workspace's layer sees the packages of the environment that it borrows. */
export const BORROWED = "borrowed.pth";

/** The environment's own folders of packages, and those that it sees. */
export function sitesSeenBy(venv: string): string[] {
  const own = sitesOf(venv);
  const borrowed = own.flatMap((site) => {
    const paths = textIn(site, BORROWED).match(/(?<=").*(?=")/g) ?? [];
    return paths.map((path) => resolve(site, path));
  });
  const config = textIn(venv, "pyvenv.cfg");
  const [, home] = /^home *= *(.+)/m.exec(config) ?? [];
  const seesSystem = /^include-system-site-packages *= *true/m.test(config);
  return [...own, ...borrowed, ...((seesSystem && pythonOnPath({ PATH: home })?.sites) || [])];
}

/** Unlike `answerOf`, it is asked in the current folder, by which pyenv and its like choose a version. */
function printedBy(program: string, args: string[], env?: Env): string {
  const path = onPath(program, env);
  if (!path) return "";
  const { stdout } = captureNow([path, ...args], { cwd: process.cwd(), timeoutMs: PATIENCE_MS });
  return stdout.toString().trimEnd();
}

export interface Interpreter {
  executable: string;
  /** The folders that hold its packages. */
  sites: string[];
  /** The folder that holds their commands. */
  scripts: string;
}

// The current folder leaves the path first, so that no file of the project is imported.
const DESCRIBE = `import sys
sys.path[:] = filter(None, sys.path)
import os, site, sysconfig
own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(sys.executable, sysconfig.get_path("scripts"), *filter(os.path.isdir, own + site.getsitepackages()), sep="\\n")`;

export function pythonOnPath(env?: Env): Interpreter | undefined {
  const [executable, scripts, ...sites] = printedBy("python3", ["-c", DESCRIBE], env).split("\n");
  return executable && scripts ? { executable, scripts, sites } : undefined;
}

/** Each package's version, by its name. */
export function packagesIn(sites: readonly string[]): Map<string, string> {
  const records = sites.toReversed().flatMap((site) => glob(site, "*-info"));
  const parts = records.map((path) => basename(path).replace(/\.\w+-info$/, ""));
  return new Map(
    parts.map((it) => it.split("-")).map(([name = "", version = ""]) => [packageName(name) ?? "", version]),
  );
}

/** Whether the package came from a folder, as a project's own install does, and not from an index. */
export function isBuiltHere(sites: readonly string[], name?: string): boolean {
  const records = sites.flatMap((site) => glob(site, "*.dist-info"));
  const own = records.filter((path) => packageName(basename(path).replace(/-.*/, "")) === name);
  return own.some((path) => isFile(join(path, "direct_url.json")));
}

export const versionOnPath = (program: string): string | undefined =>
  /\d+\.\d+(\.\d+)?/.exec(printedBy(program, ["--version"]))?.[0];
