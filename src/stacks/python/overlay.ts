// A virtual environment of the workspace's own that sees the user's packages. What pip installs goes here, and so
// reaches neither the user's environment nor the proof, which gets a new one.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { shellWord } from "../../core/text.ts";
import { readText } from "../../system/files.ts";
import { glob, isFile } from "../../system/glob.ts";

const LARGEST_SCRIPT = 2 ** 16;

/** A script such as `pytest` names the user's Python in its first line, or its second if the path has a space. */
function isPythonScript(path: string): boolean {
  if (!isFile(path) || statSync(path).size > LARGEST_SCRIPT) return false;
  return /^#!(.*python|\/bin\/sh\n'''exec' .*python)/.test(readText(path) ?? "");
}

export function makeOverlay(venv: string, overlay: string): void {
  if (existsSync(overlay) || !existsSync(join(venv, "bin"))) return;
  // It gets its name last, so that a crash leaves no half of one. Git does not see the draft either.
  const draft = `${overlay}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(join(draft, "bin"), { recursive: true });
  writeFileSync(join(draft, ".gitignore"), "*\n");
  copyFileSync(join(venv, "pyvenv.cfg"), join(draft, "pyvenv.cfg"));
  for (const site of glob(venv, "lib/*/site-packages")) {
    const own = join(draft, relative(venv, site));
    mkdirSync(own, { recursive: true });
    writeFileSync(join(own, "borrowed.pth"), `import site; site.addsitedir(${JSON.stringify(site)})\n`);
  }
  for (const name of readdirSync(join(venv, "bin"))) {
    const [from, to] = [join(venv, "bin", name), join(draft, "bin", name)];
    const start = `#!/bin/sh\nexec ${shellWord(join(overlay, "bin/python"))} ${shellWord(from)} "$@"\n`;
    if (name.startsWith("activate")) writeFileSync(to, readText(from)?.replaceAll(venv, overlay) ?? "");
    else if (/^(python|pypy)[\d.]*$/.test(name)) symlinkSync(from, to);
    else if (isPythonScript(from)) writeFileSync(to, start, { mode: 0o755 });
  }
  renameSync(draft, overlay);
}
