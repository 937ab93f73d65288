// A virtual environment of the workspace's own that sees the user's packages. What pip installs goes here, and so
// reaches neither the user's environment nor the proof, which gets a new one.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { Broken } from "../../core/errors.ts";
import { shellWord } from "../../core/text.ts";
import { onPath, readText } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";
import { captureNow } from "../../system/spawn.ts";
import { BORROWED, packagesIn, pythonOnPath, sitesOf } from "./installed.ts";

const LARGEST_SCRIPT = 2 ** 16;

/** A script such as `pytest` names the user's Python in its first line, or its second if the path has a space. */
function isPythonScript(path: string): boolean {
  if (!isFile(path) || statSync(path).size > LARGEST_SCRIPT) return false;
  return /^#!(.*python|\/bin\/sh\n'''exec' .*python)/.test(readText(path) ?? "");
}

function writeStarter(path: string, overlay: string, ...args: string[]): void {
  const words = [join(overlay, "bin/python"), ...args].map(shellWord).join(" ");
  writeFileSync(path, `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
}

function borrow(own: string, sites: readonly string[]): void {
  mkdirSync(own, { recursive: true });
  const lines = sites.map((site) => `import site; site.addsitedir(${JSON.stringify(site)})\n`);
  writeFileSync(join(own, BORROWED), lines.join(""));
}

/** It gets its name last, so that a crash leaves no half of one. Git does not see the draft either. */
function drafted(overlay: string, fill: (draft: string) => void): void {
  const draft = `${overlay}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(join(draft, "bin"), { recursive: true });
  writeFileSync(join(draft, ".gitignore"), "*\n");
  fill(draft);
  renameSync(draft, overlay);
}

export function overlayVenv(venv: string, overlay: string): void {
  if (existsSync(overlay) || !existsSync(join(venv, "bin"))) return;
  drafted(overlay, (draft) => {
    copyFileSync(join(venv, "pyvenv.cfg"), join(draft, "pyvenv.cfg"));
    for (const site of sitesOf(venv)) borrow(join(draft, relative(venv, site)), [site]);
    for (const name of readdirSync(join(venv, "bin"))) {
      const [from, to] = [join(venv, "bin", name), join(draft, "bin", name)];
      if (name.startsWith("activate")) writeFileSync(to, readText(from)?.replaceAll(venv, overlay) ?? "");
      else if (isPythonScript(from)) writeStarter(to, overlay, from);
      else if (isFile(from)) symlinkSync(from, to);
    }
  });
}

/** The same over the Python on PATH, for a user who has no virtual environment. */
export function overlayPython(overlay: string): void {
  const python = existsSync(overlay) ? undefined : pythonOnPath();
  if (!python) return;
  const { executable, scripts, sites } = python;
  drafted(overlay, (draft) => {
    const { code, stderr } = captureNow([executable, "-I", "-m", "venv", "--without-pip", draft], { cwd: "/" });
    if (code !== 0) throw new Broken(`${executable} cannot make a virtual environment: ${stderr.trim()}`);
    const bin = join(draft, "bin");
    for (const path of glob(bin, "[aA]ctivate*")) writeFileSync(path, readText(path)?.replaceAll(draft, overlay) ?? "");
    for (const own of sitesOf(draft)) borrow(own, sites);
    const packages = packagesIn(sites);
    const isItsOwn = (path: string): boolean =>
      isPythonScript(path) && readText(path)?.includes(`${dirname(realpathSync(executable))}/python`) === true;
    const commands = glob(scripts, "*").filter((path) => onPath(basename(path)) && isItsOwn(path));
    for (const path of commands.filter((it) => !existsSync(join(bin, basename(it)))))
      writeStarter(join(bin, basename(path)), overlay, path);
    // A system's own pip and pytest are not in `scripts`.
    for (const [name, module] of Object.entries({ pip: "pip", pip3: "pip", pytest: "pytest" })) {
      const path = onPath(name);
      if (path && packages.has(module) && !existsSync(join(bin, name)) && isPythonScript(path))
        writeStarter(join(bin, name), overlay, path);
    }
  });
}
